"""The whole course: an index, every lesson, and a small `compare`."""

from collections.abc import Sequence
from urllib.parse import quote

from markupsafe import Markup
from threadpoolctl import threadpool_limits

from explorer.core import InputError, Progress, check_choice, progress_between
from explorer.pages.compare import ComparePage
from explorer.pages.course.compare_page import TITLE, compare_page
from explorer.pages.course.document import document
from explorer.pages.course.lesson_page import lesson_page
from explorer.pages.lessons import Lesson
from explorer.pages.lessons.catalogue import built_in, catalogue
from explorer.pages.lessons.page import LessonsPage, neighbours
from explorer.plots.tables import tag

INDEX, _COMPARE, _COMPARE_FILE = "index.html", "compare", "compare.html"
_COURSE = "Finding the groups that people see"


class Course:
    """The pages named in `only`, or else all. `most_states` lowers each page's own budget."""

    def __init__(self, only: Sequence[str] = (), most_states: int | None = None) -> None:
        lessons, left_out = catalogue()
        if left_out:
            raise InputError(" ".join([*left_out, "No course was written."]))
        for name in only:
            check_choice("The page", name, (*lessons, _COMPARE))
        self._lessons = {name: lesson for name, lesson in lessons.items() if not only or name in only}
        self._has_compare, self._most_states = not only or _COMPARE in only, most_states

    @property
    def file_names(self) -> list[str]:
        return [INDEX, *map(_file, self._lessons), *[_COMPARE_FILE] * self._has_compare]

    def build(self, progress: Progress) -> dict[str, bytes]:
        """The content of each file. A lecturer's own lessons come first, so that a fault in one shows early."""
        pages, count = {}, len(self.file_names) - 1
        order = sorted(self._lessons, key=lambda name: self._lessons[name] in built_in().values())
        with threadpool_limits(1):  # as on the server: sums over several threads round differently
            for at, name in enumerate(order):
                pages[_file(name)] = self._lesson(
                    name, progress_between(progress, at / count, (at + 1) / count)
                )
            if self._has_compare:
                last = progress_between(progress, 1 - 1 / count, 1)
                pages[_COMPARE_FILE] = compare_page(self._most_states, last, self._menu())
        return pages | {INDEX: self._index()}

    def _lesson(self, name: str, progress: Progress) -> bytes:
        lesson = self._lessons[name]()
        budget = min(lesson.most_states, self._most_states or lesson.most_states)
        below = neighbours(self._lessons, name, _address)
        try:
            return lesson_page(
                lesson, budget, progress, redraws=lesson.random, above=self._menu(), below=below
            )
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    def _menu(self) -> Markup:
        links = [tag("a", "All lessons", href=INDEX)]
        if self._has_compare:
            links.append(tag("a", TITLE, href=_COMPARE_FILE))
        return tag("nav", *links)

    def _index(self) -> bytes:
        entries = (
            tag("li", _entry(_address(name), *_about(lesson))) for name, lesson in self._lessons.items()
        )
        compare = _entry(_COMPARE_FILE, TITLE, ComparePage.intro) if self._has_compare else ""
        made = "All answers and users here are simulated. Each step was worked out beforehand by Cluster Explorer."
        contents = tag("h1", _COURSE), tag("p", LessonsPage.intro), tag("ol", *entries), compare
        return document(
            _COURSE, self._menu(), tag("div", *contents, tag("p", made, class_="muted"), id="index")
        )


def _about(lesson: type[Lesson]) -> tuple[str, str]:
    return lesson.title, f"Predict: {lesson.question}"


def _entry(address: str, title: str, about: str) -> Markup:
    return tag("a", tag("b", title), tag("span", about), href=address, class_="card")


def _file(name: str) -> str:
    return f"lesson-{name}.html"


def _address(name: str) -> str:
    return quote(_file(name))
