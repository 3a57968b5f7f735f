import queue
import threading

from explorer import InputError
from explorer.server.runner import LatestWins


def hear_out(loop, updates):
    while not (updates and updates[-1].done):
        loop.get(timeout=30)()


def test_only_the_latest_job_is_heard_and_those_between_never_start():
    loop, updates, started = queue.Queue(), [], []
    running, release = threading.Event(), threading.Event()

    def job(number):
        def run(progress):
            started.append(number)
            yield f"partial {number}"
            running.set()
            release.wait(30)
            progress(0.5, "half")
            started.append(f"finished {number}")
            yield f"final {number}"

        return run

    runner = LatestWins(updates.append, loop.put)
    runner.submit(job(0))
    running.wait(30)
    for number in range(1, 9):
        runner.submit(job(number))
    release.set()
    hear_out(loop, updates)
    assert started == [0, 8, "finished 8"]
    assert {update.result for update in updates} <= {"partial 8", "final 8"}
    assert [update.result for update in updates if update.fresh][-1] == "final 8"


def test_a_failure_is_reported_and_the_runner_goes_on():
    def failing(progress):
        raise InputError("No such thing.")

    loop, updates = queue.Queue(), []
    runner = LatestWins(updates.append, loop.put)
    runner.submit(failing)
    hear_out(loop, updates)
    assert updates.pop().error == "No such thing."
    runner.submit(lambda progress: iter([1]))
    hear_out(loop, updates)
    assert (updates[-1].result, updates[-1].error) == (1, "")
