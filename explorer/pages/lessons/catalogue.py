"""Finds the lessons: the numbered files here, then the files in the folder that EXPLORER_LESSONS names."""

import os
import re
import traceback
from functools import cache
from pathlib import Path

import param

from explorer.core import InputError
from explorer.pages.lessons.lesson import Lesson


@cache
def built_in() -> dict[str, type[Lesson]]:
    return {_name(path): _load(path) for path in sorted(Path(__file__).parent.glob("[0-9]*.py"))}


def catalogue() -> tuple[dict[str, type[Lesson]], list[str]]:
    """The lessons by name, and a sentence for each file that was left out. Your own are read afresh."""
    lessons, problems = dict(built_in()), []
    if not (named := os.environ.get("EXPLORER_LESSONS")):
        return lessons, []
    folder = Path(named).expanduser()
    if not folder.is_dir():
        return lessons, ["EXPLORER_LESSONS does not name a folder, so only the built-in lessons are here."]
    for path in sorted(folder.glob("[!_.]*.py")):
        try:
            lessons[_name(path)] = _load(path)
        except (Exception, SystemExit) as error:
            problems.append(f"The lesson {path.name} was left out. {failure(error, str(path))}")
    return lessons, problems


def failure(error: BaseException, file: str) -> str:
    """What went wrong, and at which line of a lesson's file."""
    lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == file]
    where = f" at line {lines[-1]}" if lines else ""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}{where}: {error}"


def _name(path: Path) -> str:
    return re.sub(r"^\d+_(?=.)", "", path.stem).replace("_", "-")


def _load(path: Path) -> type[Lesson]:
    names: dict[str, object] = {"__name__": __name__, "__file__": str(path)}
    exec(compile(path.read_bytes(), str(path), "exec"), names)
    found = [v for v in names.values() if isinstance(v, type) and issubclass(v, Lesson) and v is not Lesson]
    if len(found) != 1:
        raise InputError(f"It must define one subclass of Lesson, not {len(found)}.")
    lesson = found[0]
    if missing := [
        name for name in ("title", "question", "choices", "full_page") if not hasattr(lesson, name)
    ]:
        raise InputError(f"It has no {' or '.join(missing)}.")
    if unknown := {name for values in lesson.experiments.values() for name in values} - set(lesson.param):
        raise InputError(f"Its experiments set {', '.join(sorted(unknown))}, which it does not declare.")
    for name in lesson.settings():
        if isinstance(setting := lesson.param[name], param.Number) and None in (setting.bounds or [None]):
            raise InputError(f"Its slider {name} needs both bounds.")
    lesson().full_link()
    return lesson
