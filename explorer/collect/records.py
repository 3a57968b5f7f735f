"""What a live study is made of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from explorer.core import InputError, check_choice, check_seed, check_whole
from explorer.data import Items

MAX_STUDY_ITEMS, MAX_TEXT, MAX_IMAGE_BYTES = 2_000, 2_000, 300_000
PARTICIPANT_PICTURE_SIDE = 320
"""Pixels on the longer side of an uploaded picture: a whole class fetches these over one network."""
MAX_STUDIES, MAX_PARTICIPANTS, MAX_STUDY_QUESTIONS = 500, 2_000, 500_000
KINDS = {"both": (2, 3, 2, 3, 2), "pairs": (2,), "triangles": (3,)}
"""The cycle of query sizes. Three pairs take about as long as two triangles."""


class Refused(InputError):
    """A link or a token gives no access, or a limit is reached."""


class NotStored(InputError):
    """The database could not be read or written, so nothing was changed."""


@dataclass(frozen=True)
class Item:
    """One of a study's items.

    Parameters
    ----------
    name : str
        The id, which only the host sees.
    text : str, optional
        What participants read, if there is no image.
    image : bytes, optional
        The PNG or JPEG file that participants see.
    label : str, optional
        The true class, which only the host sees.
    """

    name: str
    text: str = ""
    image: bytes | None = field(default=None, repr=False)
    label: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class StudyItems(Items, Sequence[Item]):
    """Items with their true `labels`, "" where unknown. It also reads, and compares, as a list of Item."""

    labels: Sequence[str] = field(kw_only=True)

    @classmethod
    def of(cls, items: Items | Iterable[Item], truth: pd.Series | None = None) -> "StudyItems":
        """`truth` labels Items by id; an Item brings its own label."""
        if isinstance(items, Iterable):
            rows = list(items)
            ids, texts, pictures = [i.name for i in rows], [i.text for i in rows], [i.image for i in rows]
            return cls(ids, texts, pictures, labels=tuple(i.label for i in rows))
        known = {} if truth is None else {str(item): str(label) for item, label in truth.dropna().items()}
        labels = tuple(known.get(item, "") for item in items.ids)
        return cls(items.ids, items.texts, items.pictures, items.paths, items.notes, labels=labels)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):
            return list(self)[row]
        return Item(self.ids[row], self.texts[row], self.pictures[row], self.labels[row])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


@dataclass(frozen=True)
class Setup:
    """How a study asks.

    Parameters
    ----------
    title : str
        The study's name in the host's list.
    question : str
        What participants read above the items.
    kind : {"both", "pairs", "triangles"}
        Which queries are asked.
    adaptive : bool
        Ask about the items in doubt, and not at random.
    k : int
        The number of clusters, or 0 to estimate it.
    source : str
        Where the items come from, in words.
    seed : int
        The seed of the study's fits.
    encoder : str
        If given, the items' texts or pictures are encoded by it, and count beside the answers.
    """

    title: str = "A study"
    question: str = "Which of these belong together?"
    kind: str = "both"
    adaptive: bool = False
    k: int = 0
    source: str = ""
    seed: int = 0
    encoder: str = ""

    def __post_init__(self) -> None:
        check_choice("The kind of question", self.kind, KINDS)
        check_whole("The number of clusters", self.k, 0, MAX_STUDY_ITEMS)
        check_seed(self.seed)
        for name, text in (("title", self.title), ("question", self.question)):
            if not 1 <= len(text.strip()) <= 300:
                raise InputError(f"The {name} needs from 1 to 300 characters.")


@dataclass(frozen=True)
class LiveStudy:
    """A stored study, as `Store.create` and `Store.study` return it.

    Parameters
    ----------
    id : str
        Names the study, and may be shown.
    setup : Setup
    n_items : int
    paused : bool
    created : float
        When it started, in Unix seconds.
    join_code : str
        Lets a person answer.
    secret : str
        Opens the results, the export and deletion.
    """

    id: str
    setup: Setup
    n_items: int
    paused: bool
    created: float
    join_code: str
    secret: str = field(repr=False)


Study = LiveStudy  # its name in release 0.1.0


@dataclass(frozen=True)
class Turn:
    """All that a participant may know. `items` are dicts with a `text` or the token of an `image`.

    `id` is None, and `items` empty, while the study is paused or once it is `finished` for this participant.
    """

    id: int | None
    question: str
    items: tuple[dict[str, str], ...]
    answered: int
    can_undo: bool
    paused: bool
    finished: bool = False


def check_items(items: StudyItems) -> StudyItems:
    check_whole("The number of items in a study", len(items), 3, MAX_STUDY_ITEMS)
    for item in items:
        if not item.name:
            raise InputError("Every item needs an id of its own, and one has none.")
        if not (item.image or item.text.strip()):
            raise InputError(f"Item {item.name!r} has neither an image nor a text to show.")
        if (
            max(map(len, (item.name, item.text, item.label))) > MAX_TEXT
            or len(item.image or b"") > MAX_IMAGE_BYTES
        ):
            raise InputError(
                f"Item {item.name[:60]!r} is over {MAX_TEXT:,} characters or {MAX_IMAGE_BYTES // 1000} kB."
            )
    return items
