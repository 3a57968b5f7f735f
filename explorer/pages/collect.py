"""The `collect` page: set up a study, or watch one."""

from typing import Any

from explorer.analysis.live_study import Live
from explorer.analysis.study_preview import Preview
from explorer.collect.records import PARTICIPANT_PICTURE_SIDE, LiveStudy, Refused
from explorer.core import InputError
from explorer.files import read_items, read_truth
from explorer.models.collect import CollectModel
from explorer.models.project_state import whole
from explorer.pages.collect_live import SIDEBAR_STYLES, LiveView, sheet
from explorer.pages.collect_procedure import procedure_fields, sort_fields
from explorer.pages.fields import across, button, down, note
from explorer.pages.form import Field, Form
from explorer.pages.page import Download, Page
from explorer.pages.study_access import Guest
from explorer.pages.upload import TableUploads
from explorer.plots.collect import TILE_SIDE, link_button, preview_gallery, study_list
from explorer.plots.tables import tag
from explorer.projects.project import file_names
from explorer.server import access


class CollectPage(Page):
    """The `collect` page. It sets up a study, or with `study=ID` shows one. Participants need the server.

    Parameters
    ----------
    model : CollectModel, optional
        The model to show. By default a new one.
    **inputs
        Inputs to set on the model.
    """

    slug = "collect"
    title = "Let the class be the crowd"
    intro = "Ask real people, on their phones, and watch their answers turn into clusters."
    model_type = CollectModel
    sidebar_styles = SIDEBAR_STYLES

    def prepare(self) -> None:
        self._guest, self._starting = Guest(self._served), False
        self._uploads = TableUploads(self, narrow=True)
        self._live: LiveView | None = None
        if self.model.study:
            try:
                self._live = LiveView(self, self._guest, self._guest.study(self.model.study))
            except InputError as error:
                self.model.study = ""
                self.report(str(error), "access")

    def controls(self) -> list[Field]:
        if self._live:
            return self._live.controls()
        built_in = down(*map(self.control, ("n", "kinds", "difficulty")), self.control("seed", typed=True))
        own = down(*self._upload_buttons(), self.control("k", typed=True))

        def switch(*_: Any) -> None:
            own.visible = self.model.source == "upload"
            built_in.visible = not own.visible

        switch()
        self.model.param.watch(switch, "source")
        asking = [
            self.control("ask", "adaptive"),
            self.control("encoder"),
            self.control("title"),
            self.control("question"),
        ]
        if self._guest.may_host:
            start = button("Start the study", self._start, look="main")
        else:
            why = "One click on the server's own machine. Elsewhere it takes the key that the server printed."
            link = link_button("Host a study", access.HOST_URL)
            start = note(link + tag("p", why, class_="muted", style="margin-top:6px"))
        return [self.control("source"), built_in, own, *asking, start]

    def content(self) -> list[Any]:
        if self._live:
            return self._live.content()
        self._preview, studies = sheet(), sheet(margin=(4, 0))
        try:
            studies.object = study_list(self._guest.studies())
        except InputError as error:
            self.report(str(error), "store")
        return [
            Form(sort_fields(self.model), procedure_fields(self.model), margin=(4, 0)),
            self._preview,
            studies,
        ]

    def compute(self) -> None:
        if self._live and (schedule := self._scheduler()):
            self._live.follow(schedule)
        else:
            super().compute()

    def show(self, result: Preview | Live) -> None:
        if isinstance(result, Preview):
            self._preview.object = preview_gallery(result, self.model.question)
        elif self._live:
            self._live.show(result)
        else:
            self.report("To see a study, make a new page: CollectPage(study=ID).", "access")

    def downloads(self, result: Preview | Live) -> dict[str, Download]:
        return self._live.downloads(result) if self._live and isinstance(result, Live) else {}

    def close(self) -> None:
        super().close()
        if self._live:
            self._live.stop()

    def _start(self) -> None:
        def create() -> LiveStudy:
            try:
                if not self._guest.may_host:
                    raise Refused("This browser may not host studies.")
                return self.model.start()
            except BaseException:
                self._starting = False
                raise

        # A double click must not make two studies.
        if not self._starting:
            self._starting = True
            self.in_background("start", create, self._enter)

    def _enter(self, study: LiveStudy) -> None:
        project = self.model.project
        if self.model.source == "upload" and not project.batches:  # its answers will join their items
            project.apply(whole(study=study.id))
            if project.name in file_names(project):  # such as the first picture's, and not the user's choice
                project.name = study.setup.title
        if self._served:
            self.bar.go_to(access.ticket_url(study))
        else:
            self._starting = False
            self.bar.intro = f"Stored. Open it on a running server, or with CollectPage(study={study.id!r})."

    def _upload_buttons(self) -> list[Field]:
        if not self._guest.may_host:
            return [note(tag("p", "Uploads are for the host: choose “Host a study”."))]

        def forget() -> None:
            self._uploads.forget("Images", "Items", "Truth")
            self.model.edit("removing the files", whole(images=None, items=None, truth=None), source="upload")

        about = "Image files or a zip. Uploads add up. Participants never see the names."
        return [
            self._uploads.images_button(about, self.model.load_images, PARTICIPANT_PICTURE_SIDE, TILE_SIDE),
            across(
                self._uploads.button(
                    "Items",
                    "For texts: item, text. Or item, image to name your pictures.",
                    read_items,
                    lambda items, _: self.model.load_items(items),
                ),
                self._uploads.input_button(
                    "truth", "Optional: item, label. Used for scoring only.", read_truth
                ),
            ),
            self._uploads.fields,
            button("Forget the uploads", forget, look="quiet"),
        ]
