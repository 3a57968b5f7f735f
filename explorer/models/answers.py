"""Real answers in, clusters out."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import pandas as pd
import param

from explorer.analysis.cluster_names import names_by_label, renamed
from explorer.analysis.item_features import UNSEEN, described, gathered
from explorer.analysis.pins import with_pin
from explorer.analysis.report import ClusteredAnswers, Report, fit_answers
from explorer.analysis.same_study import is_same_study, overlap
from explorer.core import MAX_ITEMS, InputError, Progress
from explorer.crowd import Clustering
from explorer.crowd.methods import DEFAULT_METHOD
from explorer.data import Answers, Items
from explorer.data.items import as_items
from explorer.datasets import PUBLISHED, CrowdData, fetch_crowd, load_sample
from explorer.datasets.own_answers import AnswersBatch, OwnAnswers, batches_of
from explorer.datasets.samples import sample_items
from explorer.models.base import HIDDEN, Job, Model
from explorer.models.choices import method_selector, optional_encoder_selector, order_selector
from explorer.models.item_files import features_parameter, items_parameter, read_call, table_lines

UPLOAD = "upload"
_DATASETS = {
    "Sample triangles (simulated)": "triangles",
    "Sample pairs (simulated)": "pairs",
    "Sample record matching (simulated)": "records",
    **{f"{name} (download)": name for name in PUBLISHED},
    "Your file": UPLOAD,
}


_FAMILIES = {"pairs": "triangles"}
"""Samples about the same items."""


class AnswersModel(Model):
    """Clusters a set of answers; the model behind the `answers` page. Give it your own answers with `use`.

    Parameters
    ----------
    **values
        Any of the inputs, such as `dataset`, `method`, `k`, `truth`, `items` and `images`.
        `AnswersModel.param` describes them all.

    Attributes
    ----------
    result : Report
        The `clustering`, its `headline` in words, and the `analyses` behind them.
    """

    dataset = param.Selector(
        objects=_DATASETS,
        label="Answers",
        doc="The Dogs3 and Birds5 sets are real answers (Chen and Vinayak, 2025), downloaded once and kept.",
    )
    versus = param.Selector(
        objects={"Nothing": "none", **_DATASETS},
        label="Compare with",
        doc="A second set of answers. The costlier set is cut down to the other's worker time.",
    )
    own = param.ClassSelector(
        class_=CrowdData, precedence=HIDDEN, doc="The answers that `dataset` calls your file."
    )
    own_versus = param.ClassSelector(
        class_=CrowdData, precedence=HIDDEN, doc="The answers that `versus` calls your file."
    )
    truth = param.Series(
        None,
        allow_None=True,
        precedence=HIDDEN,
        doc="True classes by item id, or matches by pair, for scoring only.",
    )
    items = items_parameter(
        "Items, or the table of `read_items`. It may add items that were never asked about."
    )
    features = features_parameter()
    encoder = optional_encoder_selector()
    pins = param.Dict({}, precedence=HIDDEN, doc="By pinned item, some members of its cluster; see `pin`.")
    method = method_selector(DEFAULT_METHOD)
    k = param.Integer(
        0,
        bounds=(0, MAX_ITEMS),
        softbounds=(0, 20),
        label="Clusters, K (0: estimate)",
        doc="At most this many clusters are found.",
    )
    outliers = param.Boolean(False, label="Allow outliers", doc="Let an item belong to no cluster.")
    order = order_selector("result")

    view = param.Selector(
        objects={
            "Overview": "overview",
            "Clusters": "clusters",
            "Tree and map": "tree",
            "Uncertain items": "uncertain",
            "Doubtful pairs": "pairs",
            "People and items": "sources",
            "Workers": "workers",
            "Next batch": "next",
        },
        doc="The tab that is open.",
    )
    images = param.Dict(
        {}, precedence=HIDDEN, doc="Pictures by item id or file name, as `read_images` gives them."
    )
    seen_images = param.Dict(None, precedence=HIDDEN, doc="The `images`, while the result depends on them.")
    web_images = param.Boolean(
        False,
        label="Load images from the web",
        doc="Let your browser fetch pictures that items give as http(s) addresses. Those sites will see the requests.",
    )
    named = param.Dict(
        {}, precedence=HIDDEN, doc="The items that each cluster name was given to; see `name_cluster`."
    )

    with_batch = param.Boolean(
        False,
        label="Choose the next batch",
        doc="Also choose the next batch; the `next` view switches this on.",
    )
    with_tree = param.Boolean(
        False,
        label="Draw the tree",
        doc="Also work out the tree and the map; the `tree` view switches this on.",
    )
    count = param.Integer(
        100,
        bounds=(1, 100_000),
        softbounds=(20, 2000),
        step=20,
        label="Queries",
        doc="The size of the next batch.",
    )
    size = param.Selector(
        objects={"As so far": 0, "Pairs": 2, "Triangles": 3}, label="Kind", doc="What to ask next."
    )
    ask_skipped = param.Boolean(
        False,
        label="Ask again what was marked unsure",
        doc="Allow queries that were skipped or marked unsure before.",
    )
    price = param.Number(
        0.05,
        bounds=(0, 1000),
        softbounds=(0, 1),
        step=0.01,
        label="$ an answer",
        doc="Pay and fee for one answer.",
    )
    worth = param.Number(
        1.0,
        bounds=(0, 100_000),
        softbounds=(0, 20),
        step=0.5,
        label="$ a fixed item is worth",
        doc="What you would pay to put one item right.",
    )
    question = param.String("", label="Question (optional)", doc="The wording in the downloaded tasks.")
    study = param.String(
        "", precedence=HIDDEN, doc="The id of a live study, which the page loads if the browser may open it."
    )

    set_aside = param.Dict(
        {}, precedence=HIDDEN, doc="The names and pins of the data sets that are not on show."
    )

    studies_begun = 0
    """How often `use` was given answers about other items than before."""
    follows_view = ("with_batch", "with_tree")
    # A file must not be able to switch on requests to other sites.
    unkept = ("study", "web_images", "seen_images")
    view_options = (
        "set_aside",
        "study",
        "order",
        "view",
        "images",
        "web_images",
        "named",
        "price",
        "worth",
        "question",
    )

    def __init__(self, **values: Any) -> None:
        if values.get("view") == "next":
            values["with_batch"] = True
        if values.get("view") == "tree":
            values["with_tree"] = True
        super().__init__(**values)
        self._last_fit: dict[tuple[Any, ...], ClusteredAnswers] = {}
        self._last_sources: dict[tuple[Any, ...], Any] = {}
        self._shown: Items | None = None

    @param.depends("view", watch=True)
    def _follow_view(self) -> None:
        self.param.update(with_batch=self.view == "next", with_tree=self.view == "tree")

    @param.depends("items", "images", "dataset", "features", watch=True)
    def _forget_shown(self) -> None:
        self._shown = None

    @param.depends("images", "encoder", watch=True, on_init=True)
    def _look_at_images(self) -> None:
        self.seen_images = self.images if self.encoder != UNSEEN and self.images else None

    @param.depends("dataset", watch=True)
    def _swap_names(self) -> None:
        """Sets of other items may use the same ids."""
        old, new = (
            _FAMILIES.get(name, name.partition("-")[0]) for name in (self._inputs["dataset"], self.dataset)
        )
        if old != new and not self._restoring:
            kept = self.set_aside | ({old: [self.named, self.pins]} if self.named or self.pins else {})
            named, pins = kept.pop(new, ({}, {}))
            self.param.update(set_aside=kept, named=named, pins=pins)

    def table(self) -> pd.DataFrame:
        return self.result.clustering.to_frame(self.names())

    def ignored(self) -> set[str]:
        return set() if self.features is None else {"encoder"}

    @property
    def listed_items(self) -> Items | pd.DataFrame | None:
        """Your `items`, or else those that come with the chosen sample."""
        return sample_items(self.dataset) if self.items is None else self.items

    def shown_items(self, clustering: Clustering | None = None) -> Items:
        """Gather the texts and pictures of the clustered items, from `items` and `images`.

        Parameters
        ----------
        clustering : Clustering, optional
            By default the result's.

        Returns
        -------
        Items
            In the clustering's order.
        """
        ids = tuple((clustering or self.result.clustering).items)
        if self._shown is None or self._shown.ids != ids:
            listed = self.listed_items
            listed = self.features.content if listed is None and self.features is not None else listed
            items = Items(ids) if listed is None else as_items(listed).select(ids)
            self._shown = items.with_pictures(self.images or {})
        return self._shown

    def names(self, clustering: Clustering | None = None) -> dict[int, str]:
        """Look up your names for the clusters that are still recognisably the ones you named.

        Parameters
        ----------
        clustering : Clustering, optional
            By default the result's.

        Returns
        -------
        dict of int to str
            Names by label.
        """
        return names_by_label(self.named, clustering or self.result.clustering)

    def name_cluster(self, label: int, name: str, clustering: Clustering | None = None) -> None:
        """Name a cluster. The name stays with its items when the clusters are computed again.

        Parameters
        ----------
        label : int
            The cluster's label, from 0.
        name : str
            An empty name takes the old one away.
        clustering : Clustering, optional
            By default the result's.
        """
        found = clustering or self.result.clustering
        if not 0 <= label < found.k:
            raise InputError(f"There is no label {label}: labels run from 0 to {found.k - 1}.")
        self.named = renamed(self.named, found, label, name)

    def pin(self, item: str, label: int | None, clustering: Clustering | None = None) -> None:
        """Put an item in a cluster whatever the answers say. The other items follow.

        Parameters
        ----------
        item : str
            The item's id.
        label : int or None
            The cluster's label, from 0. None takes the pin away.
        clustering : Clustering, optional
            By default the result's.
        """
        others = {other: members for other, members in self.pins.items() if other != item}
        self.pins = (
            others if label is None else with_pin(others, clustering or self.result.clustering, item, label)
        )

    def use(
        self,
        answers: Answers,
        name: str = "Your answers",
        *,
        versus: bool = False,
        read_options: dict[str, Any] | None = None,
    ) -> None:
        """Analyse your own answers. If they are about other items than before, those items' names and files go.

        Parameters
        ----------
        answers : Answers
        name : str, optional
            What the report calls them.
        versus : bool, default False
            Keep the current answers, and compare them with these.
        read_options : dict, optional
            The keywords that `read_answers` was given, such as `encoding`, for `file_lines`.
        """
        data = OwnAnswers.merged([AnswersBatch(answers, name, read_options or {})])
        if versus:
            self.param.update(own_versus=data, versus=UPLOAD)
        elif self.own is None or is_same_study(self.own.answers, answers):
            self.param.update(own=data, dataset=UPLOAD)
        else:
            self.studies_begun += 1
            self.param.update(own=data, dataset=UPLOAD, **self._without_old_study(self.own.answers, answers))

    def _without_old_study(self, old: Answers, new: Answers) -> dict[str, Any]:
        """A file that fits the new items better was uploaded ahead of their answers, and stays."""
        ids = {
            "truth": () if self.truth is None else self.truth.index.to_frame().to_numpy().ravel().tolist(),
            "items": () if self.items is None else as_items(self.items).ids,
            "features": () if self.features is None else self.features.items,
            "images": [PurePosixPath(name).stem for name in self.images],
        }
        stale = (name for name, own in ids.items() if overlap(own, new.items) <= overlap(own, old.items))
        changes: dict[str, Any] = {name: {} if name == "images" else None for name in stale}
        if "items" not in changes:  # it may name the pictures
            changes.pop("images", None)
        changes["set_aside"] = {name: kept for name, kept in self.set_aside.items() if name != UPLOAD}
        return changes | {"encoder": UNSEEN} | ({"named": {}, "pins": {}} if self.dataset == UPLOAD else {})

    def add_batch(
        self,
        answers: Answers,
        name: str = "a further batch",
        *,
        read_options: dict[str, Any] | None = None,
        replacing: Answers | None = None,
    ) -> None:
        """Merge more answers into your own. A batch that is there already counts once.

        Parameters
        ----------
        answers : Answers
        name : str, optional
            What the report calls them.
        read_options : dict, optional
            The keywords that `read_answers` was given, such as `encoding`, for `file_lines`.
        replacing : Answers, optional
            Answers given earlier, to `use` or `add_batch`, whose place these take.
        """
        new = AnswersBatch(answers, name, read_options or {})
        batches = [new if batch.answers is replacing else batch for batch in batches_of(self.own)]
        self.param.update(
            own=OwnAnswers.merged(batches if new in batches else [*batches, new]), dataset=UPLOAD
        )

    def shareable(self) -> dict[str, Any]:
        # A link must not be able to switch on requests to other sites.
        private = ("web_images", "with_batch", "with_tree")
        return {n: value for n, value in super().shareable().items() if value != UPLOAD and n not in private}

    def file_lines(self) -> list[str]:
        lines = []
        if self.dataset == UPLOAD:
            for index, batch in enumerate(batches_of(self.own)):
                lines.append(f"model.{'add_batch' if index else 'use'}({_arguments(batch)})")
        if self.versus == UPLOAD:
            lines += [f"model.use({_arguments(batch)}, versus=True)" for batch in batches_of(self.own_versus)]
        if self.seen_images:
            lines.append(
                f"model.images = files.read_images({list(getattr(self.images, 'files', self.images))!r})"
            )
        lines += table_lines({"truth": self.truth, "items": self.items, "features": self.features})
        return lines + ([f"model.pins = {self.pins!r}"] if self.pins else [])

    def job(self) -> Job:
        chosen = [(self.dataset, self.own)]
        if self.versus != "none":
            chosen.append((self.versus, self.own_versus))
        settings = (self.k or None, self.method, self.outliers, self.seed)
        truth, items, last_fit, with_tree = self.truth, self.items, self._last_fit, self.with_tree
        batch = (self.count, self.size or None, self.ask_skipped) if self.with_batch else None

        given, images, pins, last_sources = self.features, self.seen_images, self.pins, self._last_sources
        encoder, listed = UNSEEN if given is not None else self.encoder, self.listed_items
        looked_at = () if encoder == UNSEEN else (_Same(items), _Same(images), encoder)

        def run(progress: Progress) -> Iterator[Report]:
            if (fit := last_fit.get(key := (*chosen, settings, given, looked_at))) is None:
                sets, features = [_load(*each, progress) for each in chosen], given
                if looked_at:
                    content = gathered(
                        sets[0].answers.items, None if listed is None else as_items(listed), images or {}
                    )
                    features = described(content, encoder, progress)
                fit = fit_answers(sets, *settings, progress, features)
                last_fit.clear()
                last_fit[key] = fit
            report = fit.report(truth, None if items is None else as_items(items), pins)
            if with_tree:
                report = fit.with_tree(report)
            if batch:
                report = fit.with_next_batch(report, *batch, progress)
            usable_truth = report.analyses[0].data.truth
            if (compared := (fit, _Same(usable_truth))) not in last_sources:
                if report.clustering.guide is not None:
                    yield report
                sources = fit.sources(usable_truth, progress)
                last_sources.clear()
                last_sources[compared] = sources
            yield replace(report, sources=last_sources[compared])

        return run


class _Same:
    """A table or a dict as part of a key, by its identity."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __hash__(self) -> int:
        return id(self._value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other._value is self._value


def _arguments(batch: AnswersBatch) -> str:
    return f"{read_call('read_answers', batch.name.split(' + '), batch.read_options)}, {batch.name!r}"


def _load(name: str, own: CrowdData | None, progress: Progress) -> CrowdData:
    if name in PUBLISHED:
        return fetch_crowd(name, progress=progress)
    if name != UPLOAD:
        return replace(load_sample(name), name=f"Sample {name}")
    if own is None:
        raise InputError("There is no file of yours yet: upload one with the button under this choice.")
    return own
