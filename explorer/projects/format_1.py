"""Projects of format 1, in which each page had its own copy of the study under its model's field names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from explorer.data.pictures import spelled_like
from explorer.datasets.own_answers import AnswersBatch, OwnAnswers
from explorer.files.merging import CORRECTION, NEW, RepeatedQueries
from explorer.models import answers, perception_corrections, sort_editor
from explorer.models.base import is_same
from explorer.models.grouped_items import as_facts
from explorer.models.project_state import UPLOAD, Operation, Place, ProjectState, whole

MAKERS: dict[str, Callable[..., Any]] = {
    "batches": lambda batches: _settled(batches),
    "crowd data": lambda name, answers, **_: (AnswersBatch(answers, name),),
    "perception inputs": dict,
}
"""The types of value that only this format has."""
_UNSAID: dict[str, dict[str, Any]] = {
    "answers": {"dataset": "triangles", "versus": "none"},
    "plan": {"crowd": "dogs3", "n": 500},
    "collect": {"source": "shapes"},
    "perception": {"dataset": "classes"},
}
"""Defaults that were left out, and that the project's files would now override."""
_KINDS = {"features": "features", "hints": "hints", "truth": "true_groups"}
State = Mapping[str, Any]


def page_facts(page: str, state: State, edits: Mapping[str, tuple[list[str], State]]) -> ProjectState:
    """What one page had. `edits` has, by time, the names that each edit changed and their values before it."""
    convert, project = _Converter(page), ProjectState()
    now = convert(state)
    project.apply(now)
    for when in sorted(edits, key=int, reverse=True):
        names, before = edits[when]
        state = {name: value for name, value in state.items() if name not in names} | dict(before)
        later, now = now, convert(state)
        changed = {p: now.get(p) for p in later | now if not is_same(later.get(p), now.get(p))}
        project.apply({("history", when): Operation(f"a change on {page.capitalize()}", changed)})
    return project


def waiting_items(state: State) -> ProjectState | None:
    """Features that did not fit the hints on `perception`. They are another study's."""
    if (features := state.get("waiting", {}).get("features")) is None:
        return None
    project = ProjectState()
    project.apply(as_facts(features, project) | {("pages", "perception"): True})
    return project


class _Converter:
    """The same value gives the same object each time, so that an edit holds only what it changed."""

    def __init__(self, page: str) -> None:
        self._page = page
        self._pilot = cache(lambda pilot: AnswersBatch(pilot, "The pilot"))
        self._items = cache(lambda features: as_facts(features, ProjectState()))

    def __call__(self, state: State) -> dict[Place, Any]:
        page, left = self._page, _UNSAID.get(self._page, {}) | dict(state)
        facts = whole(**{name: left.pop(name, None) for name in ("items", "images", "truth", "features")})
        if page == "perception":
            facts |= self._of_perception(left)
        else:
            facts |= self._of_answers(left, facts["images", ""] or ())
        return facts | {("settings", f"{page}/{name}"): value for name, value in left.items()}

    def _of_answers(self, left: dict[str, Any], pictures: Iterable[str]) -> dict[Place, Any]:
        batches = [self._pilot(left.pop("pilot"))] if "pilot" in left else left.pop("own", ())
        facts: dict[Place, Any] = {("batches", str(at)): batch for at, batch in enumerate(batches)}
        facts |= whole(second=left.pop("own_versus", [None])[0])
        subject = answers.subject_of(left.get("dataset", ""))
        if self._page == "sorts":
            subject, left["example"] = UPLOAD if batches else sort_editor.EXAMPLE, not batches
        made = left.pop("set_aside", {}) | {subject: (left.pop("named", {}), left.pop("pins", {}))}
        asked = [item for batch in batches for item in batch.answers.items]
        for subject, (names, pins) in made.items():
            facts |= {("names", f"{subject}/{name}"): members for name, members in names.items()}
            for item, others in pins.items():
                item, *others = spelled_like(asked, [item, *others], pictures)
                facts["pins", f"{subject}/{item}"] = others
        for following_the_view in ("with_batch", "with_tree"):
            left.pop(following_the_view, None)
        return facts

    def _of_perception(self, left: dict[str, Any]) -> dict[Place, Any]:
        facts: dict[Place, Any] = {}
        if own := left.pop("own", None):
            facts |= self._items(own["features"]) | whole(hints=own["hints"], true_groups=own["truth"])
        subject = perception_corrections.subject_of(left["dataset"], left.get("seed", 0))
        picks = left.pop("set_aside", {}) | {subject: left.pop("picks", None)}
        waiting, names = left.pop("waiting", {}), left.pop("file_names", {})
        for old, kind in _KINDS.items():
            facts["file_names", kind] = names.get(old)
            if old in waiting and kind != "features":
                facts["waiting", kind] = waiting[old]
                facts["file_names", f"{kind} waiting"] = names.get(f"{old} waiting")
        return facts | {("picks", subject): text for subject, text in picks.items()}


def _settled(stored: tuple[AnswersBatch, ...]) -> tuple[AnswersBatch, ...]:
    """Nobody was asked what a batch is. With up to 2% of the answers changed it counted as a correction."""
    batches = list(stored)
    while True:
        try:
            return OwnAnswers.merged(batches).batches
        except RepeatedQueries as doubt:
            meaning = CORRECTION if doubt.changed <= max(1, doubt.asked // 50) else NEW
            batches[doubt.later] = replace(batches[doubt.later], repeated=meaning)
