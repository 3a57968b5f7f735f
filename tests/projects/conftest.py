import numpy as np
import pytest

from explorer.crowd import AnswerModel, sample_queries, simulate_answers
from explorer.projects import keeper, store
from explorer.projects.keeper import Keeper, wait_for_writes
from explorer.projects.project import model_of
from explorer.projects.store import Shelf


def study(n, count=None, seed=0):
    queries = sample_queries(n, 3, count or 8 * n, seed)
    return simulate_answers(np.arange(n) % 3, queries, AnswerModel("tbm", 0.9, 0.1), seed)


def restart(folder):
    """Forget all that the server has in memory."""
    wait_for_writes()
    store._database_in(folder).close()
    keeper._OPEN.clear()


@pytest.fixture
def visit(tmp_path):
    """Opens a tab, and gives its model and the project's keeper."""

    def visit(page, browser="one", project="", after_restart=False):
        if after_restart:
            restart(tmp_path / "data")
        opened = Keeper.opened(Shelf(browser, tmp_path / "data"), project)
        return model_of(opened.project, page), opened

    yield visit
    wait_for_writes()
