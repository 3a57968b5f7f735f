"""Sentences that judge a prediction, or a count of misplaced items."""

from markupsafe import Markup

from explorer.pages.lessons.lesson import Finding, Lesson
from explorer.plots.tables import tag

TOO_CLOSE = "Counts a and b within √(a + b) of each other are too close to call."
_NEAR_GUESSING = 0.85
"""Of n(1 − 1/K). Matched to the truth, 99 in 100 random splits of 180 items into three misplace at least this share."""


def verdict(lesson: Lesson, finding: Finding, guess: str) -> Markup:
    if not guess:
        return tag("p", "Choose one to see the result.", class_="muted")
    right = guess == finding.answer
    answer = lesson.choices.get(finding.answer, finding.answer)
    judgement = "Your prediction holds. " if right else f"Not with these settings. The answer is “{answer}”. "
    look = "verdict right" if right else "verdict"
    return tag("p", tag("b", judgement), finding.headline, class_=look, role="status")


def is_near_guessing(misplaced: int, n: int, k: int) -> bool:
    return misplaced >= _NEAR_GUESSING * n * (1 - 1 / k)


def guessing_note(fewest: int, n: int, k: int) -> str:
    """For the end of a headline, so that the winner of a contest in which all fail is not taken for a success."""
    return (
        f" All fail: guessing misplaces about {n * (1 - 1 / k):.0f}."
        if is_near_guessing(fewest, n, k)
        else ""
    )
