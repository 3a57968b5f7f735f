"""The `perception` page: a few examples and words in, a user's own groups out."""

from functools import cached_property, partial
from typing import Any

from markupsafe import Markup

from explorer.analysis.misleading_seeds import MisleadingSeeds
from explorer.analysis.perception_inputs import YOU
from explorer.analysis.perception_views import FIGURE_3_METHODS, ViewResult
from explorer.core import InputError
from explorer.datasets import sample_path
from explorer.files import read_features, read_groups, read_hints
from explorer.models.perception import PerceptionModel
from explorer.pages.fields import across, button, section, select, tabs
from explorer.pages.form import Field, Form
from explorer.pages.misleading_seeds import MisleadingSeedsView, announce_handles
from explorer.pages.page import Download, Page, csv_download
from explorer.pages.panes import column, html
from explorer.pages.seed_picker import STYLES, SeedPicker
from explorer.pages.upload import TableUpload, TableUploads
from explorer.plots.galleries import gallery_legend, group_cards, word_cards
from explorer.plots.perception_scores import comparison_table, histograms
from explorer.plots.tables import headline, notes_list, tag
from explorer.server.runner import LONG_JOBS

_UPLOADS = {
    "features": (
        "Features",
        "item and numeric columns, or item, text; also .npy or .npz.",
        read_features,
    ),
    "hints": (
        "Seeds or constraints",
        "[user,] group, item, or [user,] item_a, item_b, link; then words or numeric columns.",
        read_hints,
    ),
    "truth": ("Truth (optional)", "[user,] group, item. Used for scoring only.", read_groups),
}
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
    intro = "Give two examples and a few words for each group, and get the rest of the items sorted your way."
    model_type = PerceptionModel
    shares_examples = True
    slots = LONG_JOBS

    def prepare(self) -> None:
        self._uploads = TableUploads(self)
        self.model.param.watch(lambda _: self.report("", "files"), "revision")

    def python(self) -> str:
        code = super().python()
        for kind, encoding in self._encodings.items():
            if encoding:
                code = code.replace(f'("{kind}.csv")', f'("{kind}.csv", encoding="{encoding}")')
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
            self._forget_button,
            section("Grouping"),
            self.control("method"),
            self.control("beta", "kernel", typed=True),
            self.control("gamma", typed=True),
            self.control("pool"),
            self.control("leave_out"),
            self.control("count_seeds"),
            self.control("k", "seed", typed=True),
        ]

    def content(self) -> list[Any]:
        self._sheet = html(stylesheets=STYLES)
        self._stage = column(self._sheet)
        return [
            Form(self._uploads.fields, tabs(self.model), margin=(4, 0, 0, 0)),
            announce_handles(),
            self._stage,
        ]

    def show(self, result: ViewResult | MisleadingSeeds) -> None:
        if isinstance(result, MisleadingSeeds):
            self._user.update(options={_NOBODY: _NOBODY}, value=_NOBODY, disabled=True)
            self._figure_1.show(result)
            shown = self._figure_1.layout
        else:
            self._list_users(result)
            if result.view == "map":
                self._picker.show(result)
                shown = self._picker.layout
            else:
                self._sheet.object, shown = _sheet(result), self._sheet
        if self._stage.objects != [shown]:
            self._stage.objects = [shown]

    def downloads(self, result: ViewResult | MisleadingSeeds) -> dict[str, Download]:
        offers = {}
        if isinstance(result, MisleadingSeeds):
            offers["Scores"] = csv_download("simulated-figure-1", result.to_frame)
        else:
            prefix = "simulated-" if result.request.simulated else ""
            if (grouping := result.grouping) is not None:
                offers["Memberships"] = csv_download(f"{prefix}memberships", grouping.to_frame)
                offers["Seeds"] = csv_download(f"{prefix}seeds", grouping.seeds.table.copy)
            labels = {
                "groups": ("Held-out seeds", ""),
                "comparison": ("Scores of all users", "Scores of this user"),
                "figure3": ("Scores over users", "Scores over seed sets"),
                "words": ("Weights", ""),
            }.get(result.view, ("", ""))
            for label, table in zip(labels, (result.table, result.own), strict=True):
                if table is not None:
                    offers[label] = csv_download(prefix + label.lower().replace(" ", "-"), table.copy)
        for kind in _TEMPLATES:
            name = f"perception-{kind}.csv"
            offers[f"Template: {kind}"] = name, sample_path(name).read_bytes
        return offers

    @cached_property
    def _encodings(self) -> dict[str, str | None]:
        """What the user chose for each kind of file."""
        return {}

    @cached_property
    def _figure_1(self) -> MisleadingSeedsView:
        return MisleadingSeedsView(self.model)

    @cached_property
    def _picker(self) -> SeedPicker:
        return SeedPicker(self.model, self.report)

    def _list_users(self, result: ViewResult) -> None:
        users = result.request.users if result.view != "map" and result.request.users else [YOU]
        options = {user or "(unnamed)": user for user in users}
        self._user.update(options=options, value=result.request.user, disabled=len(users) < 2)

    def _on_user(self, user: str) -> None:
        self.model.user = user

    def _forget(self) -> None:
        self.model.forget_files()
        self._uploads.forget(*(label for label, _, _ in _UPLOADS.values()))
        self._encodings.clear()
        self._forget_button.visible = False
        self.report("")
        self.report("", "files")

    def _upload(self, kind: str) -> Field:
        label, layout, read = _UPLOADS[kind]

        def use(content: Any, upload: TableUpload) -> None:
            self._forget_button.visible, self._encodings[kind] = True, upload.options.get("encoding")
            try:
                self.model.use(**{kind: content})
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
            self._uploads.button(label, f"{layout} Files can come in any order.", read, use), example
        )


def _sheet(result: ViewResult) -> Markup:
    """The views that are plain HTML."""
    request, data, body, legend = result.request, result.request.data, Markup(), Markup()
    notes = [data.description, *data.features.notes, *(data.hints.notes if data.hints else ())]
    notes += [] if data.truth is None else data.truth.attrs.get("notes", ())
    if result.grouping is not None:
        body = group_cards(data, result.grouping, request.user)
        legend = gallery_legend(data.truth_of(request.user) is not None)
        notes += [] if result.grouping.scores is None else ["The surest members come first."]
        notes += result.grouping.notes
    elif result.view == "comparison" and result.own is not None:
        body = comparison_table(result.own, result.table, request.who, request.among_others)
        notes.insert(0, "The dashed line is the score for putting everything in every group.")
    elif result.view == "figure3" and result.table is not None:
        body = histograms("(a) F over users", result.table, FIGURE_3_METHODS, "users")
        body += histograms(
            f"(b) F over seed sets, for {request.who}", result.own, FIGURE_3_METHODS, "seed sets"
        )
    elif result.table is not None:
        body = word_cards(data, result.table)
    top = headline(result.headline, simulated=request.simulated)
    detail = tag("div", tag("p", result.detail), legend, class_="spread")
    return top + detail + body + notes_list(dict.fromkeys(notes))
