"""A lesson as a static page, for the course and for the lessons page's download."""

import json
from collections.abc import Iterator

from markupsafe import Markup

from explorer.core import Cancelled, InputError, Progress, progress_between
from explorer.models.base import final_result
from explorer.pages.course import document as html
from explorer.pages.course.steps import Settings, Steps, combined, count_combined, lesson_steps, one_at_a_time
from explorer.pages.lessons.catalogue import failure
from explorer.pages.lessons.lesson import Finding, Lesson
from explorer.pages.lessons.verdicts import verdict
from explorer.plots.static import static_html
from explorer.plots.tables import card, headline, tag

_MOST_ITEMS_DRAWN = 225  # about as many as a heatmap has pixels here


def lesson_page(
    lesson: Lesson, budget: int, progress: Progress, *, redraws: bool, above: str = "", below: str = ""
) -> bytes:
    """The page opens on the lesson's present settings. With `redraws`, it holds further random draws too."""
    steps = lesson_steps(lesson, budget, redraws)
    opening = {name: getattr(lesson, name) for name in steps}
    is_combined = count_combined(steps) <= budget
    buttons = [{name: sets[name] for name in sets if name in steps} for sets in lesson.experiments.values()]
    wanted = combined(steps) if is_combined else one_at_a_time(steps, opening, buttons)
    states = []
    for at, settings in enumerate(sorted(wanted, key=lambda settings: settings != opening)):
        progress(at / len(wanted), lesson.title)
        share = progress_between(progress, at / len(wanted), (at + 1) / len(wanted))
        states.append((settings, _worked_out(lesson, settings, share, may_refuse=at > 0)))
    choices = (tag("button", label, value=key) for key, label in lesson.choices.items())
    page = html.layout(
        headline(lesson.title, simulated=True),
        list(_controls(lesson, steps, redraws, is_combined)),
        tag("h3", "Predict: ", lesson.question, class_="question"),
        tag("div", *choices, id="choices"),
        html.slot("verdict"),
        html.slot("result"),
        Markup(below),
    )
    return html.document(lesson.title, above, page, html.states_script(steps, states, opening, lesson.guess))


def saved_lesson(lesson: Lesson, progress: Progress) -> bytes:
    """Someone is waiting for this, so it keeps the present draw only, with half the states."""
    return lesson_page(lesson, lesson.most_states // 2, progress, redraws=False)


def _controls(lesson: Lesson, steps: Steps, redraws: bool, is_combined: bool) -> Iterator[Markup]:
    for name in lesson.settings():
        yield html.control(lesson.param[name], steps[name])
    for label, settings in lesson.experiments.items():
        yield tag("button", label, data_sets=json.dumps(html.positions(steps, settings)))
    if redraws:
        yield tag("button", "Another random draw ", tag("span"), id="draw")
    if not is_combined:
        yield tag("p", html.ONE_AT_A_TIME, class_="muted")


def _worked_out(lesson: Lesson, settings: Settings, progress: Progress, may_refuse: bool) -> html.Parts:
    """Settings that a lesson refuses show its message, as in the app. Anything else is a fault in the lesson."""
    try:
        return _parts(lesson, final_result(type(lesson)(**settings).job(), progress))
    except Cancelled:
        raise
    except (Exception, SystemExit) as error:
        if may_refuse and isinstance(error, InputError):
            return {"verdict": tag("p", str(error), class_="verdict warning", role="status")}
        values = ", ".join(f"{name} = {value}" for name, value in settings.items())
        cause = failure(error, lesson.teach.__code__.co_filename)
        raise InputError(f"The lesson “{lesson.title}” fails at {values}. {cause}") from error


def _parts(lesson: Lesson, finding: Finding) -> html.Parts:
    if finding.answer not in lesson.choices:
        raise ValueError(f"Its answer {finding.answer!r} is none of its choices.")
    before, after = (
        tag("div", static_html(heatmaps, most=_MOST_ITEMS_DRAWN), static_html(picture), class_="pictures")
        for heatmaps, picture in (
            (finding.preview_heatmaps, finding.preview),
            (finding.heatmaps, finding.picture),
        )
    )
    lines = [tag("p", line) for line in finding.working]
    return {
        "story": tag("p", finding.story),
        **{f"verdict:{guess}": verdict(lesson, finding, guess) for guess in ("", *lesson.choices)},
        "result:": before,
        "result": after + (card("With these numbers", *lines) if lines else ""),
    }
