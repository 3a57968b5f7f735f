"""Runs tasks in worker processes that the visitors of one server share, and that each can cancel alone.

joblib's default backend kills its one pool of processes when a caller gives up, and with it everybody
else's work. So unless `joblib.parallel_config` chose another backend, tasks go to workers of our own.
"""

import inspect
import os
import pickle
import queue
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import cloudpickle
import joblib
import psutil
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import LokyBackend, get_active_backend
from threadpoolctl import ThreadpoolController

from explorer.core import Cancelled, InputError, Progress, check_whole, no_progress
from explorer.data.own_methods import method_name

T = TypeVar("T")
Task = Callable[[Progress], T]
"""Its result is never None."""

MAX_JOBS = 256
_MOST_JOBS_BY_DEFAULT = 8
_HEARTBEAT_SECONDS = 0.1
_SECONDS_TO_STOP = 3  # about what it takes to start a worker in place of one that is killed
_LOW_PRIORITY = 10
_registry_lock = threading.Lock()
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def warm_up_workers() -> Future:
    """Start the worker processes without waiting for them, so that the first sweep finds them ready."""
    return _pool(_default_jobs(), _LOW_PRIORITY).ready


def run_tasks(
    tasks: Iterable[Task[T]], jobs: int | None, heartbeat: Callable[[], None], *, urgent: bool = False
) -> Generator[T | None, None, None]:
    """The results in any order, and None now and then while there is none.

    `heartbeat` is called during tasks that run in this process, and may raise to cancel. Closing the generator
    cancels too. `urgent` tasks have one worker of their own, at normal priority, so they never wait for a sweep.
    """
    backend, configured_jobs = get_active_backend()
    jobs = configured_jobs if jobs is None else check_whole("The number of jobs", jobs, 1, MAX_JOBS)
    if not isinstance(backend, LokyBackend):
        yield from _through_joblib(tasks, backend, jobs or -1)
        return
    waiting, size = deque(tasks), joblib.effective_n_jobs(jobs) if jobs else _default_jobs()
    pool = None if jobs == 1 else _pool(1, 0) if urgent else _pool(size, _LOW_PRIORITY)
    # Workers take seconds to start, and the first results should not wait for that.
    while waiting and (pool is None or not pool.ready.done()):
        yield _on_one_thread(waiting.popleft(), lambda share, message: heartbeat())
    if pool is not None and waiting:
        yield from pool.results(waiting)


def run_task(task: Task[T], heartbeat: Callable[[], None] = lambda: None, *, urgent: bool = False) -> T:
    """`run_tasks` for one task."""
    with closing(run_tasks([task], None, heartbeat, urgent=urgent)) as results:
        while (result := next(results)) is None:
            heartbeat()
        return result


def with_its_code(function: Callable[..., Any]) -> bytes:
    """A user's function, pickled with the code of its module.

    Workers outlive a sweep, so one that imported the module by name would miss that it has been reloaded.
    """
    module = inspect.getmodule(function.func if isinstance(function, partial) else function)
    with _registry_lock, ExitStack() as stack:
        if module is not None and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return cloudpickle.dumps(function)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"Your method {method_name(function)} uses something that cannot be sent to another process: "
                f"{error}. Make that inside the function, or give jobs=1."
            ) from error


class _Worker:
    """One process, which can be killed without harm to the others."""

    def __init__(self, niceness: int) -> None:
        self.executor = ProcessPoolExecutor(
            1, initializer=_start_worker, initargs=(os.getpid(), niceness), env=_ONE_THREAD
        )
        self.ready = self.executor.submit(int)

    def run(self, task: Task[T], wanted: Path) -> T:
        """A task that goes on when it is no longer wanted is killed: cvxpy, for one, never reports progress."""
        self.ready.result()
        future = self.executor.submit(_on_one_thread, task, partial(_cancel_if_gone, wanted))
        last_wanted = time.monotonic()
        while not wait([future], _HEARTBEAT_SECONDS).done:
            if wanted.exists():
                last_wanted = time.monotonic()
            elif time.monotonic() - last_wanted > _SECONDS_TO_STOP:
                self.executor.shutdown(wait=False, kill_workers=True)
                raise BrokenExecutor
        return future.result()


class _Pool:
    def __init__(self, size: int, niceness: int) -> None:
        self._size, self._niceness = size, niceness
        self._threads = ThreadPoolExecutor(size)
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for _ in range(size):
            self._idle.put(worker := _Worker(niceness))
        self.ready = worker.ready

    def results(self, waiting: deque[Task[T]]) -> Iterator[T | None]:
        # A folder that exists while the tasks are wanted is a flag that every process can see.
        with TemporaryDirectory(prefix="cluster-explorer-") as wanted:
            running: set[Future] = set()
            while waiting or running:
                # Few are queued at a time, so that callers take turns.
                while waiting and len(running) < 2 * self._size:
                    running.add(self._threads.submit(self._run, waiting.popleft(), Path(wanted)))
                done, running = wait(running, _HEARTBEAT_SECONDS, FIRST_COMPLETED)
                yield from (future.result() for future in done) if done else [None]

    def _run(self, task: Task[T], wanted: Path) -> T:
        worker = self._idle.get()
        try:
            return worker.run(task, wanted)
        except BrokenExecutor as error:
            worker = _Worker(self._niceness)
            raise InputError(
                "A worker process was stopped, probably for lack of memory. Try again, with fewer items or jobs."
            ) from error
        finally:
            self._idle.put(worker)


_pools: dict[tuple[int, int], _Pool] = {}
_pools_lock = threading.Lock()


def _pool(size: int, niceness: int) -> _Pool:
    with _pools_lock:
        if (size, niceness) not in _pools:
            _pools[size, niceness] = _Pool(size, niceness)
        return _pools[size, niceness]


def _through_joblib(tasks: Iterable[Task[T]], backend: Any, jobs: int) -> Generator[T | None, None, None]:
    """joblib blocks until the next result, so it gets a thread and the caller stays free to cancel."""
    news: queue.SimpleQueue = queue.SimpleQueue()
    stopped = threading.Event()
    return_as = "generator_unordered" if backend.supports_return_generator else "list"
    parallel = joblib.Parallel(jobs, backend, return_as=return_as, batch_size=1)

    def collect() -> None:
        wanted = takewhile(lambda _: not stopped.is_set(), tasks)
        try:
            for result in parallel(joblib.delayed(_on_one_thread)(task, no_progress) for task in wanted):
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


def _cancel_if_gone(wanted: Path, share: float, message: str) -> None:
    if not wanted.exists():
        raise Cancelled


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
