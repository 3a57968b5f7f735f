import os
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from pandas.testing import assert_frame_equal

from explorer import InputError
from explorer.experiments import Scenario
from explorer.experiments.pool import _LOW_PRIORITY, _pool, run_task, run_tasks, warm_up_workers
from explorer.experiments.sweeps import Sweep, iter_sweep, run_sweep

PLAN = Sweep(Scenario(n=45, r=0.3), {"p": [0.6, 0.8]}, methods=("spectral", "kmeans"), repeats=2)


def results(tasks):
    return (result for result in run_tasks(tasks, 2, lambda: None) if result is not None)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def warm():
    _pool(2, _LOW_PRIORITY).ready.result()


@pytest.mark.slow
def test_workers_and_anothers_cancelling_change_nothing(warm):
    mine, theirs = iter_sweep(PLAN, jobs=2), iter_sweep(Sweep(PLAN.scenario, PLAN.vary, repeats=999), jobs=2)
    next(theirs), next(mine)
    theirs.close()
    assert_frame_equal(list(mine)[-1], run_sweep(PLAN, jobs=1), check_exact=True)


def test_cancelling_stops_a_task_in_the_middle(warm, tmp_path):
    def endless(progress):
        (tmp_path / "started").touch()
        try:
            for _ in range(6000):
                progress(0, "")
                time.sleep(0.01)
        finally:
            (tmp_path / "stopped").touch()

    with closing(run_tasks([endless], 2, lambda: None)) as running:
        wait_until(lambda: next(running) or (tmp_path / "started").exists())
    wait_until((tmp_path / "stopped").exists)


@pytest.mark.slow
def test_a_dead_worker_is_reported_and_replaced(warm):
    assert os.getpid() not in set(results([lambda progress: os.getpid()] * 4))
    with pytest.raises(InputError, match="worker process was stopped"):
        list(results([lambda progress: os._exit(1)] * 8))
    assert list(results([lambda progress: 1] * 4)) == [1] * 4


@pytest.mark.slow
def test_a_task_that_never_reports_is_killed_when_cancelled_and_no_other_is(tmp_path):
    def deaf(progress):
        (tmp_path / str(os.getpid())).touch()
        time.sleep(100)

    def give_up_once_started():
        if any(tmp_path.iterdir()):
            raise TimeoutError

    warm_up_workers().result()
    with pytest.raises(TimeoutError):
        run_task(deaf, give_up_once_started)
    assert run_task(lambda progress: time.sleep(4) or "whole") == "whole"
    wait_until(lambda: not psutil.pid_exists(int(next(tmp_path.iterdir()).name)))


@pytest.mark.slow
@pytest.mark.parametrize("started", [False, True])
def test_workers_end_with_a_killed_parent_though_their_parent_id_never_changes(started, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os\nos.getppid = lambda first=os.getppid(): first")
    as_on_windows = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    start = "warm_up_workers().result()" if started else "warm_up_workers()"
    script = f"from explorer.experiments.pool import *; {start}; print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=as_on_windows
    ) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert children

    def ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(ended, children)))
