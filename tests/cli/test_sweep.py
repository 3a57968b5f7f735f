import io
from pathlib import Path

import pandas as pd
import pytest

from explorer.experiments import Scenario, sweep

SMALL = ("sweep", "--vary", "p=0.6:0.8:3", "--set", "n=45", "--repeats", 2)


def test_the_command_gives_the_functions_numbers(run):
    done = run(*SMALL, "--jobs", 1, "--seed", 3, "--plot", "curves.svg")
    expected = sweep(Scenario(n=45), {"p": [0.6, 0.7, 0.8]}, repeats=2, seed=3, jobs=1)
    assert pd.read_csv(io.StringIO(done.out)).vi.tolist() == pytest.approx(expected.vi.tolist())
    assert "18 simulations" in done.err and Path("curves.svg").stat().st_size


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--vary", "q"], "a name and a value"),
        (["--vary", "q=1:2"], "FIRST:LAST:COUNT"),
        (["--vary", "size=2"], "not 'size'"),
        (["--set", "p=0.5"], "more than once"),
        (["--set", "q=7"], "from 0 to 1"),
        (["--plot", "a.pdf"], "svg, png"),
        (["--metric", "recovery_error"], "--method recovery"),
        (["--dask", "nonsense://127.0.0.1"], "Dask"),
    ],
)
def test_bad_options_are_refused(run, options, cause):
    done = run(*SMALL, "--jobs", 1, "--out", "table.csv", *options)
    assert (done.status, cause in done.err, list(Path().iterdir())) == (2, True, [])


def test_a_dask_cluster_does_the_work_and_gives_the_same_table(run):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, processes=False, protocol="tcp", host="127.0.0.1",
        scheduler_port=0, dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
    ) as cluster:  # fmt: skip
        done = run(*SMALL, "--dask", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count >= 18
    assert done.out == run(*SMALL, "--jobs", 1).out
