"""What each view of the `perception` page computes."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.arrangement import NOWHERE, SET_ASIDE, Arrangement, arrange
from explorer.analysis.departures import Departure, departures, moved_items, verdict
from explorer.analysis.item_map import item_map
from explorer.analysis.perception_inputs import YOU, PerceptionInputs
from explorer.core import Progress, counted, progress_between
from explorer.data.own_methods import Method
from explorer.data.seeds import Seeds
from explorer.experiments.perception import (
    LABELS,
    SEED_SETS,
    held_out_seeds,
    iter_comparison,
    over_seed_sets,
    word_features,
)
from explorer.metrics.overlapping import paired_groups
from explorer.perception.grouping import Grouping, truth_masks
from explorer.perception.link_seeds import as_seeds
from explorer.perception.method_table import TABLE_1, find_method
from explorer.perception.methods import perceive
from explorer.perception.problem import Settings
from explorer.perception.questions import next_items

FIGURE_3_METHODS = ("okm*", "npe+okm*", "default")
_MOST_WEIGHTS, _QUESTIONS = 64, 16
_SECONDS_BETWEEN_DRAWINGS = 0.3


@dataclass(frozen=True, eq=False)
class ViewRequest:
    """A snapshot of the model. `groupings` keeps the last grouping, so that a change of user or level is quick."""

    data: PerceptionInputs
    user: str
    users: list[str]
    k: int | None
    settings: Settings
    groupings: dict[Any, Any]
    method: Method
    pool: bool
    leave_out: bool
    count_seeds: bool
    seed: int
    overlap: bool | None = None
    level: int = 0

    @property
    def options(self) -> dict[str, Any]:
        return {"k": self.k, "settings": self.settings, "pool": self.pool, "seed": self.seed}

    @property
    def who(self) -> str:
        return "you" if self.user in (YOU, "") else self.user

    @property
    def simulated(self) -> bool:
        return self.data.simulated and self.user != YOU

    @property
    def among_others(self) -> bool:
        """Whether the user is one of several who can be scored together."""
        return len(self.data.users) > 1 and self.user != YOU

    def without_strangers(self, table: pd.DataFrame) -> pd.DataFrame:
        """Your own rows on an example leave out the simulated users whom you were pooled with."""
        return table[table["user"] == YOU].reset_index(drop=True) if self.user == YOU else table

    @property
    def _key(self) -> tuple[Any, ...]:
        return (
            self.data.features,
            self.data.hints,
            self.method,
            self.leave_out,
            self.overlap,
            repr(self.options),
        )

    def group(self, progress: Progress) -> Grouping:
        features, hints = self.data.features, self.data.hints
        assert hints is not None
        if (found := self.groupings.get(self._key)) is None:
            found = perceive(
                features,
                hints,
                self.method,
                leave_out=self.leave_out,
                overlap=self.overlap,
                progress=progress,
                **self.options,
            )
            self.groupings.clear()
            self.groupings[self._key] = found
        if not (aside := self.data.set_aside(self.user)):
            return found
        members, rows = found.members.copy(), features.positions(list(aside), "The items set aside")
        members[np.ix_(rows, found.columns_of(self.user))] = False
        return replace(found, members=members)

    def arrange(self, progress: Progress) -> Arrangement:
        data, user = self.data, self.user
        found = self.group(progress) if user in data.users else None
        progress(0.9 if found else 0.1, "Finding the data's own groups")
        return arrange(
            data.features,
            found,
            user,
            self.level,
            self.seed,
            data.set_aside(user),
            data.splits(user),
            bool(data.pixels_across),
        )

    def held_out(self, progress: Progress) -> pd.DataFrame:
        """Kept beside the grouping that it checks."""
        assert self.data.hints is not None
        key = (self._key, self.user)
        if (held := self.groupings.get(key)) is None:
            held = self.groupings[key] = held_out_seeds(
                self.data.features,
                self.data.hints,
                self.method,
                user=self.user,
                leave_out=self.leave_out,
                overlap=self.overlap,
                progress=progress,
                **self.options,
            )
        return held


@dataclass(frozen=True, eq=False)
class Marks:
    """Which items are in a true group, and which of them are `wrong` in each of the user's groups."""

    scored: np.ndarray
    wrong: np.ndarray

    @classmethod
    def of(cls, found: Grouping, truth: pd.DataFrame, user: str) -> "Marks":
        """Groups are paired as the F-score pairs them, whatever they are called."""
        true, columns = truth_masks(truth, found.items, [user])[user].to_numpy(), found.columns_of(user)
        members, scored = found.members[:, columns], true.any(axis=1)
        wrong = members & scored[:, None]
        for column, partner in paired_groups(true, members).items():
            wrong[:, column] &= ~true[:, partner]
        return cls(scored, wrong & ~found.seeded[:, columns])


@dataclass(frozen=True, eq=False)
class ViewResult:
    """The result of one view. `table` holds its figures, and `own` those of the chosen user alone."""

    view: str
    request: ViewRequest
    headline: str
    detail: str = ""
    grouping: Grouping | None = None
    table: pd.DataFrame | None = None
    own: pd.DataFrame | None = None
    places: tuple[np.ndarray, np.ndarray] | None = None
    marks: Marks | None = None
    questions: Sequence[str] = ()
    arrangement: Arrangement | None = None
    departures: Sequence[Departure] = ()
    is_partial: bool = False
    """Whether the headline only says that work is under way."""

    def to_frame(self) -> pd.DataFrame:
        """The memberships, or the view's figures. Before the user has a group, the suggested ones."""
        if self.grouping is None and self.arrangement is not None:
            return self.arrangement.to_frame()
        if self.grouping is not None:
            return self.request.without_strangers(self.grouping.to_frame())
        return next((table for table in (self.table, self.own) if table is not None), pd.DataFrame())

    def _repr_html_(self) -> str:
        return self.to_frame().round(3).to_html(max_rows=20, index=False)


def _groups(request: ViewRequest, progress: Progress) -> Iterator[ViewResult]:
    data, user = request.data, request.user
    result = _grouped("groups", request, progress)
    if (grouping := result.grouping) is None:
        words = ", or describe your own in words" if data.features.reads_words else ""
        yield replace(
            result, detail=f"Keep the groups that suit you. Click an item to start one with it{words}."
        )
        return
    assert data.hints is not None
    if grouping.confidence is not None:
        result = replace(result, questions=next_items(data.features, grouping, _QUESTIONS, user))
    if (truth := data.truth_of(user)) is not None:
        marks = Marks.of(grouping, truth, user)
        trivial = perceive(data.features, data.hints, "everything", **request.options)
        found, floor, strict = (
            each.score(truth, request.count_seeds, all_items).set_index("user").loc[user]
            for each, all_items in ((grouping, False), (trivial, False), (grouping, True))
        )
        detail = (
            f"Recall {found['recall']:.2f}, precision {found['precision']:.2f}, {_seed_rule(request)}. "
            f"Putting everything in every group scores F = {floor['f']:.2f}."
        )
        scores = f"F = {found['f']:.2f}"
        if not marks.scored.all():
            scores += f" on the {marks.scored.sum():,} items in a true group, and {strict['f']:.2f} on all"
            detail += " The paper's F skips the items in no true group."
        headline = f"{_placed(request, grouping)}, with {scores}."
        yield replace(result, headline=headline, detail=detail, marks=marks)
        return
    if data.kept(user):  # the data chose those seeds, so their return would prove nothing
        yield result
        return
    yield replace(result, detail="There is no truth to score against. Holding out seeds…")
    held = request.held_out(progress)
    own = held[held["held_out"] > 0]
    detail = "There is no truth to score against, and no group has a second seed to hold out."
    for row in own.itertuples():
        detail = (
            f"There is no truth, so seeds were held out in turn: {row.recovered:.0%} of {row.held_out} came "
            f"back to their group, against {row.chance:.0%} by chance. So few seeds give only a rough check."
        )
    yield replace(result, detail=detail, table=held)


def _grouped(view: str, request: ViewRequest, progress: Progress) -> ViewResult:
    found = request.arrange(progress)
    if found.grouping is not None:
        headline = f"{_placed(request, found.grouping)}."
    else:
        items = counted(int((found.labels != SET_ASIDE).sum()), "item")
        unfit = (
            f"; {count:,} fit{'s' * (count == 1)} none"
            if (count := int((found.labels == NOWHERE).sum()))
            else ""
        )
        headline = f"The data suggests {counted(len(found.names), 'group')} for {items}{unfit}."
    return ViewResult(view, request, headline, grouping=found.grouping, arrangement=found)


def _placed(request: ViewRequest, found: Grouping) -> str:
    members = found.members[:, found.columns_of(request.user)]
    return (
        f"{find_method(request.method).label} put {members.any(axis=1).sum():,} of {counted(len(members), 'item')} "
        f"in {counted(members.shape[1], 'group')} for {request.who}"
    )


def _map(request: ViewRequest, progress: Progress) -> Iterator[ViewResult]:
    progress(0.1, "Drawing the map")
    places = item_map(request.data.features, apart=request.data.items.has_pictures)
    yield replace(_grouped("map", request, progress), places=places)


def _moved(request: ViewRequest, progress: Progress) -> Iterator[ViewResult]:
    if request.user not in request.data.users:
        detail = "Keep or make some under Groups. This view then shows where you and the data differ."
        yield ViewResult("moved", request, "You have no groups yet.", detail)
        return
    found = departures(request.group(progress), request.user, request.seed, bool(request.data.pixels_across))
    detail = (
        "What the data suggests is not always what a person sees, which is the paper's point. Each of your groups "
        "stands beside the closest that the data suggests, at any number of groups."
    )
    table = moved_items(found, request.data.features.items)
    yield ViewResult("moved", request, verdict(found), detail, table=table, departures=found)


def _comparison(request: ViewRequest, progress: Progress) -> Iterator[ViewResult]:
    data = request.data
    if (
        (truth := data.truth_of(request.user)) is None
        or data.hints is None
        or data.truth is None
        or request.user not in data.users
    ):
        yield _needs_truth("comparison", request)
        return
    options: dict[str, Any] = request.options | {"count_seeds": request.count_seeds}
    if callable(request.method):
        options["methods"] = [request.method]
    detail = f"Scores against the true groups, {_seed_rule(request)}."
    result = ViewResult(
        "comparison", request, f"Comparing methods for {request.who}…", detail, is_partial=True
    )
    first = progress_between(progress, 0, 0.2 if request.among_others else 1)
    for own in _throttled(
        iter_comparison(data.features, data.hints, truth, user=request.user, progress=first, **options)
    ):
        result = replace(result, own=own)
        yield result
    result = replace(result, headline=_verdict(own, f"For {request.who}"), is_partial=False)
    yield result
    if request.among_others:
        rest = progress_between(progress, 0.2, 1)
        for table in _throttled(
            iter_comparison(data.features, data.hints, data.truth, progress=rest, **options)
        ):
            yield replace(result, table=table)
        yield replace(
            result, table=table, headline=_verdict(table, f"Over {counted(table['user'].nunique(), 'user')}")
        )


def _verdict(table: pd.DataFrame, over: str) -> str:
    means = table.groupby("method")["f"].mean()
    rivals = means[means.index.isin(TABLE_1)].dropna()
    best = (
        f"; the best of the paper's, {LABELS[str(rivals.idxmax())]}, {rivals.max():.2f}"
        if len(rivals)
        else ""
    )
    own = "".join(f"; your {name}, {means[name]:.2f}" for name in means.index if name not in LABELS)
    return f"{over} the default scores F = {means['default']:.2f}{best}{own}."


def _figure_3(request: ViewRequest, progress: Progress) -> Iterator[ViewResult]:
    data, user = request.data, request.user
    if (
        (truth := data.truth_of(user)) is None
        or data.hints is None
        or data.truth is None
        or request.user not in data.users
    ):
        yield _needs_truth("figure3", request)
        return
    result, parts = (
        ViewResult("figure3", request, "Scoring each user, then other seeds…", is_partial=True),
        [],
    )
    for method in FIGURE_3_METHODS:
        found = perceive(
            data.features,
            data.hints,
            method,
            progress=progress_between(progress, 0, 0.1),
            **request.options,
        )
        parts.append(found.score(data.truth, request.count_seeds).assign(method=method))
        result = replace(result, table=pd.concat(parts, ignore_index=True))
        yield result
    if not isinstance(data.hints, Seeds):
        yield replace(
            result,
            is_partial=False,
            headline="F over users.",
            detail="Other seed sets need seeds, not constraints.",
        )
        return
    rest = progress_between(progress, 0.1, 1)
    draws = over_seed_sets(
        data.features,
        data.hints,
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
    for own in _throttled(draws):
        result = replace(result, own=own)
        yield result
    spans = own.groupby("method")["f"].agg(lambda f: f"{f.min():.2f} to {f.max():.2f}")
    yield replace(
        result,
        is_partial=False,
        headline=f"With other seeds, F runs from {spans['okm*']} for OKM*, and {spans['default']} for the default.",
        detail=f"Each seed set is drawn at random from the true groups of {request.who}; {_seed_rule(request)}.",
    )


def _words(request: ViewRequest, progress: Progress) -> Iterator[ViewResult]:
    data = request.data
    if data.hints is None or request.user not in data.users:
        yield ViewResult(
            "words", request, "There are no words yet.", "Upload seeds, or pick them on the map."
        )
        return
    seeds = as_seeds(data.features, data.hints, request.k, request.seed)
    if np.isnan(seeds.of_user(request.user).vectors).all():
        yield ViewResult(
            "words", request, "These seeds have no words.", "Add words, or numeric perception columns."
        )
        return
    if data.features.encoder:
        detail = "A pretrained model's features have no names. With TF-IDF, this shows the words behind your words."
        yield ViewResult("words", request, "There are no features to show.", detail)
        return
    table = word_features(data.features, seeds, request.user, request.settings, most=_MOST_WEIGHTS)
    headline = f"The features behind {counted(table['word'].nunique(), 'word')} from {request.who}."
    detail = "The rise in LPE's score for a word, for one standard deviation of a feature. Few seeds make it rough."
    yield ViewResult("words", request, headline, detail, table=table)


def _throttled(tables: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Some of a growing table's stages, and its last: drawing each would take longer than computing it."""
    drawn, skipped = time.monotonic(), None
    for table in tables:
        skipped = table
        if time.monotonic() - drawn > _SECONDS_BETWEEN_DRAWINGS:
            yield table
            drawn, skipped = time.monotonic(), None
    if skipped is not None:
        yield skipped


def _needs_truth(view: str, request: ViewRequest) -> ViewResult:
    detail = (
        "Upload seeds and a truth file, or choose another user. Without truth, Groups checks held-out seeds."
    )
    return ViewResult(
        view, request, f"Scores need the true groups, and there are none for {request.who}.", detail
    )


def _seed_rule(request: ViewRequest) -> str:
    return "seeds counted" if request.count_seeds else "seeds left out"


VIEWS: dict[str, Callable[[ViewRequest, Progress], Iterator[ViewResult]]] = {
    "groups": _groups,
    "map": _map,
    "moved": _moved,
    "comparison": _comparison,
    "figure3": _figure_3,
    "words": _words,
}
