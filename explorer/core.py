"""What every layer shares: the input error, the limits, progress and cancellation."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral, Real
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from platformdirs import user_cache_path

MAX_FILE_BYTES = 200 * 1024**2
MAX_ITEMS = 1_000_000
MAX_ANSWERS = 10_000_000
MAX_DENSE_ITEMS = 5_000
MAX_QUERY_SIZE = 12
MAX_SORTED_ITEMS = 1_000
MAX_SEED = 2**32 - 1


class InputError(ValueError):
    """Bad input. The message names the cause and is fit to show to a user as it is."""


class Undecided(InputError):
    """Only the user can say what is meant. `choices` has, by label, the keywords with which to call again."""

    def __init__(self, question: str, choices: dict[str, dict[str, object]]) -> None:
        calls = (
            f"{', '.join(f'{name}={value!r}' for name, value in keywords.items())} for “{label}”"
            for label, keywords in choices.items()
        )
        super().__init__(f"{question} Give {', or '.join(calls)}.")
        self.question, self.choices = question, choices


class Caution(str):
    """A note that matters more than the others."""

    __slots__ = ()


class EncodingNote(str):
    """A note that a file was not Unicode. A page then offers its menu of encodings, and a command names its flag."""

    __slots__ = ()


class EncodingError(InputError):
    """The file may be readable in another encoding."""


_encoding_notes: ContextVar[list[EncodingNote]] = ContextVar("encoding notes")


def encoding_note(text: str) -> EncodingNote:
    _encoding_notes.get([]).append(note := EncodingNote(text))
    return note


@contextmanager
def encoding_notes() -> Iterator[list[EncodingNote]]:
    """Those made within the block. A garbled header or name makes reading fail, and then no result has them."""
    token = _encoding_notes.set([])
    try:
        yield _encoding_notes.get()
    finally:
        _encoding_notes.reset(token)


def note_on(name: str, note: str) -> str:
    """The note with a file's name in front, and of the same kind."""
    return type(note)(f"{name}: {note}")


class Cancelled(Exception):
    """Raised by a progress callback to stop the computation that called it."""


Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and a short description; it may raise to cancel."""


def no_progress(share: float, message: str) -> None:
    """The progress callback that reports nowhere."""


def progress_between(progress: Progress, start: float, stop: float) -> Progress:
    """A callback for one part of a longer computation."""
    return lambda share, message: progress(start + share * (stop - start), message)


def check_probability(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a number from 0 to 1, not {value}.")
    return float(value)


def check_whole(name: str, value: object, least: int, most: int | None = None) -> int:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value}.")
    return int(value)


def check_seed(seed: object) -> int:
    return check_whole("The seed", seed, 0, MAX_SEED)


def check_choice(name: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def check_dense_size(n_items: int, what: str) -> None:
    if n_items > MAX_DENSE_ITEMS:
        raise InputError(f"{what} takes at most {MAX_DENSE_ITEMS:,} items, and there are {n_items:,}.")


def counted(number: int, noun: str) -> str:
    """`counted(1200, "item")` is "1,200 items"."""
    plural = noun[:-1] + "ies" if noun.endswith(("ry", "ty")) else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def from_above(name: str) -> Any:
    """A function of a higher layer, as "module:name", for a shortcut such as `result.plot()`. It loads on first use."""
    return resolve_name(f"explorer.{name}")


def cache_folder() -> Path:
    """Where things are kept that can be computed again."""
    return Path(os.environ.get("EXPLORER_CACHE_DIR") or user_cache_path("cluster-explorer")).expanduser()


def bundled(relative_path: str) -> Path:
    """A file that lies at the top of a checkout, and inside the package once installed from a wheel."""
    package = Path(__file__).parent
    installed = package / "_bundled"
    return (installed if installed.is_dir() else package.parent) / relative_path
