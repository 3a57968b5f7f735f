"""Features and a few examples in, each user's groups out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import param

from explorer.analysis import seed_edits
from explorer.analysis.misleading_seeds import misleading_seeds
from explorer.analysis.perception_inputs import (
    YOU,
    PerceptionInputs,
    combine_files,
    digits_example,
    first_features,
)
from explorer.analysis.perception_views import VIEWS, ViewRequest, ViewResult
from explorer.analysis.seed_edits import Edit, edits_about, edits_text, parse_edits
from explorer.core import InputError, Progress, counted
from explorer.data.constraints import Constraints, as_hints
from explorer.data.features import Features, as_features
from explorer.data.items import Items
from explorer.data.seeds import Seeds, as_truth
from explorer.encoders.table import TFIDF
from explorer.models.base import HIDDEN, Job, Model
from explorer.models.choices import encoder_selector
from explorer.perception.method_table import PERCEPTION_METHODS
from explorer.perception.problem import Settings

UPLOAD = "upload"
_LONGEST_PICKS_IN_A_LINK = 2000
_SETTINGS = {"method", "k", "beta", "gamma", "kernel", "pool", "leave_out", "overlap", "count_seeds"}
_SETTINGS_OF_VIEW = {
    "groups": {"method", "k", "count_seeds"},
    "map": {"method"},
    "comparison": _SETTINGS - {"method", "leave_out", "overlap"},
    "figure1": {"beta", "gamma", "count_seeds"},
    "figure3": _SETTINGS - {"method", "leave_out", "overlap"},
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
            "Map": "map",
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
    overlap = param.Selector(
        objects={"As the seeds show": "auto", "One": "one", "Several": "several"},
        label="Groups for an item",
        doc="By default an item may join several groups only if some seed is in two.",
    )
    encoder = encoder_selector()
    count_seeds = param.Boolean(
        False, label="Count seeds in scores", doc="As the paper does. It flatters, since seeds are given."
    )
    picks = param.String("", precedence=HIDDEN, doc="The user's corrections to the seeds, in order, as JSON.")
    dragged = param.String(
        "", precedence=HIDDEN, doc="The items that Figure 1's seeds were moved to, with commas."
    )

    waiting = param.Dict({}, precedence=HIDDEN, doc="Files that do not fit the others yet, by their kind.")
    set_aside = param.Dict({}, precedence=HIDDEN, doc="The `picks` on the items that are not on show.")

    file_names = param.Dict(
        {}, precedence=HIDDEN, doc="The names of the files in use, and of those that wait."
    )

    view_options = ("file_names", "waiting", "set_aside")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self._groupings: dict[Any, Any] = {}
        self._encoded: dict[Any, Features] = {}
        self._corrected: dict[Any, PerceptionInputs] = {}

    def use(
        self,
        features: Features | Items | Any = None,
        hints: Seeds | Constraints | pd.DataFrame | None = None,
        truth: pd.DataFrame | None = None,
        *,
        name: str = "yours",
    ) -> None:
        """Work on your own data, given at once or in any order.

        Parameters
        ----------
        features : Features, Items, DataFrame or array, optional
            As for `perceive`. Texts and pictures are encoded as `encoder` says.
        hints : Seeds, Constraints, or a DataFrame of either, optional
        truth : DataFrame, optional
            `[user,]group,item`. It is used for scoring only.
        name : str, optional
            What the page calls these files.

        Raises
        ------
        InputError
            If something is unusable, or does not fit the rest. What merely does not fit is kept until it does.
        """
        features = first_features(features) if isinstance(features, Items) else features
        given = (("features", features, as_features), ("hints", hints, as_hints), ("truth", truth, as_truth))
        new = {kind: convert(file) for kind, file, convert in given if file is not None}
        waiting, names = self.waiting | new, self.file_names | {f"{kind} waiting": name for kind in new}
        try:
            data = combine_files(new, waiting, self.own)
        except InputError:
            self.param.update(waiting=waiting, file_names=names)
            raise
        used = [kind for kind, file in waiting.items() if file is getattr(data, kind)]
        names |= {kind: names.get(f"{kind} waiting", name) for kind in used}
        waiting = {kind: file for kind, file in waiting.items() if kind not in used}
        view = "groups" if data.hints is None or self.view == "figure1" else self.view
        same_kind = self.own is None or self.own.items.has_texts == data.items.has_texts
        self.param.update(
            own=data,
            waiting=waiting,
            file_names=names,
            dataset=UPLOAD,
            view=view,
            encoder=self.encoder if same_kind else TFIDF,
        )

    def forget_files(self) -> None:
        """Drop all that `use` was given, and go back to the digits."""
        self._groupings, self._encoded, self._corrected = {}, {}, {}
        self.param.update(
            own=None, waiting={}, encoder=TFIDF, dataset="classes" if self.dataset == UPLOAD else self.dataset
        )

    def pick(
        self,
        group: str,
        items: Sequence[str],
        words: str = "",
        *,
        user: str | None = None,
        also: bool = False,
    ) -> None:
        """Make items the seeds of a group, and of no other.

        Parameters
        ----------
        group : str
            The group's name, new or not. Letter case is ignored.
        items : sequence of str
            The seeds' ids. Among texts there may be none.
        words : str
            Why they belong together.
        user : str, optional
            Whose group it is. By default the user on show; but on an example, a new user who is you.
        also : bool
            Keep the items in the groups that they are seeds of already.
        """
        data, group, words = _chosen_data(self.dataset, self.own, self.seed), group.strip(), words.strip()
        if not group or not (len(items) or data.features.reads_words):
            raise InputError("Choose at least one item, and give the group a name.")
        ids = tuple(data.features.items[row] for row in data.features.positions(items, "The picked seeds"))
        self._check_words(words)
        self._add(
            Edit(
                seed_edits.ADD if also else seed_edits.MOVE,
                user,
                group,
                ids,
                words or (None if ids else group),
            )
        )

    def unpick(self, items: Sequence[str], *, user: str | None = None) -> None:
        """Let the method place these seeds, like any other item.

        Parameters
        ----------
        items : sequence of str
        user : str, optional
            As for `pick`.
        """
        _chosen_data(self.dataset, self.own, self.seed).features.positions(items, "The picked seeds")
        self._add(Edit(seed_edits.REMOVE, user, items=tuple(map(str, items))))

    def edit_group(
        self, group: str, name: str | None = None, words: str | None = None, *, user: str | None = None
    ) -> None:
        """Rename a group, or give it other words.

        Parameters
        ----------
        group : str
        name : str, optional
            The new name. If another group has it, the two are merged.
        words : str, optional
            They replace the group's words.
        user : str, optional
            As for `pick`.
        """
        if name is not None and not name.strip():
            raise InputError("Give the group a name.")
        self._check_words(words or "")
        self._add(
            Edit(seed_edits.EDIT, user, group, words=words and words.strip(), name=(name or "").strip())
        )

    def delete_group(self, group: str | None = None, *, user: str | None = None) -> None:
        """Remove a group with its seeds.

        Parameters
        ----------
        group : str, optional
            By default all of the user's groups.
        user : str, optional
            As for `pick`.
        """
        self._add(Edit(seed_edits.CLEAR, user) if group is None else Edit(seed_edits.DELETE, user, group))

    def undo_pick(self) -> None:
        """Take back the last correction."""
        text = edits_text(parse_edits(self.picks)[:-1])
        self.param.update(picks=text, user="" if self.user == YOU and not text else self.user)

    def will_encode(self) -> bool:
        """Tell whether the next result has to run a pretrained model over the items.

        Returns
        -------
        bool
        """
        own = self.own if self.dataset == UPLOAD and self.encoder != TFIDF else None
        return own is not None and own.can_be_encoded and (own.features, self.encoder) not in self._encoded

    def ignored(self) -> set[str]:
        data, used = self.own if self.dataset == UPLOAD else None, set(_SETTINGS_OF_VIEW[self.view])
        if "method" in used:
            used.update(PERCEPTION_METHODS[self.method].settings)
        if data is None or not isinstance(data.hints, Constraints):
            used.discard("k")
        if data is not None and data.truth is None and self.view != "figure1":
            used.discard("count_seeds")
        if data is not None and data.can_be_encoded and self.view != "figure1":
            used.add("encoder")
        return (_SETTINGS | {"encoder"}) - used | ({"dataset", "user"} if self.view == "figure1" else set())

    def shareable(self) -> dict[str, Any]:
        left_out = {"encoder", "dataset", "user", "picks"} if self.dataset == UPLOAD else {"encoder"}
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
            if self.encoder != TFIDF and self.own.can_be_encoded:
                source = "features.csv" if self.own.items.has_texts else "pictures"
                lines[0] = lines[0].replace('("features.csv")', f'("{source}", encoder={self.encoder!r})')
        if lines or "picks" not in self.shareable():
            lines.append(f"model.param.update(view={self.view!r}, user={self.user!r}, picks={self.picks!r})")
        return lines

    def job(self) -> Job:
        given, groupings, encoded, corrected = self.inputs(), self._groupings, self._encoded, self._corrected
        settings = Settings(beta=self.beta, gamma=self.gamma or None, kernel=self.kernel)

        def run(progress: Progress) -> Iterator[Any]:
            if (view := given["view"]) == "figure1":
                yield misleading_seeds(given["dragged"], settings, given["count_seeds"], given["seed"])
                return
            base = _chosen_data(given["dataset"], given["own"], given["seed"])
            base = base.encoded(given["encoder"], encoded, progress)
            users = base.offered_users
            # The views that compare users open on those who can be compared.
            usual = users[0] if view in ("groups", "map") or not base.users else base.users[0]
            user = given["user"] if given["user"] in users else usual
            key = (
                base.features,
                base.hints,
                id(base.truth),
                given["picks"],
                given["k"],
                base.simulated and user,
            )
            if (data := corrected.get(key)) is None:
                data = base.corrected(user, parse_edits(given["picks"]), given["k"], given["seed"])
                corrected.clear()
                corrected[key] = data
            options = {name: given[name] for name in ("method", "pool", "leave_out", "count_seeds", "seed")}
            options["leave_out"] &= given["method"] == "default"
            options["overlap"] = {"auto": None, "one": False, "several": True}[given["overlap"]]
            k = given["k"] if isinstance(data.hints, Constraints) else None
            request = ViewRequest(data, user, users, k, settings, groupings, **options)
            if data.awaits_encoder:
                headline = f"{counted(len(data.items), 'picture')} are loaded. To group them takes a pretrained model."
                yield ViewResult("pictures", request, headline)
            else:
                yield from VIEWS[view](request, progress)

        return run

    def _check_words(self, words: str) -> None:
        hints = self.own.hints if self.dataset == UPLOAD and self.own is not None else None
        if (
            words
            and hints is not None
            and "words" not in hints.table
            and hints.table.select_dtypes("number").size
        ):
            raise InputError(
                "Your file gives its reasons as numbers, so words cannot be added. Leave them empty."
            )

    def _add(self, edit: Edit) -> None:
        users = _chosen_data(self.dataset, self.own, self.seed).offered_users
        usual = YOU if YOU in users else self.user if self.user in users else users[0]
        edit = replace(edit, user=usual) if edit.user is None else edit
        self.param.update(picks=edits_text([*parse_edits(self.picks), edit]), user=edit.user)

    @param.depends("dataset", "own", "seed", watch=True)
    def _swap_picks(self) -> None:
        """Picks name items, so they stay with those items, unless they came with the change."""
        before, now = self._inputs, self.inputs()
        if self._restoring or _item_set(now) == _item_set(before) or self.picks != before["picks"]:
            return
        kept = self.set_aside | ({_shelf(before): self.picks} if self.picks else {})
        picks = kept.pop(_shelf(now), "")
        if self.own is None:
            kept.pop(UPLOAD, None)
        if picks and self.dataset == UPLOAD:
            picks = edits_text(
                edits_about(parse_edits(picks), set(self.own.items.ids) if self.own else set())
            )
        self.param.update(picks=picks, set_aside=kept)


def _shelf(inputs: dict[str, Any]) -> str:
    return UPLOAD if inputs["dataset"] == UPLOAD else f"{inputs['dataset']} {inputs['seed']}"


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
