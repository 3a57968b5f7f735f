"""The `answers` page: real answers in, clusters out."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from explorer.analysis.answers import Analysis
from explorer.analysis.findings import caution
from explorer.analysis.item_features import UNSEEN
from explorer.analysis.own_judgement import OWN_BATCH
from explorer.analysis.report import Report
from explorer.core import InputError, counted
from explorer.crowd import Batch, Clustering, disagreements
from explorer.crowd.trust import (
    DOUBTFUL,
    answers_behind,
    cluster_names,
    cluster_probabilities,
    confusable_clusters,
    uncertain_items,
)
from explorer.crowd.truth import is_pairs
from explorer.data import Answers, Items
from explorer.data.pictures import PICTURE_SIDE
from explorer.datasets import sample_path
from explorer.encoders.table import TFIDF
from explorer.files import read_features, read_items, read_truth, task_files
from explorer.files.writing import answers_frame
from explorer.models.answers import AnswersModel
from explorer.models.base import without
from explorer.models.project_state import UPLOAD, whole
from explorer.pages.answer_tabs import TABS, Tab
from explorer.pages.answer_tabs.tree import as_shown
from explorer.pages.board import picture_downloads
from explorer.pages.column_mapping import ColumnMapping
from explorer.pages.encoder_offer import EncoderOffer
from explorer.pages.fields import across, button, note, section, tabs
from explorer.pages.form import Field, Form
from explorer.pages.new_items import NewItems
from explorer.pages.page import Download, Page, csv_download
from explorer.pages.panes import column
from explorer.pages.picture_viewer import PictureViewer
from explorer.pages.study_access import Guest, load_study
from explorer.pages.task_downloads import task_downloads
from explorer.pages.upload import TableUpload
from explorer.plots.tables import tag
from explorer.server.runner import ENCODING_JOBS, LONG_JOBS


class AnswersPage(Page):
    """The `answers` page. It opens on a sample; `page.model.use(answers)` shows your own.

    Parameters
    ----------
    model : AnswersModel, optional
        The model to show. By default a new one.
    **inputs
        Inputs to set on the model.
    """

    slug = "answers"
    title = "Cluster real answers"
    intro = "Load people's same-or-different answers, and get the clusters."
    model_type = AnswersModel
    shares_examples = True
    slots = LONG_JOBS

    def prepare(self) -> None:
        if self.model.study:
            try:
                load_study(self.model, Guest(self._served))
            except InputError as error:
                self.report(str(error), "study")
            self.model.on_change(self._leave_study)

    def controls(self) -> list[Field]:
        model = self.model
        layout = "CSV, TSV, xlsx or JSON with item_a, item_b[, item_c…], answer[, worker][, seconds]. "
        layout += "Or triplets, or exports from Label Studio, Toloka, Zooniverse and others. "
        layout += "Card sorts have a page of their own: Sorts."
        self._uploads, self._loaded = ColumnMapping(self), note()
        self._new_items = NewItems(self, self._uploads)
        self._forget_button = button("Forget truth, items and images", self._forget, look="quiet")
        model.on_change(self._list_files, self._list_files)
        return [
            section("Data"),
            self.control("dataset"),
            self._uploads.project_answers("Upload answers", layout, model.use),
            self._uploads.upload(
                "Add a batch",
                "Merge more answers into yours; a copy counts once.",
                self._add_batch,
                adds_up=True,
            ),
            across(
                self._uploads.input_button(
                    "truth",
                    "Optional: item, label; or item_a, item_b[, match]. For scoring only.",
                    read_truth,
                ),
                self._uploads.input_button(
                    "items",
                    "Optional: item[, image][, text], for the galleries. May add unasked items.",
                    read_items,
                ),
            ),
            self._uploads.images_button(
                "Optional: image files or a zip, named by item id or as in the items file. Uploads add up.",
                lambda images, _: setattr(model, "images", images),
                PICTURE_SIDE,
            ),
            self._uploads.input_button(
                "features",
                "Optional: item and columns of numbers, item and text, .npy, or encoded items from Perception.",
                read_features,
            ),
            self._new_items.button,
            self._loaded,
            self._forget_button,
            self.control("web_images"),
            section("Clustering"),
            self.control("encoder"),
            self.control("method"),
            self.control("k", typed=True),
            self.control("outliers"),
            self.control("one_to_one"),
            self.control("order", "seed", typed=True),
            section("A second set, at equal time"),
            self.control("versus"),
            self._uploads.upload("Upload second answers", layout, self._use_as_second),
        ]

    def content(self) -> list[Any]:
        self._tabs: dict[str, Tab] = {}
        self._offer = EncoderOffer(self.model, beside_answers=True)
        self._tab_area = column(self._open_tab().layout)
        self._viewer: PictureViewer | None = None
        self._list_files()
        return [
            Form(self._uploads.fields, tabs(self.model), self._offer.field, margin=(4, 0, 0, 0)),
            self._new_items.layout,
            self._tab_area,
        ]

    def show(self, result: Report) -> None:
        if not result.analyses and self.model.view != "ask":
            return
        tab = self._open_tab()
        tab.show(result)
        self._offer.show(self._unseen_items(result), by_words=result.question is None)
        named = None if self.model.view == "ask" else self.model.named_clustering(result.clustering)
        self._new_items.show(None if named is None or named.guide is None else named.place)
        if self._viewer is None and (self.model.images or self.model.items is not None):
            self._viewer = PictureViewer(self._picture)
        if self._tab_area.objects != (shown := [tab.layout, self._viewer] if self._viewer else [tab.layout]):
            self._tab_area.objects = shown
        self._list_files()

    def downloads(self, result: Report) -> dict[str, Download]:
        if not result.analyses:
            return {}
        offers = self._new_items.downloads()
        if self.model.answers_given:
            own = self.model.project.batches[OWN_BATCH].answers
            offers["Your own answers"] = csv_download("own-answers", partial(answers_frame, own))
        if result.batch is not None and len(result.batch):
            offers["Next batch"] = csv_download("next-batch", result.batch.to_frame)
            offers |= task_downloads("Next batch", partial(self._task_files, result.batch))
        if (tree := result.tree) is not None:
            offers |= picture_downloads(as_shown(self.model, result, tree))
        if (sources := result.sources) is not None:
            answers, found = result.analyses[0].data.answers, result.clustering
            offers["Answers, items and both"] = csv_download("sources", sources.table.round(4).reset_index)
            offers["Disagreements"] = csv_download(
                "disagreements",
                lambda: _spelled(disagreements(answers, found), found, self.model.names(found)),
            )
        offers["Summary"] = csv_download("summary", result.to_frame)
        for analysis, of, suffix in zip(
            result.analyses, ("", " of the second set"), ("", "-2"), strict=False
        ):
            for label, make in _tables(analysis, self.model.names(analysis.clustering)).items():
                stem = "density" if label == "Density matrix" else label.lower().replace(" ", "-")
                offers[label + of] = csv_download(stem + suffix, make)
        for kind, name in (("answers", "triangles.csv"), ("truth", "truth.csv")):
            offers[f"Sample {kind} file (simulated)"] = (name, sample_path(name).read_bytes)
        return offers

    def _unseen_items(self, result: Report) -> Items | None:
        """Those that a pretrained model could be offered for."""
        if result.question is not None:
            items, unseen = (
                result.question.items,
                self.model.encoder in (UNSEEN, TFIDF) and self.model.features is None,
            )
        elif result.analyses:
            items, unseen = self.model.shown_items(result.clustering), result.clustering.guide is None
        else:
            return None
        return items if unseen and (items.has_texts or items.has_pictures) else None

    def _job_slots(self) -> threading.Semaphore:
        return self.slots if self.model.encoder in (UNSEEN, TFIDF) else ENCODING_JOBS

    def _task_files(self, batch: Batch, platform: str) -> dict[str, bytes]:
        model = self.model
        items = model.listed_items
        items = items.to_frame() if isinstance(items, Items) else items
        return task_files(
            batch.to_frame(), platform, items=items, question=model.question or None, seed=model.seed
        )

    def _open_tab(self) -> Tab:
        view = self.model.view
        if view not in self._tabs:
            self._tabs[view] = TABS[view](self.model)
        return self._tabs[view]

    def _list_files(self, *_: Any) -> None:
        model, lines = self.model, []
        for kind, data, choice in (
            ("Answers", model.own, model.dataset),
            ("Second", model.own_versus, model.versus),
        ):
            if data is not None:
                lines.append((kind, data.name if choice == UPLOAD else f"{data.name} (not in use)"))
        for kind, table in (("Truth", model.truth), ("Items", model.items), ("Features", model.features)):
            if table is not None:
                name = getattr(table, "attrs", {}).get("file", "yours")
                unit = "pair" if table is model.truth and is_pairs(table) else "item"
                lines.append((kind, f"{name}, {counted(len(table), unit)}"))
        if model.images:
            text = f"{len(model.images):,}"
            if self.result is not None and self.result.analyses:
                items = model.shown_items(self.result.clustering)
                matched = sum(map(bool, items.pictures))
                text += f", for {matched:,} of {counted(len(items), 'item')}"
                text += "" if matched else f". Name the files by item id, such as {items.ids[0][:40]}.jpg"
            lines.append(("Images", " ".join([f"{text}.", *getattr(model.images, "notes", ())])))
        entries = (tag("p", tag("b", f"{kind}: "), text) for kind, text in lines)
        self._loaded.value = tag("div", *entries, class_="muted") if lines else ""
        self._forget_button.visible = any(kind not in ("Answers", "Second") for kind, _ in lines)

    def _picture(self, item: str) -> bytes | None:
        question = self.result.question
        return (question.items if question else self.model.shown_items(self.result.clustering)).picture(item)

    def _leave_study(self) -> None:
        """The link names a study only while the answers on show are that study's."""
        model = self.model
        if model.dataset != UPLOAD or model.project.study != model.study:
            model.study = ""
            self.report("", "study")

    def _add_batch(self, answers: Answers, upload: TableUpload) -> None:
        choices = upload.choices if upload.previous is None else without(upload.choices, "new_project")
        self.model.add_batch(
            answers, upload.name, read_options=upload.options, replacing=upload.previous, **choices
        )

    def _use_as_second(self, answers: Answers, upload: TableUpload) -> None:
        self.model.use(answers, upload.name, versus=True, read_options=upload.options)

    def _forget(self) -> None:
        self._uploads.forget("Truth", "Items", "Images", "Features")
        files = whole(truth=None, items=None, images=None, features=None)
        self.model.edit("removing the files", files, web_images=False, encoder=UNSEEN)


def _spelled(table: pd.DataFrame, found: Clustering, names: dict[int, str]) -> pd.DataFrame:
    spelling = cluster_names(found, names)
    return table.assign(
        **{side: spelling[table[side].to_numpy(int)] for side in ("cluster", "people", "features")}
    )


def _tables(analysis: Analysis, names: dict[int, str]) -> dict[str, Callable[[], Any]]:
    """What one set of answers offers for download, under the user's names for the clusters."""
    answers, found = analysis.data.answers, analysis.clustering
    tables: dict[str, Callable[[], Any]] = {"Clusters": lambda: found.to_frame(names)}
    if (uncertain := analysis.uncertain) is not None:
        if isinstance(found.probabilities, np.ndarray):  # a sparse one is too large to be written out
            tables["Probabilities"] = lambda: cluster_probabilities(found, names)
        tables["Uncertain items"] = lambda: uncertain_items(found, names, DOUBTFUL)
        tables["Answers behind uncertain items"] = lambda: answers_behind(
            answers, found, uncertain["item"], names
        )
    if (pairs := analysis.pairs) is not None:
        tables["Match probabilities"] = lambda: pairs
    if (workers := found.workers) is not None and not caution(found):
        tables["Workers"] = lambda: workers.round(4)
    tables["Confusable clusters"] = lambda: confusable_clusters(answers, found, names)
    tables["Density matrix"] = lambda: analysis.named_density(names).reset_index(allow_duplicates=True)
    if analysis.classes is not None:
        tables["Density by true class"] = lambda: analysis.density.reset_index(allow_duplicates=True)
    return tables
