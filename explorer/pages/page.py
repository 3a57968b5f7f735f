"""What every page does: run its model's jobs off the event loop, and show only the latest result."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, ClassVar

import pandas as pd
import panel as pn
from markupsafe import Markup

from explorer.core import InputError, Undecided
from explorer.files.writing import table_bytes
from explorer.models.base import Model
from explorer.models.project_model import ProjectModel
from explorer.models.snippet import python_snippet
from explorer.pages.bar import Bar
from explorer.pages.examples import EXAMPLES, example_key
from explorer.pages.fields import across, control
from explorer.pages.form import Field, Form
from explorer.pages.panes import column, static
from explorer.pages.url import to_query
from explorer.plots.chart import Chart
from explorer.plots.export import IMAGE_FORMATS, chart_image
from explorer.plots.tables import headline, tag
from explorer.server.runner import LONG_JOBS, QUICK_JOBS, LatestWins, Schedule, Update
from explorer.server.session import deliver_promptly, is_served, scheduler, visitor_left

Download = tuple[str, Callable[[], bytes]]
"""A file name, and the function that makes the content off the event loop."""


class FileWithWarnings(bytes):
    """The content of a download, and what the page says once it is sent."""

    warnings: list[str]


class PictureInHtml(bytes):
    """The content of a download that the browser turns into the SVG or PNG file that its name asks for."""


def csv_download(stem: str, make: Callable[[], pd.DataFrame]) -> Download:
    return f"{stem}.csv", lambda: table_bytes(make())


def figure_downloads(
    label: str, stem: str, make: Callable[[], Chart], title: str, caption: str = "", simulated: bool = True
) -> dict[str, Download]:
    """A chart for a slide, in each format."""

    def image(kind: str) -> bytes:
        return chart_image(make(), f"{title} (simulated)" if simulated else title, caption, kind)

    name = f"simulated-{stem}" if simulated else stem
    return {f"{label} as {kind.upper()}": (f"{name}.{kind}", partial(image, kind)) for kind in IMAGE_FORMATS}


def markup_downloads(
    label: str, stem: str, make: Callable[[], Markup], title: str, styles: list[str], simulated: bool = True
) -> dict[str, Download]:
    """The same for a picture in HTML, such as a gallery, which only a browser can lay out."""

    def picture() -> bytes:
        sheet = Markup("\n".join(styles).replace(":host", ".slide"))
        return PictureInHtml((tag("style", sheet) + headline(title, simulated=simulated) + make()).encode())

    name = f"simulated-{stem}" if simulated else stem
    return {f"{label} as {kind.upper()}": (f"{name}.{kind}", picture) for kind in IMAGE_FORMATS}


class Page(pn.viewable.Viewer):
    """Binds one model to its controls and plots.

    A subclass lays out `controls` and `content` once, and `show` puts each new result into them.

    Parameters
    ----------
    model : Model, optional
        The model to show and control; by default a new one.
    **inputs
        Values to set on the model.

    Attributes
    ----------
    result : object
        The result on show, or None before the first.
    sidebar, main : panel.viewable.Viewable
        The controls, and everything else.
    actions : dict
        What the bar's buttons do, by name.
    own_files : dict
        Downloads that need no current result, such as templates.
    """

    slug: ClassVar[str]
    title: ClassVar[str]
    intro: ClassVar[str]
    model_type: ClassVar[type[Model]]
    slots: ClassVar[threading.Semaphore] = QUICK_JOBS
    shares_examples: ClassVar[bool] = False
    """Whether the result depends on the inputs alone, so that the opening example is computed once for all visitors."""
    gives_partial: ClassVar[bool] = False
    """Whether what a cancelled job had shown can be downloaded. If so, `downloads` must mark it as partial."""
    warm_up_inputs: ClassVar[dict[str, Any]] = {}
    """Inputs that make the run at the server's start short."""
    sidebar_styles: ClassVar[list[str]] = []

    def __init__(self, model: Model | None = None, /, **inputs: Any) -> None:
        super().__init__()
        self.model: Any = model or self.model_type()
        self.model.param.update(**inputs)
        self.result: Any = None
        self._problems: dict[str, str] = {}
        self._runners: dict[str, LatestWins] = {}
        self._awaited: dict[str, Any] | None = None
        self._finished: Any = None
        self._cancelled = self._partial_kept = False
        self._replies: dict[str, Callable[[], object]] = {}
        self.actions: dict[str, Callable[[dict[str, Any]], object]] = {
            "cancel": lambda _: self._cancel(),
            "reset": lambda _: self._reset(),
            "compute": lambda _: self.compute(),
            "answer": lambda request: self._answer(str(request.get("label"))),
        }
        self.own_files: dict[str, Download] = {}
        self._document = pn.state.curdoc
        self._served = is_served(self._document)
        self._schedule = scheduler(self._document) if self._served else None
        self.bar = Bar(self._on_request, title=self.title, intro=self.intro, **self._links())
        self.prepare()
        self.sidebar = Form(*self.controls(), stylesheets=self.sidebar_styles, margin=10)
        fading = {"transition": "opacity 0.1s linear 0.15s", "gap": "6px"}
        self._content = column(*self.content(), styles=fading, css_classes=["result"])
        dimmed = "[data-old] ~ .result { opacity: 0.35; }"
        self.main = column(self.bar, self._content, margin=(6, 14), stylesheets=[dimmed])

        self._runner = LatestWins(self._on_update, None, self.slots)
        self.model.param.watch(self._on_setting, list(self.model.param), precedence=20)
        self.model.on_change(self.compute, self.redraw)
        if self._schedule and isinstance(self.model, ProjectModel):
            # Another tab's edit must wait for this page's lock.
            self.model.relay, leave = self._schedule, self.model.leave_project
            pn.state.on_session_destroyed(lambda _: leave())
        if self._served:
            deliver_promptly(self._document)
            pn.state.on_session_destroyed(lambda _: self.close())
        self.compute()

    @classmethod
    def model_for(cls, query: Mapping[str, str]) -> Model:
        """A new model that can take the settings of a link."""
        return cls.model_type()

    def prepare(self) -> None:
        """Runs before anything is laid out or computed."""

    def controls(self) -> list[Field]:
        """The sidebar's fields, from top to bottom."""
        raise NotImplementedError

    def content(self) -> list[Any]:
        """Make the panes and figures that `show` fills.

        Returns
        -------
        list of panel.viewable.Viewable
            From top to bottom.
        """
        raise NotImplementedError

    def show(self, result: Any) -> None:
        """Put a result, which may be partial, into the panes and figures."""
        raise NotImplementedError

    def downloads(self, result: Any) -> dict[str, Download]:
        """The download menu for a result, by label."""
        return {}

    def python(self) -> str:
        """What “Copy as Python” copies.

        Returns
        -------
        str
            Code that gives the numbers on this page.
        """
        return python_snippet(self.model)

    def control(self, *names: str, typed: bool = False) -> Field:
        """A field that follows the model both ways, or a row of several. Numbers get a slider unless `typed`."""
        fields = [control(self.model, name, typed) for name in names]
        return fields[0] if len(fields) == 1 else across(*fields)

    def compute(self) -> None:
        """Start the model's job, and drop the one that is running."""
        self._cancelled = self._partial_kept = False
        self.report("", "job")
        self.bar.param.update(state="busy", progress=[0, ""])
        self._runner.schedule, self._runner.slots = self._scheduler(), self._job_slots()
        if (example := EXAMPLES.get(self._example_key())) is not None:
            self._runner.cancel()
            self._on_update(Update(example, fresh=True, done=True))
            return
        try:
            self._runner.submit(self.model.job())
        except InputError as error:
            self._runner.cancel()
            self._on_update(Update(done=True, error=str(error)))

    def redraw(self) -> None:
        """Show the same result again, after a view option has changed. One that was cancelled starts anew."""
        if self._cancelled:
            self.compute()
        elif self.result is not None:
            with self.one_repaint():
                self.show(self.result)

    def in_background(self, name: str, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        """Run `work` on another thread, in place of earlier work of that name. `then` gets its value."""

        def finished(update: Update) -> None:
            if update.done:
                problem = update.error
                try:
                    if not problem:
                        then(update.result)
                except InputError as error:
                    problem = str(error)
                self.report(problem)

        if name in self._runners:
            self._runners[name].cancel()
        self._runners[name] = LatestWins(finished, self._scheduler(), LONG_JOBS)
        self._runners[name].submit(lambda _: iter([work()]))

    def attempt(self, action: Callable[..., object], **choices: Any) -> None:
        """Call `action`. If it is undecided, ask the user, and call it again with the keywords of her choice."""
        try:
            action(**choices)
        except Undecided as doubt:
            self._replies = {
                label: partial(self.attempt, action, **choices | more)
                for label, more in doubt.choices.items()
            }
            self.bar.question = {"text": doubt.question, "choices": list(doubt.choices)}

    def report(self, problem: str, source: str = "action") -> None:
        """Replace the last problem from this source. That of an "action" goes at the next change of a setting."""
        self._problems[source] = problem
        self.bar.problem = "\n".join(filter(None, self._problems.values()))

    def list_downloads(self) -> None:
        """Fill the Download menu."""
        offers = {} if self.result is None else self.downloads(self.result)
        self.bar.downloads = list(offers | self.own_files)

    def close(self) -> None:
        """Stop this page's jobs."""
        for runner in (self._runner, *self._runners.values()):
            runner.cancel()

    @contextmanager
    def one_repaint(self) -> Iterator[None]:
        """Send the changes that a `with` block makes to the browser together."""
        with pn.io.hold():
            yield
        if not self._served:
            pn.io.push_notebook(*self._content.select(pn.pane.Bokeh))

    def __panel__(self) -> Any:
        if not self._served:
            with suppress(RuntimeError):  # a notebook has an event loop, and a script has none
                self._schedule = asyncio.get_running_loop().call_soon_threadsafe
        # A notebook has no room for a sidebar, and a cell is not as tall as the window.
        self.sidebar.stylesheets = [*self.sidebar.stylesheets, *static("notebook.css")]
        return column(self.sidebar, self.main, min_width=900, styles={"--window-height": "720px"})

    def _scheduler(self) -> Schedule | None:
        """How a job's thread gets a function called where the page may be changed.

        None runs jobs at once: in a script, and until a notebook has displayed the page.
        """
        return self._schedule

    def _job_slots(self) -> threading.Semaphore:
        """The queue that the next job waits in."""
        return self.slots

    def _example_key(self) -> str:
        return example_key(self.slug, self.model) if self._served and self.shares_examples else ""

    def _links(self) -> dict[str, str]:
        return {"query": to_query(self.slug, self.model), "python": self.python()}

    def _on_setting(self, *events: Any) -> None:
        self.bar.param.update(**self._links())
        self.report("")

    def _on_update(self, update: Update) -> None:
        if visitor_left(self._document):
            self.close()
            update = Update(done=True, error="The connection was lost. Change any setting to start again.")
        with self.one_repaint():
            if update.fresh:
                self.result = update.result
                self.show(update.result)
            self.report(update.error, "job")
            if not update.done:
                state = "busy" if update.result is None else "partial"
                self.bar.param.update(state=state, progress=[update.share, update.message])
            elif update.error:
                self._mark_old()
            else:
                self.model.remember(update.result)
                self._finished = update.result
                if key := self._example_key():
                    EXAMPLES[key] = update.result
                self.bar.state = "ready"
            if update.fresh:
                self.list_downloads()
            if update.done and (request := self._awaited):
                self._awaited = None
                self._on_request(request)

    def _on_request(self, request: dict[str, Any]) -> None:
        action, label = str(request.get("action")), str(request.get("label"))
        if action in self.actions:
            self.actions[action](request)
        elif label in self.own_files:
            self._download(self.own_files[label])
        elif self.bar.state in ("busy", "partial"):
            self._awaited = request
        elif self.bar.state != "ready" and (action == "html" or not self._partial_kept):
            self.report("Not saved, because the result on show is old or incomplete.")
        elif action == "html":
            self._save_html()
        elif offer := self.downloads(self.result).get(label):
            self._download(offer)

    def _answer(self, label: str) -> None:
        """A label that is none of the choices cancels."""
        chosen, self._replies, self.bar.question = self._replies.get(label), {}, {}
        try:
            if chosen:
                chosen()
        except InputError as error:
            self.report(str(error))

    def _save_html(self) -> None:
        self.bar.send({"html": True})

    def _download(self, offer: Download) -> None:
        name, make = offer
        self.in_background(f"download {name}", make, partial(self._send, name))

    def _reset(self) -> None:
        with self.one_repaint():
            self.model.reset()

    def _cancel(self) -> None:
        if self.bar.state in ("busy", "partial"):
            self._runner.cancel()
            self._awaited, self._cancelled = None, True
            # While merely busy, the page still shows the result of earlier settings.
            self._partial_kept = self.gives_partial and self.bar.state == "partial"
            offer = " Download gives the points so far, marked as partial." if self._partial_kept else ""
            with self.one_repaint():
                self._mark_old()
                self.report(f"Cancelled.{offer}", "job")

    def _mark_old(self) -> None:
        """A result that says that work is under way gives way to the last whole one."""
        self.bar.state = "outdated"
        if getattr(self.result, "is_partial", False) and self._finished is not None:
            self.result = self._finished
            self.show(self.result)

    def _send(self, name: str, content: bytes) -> None:
        if isinstance(content, PictureInHtml):
            self.bar.send({"name": name, "picture": content.decode()})
        else:
            self.bar.send_file(name, content)
        if isinstance(content, FileWithWarnings) and content.warnings:
            raise InputError("\n".join(content.warnings))
