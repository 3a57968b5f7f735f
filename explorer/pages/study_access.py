"""What the browser behind a page may do with stored studies."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
import panel as pn

from explorer.collect.records import Item, LiveStudy, Refused
from explorer.collect.store import shared_store
from explorer.core import InputError
from explorer.data import Answers
from explorer.datasets.own_answers import AnswersBatch
from explorer.models.project_model import ProjectModel
from explorer.models.project_state import Place, whole
from explorer.server import access

# One sentence for both, so that it does not tell which ids exist.
_CLOSED = "This browser cannot open that study, or it was deleted. Open the study's secret link here first."


class Guest:
    """Made while the page is built. Without a server, the user is the one who owns the store's file."""

    def __init__(self, served: bool) -> None:
        self._served = served
        self._cookies = dict(pn.state.cookies) if served else {}
        headers = {name.lower(): value for name, value in pn.state.headers.items()} if served else {}
        self.address = str(headers.get("host", "localhost:5006"))
        self.secure = served and "https" in (headers.get("x-forwarded-proto"), _protocol())

    @property
    def may_host(self) -> bool:
        return not self._served or access.may_host(self._cookies)

    def studies(self) -> list[LiveStudy]:
        return [study for study in shared_store().studies() if self._may_open(study)]

    def study(self, key: str) -> LiveStudy:
        try:
            study = shared_store().study(key)
        except Refused:
            raise Refused(_CLOSED) from None
        if not self._may_open(study):
            raise Refused(_CLOSED)
        return study

    def _may_open(self, study: LiveStudy) -> bool:
        return not self._served or access.may_open(self._cookies, study)


def items_table(items: Sequence[Item]) -> pd.DataFrame:
    return pd.DataFrame({"item": [item.name for item in items], "text": [item.text for item in items]})


def load_study(model: ProjectModel, guest: Guest) -> None:
    """Make the study that the model names its project's answers. The items and the truth come with it once."""
    study, store = guest.study(model.setting_values()["study"]), shared_store()
    collected = store.collected(study.id)
    if model.project.study != study.id and model.project.item_ids:
        model.begin_project({})
    changes = _news(model, study, collected.answers)
    if not len(collected.answers):
        if changes:
            model.edit("", changes)
        raise InputError("That study has no answers yet, so this is the simulated example.")
    if model.project.study != study.id:
        items = store.items(study.id)
        table, images = items_table(items).set_index("item"), {i.name: i.image for i in items if i.image}
        changes |= whole(study=study.id, truth=collected.truth, items=table, images=images or None)
    model.edit("", changes, **model.with_own_answers)


def catch_up_with_study(model: ProjectModel, guest: Guest) -> None:
    """A project keeps its copy of a study that was deleted, or that this browser may not open."""
    if model.project.study:
        with suppress(InputError):
            study = guest.study(model.project.study)
            if changes := _news(model, study, shared_store().collected(study.id).answers):
                model.edit("", changes)


def _news(model: ProjectModel, study: LiveStudy, answers: Answers) -> dict[Place, Any]:
    """The change that makes the project's copy like the study, if it differs."""
    place, had = ("batches", study.id), model.project.batches.get(study.id)
    if not len(answers):  # everybody may have been rejected or deleted since
        return {place: None} if had else {}
    if had and had.answers.notes == answers.notes and had.answers.to_frame().equals(answers.to_frame()):
        return {}
    return {place: AnswersBatch(answers, study.setup.title)}


def _protocol() -> str:
    return str(getattr(pn.state.curdoc.session_context.request, "protocol", ""))
