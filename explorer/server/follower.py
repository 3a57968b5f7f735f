"""The threads that keep the view of a running study current."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from explorer.analysis.live_study import Findings, Live, Monitor, Tally
from explorer.core import InputError

_POLL_SECONDS = 0.3


class Follower:
    """Keeps `live` current, and calls `on_update` from its threads.

    Counts never wait for the clusters, nor clusters for the curves. Each step runs to its end and is
    followed by a rest, which leaves the processor to the participants.
    """

    def __init__(self, monitor: Monitor, on_update: Callable[[], object]) -> None:
        self._monitor, self._on_update, self._stopped = monitor, on_update, threading.Event()
        self._tally: Tally | None = None
        self._fitted: Tally | None = None
        self._curves_fitted: Tally | None = None
        self._findings: Findings | None = None
        self._findings_lock = threading.Lock()
        self._problems: dict[str, str] = {}
        self._write_problem = ""

    @property
    def live(self) -> Live | None:
        return Live(self._monitor.items, self._tally, self._findings) if self._tally else None

    @property
    def problem(self) -> str:
        return self._write_problem or next(filter(None, list(self._problems.values())), "")

    def start(self) -> None:
        for step, rest_ratio in ((self._count, 2), (self._fit_clusters, 1.5), (self._fit_curves, 6)):
            threading.Thread(target=self._repeat, args=(step, rest_ratio), daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _repeat(self, step: Callable[[], bool], rest_ratio: float) -> None:
        """`step` says whether it changed anything, and then rests `rest_ratio` times as long as it works."""
        rest, worked = 0.0, deque([0.0], maxlen=2)
        while not self._stopped.wait(rest):
            rest, problem, start = _POLL_SECONDS, "", time.thread_time()
            try:
                if step():
                    self._on_update()
                    worked.append(time.thread_time() - start)
                    # One slow fit among quick ones earns no long rest.
                    rest = max(rest, rest_ratio * min(worked))
            except InputError as error:
                problem = str(error)
            except Exception as error:
                logging.getLogger("explorer").exception("Following a study failed")
                problem = f"Something went wrong ({type(error).__name__}); the server's log has details."
                rest = 5.0
            if problem != self._problems.get(step.__name__, ""):
                self._problems[step.__name__] = problem
                self._on_update()

    def _count(self) -> bool:
        monitor = self._monitor
        problem = monitor.store.database.write_problem
        if (problem := problem and f"Answers are being refused. {problem}") != self._write_problem:
            self._write_problem = problem
            self._on_update()
        # The items are read here, so that `live` never has to.
        if monitor.items and self._tally and monitor.store.changes(monitor.study) == self._tally.changes:
            return False
        self._tally = monitor.tally()
        return True

    def _fit_clusters(self) -> bool:
        tally, fitted = self._tally, self._fitted
        if tally is None or (fitted and np.array_equal(tally.collected.times, fitted.collected.times)):
            return False
        findings = self._monitor.findings(tally)
        with self._findings_lock:
            if findings and self._findings:
                findings = replace(findings, curves=self._findings.curves)
            self._fitted, self._findings = tally, findings
        return True

    def _fit_curves(self) -> bool:
        with self._findings_lock:
            tally, findings = self._fitted, self._findings
        if tally is None or findings is None or tally is self._curves_fitted:
            return False
        curves = self._monitor.curves(tally, findings)
        with self._findings_lock:
            self._curves_fitted, self._findings = (
                tally,
                self._findings and replace(self._findings, curves=curves),
            )
        return True
