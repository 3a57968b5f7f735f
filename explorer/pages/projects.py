"""The `projects` page: where to take a file, and this browser's projects."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

import panel as pn
from markupsafe import Markup

from explorer.core import InputError, Undecided
from explorer.files import Upload
from explorer.pages.bar import Bar
from explorer.pages.fields import across, button, down, note, text
from explorer.pages.form import Field, Form
from explorer.pages.panes import column, html
from explorer.pages.upload import UploadButton
from explorer.plots.tables import card, tag
from explorer.projects import Project
from explorer.projects.intake import take_in
from explorer.projects.keeper import Keeper, add_project, rename_project, wait_for_writes
from explorer.projects.store import MOST_BYTES, MOST_PROJECTS, Entry
from explorer.server.browsers import own_shelf
from explorer.server.runner import LONG_JOBS, LatestWins, Update
from explorer.server.session import deliver_promptly, scheduler

STEP_LABELS = {
    "answers": "Cluster answers",
    "sorts": "Card sorts",
    "perception": "Sort texts or photos",
    "plan": "Plan a budget",
    "collect": "Ask people",
}
_WAYS = {
    "answers": ("“Same or different?” answers", "Get clusters or matches, and see how far to trust them."),
    "sorts": ("Card sorts or odd-one-out", "Get groups, a tree, a matrix and people's own names."),
    "perception": ("Photos, texts or numbers", "Sort them your way, from a few examples or words."),
    "plan": ("Items and a budget", "Forecast what the money buys, and get the first questions."),
    "collect": ("Items, and people to ask", "Run a live study, in a class or on Prolific."),
}
_LIMITS = (
    f"Your work is kept on this server as you go, for this browser alone. It may have {MOST_PROJECTS} projects of "
    f"{MOST_BYTES / 2**20:.0f} MB each. Save what matters as a file too."
)


class ProjectsPage:
    slug, title = "projects", "Your projects"

    def __init__(self) -> None:
        self._shelf, self._list = own_shelf(), down()
        intro = "A project holds the files, settings, names and corrections of one study, for all five steps."
        self.bar = Bar(self._on_request, title=self.title, intro=intro, query="page=projects", state="ready")
        self.bar.param.update(owns_window=True, resettable=False, has_result=False)
        self._schedule = scheduler(pn.state.curdoc)
        deliver_promptly(pn.state.curdoc)
        self._choices: dict[str, Callable[[], None]] = {}
        kinds = "Answers, card sorts, texts, pictures, numbers, a list of items, or a saved project."
        start = Form(
            note(tag("h2", "Start with a file")),
            across(
                UploadButton("Open any file", kinds, self._take, multiple=True).update(width=260),
                note(tag("p", f"{kinds} It opens on the right page, as a new project.")),
            ),
        )
        new = button("New project", partial(self._run, lambda: self._shelf.create()), width=180)
        form = Form(note(tag("h2", self.title)), self._list, new, note(tag("p", _LIMITS, class_="muted")))
        self.main = column(
            self.bar, start, html(_ways()), form, margin=(6, 14), max_width=1200, styles={"gap": "14px"}
        )
        wait_for_writes()
        self._show()

    def _on_request(self, request: dict[str, Any]) -> None:
        if request.get("action") == "answer":
            chosen, self._choices, self.bar.question = self._choices.get(str(request.get("label"))), {}, {}
            if chosen:
                chosen()

    def _show(self, problem: str = "") -> None:
        try:
            entries = self._shelf.entries()
            problem = "\n".join(filter(None, [problem, *self._shelf.warnings(entries)]))
        except InputError as error:
            entries, problem = [], str(error)
        none = note(tag("p", "There is none yet. One begins with the first file that you upload."))
        self._list.children = [self._row(entry, entry is entries[0]) for entry in entries] or [none]
        self.bar.problem = problem

    def _row(self, entry: Entry, is_open: bool) -> Field:
        shelf, key = self._shelf, entry.id
        name = text("Open project" if is_open else "Project", width=280).update(value=entry.name)
        name.on_edit = lambda new: self._run(partial(rename_project, shelf, key, new))
        links = Markup(", ").join(
            tag("a", STEP_LABELS[page], href=f"?page={page}&project={key}") for page in entry.pages
        )
        facts = f"{entry.size / 2**20:.1f} MB, opened {date.fromtimestamp(entry.opened)}"
        sure = across(
            note(tag("p", f"Delete “{entry.name}” for good?", class_="warning")),
            button("Keep it", lambda: sure.update(visible=False), width=110),
            button(
                "Delete for good",
                partial(self._run, partial(shelf.delete, key)),
                look="danger main",
                width=150,
            ),
            visible=False,
        )
        file = re.sub(r"[^\w-]+", "-", entry.name).strip("-") + ".project.zip"
        send = partial(self.bar.send_file, file)
        line = across(
            name,
            note(tag("p", links or "Empty") + tag("p", facts, class_="muted")),
            button("Open", partial(self._run, partial(shelf.touch, key)), width=90, disabled=is_open),
            button(
                "Save as file",
                partial(
                    self._run, lambda: Project.from_state(Keeper.of(shelf, key).project).to_bytes(), send
                ),
                width=120,
            ),
            button("Delete…", lambda: sure.update(visible=True), look="danger", width=100),
        )
        return down(line, sure)

    def _take(self, files: list[Upload], **choices: Any) -> None:
        def take() -> tuple[Keeper, str] | Undecided:
            try:
                intake = take_in(files, **choices)
            except Undecided as doubt:
                return doubt
            keeper = Keeper.of(shelf := self._shelf, add_project(shelf, intake.project))
            keeper.notice = intake.about
            return keeper, intake.page

        def go(outcome: tuple[Keeper, str] | Undecided) -> None:
            if isinstance(outcome, Undecided):
                self._choices = {
                    label: partial(self._take, files, **choices | more)
                    for label, more in outcome.choices.items()
                }
                self.bar.question = {"text": outcome.question, "choices": list(outcome.choices)}
            else:
                self._taken, page = outcome  # held, so that the next page finds it with its notice
                self.bar.go_to(f"?page={page}&project={self._taken.key}")

        self.bar.state = "busy"
        self._run(take, go)

    def _run(self, work: Callable[[], Any], then: Callable[[Any], object] = lambda _: None) -> None:
        def finished(update: Update) -> None:
            if update.done:
                if not update.error:
                    then(update.result)
                self.bar.state = "ready"
                self._show(update.error)

        LatestWins(finished, self._schedule, LONG_JOBS).submit(lambda _: iter([work()]))


def _ways() -> Markup:
    cards = (
        card(have, tag("p", about), tag("p", tag("a", f"{STEP_LABELS[page]} →", href=f"?page={page}")))
        for page, (have, about) in _WAYS.items()
    )
    grid = "display:grid;grid-template-columns:repeat(auto-fit,minmax(200px,1fr));gap:10px;margin-top:8px"
    return tag("h2", "Or choose by what you have") + tag("div", *cards, style=grid)
