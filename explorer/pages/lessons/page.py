"""The `lessons` page: predict, then see."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup, escape

from explorer.core import MAX_SEED, check_choice, no_progress
from explorer.pages.course.lesson_page import saved_lesson
from explorer.pages.fields import across, button, note
from explorer.pages.form import Field, Form
from explorer.pages.lessons.catalogue import built_in, catalogue
from explorer.pages.lessons.lesson import Finding, Lesson
from explorer.pages.lessons.parts import bar_charts
from explorer.pages.lessons.verdicts import verdict
from explorer.pages.page import Download, Page, csv_download, figure_downloads, markup_downloads
from explorer.pages.panes import STACKED_ON_PHONES, column, html, plot, row, static
from explorer.plots.matrices import MatrixRow, matrices_chart
from explorer.plots.static import static_html
from explorer.plots.tables import card, headline, tag

_STYLES = static("content.css", "lessons.css")


class LessonsPage(Page):
    """The `lessons` page. It renders in a notebook too, as in `LessonsPage(lesson="query-worth", k=8)`.

    Parameters
    ----------
    model : Lesson, optional
        The model to show and control; by default a new one.
    **inputs
        Values to set on the model. `lesson` chooses the new model by its name in links.
    """

    slug = "lessons"
    title = "Lessons"
    intro = "Predict first, then see what happens. Then move a slider, and try to change the answer."
    model_type = Lesson
    shares_examples = True
    sidebar_styles = static("lesson-list.css")

    def __init__(self, model: Lesson | None = None, /, **inputs: Any) -> None:
        self._lessons, self._left_out = catalogue()
        if "lesson" in inputs:
            check_choice("The lesson", inputs["lesson"], tuple(self._lessons))
        super().__init__(model or self.model_for(inputs), **inputs)
        self.report("\n".join(self._left_out), "lessons")

    @classmethod
    def model_for(cls, query: Mapping[str, str]) -> Lesson:
        lessons, _ = catalogue()
        name = query["lesson"] if query.get("lesson") in lessons else next(iter(lessons))
        model = lessons[name]()
        model.param.lesson.objects = list(lessons)
        model.lesson = name
        return model

    def controls(self) -> list[Field]:
        model = self.model
        experiments = [
            button(label, partial(model.param.update, **values))
            for label, values in model.experiments.items()
        ]
        again = button("Another random draw", lambda: model.param.update(seed=(model.seed + 1) % MAX_SEED))
        contents = [note(self._contents())] if self._served else []
        return [
            *contents,
            *map(self.control, model.settings()),
            *experiments,
            *([again] if model.random else []),
        ]

    def content(self) -> list[Any]:
        model = self.model
        self._story, self._verdict, self._titles, self._picture, self._working = (_pane() for _ in range(5))
        self._choices = {
            key: button(label, partial(model.param.update, guess=key), look="large")
            for key, label in model.choices.items()
        }
        self._heatmaps = MatrixRow(model.heatmaps, pixels=600) if model.heatmaps else None
        figures = [self._titles, plot(self._heatmaps.figure)] if self._heatmaps else []
        left = column(*figures, self._picture, styles={"flex": "0 0 57%", "min-width": "0"})
        steps = [_pane(neighbours(self._lessons, model.lesson, self._address))] if self._served else []
        choices = Form(across(*self._choices.values()))
        below = row(left, self._working, styles={"gap": "14px"}, stylesheets=[STACKED_ON_PHONES])
        return [self._story, choices, self._verdict, below, *steps]

    def show(self, result: Finding) -> None:
        model, guess = self.model, self.model.guess
        self._story.object = (
            headline(model.title, simulated=True)
            + tag("p", result.story)
            + tag("h3", "Predict: ", model.question, class_="question")
        )
        for key, choice in self._choices.items():
            choice.value = key == guess
        self._verdict.object = verdict(model, result, guess)
        self._picture.object = tag("div", result.picture if guess else result.preview)
        if self._heatmaps:
            shown = result.heatmaps if guess else result.preview_heatmaps
            self._titles.object = tag("div", *(tag("h3", name) for name in shown), class_="titles")
            self._heatmaps.show(list(shown.values()))
        working = [tag("p", line) for line in result.working]
        if guess and self._served:
            name = "Open the full page with these settings"
            working.append(tag("p", tag("a", name, href=model.full_link())))
        self._working.object = card("With these numbers", *working) if guess else ""
        self.list_downloads()

    def downloads(self, result: Finding) -> dict[str, Download]:
        """Before the prediction, only what is on show."""
        model, offers = self.model, {}
        if model.guess:
            offers["The lesson's numbers"] = csv_download("simulated-lesson", result.to_frame)
            heatmaps, picture, caption = result.heatmaps, result.picture, result.headline
        else:
            heatmaps, picture, caption = result.preview_heatmaps, result.preview, f"Predict: {model.question}"
        title, stem, plain = model.title, model.lesson or "lesson", escape(caption).striptags()
        if heatmaps:
            offers |= figure_downloads(
                "Heatmaps", f"{stem}-heatmaps", lambda: matrices_chart(heatmaps), title, plain
            )
        charts = bar_charts(picture)
        for at in range(len(charts)):
            label = f"Bars {at + 1}" if len(charts) > 1 else "Bars"
            name = f"{stem}-{label.lower().replace(' ', '-')}"
            offers |= figure_downloads(label, name, partial(charts.__getitem__, at), title, plain)

        def whole() -> Markup:
            return tag("p", caption, class_="muted") + static_html(heatmaps) + static_html(picture)

        return offers | (markup_downloads("Whole picture", stem, whole, title, _STYLES) if picture else {})

    def python(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.model.changed_settings().items())
        return f"from explorer.pages import LessonsPage\n\nresult = LessonsPage({settings}).model.result\nresult\n"

    def _save_html(self) -> None:
        lesson = type(self.model)(
            **{name: getattr(self.model, name) for name in ("seed", "guess", *self.model.settings())}
        )
        self.bar.confirm("Working out every step. This can take half a minute…")
        self._download((f"lesson-{self.model.lesson}.html", partial(saved_lesson, lesson, no_progress)))

    def _example_key(self) -> str:
        # A lecturer's own file may change between two visits.
        return super()._example_key() if type(self.model) in built_in().values() else ""

    def _address(self, name: str) -> str:
        return "?" + urlencode({"page": self.slug, "lesson": name})

    def _contents(self) -> Markup:
        links = (
            tag(
                "a",
                lesson.title,
                href=self._address(name),
                aria_current="step" if name == self.model.lesson else "false",
            )
            for name, lesson in self._lessons.items()
        )
        return tag("nav", tag("ol", *(tag("li", link) for link in links)), aria_label="Lessons")


def neighbours(lessons: Mapping[str, type[Lesson]], current: str, address: Callable[[str], str]) -> Markup:
    """Links to the lessons before and after this one."""
    if current not in lessons:
        return Markup()
    names = ["", *lessons, ""]
    at = names.index(current)
    links = (
        tag("a", text.format(lessons[name].title), href=address(name)) if name else tag("span")
        for name, text in ((names[at - 1], "← Previous: {}"), (names[at + 1], "Next: {} →"))
    )
    return tag("div", *links, class_="spread steps")


def _pane(content: str = "", **layout: Any) -> Any:
    return html(content, stylesheets=_STYLES, **layout)
