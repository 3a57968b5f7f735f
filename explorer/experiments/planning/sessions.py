"""From so many queries to so many people, minutes and dollars. A platform pays for sessions, not for queries."""

import math
from dataclasses import dataclass

FEES = {"academic": 0.333, "company": 0.428}
"""Prolific's, on top of the pay, in September 2026."""
LEAST_WAGE = 8.0
PRACTICE, CHECKS = 3, 2
_MINUTES, _SECONDS_TO_READ, _FEWEST_PEOPLE = 10, 60, 10


@dataclass(frozen=True)
class Sessions:
    """Each of `people` answers `questions` that count, in `minutes`, for `reward` dollars. `fee` is a share."""

    people: int
    questions: int
    minutes: int
    reward: float
    fee: float

    @classmethod
    def of(cls, queries: int, seconds: float, wage: float, fee: float, budget: float) -> "Sessions":
        """About that many queries, or as many as the budget buys once reading, practice and checks are paid for."""
        unpaid_for = _SECONDS_TO_READ + (PRACTICE + CHECKS) * seconds
        most = max(int((60 * _MINUTES - unpaid_for) / seconds), 1)
        # One careless person should not spoil a small study.
        people = max(math.ceil(queries / most), min(_FEWEST_PEOPLE, math.ceil(queries / 20)), 1)
        questions = math.ceil(queries / people)
        minutes = math.ceil((unpaid_for + questions * seconds) / 60)
        sessions = cls(
            people if queries else 0,
            questions,
            minutes,
            math.ceil(round(100 * wage * minutes / 60, 6)) / 100,
            fee,
        )
        affordable = int(budget / (sessions.reward * (1 + fee)))
        sessions = cls(min(sessions.people, affordable), questions, minutes, sessions.reward, fee)
        return (
            sessions
            if sessions.total <= budget
            else cls(sessions.people - 1, questions, minutes, sessions.reward, fee)
        )

    @property
    def queries(self) -> int:
        return self.people * self.questions

    @property
    def pay(self) -> float:
        return round(self.people * self.reward, 2)

    @property
    def fees(self) -> float:
        return round(self.pay * self.fee, 2)

    @property
    def total(self) -> float:
        return round(self.pay + self.fees, 2)

    def __str__(self) -> str:
        return (
            f"{self.people:,} × ${self.reward:,.2f} = ${self.pay:,.2f}, plus the fee of {self.fee:.1%} "
            f"(${self.fees:,.2f}), is ${self.total:,.2f}"
        )
