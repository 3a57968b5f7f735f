"""Real answers in, clusters out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
import param

from explorer.analysis.cluster_names import names_by_label, renamed
from explorer.analysis.item_features import UNSEEN, described, gathered
from explorer.analysis.own_judgement import (
    OWN_BATCH,
    SAID,
    Question,
    final_verdicts,
    next_question,
    pair_key,
    with_answer,
)
from explorer.analysis.pins import with_pin
from explorer.analysis.report import ClusteredAnswers, Report, fit_answers
from explorer.analysis.same_study import are_other_items
from explorer.core import MAX_ITEMS, InputError, Progress, Undecided, no_progress
from explorer.crowd import Clustering
from explorer.crowd.asking import as_chosen_answers, verdicts_in
from explorer.crowd.joint.verdicts import check_verdicts
from explorer.crowd.methods import DEFAULT_METHOD
from explorer.data import Answers, Features, Items
from explorer.data.items import as_items
from explorer.datasets import PUBLISHED, CrowdData, fetch_crowd, load_sample
from explorer.datasets.own_answers import AnswersBatch, OwnAnswers
from explorer.datasets.samples import sample_items
from explorer.encoders.table import TFIDF
from explorer.inputs import AnswersLike, FeaturesLike, as_answers
from explorer.models.base import HIDDEN, Job, without
from explorer.models.choices import method_selector, optional_encoder_selector, order_selector
from explorer.models.item_files import batch_arguments, images_line, table_lines
from explorer.models.project_model import Fact, ProjectModel, check_label
from explorer.models.project_state import UPLOAD, whole

_DATASETS = {
    "Sample triangles (simulated)": "triangles",
    "Sample pairs (simulated)": "pairs",
    "Sample record matching (simulated)": "records",
    **{f"{name} (download)": name for name in PUBLISHED},
    "Your file": UPLOAD,
}


_FAMILIES = {"pairs": "triangles"}
"""Samples about the same items."""
_FILES = ("truth", "items", "images", "features")
_AN_ANSWER = "an answer"


class AnswersModel(ProjectModel):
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
    encoder = optional_encoder_selector()
    method = method_selector(DEFAULT_METHOD)
    k = param.Integer(
        0,
        bounds=(0, MAX_ITEMS),
        softbounds=(0, 20),
        label="Clusters, K (0: estimate)",
        doc="At most this many clusters are found.",
    )
    outliers = param.Boolean(False, label="Allow outliers", doc="Let an item belong to no cluster.")
    one_to_one = param.Boolean(
        False,
        label="At most one match for each record",
        doc="For pairs from two tables that have no duplicates of their own.",
    )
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
            "Ask": "ask",
        },
        doc="The tab that is open.",
    )
    web_images = param.Boolean(
        False,
        label="Load images from the web",
        doc="Let your browser fetch pictures that items give as http(s) addresses. Those sites will see the requests.",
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

    truth, items, images, features = Fact(), Fact(), Fact(), Fact()

    page, with_own_answers = "answers", {"dataset": UPLOAD}
    reads = (*_FILES, "batches", "second", "names", "pins", "verdicts", "new_items")

    def __init__(self, **values: Any) -> None:
        self._last_fit: dict[tuple[Any, ...], ClusteredAnswers] = {}
        self._last_sources: dict[tuple[Any, ...], Any] = {}
        self._last_features: dict[tuple[Any, ...], Features] = {}
        super().__init__(**values)

    @property
    def own(self) -> OwnAnswers | None:
        """The answers that `dataset` calls your file."""
        return self.project.answers

    @property
    def own_versus(self) -> OwnAnswers | None:
        """The answers that `versus` calls your file."""
        return self.project.second and self.project.derived(_alone, self.project.second)

    @property
    def pins(self) -> dict[str, list[str]]:
        """By pinned item, some members of its cluster; see `pin`."""
        return self.project.about("pins", self._subject)

    @pins.setter
    def pins(self, pins: dict[str, list[str]]) -> None:
        self.edit("a pin", self.project.replacing("pins", self._subject, pins))

    @property
    def verdicts(self) -> dict[str, str]:
        """By pair of ids, as a JSON list: "same", "different" or "unsure"; see `decide`."""
        return self.project.about("verdicts", self._subject)

    @property
    def answers_given(self) -> int:
        """How many pairs you have judged with `answer`."""
        batch = self.project.batches.get(OWN_BATCH)
        return len(verdicts_in(batch.answers)) if batch else 0

    @property
    def can_take_back_answer(self) -> bool:
        return (last := self.project.last_operation) is not None and last.label == _AN_ANSWER

    @property
    def listed_items(self) -> Items | pd.DataFrame | None:
        """Your `items`, or else those that come with the chosen sample."""
        items = self._files()["items"]
        return sample_items(self._source) if items is None else items

    @property
    def _subject(self) -> str:
        return subject_of(self._source)

    @property
    def _source(self) -> str:
        """You are asked about your own items, never a sample's."""
        return UPLOAD if self.view == "ask" else self.dataset

    @property
    def _encoder(self) -> str:
        """Asking cannot do without a look at the items."""
        return TFIDF if self.view == "ask" and self.encoder == UNSEEN else self.encoder

    def suggested(self) -> dict[str, Any]:
        return {
            "dataset": UPLOAD if self.project.batches else type(self).param.dataset.default,
            "versus": UPLOAD if self.project.second else "none",
        }

    def inputs(self) -> dict[str, Any]:
        shown_only = ("study", "order", "web_images", "price", "worth", "question")
        files = self._files() | ({"images": None} if self._encoder == UNSEEN else {})
        inputs = without(super().inputs(), *shown_only) | self.facts("batches", "second")
        extra = self.view if self.view in ("tree", "next", "ask") else ""  # the other views share one result
        return inputs | {
            "files": {n: file for n, file in files.items() if file is not None},
            "pins": self.pins,
            "verdicts": self.verdicts,
            "view": extra,
        }

    def appearance(self) -> dict[str, Any]:
        return without(super().appearance(), "truth", "items", "features") | {"view": self.view}

    def kept_settings(self) -> dict[str, Any]:
        # A file must not be able to switch on requests to other sites.
        return without(super().kept_settings(), "web_images")

    def table(self) -> pd.DataFrame:
        return self.result.clustering.to_frame(self.names())

    def place(self, features: FeaturesLike, progress: Progress = no_progress) -> pd.DataFrame:
        """Place new items in the clusters, which stay as they are. The result must have features.

        Parameters
        ----------
        features, progress : as for `Clustering.place`

        Returns
        -------
        DataFrame
            `item,cluster,confidence[,text]`, under your names.
        """
        return self.named_clustering().place(features, progress)

    def named_clustering(self, clustering: Clustering | None = None) -> Clustering:
        """The result's clustering, or this one, under your names."""
        clustering = clustering or self.result.clustering
        return replace(clustering, chosen_names=self.names(clustering))

    def ignored(self) -> set[str]:
        if self.one_to_one:
            return {"encoder", "method", "k"}
        return set() if self._files()["features"] is None else {"encoder"}

    def shown_items(self, clustering: Clustering | None = None) -> Items:
        """The texts and pictures of the clustered items, in the clustering's order."""
        ids = tuple((clustering or self.result.clustering).items)
        files = self._files()
        return self.project.derived(_shown, ids, self.listed_items, files["features"], files["images"])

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
        return names_by_label(
            self.project.about("names", self._subject), clustering or self.result.clustering
        )

    def name_cluster(self, label: int, name: str, clustering: Clustering | None = None) -> None:
        """Name the cluster with this label, from 0. The name stays with its items, and an empty one removes it."""
        found = clustering or self.result.clustering
        check_label(label, found.k)
        names = renamed(self.project.about("names", self._subject), found, label, name)
        self.edit("a name", self.project.replacing("names", self._subject, names))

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

    def decide(self, one: str, other: str, same: bool | None) -> None:
        """Give your final word on a pair. The clusters then agree with it, whatever the answers say.

        Parameters
        ----------
        one, other : str
            The items' ids.
        same : bool or None
            None is unsure, and leaves the pair to the answers.
        """
        said = next(word for word, meaning in SAID.items() if meaning == same)
        verdicts = self.verdicts | {pair_key(one, other): said}
        check_verdicts(final_verdicts(verdicts))
        self.edit("a verdict", self.project.replacing("verdicts", self._subject, verdicts))

    def answer(self, one: str, other: str, same: bool | None) -> None:
        """Answer the `question` that the result has in the view "ask". You count as one worker, who can be wrong.

        Parameters
        ----------
        one, other : str
            The items' ids.
        same : bool or None
            None is unsure. The pair is not asked again.
        """
        ids = self._content().ids
        batch = with_answer(self.project.batches.get(OWN_BATCH), ids, one, other, same)
        encoder = self._encoder if self.features is None else self.encoder
        self.edit(_AN_ANSWER, {("batches", OWN_BATCH): batch}, dataset=UPLOAD, encoder=encoder)

    def take_back_answer(self) -> None:
        """Undo the project's last edit, if that was an `answer`."""
        if self.can_take_back_answer:
            self.project.undo()

    def use(
        self,
        answers: AnswersLike,
        name: str = "Your answers",
        *,
        versus: bool = False,
        read_options: dict[str, Any] | None = None,
        new_project: bool | None = None,
    ) -> None:
        """Analyse your own answers, in place of any earlier ones.

        Parameters
        ----------
        answers : Answers
        name : str, optional
            What the report calls them.
        versus : bool, default False
            Keep the current answers, and compare them with these.
        read_options : dict, optional
            The keywords that `read_answers` was given, such as `encoding`, for `file_lines`.
        new_project : bool, optional
            Leave the names, pins and files behind. By default so if the answers are about other items than before.
        """
        answers = as_answers(answers)
        batch = AnswersBatch(answers, name, read_options or {})
        if versus:
            self.edit(f"loading {name}", whole(second=batch), versus=UPLOAD)
            return
        self.load_answers(batch, new_project)

    def add_batch(
        self,
        answers: AnswersLike,
        name: str = "a further batch",
        *,
        read_options: dict[str, Any] | None = None,
        replacing: Answers | None = None,
        repeated: str | None = None,
        new_project: bool | None = None,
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
        repeated : {"copy", "correction", "new"}, optional
            What the batch is if it answers earlier queries again, as for `read_answers`.
        new_project : bool, optional
            Whether the batch begins a new project. It must be given if the batch seems to be about other items.
        """
        answers = as_answers(answers)
        batch, own = AnswersBatch(answers, name, read_options or {}, repeated), self.own
        if new_project or own is None:
            self.use(answers, name, read_options=read_options, new_project=new_project)
            return
        old = own.answers.items
        if new_project is None and replacing is None and are_other_items(old, answers.items):
            raise Undecided(
                f"{name} seems to be about other items than {own.name}. It has {answers.n_items:,} items, "
                f"and {len(set(old) & set(answers.items)):,} of their ids are among those {len(old):,}.",
                {"Begin a new project": {"new_project": True}, "Add it to this one": {"new_project": False}},
            )
        self.load_batch(batch, replacing)

    def shareable(self) -> dict[str, Any]:
        # A link must not be able to switch on requests to other sites.
        return {n: value for n, value in super().shareable().items() if value != UPLOAD and n != "web_images"}

    def file_lines(self) -> list[str]:
        lines, files = list[str](), self._files()
        for batch in self.project.batches.values() if self.dataset == UPLOAD else ():
            if batch is self.project.batches.get(OWN_BATCH):  # under the name that its download has
                batch = replace(batch, name="own-answers.csv")
            choices = f", repeated={batch.repeated!r}" if batch.repeated else ""
            call = f"add_batch({batch_arguments(batch)}{choices}, new_project=False)"
            lines.append(f"model.{call}" if lines else f"model.use({batch_arguments(batch)})")
        if self.versus == UPLOAD and self.project.second:
            lines.append(f"model.use({batch_arguments(self.project.second)}, versus=True)")
        if (images := files.pop("images")) and self.encoder != UNSEEN:
            lines.append(images_line(images))
        lines += table_lines(files) + ([f"model.pins = {self.pins!r}"] if self.pins else [])
        return lines + [
            f"model.decide{(*pair, same)!r}" for pair, same in final_verdicts(self.verdicts).items()
        ]

    def _content(self) -> Items:
        """The project's items that can be shown or compared."""
        ids = self.own.answers.items if self.own else ()
        return self.project.derived(_askable, ids, self.items, self.features, self.images)

    def _files(self) -> dict[str, Any]:
        """The project's files go with a sample only if they were loaded for it."""
        for_sample = not self.project.batches and self.project.pages.keys() <= {self.page}
        return self.facts(*_FILES) if self._source == UPLOAD or for_sample else dict.fromkeys(_FILES)

    def job(self) -> Job:
        if self.view != "ask":
            return self._report_job(self.own)
        content, given, encoder, seed = self._content(), self.features, self._encoder, self.seed
        if not (given is not None or content.has_texts or content.has_pictures):
            return lambda _: iter([Report(())])
        own = self.own or _alone(AnswersBatch(as_chosen_answers(content.ids, [], ""), "No answers yet"))
        reports, describe = self._report_job(own), self._describer(encoder)

        def run(progress: Progress) -> Iterator[Report]:
            if given is None and encoder == TFIDF and not content.has_texts:
                yield Report((), question=Question(content, None, needs_model=True))
                return
            features = describe(content, progress) if given is None else given
            progress(0.5, "Choosing a pair")
            question = next_question(own.answers, features, content, seed)
            yield Report((), question=question)
            yield replace(next(reports(progress)), question=question)

        return run

    def _describer(self, encoder: str) -> Callable[[Items, Progress], Features]:
        """The same items give the very same `Features`, so that their tree is grown once."""
        last, files = self._last_features, (_Same(self._files()["items"]), _Same(self._files()["images"]))

        def describe(content: Items, progress: Progress) -> Features:
            if (features := last.get(key := (*files, encoder, tuple(content.ids)))) is None:
                features = described(content, encoder, progress)
                last.clear()
                last[key] = features
            return features

        return describe

    def _report_job(self, own: OwnAnswers | None) -> Job:
        chosen = [(self._source, own)]
        if self.versus != "none" and self.view != "ask":
            chosen.append((self.versus, self.own_versus))
        one_to_one = self.one_to_one
        k, method = (None, DEFAULT_METHOD) if one_to_one else (self.k or None, self.method)
        settings = (k, method, self.outliers, self.seed)
        truth, items, images, given = self._files().values()
        pins, last_fit, last_sources = self.pins, self._last_fit, self._last_sources
        with_tree = self.view == "tree"
        batch = (self.count, self.size or None, self.ask_skipped) if self.view == "next" else None
        encoder, listed = UNSEEN if given is not None or one_to_one else self._encoder, self.listed_items
        verdicts, describe = final_verdicts(self.verdicts), self._describer(encoder)
        looked_at = () if encoder == UNSEEN else (_Same(items), _Same(images), encoder)

        def run(progress: Progress) -> Iterator[Report]:
            if (fit := last_fit.get(key := (*chosen, settings, one_to_one, given, looked_at))) is None:
                sets, features = [_load(*each, progress) for each in chosen], given
                if looked_at:
                    content = gathered(
                        sets[0].answers.items, None if listed is None else as_items(listed), images or {}
                    )
                    features = describe(content, progress)
                fit = fit_answers(sets, *settings, progress, features, one_to_one)
                last_fit.clear()
                last_fit[key] = fit
            report = fit.report(truth, None if items is None else as_items(items), pins, verdicts)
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


def subject_of(dataset: str) -> str:
    """What a data set's names and pins are kept under. Sets of other items may use the same ids."""
    return _FAMILIES.get(dataset, dataset.partition("-")[0])


def _alone(batch: AnswersBatch) -> OwnAnswers:
    return OwnAnswers.merged([batch])


def _shown(ids: tuple[str, ...], listed: Any, features: Features | None, images: Any) -> Items:
    listed = features.content if listed is None and features is not None else listed
    return (Items(ids) if listed is None else as_items(listed).select(ids)).with_pictures(images or {})


def _askable(ids: tuple[str, ...], listed: Any, features: Features | None, images: Any) -> Items:
    if features is not None:
        return _shown(tuple(dict.fromkeys([*ids, *features.items])), listed, features, images)
    return gathered(ids, None if listed is None else as_items(listed), images or {})


def _load(name: str, own: CrowdData | None, progress: Progress) -> CrowdData:
    if name in PUBLISHED:
        return fetch_crowd(name, progress=progress)
    if name != UPLOAD:
        return replace(load_sample(name), name=f"Sample {name}")
    if own is None:
        raise InputError("There is no file of yours yet: upload one with the button under this choice.")
    return own
