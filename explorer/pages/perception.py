"""The `perception` page: a few examples and words in, a user's own groups out."""

import threading
from functools import cached_property, partial
from typing import Any

import pandas as pd
from markupsafe import Markup

from explorer.analysis.misleading_seeds import MisleadingSeeds
from explorer.analysis.perception_inputs import YOU
from explorer.analysis.perception_views import ViewResult
from explorer.analysis.seed_edits import parse_edits
from explorer.core import InputError, Undecided, counted
from explorer.data import Constraints, Features, Seeds
from explorer.datasets import sample_path
from explorer.files import read_groups, read_hints
from explorer.files.vectors import features_bytes
from explorer.models.perception import PerceptionModel
from explorer.models.project_state import UPLOAD
from explorer.pages.encoder_offer import EncoderOffer
from explorer.pages.fields import across, button, note, section, select, tabs
from explorer.pages.form import Field, Form
from explorer.pages.group_board import GroupBoard
from explorer.pages.misleading_seeds import MisleadingSeedsView, announce_handles
from explorer.pages.new_items import NewItems
from explorer.pages.page import Download, Page, csv_download, figure_downloads, markup_downloads
from explorer.pages.panes import column, html
from explorer.pages.score_views import ComparisonView, HistogramsView, score_downloads
from explorer.pages.seed_picker import STYLES, SeedPicker
from explorer.pages.upload import TableUpload, TableUploads
from explorer.plots.departures import departure_cards
from explorer.plots.galleries import (
    MOST_WORDS_IN_A_CHART,
    group_galleries,
    item_tile,
    word_cards,
    words_chart,
)
from explorer.plots.item_map import pictured_chart
from explorer.plots.misleading_seeds import seeds_chart
from explorer.plots.tables import headline, notes_list, tag
from explorer.projects.intake import read_items_to_group
from explorer.server.runner import ENCODING_JOBS, LONG_JOBS

_UPLOADS: dict[str, tuple[str, str, Any]] = {
    "features": (
        "Items to group",
        "Pictures, text files or a zip of them; a table with a column text, or of numbers; or .npy or .npz.",
        read_items_to_group,
    ),
    "hints": (
        "Seeds or constraints",
        "[user,] group, item, or [user,] item_a, item_b, link; then words or numeric columns.",
        read_hints,
    ),
    "truth": ("Truth (optional)", "[user,] group, item. Used for scoring only.", read_groups),
}
_PICTURES_PREVIEWED = 40
_NOBODY = "–"
_TEMPLATES = ("features", "texts", "seeds", "constraints", "truth")


class PerceptionPage(Page):
    """A user's groups, from a few seeds. It opens on the digits; `page.model.use(features, seeds)` shows your own.

    Parameters
    ----------
    model : PerceptionModel, optional
        By default a new one.
    **inputs
        Inputs to set on the model.
    """

    slug = "perception"
    title = "Groups that follow your reasons"
    intro = "Keep suggested groups, or give examples. Click to correct."
    model_type = PerceptionModel
    shares_examples = True
    slots = LONG_JOBS

    def prepare(self) -> None:
        self._uploads, self._offer = TableUploads(self), EncoderOffer(self.model)
        self._loaded, self._new_items = note(), NewItems(self, self._uploads)
        for kind in _TEMPLATES:
            name = f"perception-{kind}.csv"
            self.own_files[f"Template: {kind}"] = name, sample_path(name).read_bytes
        self.model.on_change(self._list_files, self._list_files)
        self.model.on_change(lambda: self.report("", "files"))

    def python(self) -> str:
        code = super().python()
        for kind, options in self._read_options.items():
            keywords = "".join(f", {name}={value!r}" for name, value in options.items() if value)
            code = code.replace(f'("{kind}.csv"', f'("{kind}.csv"{keywords}')
        return code

    def controls(self) -> list[Field]:
        self._forget_button = button(
            "Forget my files", self._forget, look="quiet", visible=self.model.own is not None
        )
        self._user = select("User", [_NOBODY], help="Whose groups are shown.", on_edit=self._on_user)
        return [
            section("Data"),
            self.control("dataset"),
            self._user,
            *map(self._upload, _UPLOADS),
            self._new_items.button,
            self._loaded,
            self._forget_button,
            section("Grouping"),
            self.control("encoder"),
            self.control("method"),
            self.control("beta", "kernel", typed=True),
            self.control("gamma", typed=True),
            self.control("overlap"),
            self.control("pool"),
            self.control("leave_out"),
            self.control("count_seeds"),
            self.control("k", "seed", typed=True),
        ]

    def content(self) -> list[Any]:
        self._list_files()
        self._sheet = html(stylesheets=STYLES)
        self._notes, self._board = html(), GroupBoard(self.model, self.attempt)
        self._stage = column(self._sheet)
        return [
            Form(self._uploads.fields, tabs(self.model), self._offer.field, margin=(4, 0, 0, 0)),
            announce_handles(),
            self._new_items.layout,
            self._stage,
        ]

    def show(self, result: ViewResult | MisleadingSeeds) -> None:
        if isinstance(result, MisleadingSeeds):
            self._user.update(options={_NOBODY: _NOBODY}, value=_NOBODY, disabled=True)
            self._figure_1.show(result)
            shown = [self._figure_1.layout]
            self._offer.show(None)
        else:
            self._list_users(result)
            self._offer.show(result.request.data.items if result.request.data.can_be_encoded else None)
            if result.view == "map":
                self._picker.show(result)
                shown = [self._picker.layout]
            else:
                in_sidebar = self.model.own.features.notes if self.model.own else ()
                self._sheet.object, self._notes.object = _sheet(result), _notes(result, in_sidebar)
                shown = [self._sheet, self._notes]
                if result.view == "groups":
                    self._board.show(result)
                    shown.insert(1, self._board)
                elif _has_scores(result):
                    scores = self._comparison if result.view == "comparison" else self._histograms
                    scores.show(result)
                    shown.insert(1, scores.layout)
        arranged = result.arrangement if isinstance(result, ViewResult) else None
        self._new_items.show(arranged.place if arranged and self.model.dataset == UPLOAD else None)
        if self._stage.objects != shown:
            self._stage.objects = shown

    def downloads(self, result: ViewResult | MisleadingSeeds) -> dict[str, Download]:
        offers = {}
        if isinstance(result, MisleadingSeeds):
            offers["Scores"] = csv_download("simulated-figure-1", result.to_frame)
            chart = partial(seeds_chart, result)
            offers |= figure_downloads("Figure", "figure-1", chart, result.headline)
        else:
            prefix = "simulated-" if result.request.simulated else ""
            own, features = result.request.without_strangers, result.request.data.features
            if (found := result.grouping) is not None:
                offers["Memberships"] = csv_download(
                    f"{prefix}memberships", lambda: own(found.to_frame(True, bool(features.texts)))
                )
                offers["Seeds"] = csv_download(f"{prefix}seeds", lambda: own(found.seeds.table))
            if result.arrangement is not None:
                offers["Every item's group"] = csv_download(f"{prefix}groups", result.arrangement.to_frame)
            offers |= self._new_items.downloads()
            if features.encoder:
                offers["Encoded items"] = "features.npz", partial(features_bytes, features)
            labels = {
                "groups": ("Held-out seeds", ""),
                "moved": ("Moved items", ""),
                "comparison": ("Scores of all users", "Scores of this user"),
                "figure3": ("Scores over users", "Scores over seed sets"),
                "words": ("Weights", ""),
            }.get(result.view, ("", ""))
            for label, table in zip(labels, (result.table, result.own), strict=True):
                if table is not None:
                    offers[label] = csv_download(prefix + label.lower().replace(" ", "-"), table.copy)
            offers |= _picture_downloads(result)
        return offers

    @cached_property
    def _read_options(self) -> dict[str, dict[str, Any]]:
        """What the user chose for each kind of file."""
        return {}

    @cached_property
    def _figure_1(self) -> MisleadingSeedsView:
        return MisleadingSeedsView(self.model)

    @cached_property
    def _comparison(self) -> ComparisonView:
        return ComparisonView()

    @cached_property
    def _histograms(self) -> HistogramsView:
        return HistogramsView()

    @cached_property
    def _picker(self) -> SeedPicker:
        return SeedPicker(self.model, self.report, self.attempt)

    def _list_users(self, result: ViewResult) -> None:
        users = result.request.users
        options = {{"": "you", YOU: "you, from scratch"}.get(user, user): user for user in users}
        self._user.update(options=options, value=result.request.user, disabled=len(users) < 2)

    def _job_slots(self) -> threading.Semaphore:
        return ENCODING_JOBS if self.model.will_encode() else self.slots

    def _list_files(self) -> None:
        model, project, lines = self.model, self.model.project, []
        for kind, (label, _, _) in _UPLOADS.items():
            fact = "true_groups" if kind == "truth" else kind
            in_use, waiting = getattr(model.own, kind, None), project.waiting.get(fact)
            for file, state in ((in_use, ""), (waiting, " (not in use)")):
                if file is not None:
                    name = project.file_names.get(f"{fact} waiting" if state else fact, "the project's")
                    lines.append(tag("p", tag("b", label.split()[0]), f": {name}{state}", class_="muted"))
                    lines.append(notes_list(_file_notes(file)))
        self._loaded.value = Markup().join(lines)
        self._forget_button.visible = bool(lines)

    def _on_user(self, user: str) -> None:
        self.model.user = user

    def _forget(self) -> None:
        self.model.forget_files()
        self._uploads.forget(*(label for label, _, _ in _UPLOADS.values()))
        self._read_options.clear()
        self.report("")
        self.report("", "files")

    def _ask_first(self, content: object, name: str) -> None:
        if isinstance(content, Features) and self.model.doubts(content):
            raise Undecided(
                f"The items of {name} are numbered like this project's. Are they the same items?",
                {"No: begin a new project": {"new_project": True}, "Yes, the same": {"new_project": False}},
            )
        picks = parse_edits(self.model.project.picks.get(UPLOAD, ""))
        if isinstance(content, Seeds | Constraints) and picks:
            raise Undecided(
                f"You have made {counted(len(picks), 'correction')} to the groups. What should count with {name}?",
                {
                    "Use the file alone": {"keep_picks": False},
                    "Keep my corrections too": {"keep_picks": True},
                },
            )

    def _upload(self, kind: str) -> Field:
        label, layout, read = _UPLOADS[kind]

        def use(content: Any, upload: TableUpload) -> None:
            self._read_options[kind] = upload.options
            if upload.previous is None and not upload.choices:
                self._ask_first(content, upload.name)
            is_reread = kind == "features" and upload.previous is not None
            try:
                self.model.use(
                    **{kind: content},
                    name=upload.name,
                    **{"new_project": False} if is_reread else upload.choices,
                )
            except InputError as error:
                # Not raised: the file is kept for the others, and another encoding may be what makes it fit.
                self.report(str(error), "files")

        template = "seeds" if kind == "hints" else kind
        example = button(
            "Template",
            partial(self._on_request, {"label": f"Template: {template}"}),
            help=f"An example {template} file. The Download menu also has texts and constraints.",
            look="quiet",
            width=76,
        )
        return across(
            self._uploads.button(
                label, f"{layout} Files can come in any order.", read, use, kind == "features"
            ),
            example,
        )


def _file_notes(file: Any) -> tuple[str, ...]:
    """What the reader guessed or left out. It goes beside the file's name, since the groups can run for pages."""
    return tuple(file.attrs.get("notes", ()) if isinstance(file, pd.DataFrame) else file.notes)


def _notes(result: ViewResult, in_sidebar: tuple[str, ...]) -> Markup:
    data = result.request.data
    notes = [data.description, *data.features.notes]
    if result.grouping is not None:
        notes += [] if result.grouping.scores is None else ["The surest members come first."]
        notes += result.grouping.notes
    elif result.view == "comparison" and result.own is not None:
        notes.insert(0, "The dotted line is the score for putting everything in every group.")
    return notes_list(note for note in dict.fromkeys(notes) if note not in in_sidebar)


def _has_scores(result: ViewResult) -> bool:
    return {"comparison": result.own, "figure3": result.table}.get(result.view) is not None


def _picture_downloads(result: ViewResult) -> dict[str, Download]:
    request, found, table = result.request, result.grouping, result.table
    chart = partial(figure_downloads, title=result.headline, simulated=request.simulated)
    markup = partial(markup_downloads, title=result.headline, styles=STYLES, simulated=request.simulated)
    if _has_scores(result):
        return score_downloads(result)
    if result.view == "map" and result.places is not None:
        about = "Near items are alike; the axes have no units. Seeds are framed."
        return chart("Map", "map", partial(pictured_chart, result), caption=about)
    if result.view == "groups" and found is not None:
        return markup("Groups", "groups", partial(group_galleries, request.data.items, found, request.user))
    if result.departures:
        return markup("Cards", "you-and-the-data", partial(_body, result))
    if result.view == "words" and table is not None and len(table):
        about = f"The heaviest features of up to {MOST_WORDS_IN_A_CHART} words."
        bars = chart("Bars", "weights", partial(words_chart, table), caption=about)
        return bars | markup("Cards", "words", partial(_body, result))
    return markup("Pictures", "pictures", partial(_body, result)) if result.view == "pictures" else {}


def _sheet(result: ViewResult) -> Markup:
    return (
        headline(result.headline, simulated=result.request.simulated)
        + tag("p", result.detail)
        + _body(result)
    )


def _body(result: ViewResult) -> Markup:
    """The views that are plain HTML."""
    data = result.request.data
    if result.view == "pictures":
        tiles = (item_tile(data.items, item) for item in data.items.ids[:_PICTURES_PREVIEWED])
        return tag("div", *tiles, class_="gallery preview")
    if result.departures:
        return departure_cards(result.departures, data.items)
    return word_cards(data, result.table) if result.view == "words" and result.table is not None else Markup()
