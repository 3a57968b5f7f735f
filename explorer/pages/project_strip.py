"""What a study page says about its project."""

from collections.abc import Callable, Mapping
from functools import partial

from explorer.core import InputError
from explorer.models.base import Model
from explorer.pages.browser import Browser
from explorer.pages.page import Page
from explorer.pages.url import is_link_of
from explorer.projects import Project
from explorer.projects.keeper import Keeper
from explorer.projects.project import UNTITLED
from explorer.server.runner import Schedule


def restored(browser: Browser, slug: str, model: Model, query: Mapping[str, str]) -> Keeper:
    """A link with other settings than the project's shows its own, from the defaults on. The files stay."""
    keeper = Keeper(browser.shelf, slug, model)
    keeper.restore(query.get("project", ""))
    if "seed" in query and not is_link_of(model, query):
        model.reset()
    return keeper


class ProjectStrip:
    def __init__(self, page: Page, keeper: Keeper, browser: Browser, schedule: Schedule) -> None:
        self._page, self._keeper, self._browser = page, keeper, browser
        browser.introduce(page.bar)
        keeper.on_news = partial(schedule, self._show)
        actions: dict[str, Callable[[dict], object]] = {
            "undo": lambda _: self._undo(),
            "cookie": lambda request: setattr(keeper, "shelf", browser.hear(request.get("token"))),
            "take": partial(self._answer, keeper.take),
            "decline": partial(self._answer, keeper.decline),
        }
        page.actions |= actions
        page.own_files["Project file"] = "project.zip", self._file
        keeper.follow()
        self._show()

    def _show(self) -> None:
        keeper, page = self._keeper, self._page
        about = {"name": keeper.name, "files": keeper.files, "undo": keeper.can_undo, "notice": keeper.notice}
        page.bar.project = about | {
            "id": keeper.project_id,
            "offers": [offer.label for offer in keeper.offers],
        }
        page.report("\n".join(filter(None, [keeper.problem, *keeper.warnings])), "project")
        page.list_downloads()

    def _undo(self) -> None:
        try:
            with self._page.one_repaint():
                self._keeper.undo()
        except InputError as error:
            self._page.report(f"Nothing was undone. {error}")

    def _answer(self, answer: Callable, request: dict) -> None:
        try:
            for offer in [offer for offer in self._keeper.offers if offer.label == request.get("label")]:
                answer(offer)
        except InputError as error:
            self._page.report(str(error))
        self._show()

    def _file(self) -> bytes:
        """With this page as it is on the screen, even if the server could not store it."""
        project = self._keeper.stored_project() or Project(UNTITLED)
        project.keep(self._page.model)
        return project.to_bytes()
