"""Runs many small tasks through joblib, in a way that visitors of one server can share.

joblib's default backend kills its one pool of processes when a caller gives up, and with it everybody
else's work. So unless `joblib.parallel_config` chose another backend, tasks go to a pool of our own.
"""

import os
import queue
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import joblib
import psutil
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import LokyBackend, get_active_backend
from threadpoolctl import ThreadpoolController

from explorer.core import Cancelled, InputError, Progress, check_whole, no_progress

T = TypeVar("T")
Task = Callable[[Progress], T]

MAX_JOBS = 256
_MOST_JOBS_BY_DEFAULT = 8
_HEARTBEAT_SECONDS = 0.1
_SPARE_CORE_SLOTS = threading.Semaphore(2)
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

quick_jobs_running: set[object] = set()
"""The server's scheduler keeps this up to date."""


def is_crowded() -> bool:
    """Whether several visitors' quick jobs are taking turns on the interpreter."""
    return len(quick_jobs_running) > 1


def warm_up_workers() -> Future:
    """Start the worker processes without waiting for them, so that the first sweep finds them ready."""
    return _pool(_default_jobs()).ready


def on_another_core(task: Task[T]) -> T | None:
    """Run a short task in a process of normal priority; None while that is starting, occupied or broken."""
    if not _SPARE_CORE_SLOTS.acquire(blocking=False):
        return None
    try:
        pool = _pool(1, niceness=0)
        return pool.executor.submit(_on_one_thread, task, no_progress).result() if pool.ready.done() else None
    except BrokenExecutor:
        return None
    finally:
        _SPARE_CORE_SLOTS.release()


def at_low_priority(task: Task[T]) -> T | None:
    """Run a task in the sweeps' processes; None while they are starting or broken."""
    try:
        pool = _pool(_default_jobs())
        return pool.executor.submit(_on_one_thread, task, no_progress).result() if pool.ready.done() else None
    except BrokenExecutor:
        return None


def in_own_process(task: Task[T], tick: Callable[[], object]) -> T:
    """For work that cannot be interrupted: if `tick` raises, the process is killed."""
    executor = ProcessPoolExecutor(1, initializer=_start_worker, initargs=(os.getpid(), 0))
    try:
        future = executor.submit(task, no_progress)
        while not wait([future], timeout=0.1).done:
            tick()
        return future.result()
    finally:
        executor.shutdown(wait=False, kill_workers=True)


def run_tasks(
    tasks: Iterable[Task[T]], jobs: int | None, heartbeat: Callable[[], None]
) -> Generator[T | None, None, None]:
    """The results in any order, and None now and then while there is none.

    `heartbeat` is called during tasks that run in this process, and may raise to cancel. Closing the
    generator cancels too.
    """
    backend, configured_jobs = get_active_backend()
    jobs = configured_jobs if jobs is None else check_whole("The number of jobs", jobs, 1, MAX_JOBS)
    if not isinstance(backend, LokyBackend):
        yield from _in_background(tasks, backend, jobs or -1, no_progress)
        return
    waiting = deque(tasks)
    pool = None if jobs == 1 else _pool(joblib.effective_n_jobs(jobs) if jobs else _default_jobs())
    # Workers take seconds to start, and the first results should not wait for that.
    while waiting and (pool is None or not pool.ready.done()):
        yield _on_one_thread(waiting.popleft(), lambda share, message: heartbeat())
    if pool is None or not waiting:
        return
    try:
        with TemporaryDirectory(prefix="cluster-explorer-") as token:
            yield from _in_background(waiting, _PoolBackend(pool), -1, partial(_cancel_if_gone, token))
    except BrokenExecutor as error:
        raise InputError(
            "A worker process was stopped, probably for lack of memory. Try again, with fewer items or jobs."
        ) from error


def _in_background(
    tasks: Iterable[Task[T]], backend: Any, jobs: int, progress: Progress
) -> Generator[T | None, None, None]:
    """joblib blocks until the next result, so it gets a thread and the caller stays free to cancel."""
    news: queue.SimpleQueue = queue.SimpleQueue()
    stopped = threading.Event()
    return_as = "generator_unordered" if backend.supports_return_generator else "list"
    parallel = joblib.Parallel(jobs, backend, return_as=return_as, batch_size=1)

    def collect() -> None:
        wanted = takewhile(lambda _: not stopped.is_set(), tasks)
        try:
            for result in parallel(joblib.delayed(_on_one_thread)(task, progress) for task in wanted):
                news.put(result)
            news.put(stopped)
        except BaseException as error:
            news.put(error)

    threading.Thread(target=collect, daemon=True).start()
    try:
        while True:
            try:
                result = news.get(timeout=_HEARTBEAT_SECONDS)
            except queue.Empty:
                result = None
            if result is stopped:
                return
            if isinstance(result, BaseException):
                raise result
            yield result
    finally:
        stopped.set()


def _on_one_thread(task: Task[T], progress: Progress) -> T:
    """Sums over several threads round differently, and results must not depend on where they ran."""
    progress(0.0, "")
    with _thread_pools().limit(limits=1):
        return task(progress)


@cache
def _thread_pools() -> ThreadpoolController:
    import sklearn.cluster  # noqa: F401  (the controller sees only libraries that are loaded)

    return ThreadpoolController()


def _cancel_if_gone(token: str, share: float, message: str) -> None:
    """A folder that exists while a sweep is wanted is a flag that every process can see."""
    if not Path(token).exists():
        raise Cancelled


class _Pool:
    def __init__(self, size: int, niceness: int) -> None:
        self.size = size
        self.executor = ProcessPoolExecutor(
            size, initializer=_start_worker, initargs=(os.getpid(), niceness), env=_ONE_THREAD
        )
        self.ready = self.executor.submit(int)

    def is_broken(self) -> bool:
        try:
            self.executor.submit(int)
        except BrokenExecutor:
            return True
        return False


class _PoolBackend(joblib.ParallelBackendBase):
    """Lends a pool to one `joblib.Parallel`, which cannot shut it down."""

    supports_retrieve_callback = True

    def __init__(self, pool: _Pool) -> None:
        super().__init__(nesting_level=0)
        self._pool = pool

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, self._pool.size)  # with 1, joblib would bypass the pool

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future:
        try:
            future = self._pool.executor.submit(func)
        except RuntimeError as error:
            # joblib submits from callbacks too, where a raised error is lost and the caller waits for ever.
            future = Future()
            future.set_exception(error)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Future) -> Any:
        return future.result()


_pools: dict[tuple[int, int], _Pool] = {}
_pools_lock = threading.Lock()


def _pool(size: int, niceness: int = 10) -> _Pool:
    key = size, niceness
    with _pools_lock:
        if key not in _pools or _pools[key].is_broken():
            _pools[key] = _Pool(*key)
        return _pools[key]


def _default_jobs() -> int:
    return min(joblib.cpu_count(), _MOST_JOBS_BY_DEFAULT)


def _start_worker(parent: int, niceness: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    _thread_pools()
    with suppress(AttributeError, OSError):
        os.nice(niceness)


def _end_with(parent_id: int) -> None:
    """End this worker when its parent has ended. On Windows `os.getppid()` would never tell."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)
