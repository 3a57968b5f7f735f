"""Runs jobs in the background, so that only the latest one is ever heard from."""

from __future__ import annotations

import logging
import operator
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from explorer.core import Cancelled, InputError
from explorer.data.own_methods import failure_of_method

if TYPE_CHECKING:
    from explorer.models.base import Job

QUICK_JOBS = threading.Semaphore(3)
LONG_JOBS = threading.Semaphore(4)
ENCODING_JOBS = threading.Semaphore(2)
"""The server's limits on jobs at once; they are separate so that quick work never waits behind long work."""

_SECONDS_BETWEEN_REPORTS = 0.3
_SECONDS_FOR_DRAWING = 0.05

Schedule = Callable[[Callable[[], None]], object]

quick_jobs_running: set[object] = set()


def is_crowded() -> bool:
    """Whether several visitors' quick jobs are taking turns on the interpreter."""
    return len(quick_jobs_running) > 1


@dataclass(frozen=True)
class Update:
    """News of the latest job. `result` is its newest result so far, and `fresh` says it is unreported."""

    result: Any = None
    fresh: bool = False
    share: float = 0.0
    message: str = ""
    done: bool = False
    error: str = ""


class LatestWins:
    """At most one job runs; a new one cancels it at its next progress report.

    `schedule` must get a function called on the thread that owns the user interface, and `listener` is
    called there. Without `schedule`, jobs run at once on the calling thread.
    """

    def __init__(
        self,
        listener: Callable[[Update], None],
        schedule: Schedule | None,
        slots: threading.Semaphore = QUICK_JOBS,
    ) -> None:
        self.schedule = schedule
        self._listener, self.slots = listener, slots
        self._lock = threading.Lock()
        self._delivered = threading.Event()
        self._latest = 0
        self._waiting: Job | None = None
        self._working = False
        self._undelivered: Update | None = None

    def submit(self, job: Job) -> None:
        self.cancel()
        if self.schedule is None:
            self._run(job, self._latest)
            return
        with self._lock:
            self._waiting = job
            start, self._working = not self._working, True
        if start:
            threading.Thread(target=self._work, daemon=True).start()

    def cancel(self) -> None:
        with self._lock:
            self._latest += 1
            self._waiting = self._undelivered = None

    def _work(self) -> None:
        while True:
            with self.slots:
                with self._lock:
                    job, number, self._waiting = self._waiting, self._latest, None
                    if job is None:
                        self._working = False
                        return
                if self.slots is QUICK_JOBS:
                    quick_jobs_running.add(self)
                try:
                    self._run(job, number)
                finally:
                    quick_jobs_running.discard(self)

    def _run(self, job: Job, number: int) -> None:
        state, reported = Update(), time.monotonic()

        def progress(share: float, message: str) -> None:
            nonlocal state, reported
            if number != self._latest:
                raise Cancelled
            state = replace(state, share=share, message=message)
            if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                self._post(number, state)
                state = replace(state, fresh=False)

        try:
            for result in job(progress):
                progress(state.share, state.message)
                state = replace(state, result=result, fresh=True)
                # On a crowded server a partial result waits for the next report, by when it may be outdone.
                if is_crowded() and time.monotonic() - reported < _SECONDS_BETWEEN_REPORTS:
                    continue
                self._delivered.clear()
                self._post(number, state)
                state = replace(state, fresh=False)
                # Going on at once would compete for the interpreter with the drawing of this result.
                self._delivered.wait(_SECONDS_FOR_DRAWING)
        except Cancelled:
            return
        except InputError as error:
            state = replace(state, error=failure_of_method(error) or str(error))
        except Exception as error:
            if not (problem := failure_of_method(error)):
                logging.getLogger("explorer").exception("A job failed")
                problem = f"Something went wrong ({type(error).__name__}); the server's log has details."
            state = replace(state, error=problem)
        self._post(number, replace(state, done=True))

    def _post(self, number: int, update: Update) -> None:
        with self._lock:
            if number != self._latest:
                return
            earlier = self._undelivered
            self._undelivered = replace(update, fresh=update.fresh or (earlier is not None and earlier.fresh))
        if self.schedule is None:
            self._deliver()
        elif earlier is None:
            self.schedule(self._deliver)

    def _deliver(self) -> None:
        with self._lock:
            update, self._undelivered = self._undelivered, None
        if update is not None:
            self._listener(update)
        # The result is on its way only once the loop has had a turn to send it.
        (self.schedule or operator.call)(self._delivered.set)
