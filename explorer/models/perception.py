"""Features and a few examples in, each user's groups out."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import param

from explorer.core import InputError, Progress
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.models.base import Job, Model
from explorer.models.misleading_seeds import misleading_seeds
from explorer.models.perception_study import YOU, Inbox, Study, example, parse_picks
from explorer.models.perception_views import VIEWS, Request, method_name
from explorer.perception.methods import METHODS
from explorer.perception.problem import Settings

UPLOAD = "upload"
_LONGEST_PICKS_IN_A_LINK = 1000


class PerceptionModel(Model):
    """The model behind the `perception` page. `view` chooses what `result` is; `use` takes your own data."""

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
    )
    dataset = param.Selector(
        objects={"Digits, by number": "classes", "Digits, by shape": "tags", "Your files": UPLOAD},
        label="Items",
        doc="Real handwritten digits, grouped by simulated users. Groups by shape overlap.",
    )
    own = param.ClassSelector(class_=Study, doc="What `dataset` calls your files.")
    user = param.String(
        "", label="User", doc="Whose groups are shown; the first user if there is no such one."
    )
    method = param.Selector(
        objects={method_name(method): method for method in METHODS},
        default="default",
        label="Method",
        doc="LPE and NPE are the paper's embeddings; a star marks a method that starts from the seeds.",
    )
    k = param.Integer(3, bounds=(1, 100), label="Groups, k", doc="How many groups to find from constraints.")
    beta = param.Number(
        10, bounds=(0.001, 1e6), step=1, label="Seed weight, β", doc="How closely seeds keep their words."
    )
    gamma = param.Number(
        0,
        bounds=(0, 1e6),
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
    picks = param.String("", doc="The seeds picked on the map, as JSON: [[group, words, [item, …]], …].")
    dragged = param.String("", doc="The items that Figure 1's seeds were moved to, with commas.")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._inbox = Inbox()
        self._groupings: dict[Any, Any] = {}
        self.param.watch(self._forget_picks, ["dataset", "own", "seed"], precedence=1)

    def use(
        self,
        features: Features | None = None,
        hints: Seeds | Constraints | None = None,
        truth: pd.DataFrame | None = None,
    ) -> None:
        """Work on your own data, given at once or in any order. InputError says what is missing or unfit."""
        given = {"features": features, "hints": hints, "truth": truth}
        study = self._inbox.add(**{kind: file for kind, file in given.items() if file is not None})
        view = "map" if study.hints is None else "groups" if self.view in ("map", "figure1") else self.view
        self.param.update(own=study, dataset=UPLOAD, view=view)

    def forget_files(self) -> None:
        self._inbox = Inbox()
        self._groupings.clear()
        self.param.update(own=None, dataset="classes" if self.dataset == UPLOAD else self.dataset)

    def pick(self, group: str, items: Sequence[str], words: str = "") -> None:
        """Add seeds to one of your own groups."""
        if not group.strip() or not items:
            raise InputError("Choose at least one item, and give the group a name.")
        _study(self.dataset, self.own, self.seed).features.positions(items, "The picked seeds")
        self._keep([*parse_picks(self.picks), (group.strip(), words.strip(), list(items))])

    def undo_pick(self) -> None:
        self._keep(parse_picks(self.picks)[:-1])

    def ignored(self) -> set[str]:
        study = self.own if self.dataset == UPLOAD else None
        used = {
            "comparison": {"beta", "gamma", "kernel", "pool", "count_seeds", "k"},
            "figure1": {"beta", "gamma", "count_seeds"},
            "figure3": {"beta", "gamma", "kernel", "pool", "count_seeds", "k"},
            "words": {"beta", "gamma", "k"},
        }.get(self.view)
        if used is None:
            used = {"method", "count_seeds", "k"}
            used |= {"pool", "leave_out"} if self.method == "default" else set()
            used |= {"beta", "gamma"} if "pe+" in self.method else set()
            used |= {"kernel"} if self.method.startswith("npe") else set()
        picking = self.view == "map" or self.user == YOU
        used -= {"count_seeds"} if self.view == "map" else set()
        if study is None or not isinstance(study.hints, Constraints) or picking:
            used -= {"k"}
        if study is not None and study.truth is None and self.view != "figure1":
            used -= {"count_seeds"}
        unused = {"method", "k", "beta", "gamma", "kernel", "pool", "leave_out", "count_seeds"} - used
        return unused | {"figure1": {"dataset", "user"}, "map": {"user"}}.get(self.view, set())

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
            base = _study(given["dataset"], given["own"], given["seed"])
            picks = parse_picks(given["picks"])
            users = base.users + [YOU] * bool(picks)
            user = given["user"] if given["user"] in users else users[0] if users else YOU
            user = YOU if given["view"] == "map" else user
            # Picked seeds never change the example users' figures.
            study = base.with_picks(picks) if user == YOU else base
            options = {name: given[name] for name in ("method", "pool", "leave_out", "count_seeds", "seed")}
            options["leave_out"] &= given["method"] == "default"
            k = given["k"] if isinstance(study.hints, Constraints) else None
            yield from VIEWS[given["view"]](
                Request(study, user, users, k, settings, groupings, **options), progress
            )

        return run

    def _keep(self, picks: list[Any]) -> None:
        text = json.dumps(picks, ensure_ascii=False, separators=(",", ":")) if picks else ""
        self.param.update(picks=text, user=YOU if picks else "")

    def _forget_picks(self, *events: Any) -> None:
        """Picks name items, so they go when the items change, unless they came with the change."""
        features = _identity(self.dataset, self.own, self.seed)
        before = {"dataset": self.dataset, "own": self.own, "seed": self.seed} | {
            e.name: e.old for e in events
        }
        if features != _identity(**before) and self.picks == self._inputs["picks"]:
            self.picks = ""


def _identity(dataset: str, own: Study | None, seed: int) -> object:
    return own and own.features if dataset == UPLOAD else (dataset, seed)


def _study(dataset: str, own: Study | None, seed: int) -> Study:
    if dataset != UPLOAD:
        return example(dataset, seed)
    if own is None:
        raise InputError(
            "There are no files of yours yet: upload features with the button under this choice."
        )
    return own
