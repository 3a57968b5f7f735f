"""What answers cost. A platform pays for people's sessions, so every price in a plan is that of some `Sessions`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

FEES = {"academic": 0.333, "company": 0.428}
"""Prolific's, on top of the pay, in September 2026."""
LEAST_WAGE = 8.0
PRACTICE = 3
CHECKS = 2
"""In a study of five minutes or more, Prolific allows a rejection only after two failed checks."""
_MINUTES, _SECONDS_TO_READ = 10, 60
# One careless person should not spoil a small study, so fewer people than this get only a few questions each.
_ENOUGH_PEOPLE, _FEW_QUESTIONS = 10, 20


@dataclass(frozen=True)
class Sessions:
    """Each of `people` answers `questions` that count, in `minutes`, for `reward` dollars. `fee` is a share."""

    people: int
    questions: int
    minutes: int
    reward: float
    fee: float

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


@dataclass(frozen=True)
class Pricing:
    """For queries that take `seconds` each. Nobody is asked one twice, so `distinct` limits a session."""

    seconds: float
    wage: float
    fee: float
    distinct: float = math.inf

    def cheapest(self, queries: int) -> Sessions:
        """The cheapest sessions that give at least so many queries."""
        if not queries:
            return Sessions(0, 0, 0, 0.0, self.fee)
        fewest = min(_ENOUGH_PEOPLE, math.ceil(queries / _FEW_QUESTIONS))
        offers = []
        for minutes, most in self._lengths():
            people = max(-(-queries // most), fewest)
            offers.append(self._sessions(people, -(-queries // people), minutes))
        return min(offers, key=lambda offer: offer.total)

    def within(self, budget: float) -> Sessions:
        """The sessions that give the most queries for at most so many dollars."""
        counts = []
        for minutes, most in self._lengths():
            # The fee is rounded to a cent, which may leave room for one more.
            people = int(budget / (self._reward(minutes) * (1 + self.fee))) + 1
            while self._sessions(people, most, minutes).total > budget:
                people -= 1
            counts.append(people * (most if people >= _ENOUGH_PEOPLE else min(most, _FEW_QUESTIONS)))
        return self.cheapest(max(counts))

    @property
    def per_query(self) -> float:
        """In a large study, where rounding to whole people does not matter."""
        return min(self._reward(minutes) * (1 + self.fee) / most for minutes, most in self._lengths())

    def _lengths(self) -> Iterator[tuple[int, int]]:
        """Each whole number of minutes that a session may take, with the most questions that fit in it."""
        overhead = _SECONDS_TO_READ + (PRACTICE + CHECKS) * self.seconds
        shortest = math.ceil((overhead + self.seconds) / 60)
        for minutes in range(shortest, max(shortest, _MINUTES) + 1):
            fit = max(int((60 * minutes - overhead) / self.seconds), 1)
            yield minutes, int(min(fit, self.distinct))

    def _reward(self, minutes: int) -> float:
        return math.ceil(round(100 * self.wage * minutes / 60, 6)) / 100

    def _sessions(self, people: int, questions: int, minutes: int) -> Sessions:
        return Sessions(people, questions, minutes, self._reward(minutes), self.fee)


def money(dollars: float) -> str:
    """To the cent, since a price that was rounded down would not do as a budget."""
    return f"${dollars:,.2f}".removesuffix(".00")
