"""What a live study is made of."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

import pandas as pd

from explorer.collect.background import Question, read_questions, tidy_lines
from explorer.core import InputError, check_choice, check_probability, check_seed, check_whole
from explorer.data import Items

MAX_STUDY_ITEMS, MAX_TEXT, MAX_IMAGE_BYTES = 2_000, 2_000, 300_000
PARTICIPANT_PICTURE_SIDE = 320
"""Pixels on the longer side of an uploaded picture: a whole class fetches these over one network."""
MAX_STUDIES, MAX_PARTICIPANTS, MAX_STUDY_QUESTIONS = 500, 2_000, 500_000
ODD, SORT = "odd-one-out", "sort"
KINDS = {"both": (2, 3, 2, 3, 2), "pairs": (2,), "triangles": (3,), ODD: (3,), SORT: ()}
"""The cycle of query sizes. Three pairs take about as long as two triangles."""
FEWEST_CARDS, MOST_CARDS, LONGEST_NOTICE = 4, 60, 20_000
MOST_CATEGORIES, LONGEST_PILE_NAME = 30, 60
CONSENT, ABOUT, INSTRUCTIONS = "consent", "about", "instructions"
ASKING, DECLINED, FINISHED = "asking", "declined", "finished"
"""A participant's stages."""
REJECTED, PREVIEWED = "rejected", "preview"
"""Why a person's answers are left out of the results."""


class Refused(InputError):
    """A link or a token gives no access, or a limit is reached."""


class Full(Refused):
    """The study takes no more people."""


class NotStored(InputError):
    """The database could not be read or written, so nothing was changed."""


class Damaged(NotStored):
    """A part of the database file is unreadable. Other parts may still be whole."""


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
    kind : {"both", "pairs", "triangles", "odd-one-out", "sort"}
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
    cards : int
        How many items each person sorts, from 4 to 60. With 0 it is all of them, or 60.
    show_both : bool
        Show an item's text under its picture.
    consent, instructions : str
        Plain text that comes before the first question.
    practice, checks : int
        The numbers of practice questions with feedback, and of attention checks, for each person.
    quota : int
        The answers that each person gives, apart from those; 0 for no end. Of a sort, everybody gives one.
    places, total : int
        Take nobody new once this many people have finished (without a quota: joined), or this many answers are
        in; 0 for no limit. Somebody who comes with a platform's id for a set amount of work is always taken.
    target : float
        Likewise once the expected share of misplaced items is this low.
    id_parameter : str
        The name in the link under which a platform sends each person's id, which is then stored.
    completion_code, return_url : str
        Shown once the quota is met. In the address, {code} and {id} are filled in.
    reward, minutes : float
        What each person is promised in dollars, and the time that she is told to expect.
    categories : sequence of str
        The names of the piles that everybody is given in a sort.
    own_piles : bool
        Whether people may also make piles of their own. False makes the sort closed.
    background : sequence of str
        Up to ten questions that come first. Choices follow a question, as in "Do you cook? | Often | Rarely".
    """

    title: str = "A study"
    question: str = "Which of these belong together?"
    kind: str = "both"
    adaptive: bool = False
    k: int = 0
    source: str = ""
    seed: int = 0
    encoder: str = ""
    cards: int = 0
    show_both: bool = False
    consent: str = ""
    instructions: str = ""
    practice: int = 0
    checks: int = 0
    quota: int = 0
    places: int = 0
    total: int = 0
    target: float = 0.0
    id_parameter: str = ""
    completion_code: str = ""
    return_url: str = ""
    reward: float = 0.0
    minutes: float = 0.0
    categories: tuple[str, ...] = ()
    own_piles: bool = True
    background: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("categories", "background"):
            object.__setattr__(self, name, tidy_lines(getattr(self, name)))
        check_choice("The kind of question", self.kind, KINDS)
        check_whole("The number of clusters", self.k, 0, MAX_STUDY_ITEMS)
        check_seed(self.seed)
        for name, text in (("title", self.title), ("question", self.question)):
            if not 1 <= len(text.strip()) <= 300:
                raise InputError(f"The {name} needs from 1 to 300 characters.")
        for name, most in (("practice", 20), ("checks", 20), ("quota", 5_000), ("places", MAX_PARTICIPANTS)):
            check_whole(f"The setting {name}", getattr(self, name), 0, most)
        check_whole("The total of answers", self.total, 0, MAX_STUDY_QUESTIONS)
        check_probability("The target", self.target)
        if self.cards:
            check_whole("The number of cards for a person", self.cards, FEWEST_CARDS, MOST_CARDS)
        if max(len(self.consent), len(self.instructions)) > LONGEST_NOTICE:
            raise InputError(f"The consent and the instructions may have {LONGEST_NOTICE:,} characters each.")
        read_questions(self.background)
        self._check_categories()
        self._check_platform()

    @property
    def questions_first(self) -> tuple[Question, ...]:
        """The `background`, each question as a dict of its `text` and its `options`."""
        return read_questions(self.background)

    @property
    def has_end(self) -> bool:
        """Whether each person has a set amount to do."""
        return bool(self.quota) or self.kind == SORT

    @property
    def platform_decides(self) -> bool:
        """Whether a platform sends people for a set amount of work. The limits then turn nobody away."""
        return bool(self.id_parameter) and self.has_end

    def return_link(self, platform_id: str) -> str:
        """Fill in the return address.

        Parameters
        ----------
        platform_id : str

        Returns
        -------
        str
        """
        filled = self.return_url.replace("{code}", quote(self.completion_code, safe=""))
        return filled.replace("{id}", quote(platform_id, safe=""))

    def _check_categories(self) -> None:
        if self.categories and self.kind != SORT:
            raise InputError("Only a sort has categories.")
        if not self.own_piles and len(self.categories) < 2:
            raise InputError("A closed sort needs at least two categories.")
        if len(self.categories) > MOST_CATEGORIES:
            raise InputError(f"A sort may have {MOST_CATEGORIES} categories, not {len(self.categories)}.")
        for at, name in enumerate(self.categories):
            if len(name) > LONGEST_PILE_NAME:
                raise InputError(f"The category “{name[:40]}…” is over {LONGEST_PILE_NAME} characters.")
            if name.casefold() in map(str.casefold, self.categories[:at]):
                raise InputError(f"The category “{name}” is given twice.")

    def _check_platform(self) -> None:
        if not re.fullmatch(r"[\w-]{0,40}", self.id_parameter, re.ASCII):
            raise InputError(
                "The id's parameter is a name of letters, digits, - and _, such as PROLIFIC_PID."
            )
        if self.return_url and not re.fullmatch(r"https?://[^\s/]+\S{0,1000}", self.return_url):
            raise InputError("The return address must begin with https:// or http://, and hold no space.")
        if "{id}" in self.return_url and not self.id_parameter:
            raise InputError("The return address has {id}, so name the id's parameter too.")
        if len(self.completion_code) > 100:
            raise InputError("The completion code may have 100 characters.")
        if (self.completion_code or self.return_url) and not self.has_end:
            raise InputError(
                "A completion code needs a number of questions for each person, after which it is shown."
            )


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
    accurate : bool
        Whether it has reached its target.
    """

    id: str
    setup: Setup
    n_items: int
    paused: bool
    created: float
    join_code: str
    secret: str = field(repr=False)
    accurate: bool = False


@dataclass(frozen=True)
class Turn:
    """All that a participant may know. `items` are dicts with a `text`, the token of an `image`, or both.

    `id` is None, and `items` empty, while the study is paused or once it is `finished` for this participant.
    `text` is the consent or the instructions, at those stages. `total` is what `answered` must reach, or 0.
    `notice` says why the last move changed nothing, and `feedback` judges a practice answer.
    `fields` are the questions of the stage "about". An attention check has an `instruction` in place of the question.
    """

    id: int | None
    question: str
    items: tuple[dict[str, str], ...]
    answered: int
    can_undo: bool
    paused: bool
    finished: bool = False
    stage: str = ASKING
    kind: str = "both"
    total: int = 0
    text: str = ""
    practice: bool = False
    feedback: str = ""
    notice: str = ""
    draft: dict[str, Any] | None = None
    code: str = ""
    return_url: str = ""
    keeps_id: bool = False
    categories: tuple[str, ...] = ()
    own_piles: bool = True
    fields: tuple[Question, ...] = ()
    can_skip: bool = True
    instruction: str = ""


def check_fit(setup: Setup, n_items: int) -> None:
    if setup.kind == SORT and n_items < FEWEST_CARDS:
        raise InputError(f"A sort needs at least {FEWEST_CARDS} items, and there are {n_items}.")
    possible = sum(math.comb(n_items, size) for size in set(KINDS[setup.kind]))
    if setup.kind != SORT and setup.quota > possible:
        raise InputError(
            f"{n_items} items allow only {possible:,} different questions, not {setup.quota:,} a person."
        )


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
