"""Features and a few examples in, each user's groups out."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import param

from explorer.analysis.misleading_seeds import misleading_seeds
from explorer.analysis.perception_inputs import (
    YOU,
    PerceptionInputs,
    Picks,
    combine_files,
    digits_example,
    parse_picks,
)
from explorer.analysis.perception_views import VIEWS, ViewRequest
from explorer.core import InputError, Progress
from explorer.data.constraints import Constraints, as_hints
from explorer.data.features import Features, as_features
from explorer.data.seeds import Seeds, as_truth
from explorer.models.base import HIDDEN, Job, Model
from explorer.perception.method_table import PERCEPTION_METHODS
from explorer.perception.problem import Settings

UPLOAD = "upload"
_LONGEST_PICKS_IN_A_LINK = 1000
_SETTINGS = {"method", "k", "beta", "gamma", "kernel", "pool", "leave_out", "count_seeds"}
_SETTINGS_OF_VIEW = {
    "groups": {"method", "k", "count_seeds"},
    "map": {"method"},
    "comparison": _SETTINGS - {"method", "leave_out"},
    "figure1": {"beta", "gamma", "count_seeds"},
    "figure3": _SETTINGS - {"method", "leave_out"},
    "words": {"beta", "gamma", "k"},
}
"""What each view uses. One that uses "method" also uses that method's settings."""


class PerceptionModel(Model):
    """The model behind the `perception` page. `view` chooses what `result` is; `use` takes your own data.

    Parameters
    ----------
    **values
        The inputs that differ from their defaults; `PerceptionModel.param` describes each.

    Attributes
    ----------
    result
        Has a `headline` and `to_frame()`. In the view "groups" it also has the `grouping` of all users.

    Examples
    --------
    >>> model = PerceptionModel()
    >>> model.use([[0], [1], [8], [9]], pd.DataFrame({"group": ["low", "high"], "item": [0, 3]}))
    >>> model.result.headline
    'Default put 4 of 4 items in 2 groups for you.'
    """

    view = param.Selector(
        objects={
            "Groups": "groups",
            "Pick seeds": "map",
            "Comparison": "comparison",
            "Figure 1: drag seeds": "figure1",
            "Figure 3: spread": "figure3",
            "Words": "words",
        },
        label="View",
        doc="What to compute and show.",
    )
    dataset = param.Selector(
        objects={"Digits, by number": "classes", "Digits, by shape": "tags", "Your files": UPLOAD},
        label="Items",
        doc="Real handwritten digits, grouped by simulated users. Groups by shape overlap.",
    )
    own = param.ClassSelector(
        class_=PerceptionInputs, precedence=HIDDEN, doc="What `dataset` calls your files."
    )
    user = param.String(
        "", label="User", doc="Whose groups are shown; the first user if there is no such one."
    )
    method = param.Selector(
        objects={method.label: name for name, method in PERCEPTION_METHODS.items()},
        default="default",
        label="Method",
        doc="LPE and NPE are the paper's embeddings; a star marks a method that starts from the seeds.",
    )
    k = param.Integer(3, bounds=(1, 100), label="Groups, k", doc="How many groups to find from constraints.")
    beta = param.Number(
        10,
        bounds=(0.001, 1e6),
        softbounds=(1, 100),
        step=1,
        label="Seed weight, β",
        doc="How closely seeds keep their words.",
    )
    gamma = param.Number(
        0,
        bounds=(0, 1e6),
        softbounds=(0, 2),
        step=0.05,
        label="Smoothing, γ (0: automatic)",
        doc="The ridge weight. 0 takes 0.1 for NPE, and 0.3 of the total variance for LPE.",
    )
    kernel = param.Selector(
        objects={"RBF": "rbf", "Linear": "linear"}, label="Kernel", doc="NPE's similarity."
    )
    pool = param.Boolean(True, label="Pool users' seeds", doc="Learn from others who used the same words.")
    leave_out = param.Boolean(
        False, label="Leave out unlike items", doc="An item that resembles no group joins none."
    )
    count_seeds = param.Boolean(
        False, label="Count seeds in scores", doc="As the paper does. It flatters, since seeds are given."
    )
    picks = param.String(
        "", precedence=HIDDEN, doc="The seeds picked on the map, as JSON: [[group, words, [item, …]], …]."
    )
    dragged = param.String(
        "", precedence=HIDDEN, doc="The items that Figure 1's seeds were moved to, with commas."
    )

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._waiting: dict[str, Any] = {}
        self._groupings: dict[Any, Any] = {}

    def use(
        self,
        features: Features | Any = None,
        hints: Seeds | Constraints | pd.DataFrame | None = None,
        truth: pd.DataFrame | None = None,
    ) -> None:
        """Work on your own data, given at once or in any order.

        Parameters
        ----------
        features : Features, DataFrame or array, optional
            As for `perceive`.
        hints : Seeds, Constraints, or a DataFrame of either, optional
        truth : DataFrame, optional
            `[user,]group,item`. It is used for scoring only.

        Raises
        ------
        InputError
            If something is unusable, or does not fit the rest. What merely does not fit is kept until it does.
        """
        given = (("features", features, as_features), ("hints", hints, as_hints), ("truth", truth, as_truth))
        new = {kind: convert(file) for kind, file, convert in given if file is not None}
        self._waiting = self._waiting | new
        data = combine_files(new, self._waiting, self.own)
        self._waiting = {
            kind: file for kind, file in self._waiting.items() if file is not getattr(data, kind)
        }
        view = "map" if data.hints is None else "groups" if self.view in ("map", "figure1") else self.view
        self.param.update(own=data, dataset=UPLOAD, view=view)

    def forget_files(self) -> None:
        """Drop all that `use` was given, and go back to the digits."""
        self._waiting, self._groupings = {}, {}
        self.param.update(own=None, dataset="classes" if self.dataset == UPLOAD else self.dataset)

    def pick(self, group: str, items: Sequence[str], words: str = "") -> None:
        """Add seeds to one of your own groups, as picking them on the map does.

        Parameters
        ----------
        group : str
            The group's name, new or not.
        items : sequence of str
            The seeds' ids.
        words : str
            Why they belong together.
        """
        if not group.strip() or not len(items):
            raise InputError("Choose at least one item, and give the group a name.")
        _chosen_data(self.dataset, self.own, self.seed).features.positions(items, "The picked seeds")
        self._keep([*parse_picks(self.picks), (group.strip(), words.strip(), list(map(str, items)))])

    def undo_pick(self) -> None:
        """Take back the last `pick`."""
        self._keep(parse_picks(self.picks)[:-1])

    def ignored(self) -> set[str]:
        data, used = self.own if self.dataset == UPLOAD else None, set(_SETTINGS_OF_VIEW[self.view])
        if "method" in used:
            used.update(PERCEPTION_METHODS[self.method].settings)
        if data is None or not isinstance(data.hints, Constraints) or self.user == YOU:
            used.discard("k")
        if data is not None and data.truth is None and self.view != "figure1":
            used.discard("count_seeds")
        return (_SETTINGS - used) | {"figure1": {"dataset", "user"}, "map": {"user"}}.get(self.view, set())

    def shareable(self) -> dict[str, Any]:
        left_out = {"dataset", "user", "picks"} if self.dataset == UPLOAD else set()
        left_out |= {"picks"} if len(self.picks) > _LONGEST_PICKS_IN_A_LINK else set()
        return {name: value for name, value in super().shareable().items() if name not in left_out}

    def file_lines(self) -> list[str]:
        lines = []
        if self.dataset == UPLOAD and self.own is not None:
            readers = {"features": "features", "hints": "hints", "truth": "groups"}
            given = [
                f'{kind}=files.read_{reader}("{kind}.csv")'
                for kind, reader in readers.items()
                if getattr(self.own, kind) is not None
            ]
            lines.append(f"model.use({', '.join(given)})  # your files")
        if lines or "picks" not in self.shareable():
            lines.append(f"model.param.update(view={self.view!r}, user={self.user!r}, picks={self.picks!r})")
        return lines

    def job(self) -> Job:
        given, groupings = self.inputs(), self._groupings
        settings = Settings(beta=self.beta, gamma=self.gamma or None, kernel=self.kernel)

        def run(progress: Progress) -> Iterator[Any]:
            if given["view"] == "figure1":
                yield misleading_seeds(given["dragged"], settings, given["count_seeds"], given["seed"])
                return
            base = _chosen_data(given["dataset"], given["own"], given["seed"])
            picks = parse_picks(given["picks"])
            users = [*base.users, YOU] if picks else base.users
            user = given["user"] if given["user"] in users else users[0] if users else YOU
            user = YOU if given["view"] == "map" else user
            # Picked seeds never change the example users' figures.
            data = base.with_picks(picks) if user == YOU else base
            options = {name: given[name] for name in ("method", "pool", "leave_out", "count_seeds", "seed")}
            options["leave_out"] &= given["method"] == "default"
            k = given["k"] if isinstance(data.hints, Constraints) else None
            yield from VIEWS[given["view"]](
                ViewRequest(data, user, users, k, settings, groupings, **options), progress
            )

        return run

    def _keep(self, picks: Picks) -> None:
        text = json.dumps(picks, ensure_ascii=False, separators=(",", ":")) if picks else ""
        self.param.update(picks=text, user=YOU if picks else "")

    @param.depends("dataset", "own", "seed", watch=True)
    def _forget_picks(self) -> None:
        """Picks name items, so they go when the items change, unless they came with the change."""
        if _item_set(self.inputs()) != _item_set(self._inputs) and self.picks == self._inputs["picks"]:
            self.picks = ""


def _item_set(inputs: dict[str, Any]) -> object:
    if inputs["dataset"] != UPLOAD:
        return inputs["dataset"], inputs["seed"]
    return inputs["own"] and inputs["own"].items.ids


def _chosen_data(dataset: str, own: PerceptionInputs | None, seed: int) -> PerceptionInputs:
    if dataset != UPLOAD:
        return digits_example(dataset, seed)
    if own is None:
        raise InputError(
            "There are no files of yours yet: upload features with the button under this choice."
        )
    return own
