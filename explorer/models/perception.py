"""Features and a few examples in, each user's groups out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import param

from explorer.analysis import seed_edits
from explorer.analysis.misleading_seeds import misleading_seeds
from explorer.analysis.perception_inputs import (
    YOU,
    PerceptionInputs,
    check_fit,
    digits_example,
    first_features,
    fitting,
)
from explorer.analysis.perception_views import VIEWS, ViewRequest, ViewResult
from explorer.analysis.same_study import are_other_items, are_serial, same_items
from explorer.analysis.seed_edits import Edit, edits_text, parse_edits
from explorer.core import InputError, Progress, Undecided, counted
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.items import Items
from explorer.encoders.table import TFIDF
from explorer.inputs import FeaturesLike, HintsLike, TruthLike, as_content, as_groups, as_hints
from explorer.models.base import HIDDEN, Job, without
from explorer.models.choices import encoder_selector
from explorer.models.grouped_items import about_items, as_facts, following, grouped_features
from explorer.models.open_selector import MethodSelector
from explorer.models.project_model import ProjectModel
from explorer.models.project_state import UPLOAD, Place, ProjectState, ids_in
from explorer.perception.method_table import PERCEPTION_METHODS, find_method
from explorer.perception.problem import Settings

_LONGEST_PICKS_IN_A_LINK, _MEMBERS_THAT_NAME_A_GROUP = 2000, 25
_SETTINGS = {"method", "k", "beta", "gamma", "kernel", "pool", "leave_out", "overlap", "count_seeds"}
_SETTINGS_OF_VIEW = {
    "groups": {"method", "k", "count_seeds"},
    "map": {"method"},
    "comparison": _SETTINGS - {"method", "leave_out", "overlap"},
    "figure1": {"beta", "gamma", "kernel", "count_seeds"},
    "figure3": _SETTINGS - {"method", "leave_out", "overlap"},
    "words": {"beta", "gamma", "k"},
}
"""What each view uses. One that uses "method" also uses that method's settings."""


class PerceptionModel(ProjectModel):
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
    user = param.String(
        "", label="User", doc="Whose groups are shown; the first user if there is no such one."
    )
    method = MethodSelector(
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
    picks = param.String(
        "", precedence=HIDDEN, doc="The project's corrections to the seeds on show, as JSON."
    )
    dragged = param.String(
        "", precedence=HIDDEN, doc="The items that Figure 1's seeds were moved to, with commas."
    )

    page = "perception"
    reads = ("features", "items", "images", "hints", "true_groups", "waiting", "file_names", "picks")

    def __init__(self, **values: Any) -> None:
        self._groupings: dict[Any, Any] = {}
        self._encoded: dict[Any, Features] = {}
        self._corrected: dict[Any, PerceptionInputs] = {}
        super().__init__(**values)
        self._follow_picks(given=bool(values.get("picks")))

    @property
    def own(self) -> PerceptionInputs | None:
        """What `dataset` calls your files."""
        project, features = self.project, grouped_features(self.project)
        return (
            None
            if features is None
            else project.derived(fitting, features, project.hints, project.true_groups)
        )

    @property
    def _subject(self) -> str:
        return subject_of(self.dataset, self.seed)

    def suggested(self) -> dict[str, Any]:
        return {"dataset": "classes" if self.own is None else UPLOAD}

    def inputs(self) -> dict[str, Any]:
        return super().inputs() | {"own": self.own if self.dataset == UPLOAD else None}

    def appearance(self) -> dict[str, Any]:
        return self.facts("waiting", "file_names")

    def kept_settings(self) -> dict[str, Any]:
        return without(super().kept_settings(), "picks")

    def reset(self) -> None:
        picks = self.picks
        with param.parameterized.batch_call_watchers(self):
            super().reset()
            self.picks = picks

    def use(
        self,
        features: FeaturesLike = None,
        hints: HintsLike | None = None,
        truth: TruthLike | None = None,
        *,
        name: str = "yours",
        new_project: bool | None = None,
        keep_picks: bool = False,
    ) -> None:
        """Work on your own data, given at once or in any order.

        Parameters
        ----------
        features : Features, Items, DataFrame or array, optional
            As for `perceive`. Texts and pictures are encoded as `encoder` says.
        hints : as for `perceive`, optional
        truth : DataFrame, optional
            `[user,]group,item`. It is used for scoring only.
        name : str, optional
            What the page calls these files.
        new_project : bool, optional
            Whether the features are of other items, which leave all hints and corrections behind. By default
            they are if most have another content, and no ids but numbers in common.
        keep_picks : bool
            Apply the corrections so far to the new hints too.

        Raises
        ------
        InputError
            If something is unusable, or does not fit the rest. What merely does not fit is kept until it does.
        """
        content = None if features is None else as_content(features)
        features = first_features(content) if isinstance(content, Items) else content
        new: dict[str, Any] = {} if hints is None else {"hints": as_hints(hints, features)}
        new |= {} if truth is None else {"true_groups": as_groups(truth, features.items if features else ())}
        is_other = features is not None and (
            self._are_other(features) if new_project is None else new_project
        )
        base, changes = ProjectState() if is_other else self.project, dict[Place, Any]()
        if features is not None:
            changes = as_facts(features, base) | {("file_names", "features"): name}
            changes |= about_items(base) if new_project is False else following(base, changes)
        problem = self._place_hints(new, name, base, changes)
        if "hints" in new and changes.get(("hints", "")) is new["hints"] and not keep_picks:
            changes["picks", UPLOAD] = None
        settings, old, now = {}, self.own, grouped_features(base, changes)
        if now is not None and (features is not None or not problem):
            has_hints = changes.get(("hints", ""), base.hints) is not None
            settings = {
                "dataset": UPLOAD,
                "view": self.view if has_hints and self.view != "figure1" else "groups",
            }
            settings |= (
                {} if old is None or old.items.has_texts == now.content.has_texts else {"encoder": TFIDF}
            )
        if is_other:
            self.begin_project(changes, **settings)
        else:
            self.edit(f"loading {name}", changes, **settings)
        if problem:
            raise InputError(f"{problem} The file is kept until the others fit it.")

    def doubts(self, features: Features) -> bool:
        """Whether these have the project's ids, but nothing shows that they are the same items."""
        known, ids = ids_in(self.project.item_ids), ids_in(features)
        if not known or are_other_items(known, ids) or not are_serial(ids):
            return False
        are_rows = features.items == tuple(map(str, range(len(features))))
        return self.own is None or (self._are_other(features) and not are_rows)

    def forget_files(self) -> None:
        """Drop all that `use` was given, and go back to the digits."""
        self._groupings, self._encoded, self._corrected = {}, {}, {}
        places = [
            place for place in self.project.contents() if place[0] in self.reads and place[0] != "picks"
        ]
        self.edit("removing the files", dict.fromkeys([*places, ("picks", UPLOAD)]), encoder=TFIDF)

    def pick(
        self,
        group: str,
        items: Sequence[str],
        words: str = "",
        *,
        user: str | None = None,
        also: bool = False,
        may_delete: bool = False,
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
        may_delete : bool
            Let a group go if nothing is left of it. Otherwise that is refused.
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
            ),
            may_delete,
        )

    def unpick(self, items: Sequence[str], *, user: str | None = None, may_delete: bool = False) -> None:
        """Let the method place these seeds, like any other item. The keywords are those of `pick`."""
        _chosen_data(self.dataset, self.own, self.seed).features.positions(items, "The picked seeds")
        self._add(Edit(seed_edits.REMOVE, user, items=tuple(map(str, items))), may_delete)

    def edit_group(
        self,
        group: str,
        name: str | None = None,
        words: str | None = None,
        *,
        user: str | None = None,
        may_delete: bool = False,
    ) -> None:
        """Rename a group, or replace its words. If another group has the name, the two are merged."""
        if name is not None and not name.strip():
            raise InputError("Give the group a name.")
        self._check_words(words or "")
        self._add(
            Edit(seed_edits.EDIT, user, group, words=words and words.strip(), name=(name or "").strip()),
            may_delete,
        )

    def delete_group(self, group: str | None = None, *, user: str | None = None) -> None:
        """Remove a group with its seeds; by default all of the user's groups."""
        self._add(
            Edit(seed_edits.CLEAR, user) if group is None else Edit(seed_edits.DELETE, user, group), True
        )

    def undo_pick(self) -> None:
        """Take back the last correction."""
        text = edits_text(self._edits()[:-1])
        self.edit(
            "taking back a correction",
            {("picks", self._subject): text or None},
            user="" if self.user == YOU and not text else self.user,
        )

    def will_encode(self) -> bool:
        """Tell whether the next result has to run a pretrained model over the items."""
        own = self.own if self.dataset == UPLOAD and self.encoder != TFIDF else None
        return own is not None and own.can_be_encoded and (own.features, self.encoder) not in self._encoded

    def ignored(self) -> set[str]:
        data, used = self.own if self.dataset == UPLOAD else None, set(_SETTINGS_OF_VIEW[self.view])
        if "method" in used:
            used.update(find_method(self.method).settings)
        if self.view == "comparison" and callable(self.method):
            used.add("method")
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
                for result in VIEWS[view](request, progress):
                    broken = data.broken_links(result.grouping, user) if result.grouping is not None else ""
                    yield replace(result, detail=f"{broken} {result.detail}") if broken else result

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

    def _are_other(self, features: Features) -> bool:
        if (own := self.own) is not None:
            return 2 * len(same_items(own.features, features)) < min(len(own.features), len(features))
        known = ids_in(self.project.item_ids)
        return bool(known) and are_other_items(known, ids_in(features))

    def _place_hints(
        self, new: dict[str, Any], name: str, base: ProjectState, changes: dict[Place, Any]
    ) -> str:
        """Add the new and the waiting files to `changes`, in use if they fit. Returns why a new one does not."""
        features, problems = grouped_features(base, changes), []
        for kind, file in sorted((self.project.waiting | new).items()):
            called = name if kind in new else self.project.file_names.get(f"{kind} waiting")
            hints = file if kind == "hints" else changes.get(("hints", ""), base.hints)
            try:
                check_fit(features, hints, None if kind == "hints" else file)
            except InputError as error:
                problems += [str(error)] if kind in new else []
                if kind in new:  # an earlier one stays where it waits, and follows into no new project
                    changes |= {("waiting", kind): file, ("file_names", f"{kind} waiting"): called}
            else:
                changes |= {("waiting", kind): None, (kind, ""): file, ("file_names", kind): called}
        return problems[0] if problems else ""

    def _edits(self) -> list[Edit]:
        return parse_edits(self.project.picks.get(self._subject, ""))

    def _add(self, edit: Edit, may_delete: bool) -> None:
        data, edits = _chosen_data(self.dataset, self.own, self.seed), self._edits()
        users = data.offered_users
        usual = YOU if YOU in users else self.user if self.user in users else users[0]
        user = usual if edit.user is None else edit.user

        def groups(edits: list[Edit]) -> dict[str, tuple[str, ...]]:
            return data.corrected(user, edits, self.k, self.seed).seeds_by_group(user, self.k, self.seed)

        edit, before = replace(edit, user=user), groups(edits)
        if isinstance(data.hints, Constraints):
            some = {group.casefold(): items[:_MEMBERS_THAT_NAME_A_GROUP] for group, items in before.items()}
            edit = replace(edit, members=some.get(edit.group.casefold(), ()))
            if edit.name and edit.name.casefold() != edit.group.casefold():
                edit = replace(edit, items=some.get(edit.name.casefold(), ()))
        if not may_delete:
            after = {group.casefold() for group in groups([*edits, edit])}
            now = {group: edit.name if edit.name and group == edit.group else group for group in before}
            if gone := [group for group, name in now.items() if name.casefold() not in after]:
                raise Undecided(
                    f"Nothing would be left of the group “{'” and “'.join(gone)}”.",
                    {"Delete the group": {"may_delete": True}},
                )
        self.edit("a correction", {("picks", self._subject): edits_text([*edits, edit])}, user=user)

    def _take_suggestions(self) -> None:
        super()._take_suggestions()
        self.picks = self.project.picks.get(self._subject, "")

    @param.depends("dataset", "seed", "picks", watch=True)
    def _follow_picks(self, given: bool = False) -> None:
        """`picks` shows the project's corrections to the items on show. To set it is to edit those."""
        if not self.is_editing and (given or self.picks != self._inputs["picks"]):
            parse_edits(self.picks)
            self.edit("a correction", {("picks", self._subject): self.picks or None})
        if self.picks != (picks := self.project.picks.get(self._subject, "")):
            with self._editing():
                self.picks = picks


def subject_of(dataset: str, seed: int) -> str:
    """What the picks are kept under. Each seed draws other digits."""
    return UPLOAD if dataset == UPLOAD else f"{dataset} {seed}"


def _chosen_data(dataset: str, own: PerceptionInputs | None, seed: int) -> PerceptionInputs:
    if dataset != UPLOAD:
        return digits_example(dataset, seed)
    if own is None:
        raise InputError(
            "There are no files of yours yet: upload features with the button under this choice."
        )
    return own
