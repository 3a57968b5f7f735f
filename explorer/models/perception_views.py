"""What each view of the `perception` page computes."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.core import Progress, counted, progress_between
from explorer.data.seeds import Seeds
from explorer.experiments.perception import held_out_seeds, iter_comparison, over_seed_sets, word_features
from explorer.models.item_map import item_map
from explorer.models.perception_study import YOU, Study
from explorer.perception.grouping import Grouping
from explorer.perception.link_seeds import as_seeds
from explorer.perception.methods import TABLE_1, perceive
from explorer.perception.problem import Settings

FIGURE_3_METHODS = ("okm*", "npe+okm*", "default")
SEED_SETS = 30
_MOST_WEIGHTS = 64
_SECONDS_BETWEEN_DRAWINGS = 0.3
_NAMES = {
    "default": "Default",
    "default, group numbers": "Default, numbers for words",
    "label-spreading": "Label spreading",
    "everything": "Everything everywhere",
    "okm": "OKM (no seeds)",
}


def method_name(method: str) -> str:
    return _NAMES.get(method, method.upper())


@dataclass(frozen=True, eq=False)
class Request:
    """A snapshot of the model. `groupings` keeps the last grouping, so that a change of user costs nothing."""

    study: Study
    user: str
    users: list[str]
    k: int | None
    settings: Settings
    groupings: dict[Any, Any]
    method: str
    pool: bool
    leave_out: bool
    count_seeds: bool
    seed: int

    @property
    def options(self) -> dict[str, Any]:
        return {"k": self.k, "settings": self.settings, "pool": self.pool, "seed": self.seed}

    @property
    def who(self) -> str:
        return "you" if self.user in (YOU, "") else self.user

    def group(self, progress: Progress) -> Grouping:
        features, hints = self.study.features, self.study.hints
        assert hints is not None
        key = (features, hints, self.method, self.leave_out, repr(self.options))
        if (found := self.groupings.get(key)) is None:
            found = perceive(
                features, hints, self.method, leave_out=self.leave_out, progress=progress, **self.options
            )
            self.groupings.clear()
            self.groupings[key] = found
        return found

    def strengths(self, progress: Progress) -> np.ndarray | None:
        return self.group(progress).scores


@dataclass(frozen=True, eq=False)
class Outcome:
    """The result of one view. `table` holds its figures, and `own` those of the chosen user alone."""

    view: str
    request: Request
    headline: str
    detail: str = ""
    grouping: Grouping | None = None
    table: pd.DataFrame | None = None
    own: pd.DataFrame | None = None
    places: tuple[np.ndarray, np.ndarray] | None = None
    strengths: np.ndarray | None = None
    """The default method's (items, groups) scores, which put the surest members first."""

    def to_frame(self) -> pd.DataFrame:
        """The memberships, or the view's figures."""
        if self.grouping is not None:
            return self.grouping.to_frame()
        return next((table for table in (self.table, self.own) if table is not None), pd.DataFrame())

    def _repr_html_(self) -> str:
        return self.to_frame().round(3).to_html(max_rows=20, index=False)


def _groups(request: Request, progress: Progress) -> Iterator[Outcome]:
    study, user = request.study, request.user
    if study.hints is None:
        yield Outcome("groups", request, "There are no seeds yet.", "Upload some, or pick them on the map.")
        return
    outcome = replace(_grouped("groups", request, progress), strengths=request.strengths(progress))
    if (truth := study.truth_of(user)) is not None:
        trivial = perceive(study.features, study.hints, "everything", **request.options)
        found, floor = (
            grouping.score(truth, request.count_seeds).set_index("user").loc[user]
            for grouping in (outcome.grouping, trivial)
            if grouping is not None
        )
        detail = (
            f"Recall {found['recall']:.2f}, precision {found['precision']:.2f}, {_seed_rule(request)}. "
            f"Putting everything in every group scores F = {floor['f']:.2f}."
        )
        if (covered := truth["item"].nunique()) < len(study.features):
            detail += f" Only the {covered:,} items in a true group are scored, as in the paper."
        yield replace(outcome, headline=f"{outcome.headline[:-1]}, with F = {found['f']:.2f}.", detail=detail)
        return
    yield replace(outcome, detail="There is no truth to score against. Holding out seeds…")
    options: dict[str, Any] = request.options | {
        "user": user,
        "leave_out": request.leave_out,
        "progress": progress,
    }
    held = held_out_seeds(study.features, study.hints, request.method, **options)
    own = held[held["held_out"] > 0]
    detail = "There is no truth to score against, and no group has a second seed to hold out."
    for row in own.itertuples():
        detail = (
            f"There is no truth, so seeds were held out in turn: {row.recovered:.0%} of {row.held_out} came "
            f"back to their group, against {row.chance:.0%} by chance. So few seeds give only a rough check."
        )
    yield replace(outcome, detail=detail, table=held)


def _grouped(view: str, request: Request, progress: Progress) -> Outcome:
    found = request.group(progress)
    members = found.members[:, (found.groups["user"] == request.user).to_numpy()]
    headline = (
        f"{method_name(request.method)} put {members.any(axis=1).sum():,} of {counted(len(members), 'item')} "
        f"in {counted(members.shape[1], 'group')} for {request.who}."
    )
    return Outcome(view, request, headline, grouping=found)


def _map(request: Request, progress: Progress) -> Iterator[Outcome]:
    progress(0.1, "Drawing the map")
    places = item_map(request.study.features, apart=request.study.images is not None)
    if YOU in request.users:
        yield replace(_grouped("map", request, progress), places=places)
    else:
        yield Outcome("map", request, "Pick a few examples for each of your groups.", places=places)


def _comparison(request: Request, progress: Progress) -> Iterator[Outcome]:
    study = request.study
    if (truth := study.truth_of(request.user)) is None or study.hints is None or study.truth is None:
        yield _needs_truth("comparison", request)
        return
    options: dict[str, Any] = request.options | {"count_seeds": request.count_seeds}
    several = len(study.users) > 1 and request.user != YOU
    detail = f"Scores against the true groups, {_seed_rule(request)}."
    outcome = Outcome("comparison", request, f"Comparing methods for {request.who}…", detail)
    first = progress_between(progress, 0, 0.2 if several else 1)
    for own in _paced(
        iter_comparison(study.features, study.hints, truth, user=request.user, progress=first, **options)
    ):
        outcome = replace(outcome, own=own)
        yield outcome
    outcome = replace(outcome, headline=_verdict(own, f"For {request.who}"))
    yield outcome
    if several:
        rest = progress_between(progress, 0.2, 1)
        for table in _paced(
            iter_comparison(study.features, study.hints, study.truth, progress=rest, **options)
        ):
            yield replace(outcome, table=table)
        yield replace(
            outcome, table=table, headline=_verdict(table, f"Over {counted(table['user'].nunique(), 'user')}")
        )


def _verdict(table: pd.DataFrame, over: str) -> str:
    means = table.groupby("method")["f"].mean()
    rivals = means[means.index.isin(TABLE_1)].dropna()
    best = (
        f"; the best of the paper's, {method_name(str(rivals.idxmax()))}, {rivals.max():.2f}"
        if len(rivals)
        else ""
    )
    return f"{over} the default scores F = {means['default']:.2f}{best}."


def _figure_3(request: Request, progress: Progress) -> Iterator[Outcome]:
    study, user = request.study, request.user
    if (truth := study.truth_of(user)) is None or study.hints is None or study.truth is None:
        yield _needs_truth("figure3", request)
        return
    outcome, parts = Outcome("figure3", request, "Scoring each user, then other seeds…"), []
    for method in FIGURE_3_METHODS:
        found = perceive(
            study.features,
            study.hints,
            method,
            progress=progress_between(progress, 0, 0.1),
            **request.options,
        )
        parts.append(found.score(study.truth, request.count_seeds).assign(method=method))
        outcome = replace(outcome, table=pd.concat(parts, ignore_index=True))
        yield outcome
    if not isinstance(study.hints, Seeds):
        yield replace(
            outcome, headline="F over users.", detail="Other seed sets need seeds, not constraints."
        )
        return
    rest = progress_between(progress, 0.1, 1)
    draws = over_seed_sets(
        study.features,
        study.hints,
        truth,
        user,
        FIGURE_3_METHODS,
        SEED_SETS,
        request.seed,
        rest,
        settings=request.settings,
        count_seeds=request.count_seeds,
        pool=request.pool,
    )
    for own in _paced(draws):
        outcome = replace(outcome, own=own)
        yield outcome
    spans = own.groupby("method")["f"].agg(lambda f: f"{f.min():.2f} to {f.max():.2f}")
    yield replace(
        outcome,
        headline=f"With other seeds, F runs from {spans['okm*']} for OKM*, and {spans['default']} for the default.",
        detail=f"Each seed set is drawn at random from the true groups of {request.who}; {_seed_rule(request)}.",
    )


def _words(request: Request, progress: Progress) -> Iterator[Outcome]:
    study = request.study
    if study.hints is None:
        yield Outcome("words", request, "There are no words yet.", "Upload seeds, or pick them on the map.")
        return
    seeds = (
        study.hints
        if isinstance(study.hints, Seeds)
        else as_seeds(study.features, study.hints, request.k, request.seed)
    )
    if np.isnan(seeds.of_user(request.user).vectors).all():
        yield Outcome(
            "words", request, "These seeds have no words.", "Add words, or numeric perception columns."
        )
        return
    table = word_features(study.features, seeds, request.user, request.settings, most=_MOST_WEIGHTS)
    headline = f"The features behind {counted(table['word'].nunique(), 'word')} from {request.who}."
    detail = "The rise in LPE's score for a word, for one standard deviation of a feature. Few seeds make it rough."
    yield Outcome("words", request, headline, detail, table=table)


def _paced(tables: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Some of a growing table's stages, and its last: drawing each would take longer than computing it."""
    drawn, skipped = time.monotonic(), []
    for table in tables:
        skipped = [table]
        if time.monotonic() - drawn > _SECONDS_BETWEEN_DRAWINGS:
            yield skipped.pop()
            drawn = time.monotonic()
    yield from skipped


def _needs_truth(view: str, request: Request) -> Outcome:
    detail = (
        "Upload seeds and a truth file, or choose another user. Without truth, Groups checks held-out seeds."
    )
    return Outcome(
        view, request, f"Scores need the true groups, and there are none for {request.who}.", detail
    )


def _seed_rule(request: Request) -> str:
    return "seeds counted" if request.count_seeds else "seeds left out"


VIEWS: dict[str, Callable[[Request, Progress], Iterator[Outcome]]] = {
    "groups": _groups,
    "map": _map,
    "comparison": _comparison,
    "figure3": _figure_3,
    "words": _words,
}
