"""The few questions about a person that come before the study, and her replies."""

import json
from collections.abc import Iterable
from typing import TypedDict

from explorer.core import InputError

MOST_QUESTIONS, MOST_OPTIONS, LONGEST_TEXT = 10, 30, 200
_SEPARATOR = "|"


class Question(TypedDict):
    """Without `options`, the reply is a short text."""

    text: str
    options: tuple[str, ...]


def tidy(text: str) -> str:
    """On one line, and without half characters, which JSON can carry and no file can."""
    return " ".join(text.encode(errors="replace").decode().split())


def tidy_lines(lines: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(tidy, lines.splitlines() if isinstance(lines, str) else lines)))


def read_questions(lines: Iterable[str]) -> tuple[Question, ...]:
    """Each line is a question, and then any choices, all with a | between them."""
    questions: dict[str, Question] = {}
    for line in lines:
        text, *options = map(str.strip, line.split(_SEPARATOR))
        choices = tuple(dict.fromkeys(filter(None, options)))
        if not text:
            raise InputError(f"The line “{line[:60]}” has no question before its first {_SEPARATOR}.")
        if options and not 2 <= len(choices) <= MOST_OPTIONS:
            raise InputError(
                f"“{text[:60]}” needs from 2 to {MOST_OPTIONS} different choices, each after a {_SEPARATOR}, "
                "or none for a reply in free text."
            )
        if max(map(len, (text, *choices))) > LONGEST_TEXT:
            raise InputError(f"“{text[:60]}”: a question or a choice may have {LONGEST_TEXT} characters.")
        if text in questions:
            raise InputError(f"“{text[:60]}” is asked twice.")
        questions[text] = Question(text=text, options=choices)
    if len(questions) > MOST_QUESTIONS:
        raise InputError(f"At most {MOST_QUESTIONS} questions can come first, not {len(questions)}.")
    return tuple(questions.values())


def checked_replies(replies: object, questions: tuple[Question, ...]) -> str:
    """As JSON. An empty reply means "prefer not to say"."""
    if not (
        isinstance(replies, list)
        and len(replies) == len(questions)
        and all(isinstance(reply, str) for reply in replies)
    ):
        raise InputError("`replies` must be a list with a text for each question.")
    replies = list(map(tidy, replies))
    for reply, question in zip(replies, questions, strict=True):
        if reply and question["options"] and reply not in question["options"]:
            raise InputError(f"The reply to “{question['text']}” must be one of its choices.")
        if len(reply) > LONGEST_TEXT:
            raise InputError(f"The reply to “{question['text']}” may have {LONGEST_TEXT} characters.")
    return json.dumps(replies)
