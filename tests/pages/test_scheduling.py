"""The pages, not the models, decide where and when a job runs."""

import threading

import pytest

from explorer.core import no_progress
from explorer.experiments import pool
from explorer.models import CompareModel, CurvesModel
from explorer.pages import ComparePage, CurvesPage, compare, curves

SMALL = {"n": 45, "r": 0.5, "points": 2, "repeats": 2}


@pytest.mark.parametrize(
    ("crowded", "method", "sent"), [(True, "spectral", 1), (False, "spectral", 0), (True, "likelihood", 0)]
)
@pytest.mark.slow
def test_a_crowded_server_gets_the_same_numbers_from_another_core(monkeypatch, crowded, method, sent):
    pool._pool(1, niceness=0).ready.result(120)
    returned = []

    def run_task(*task, **options):
        returned.append(pool.run_task(*task, **options))
        return returned[-1]

    monkeypatch.setattr(compare, "is_crowded", lambda: crowded)
    monkeypatch.setattr(compare, "run_task", run_task)
    page = ComparePage(n=60, r=0.3, method=method)
    assert returned == [page.result] * sent
    assert page.result.to_frame().equals(CompareModel(n=60, r=0.3, method=method).result.to_frame())


def give_up_waiting(share, message):
    if "Waiting" in message:
        raise TimeoutError(message)


def test_a_quick_sweep_runs_while_long_ones_hold_every_turn(monkeypatch):
    monkeypatch.setattr(curves, "LONG_SWEEPS", threading.Semaphore(0))
    page = CurvesPage(**SMALL)
    assert len(page.result.table) == 12
    page.model = CurvesModel(view="figure5")
    with pytest.raises(TimeoutError):
        next(page._scheduled(page.model.job())(give_up_waiting))


def test_the_page_takes_a_turn_to_simulate_but_not_to_measure_again(monkeypatch):
    turns = []

    class Turns(threading.Semaphore):
        def release(self):
            turns.append(1)
            super().release()

    monkeypatch.setattr(curves, "QUICK_SWEEPS", Turns())
    page = CurvesPage(**SMALL)
    page.model.metric = "ari"
    assert (page.result.metric, len(turns)) == ("ari", 1)
    assert len(next(CurvesModel(**SMALL).job()(no_progress)).table) and len(turns) == 1
