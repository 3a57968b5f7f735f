import io
import socket
from pathlib import Path

import pandas as pd
import pytest

from explorer.experiments import Scenario, sweep
from explorer.experiments.real_tables import answers_table
from explorer.files import read_answers, read_truth, write_answers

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


@pytest.mark.slow
def test_reproduce_writes_tables_from_a_folder(run):
    scenario = Scenario(n=30, p=0.95, q=0.02, r=0.9, cost="1.5")
    for name, design in (("dogs3-radio-pairs", "E"), ("dogs3-radio-triangles", "T_B")):
        Path(name).mkdir()
        write_answers(scenario.simulate(design), f"{name}/answers.csv")
        pd.Series(scenario.truth, name="label").to_csv(f"{name}/truth.csv", index_label="item")
    assert (
        run("reproduce", "--out", "o", "--only", "table4", "--data", ".", "--repeats", 1, "--jobs", 1).status
        == 0
    )
    table = pd.read_csv("o/table4.csv").query("design == 'T_B'")
    assert set(table.k) == {"estimated", "given"}
    assert set(table.k_found) == {3} and table.vi.max() == 0


def test_reproduce_offline_draws_the_figures_and_skips_the_tables(run, monkeypatch):
    from dataclasses import replace

    from explorer.experiments.figures import FIGURES

    small = replace(
        FIGURES[4].sweep, scenario=Scenario(n=45), vary={"model": ["tbm"], "r": [0.3], "p": [0.6, 0.9]}
    )
    monkeypatch.setitem(FIGURES, 4, replace(FIGURES[4], sweep=small))
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("EXPLORER_DATA_URL", f"http://127.0.0.1:{unanswered.getsockname()[1]}")
        monkeypatch.setenv("EXPLORER_CACHE_DIR", "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        done = run(
            "reproduce", "--out", "o", "--only", "figure4", "--only", "table4", "--repeats", 2, "--jobs", 1
        )
        assert run("reproduce", "--out", "none", "--only", "table4").status == 2
    assert done.status == 0 and "Skipped the tables on dogs3" in done.err
    assert {path.name for path in Path("o").iterdir()} == {
        "figure4.csv", "figure4-runs.csv", "figure4.svg", "figure4.png",
    }  # fmt: skip


def test_real_designs_match_in_edges_and_in_time(real_data):
    folder = real_data / "crowd"
    both = [read_answers(folder / f"dogs3-radio-{kind}/answers.csv") for kind in ("pairs", "triangles")]
    table = answers_table(*both, read_truth(folder / "dogs3-radio-pairs/truth.csv")).set_index("design")
    assert 0 <= 3 * table.queries["T_E"] - table.queries["E"] < 3
    hours = table.queries * table.seconds
    assert hours["T_B"] == pytest.approx(hours["E"], rel=0.1)
