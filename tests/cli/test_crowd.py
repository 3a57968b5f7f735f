import io
import os
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

from explorer.core import bundled
from explorer.crowd import cluster
from explorer.crowd.methods import CROWD_METHODS, DEFAULT_METHOD
from explorer.files import read_answers, read_truth
from explorer.metrics import score

TRIANGLES, TRUTH = bundled("assets/samples/triangles.csv"), bundled("assets/samples/truth.csv")
SMALL = "item_a,item_b,answer\n007,7,yes\né,鳥,yes\n007,é,no\n7,鳥,no\n7,é,skip\n"
COMMAND = [sys.executable, "-m", "explorer", "crowd"]


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


@pytest.fixture
def small(tmp_path):
    (path := tmp_path / "small.csv").write_text(SMALL, encoding="utf-8")
    return path


@pytest.mark.parametrize("method", CROWD_METHODS)
@pytest.mark.parametrize(("k", "outliers"), [(None, False), (5, True)])
def test_the_command_gives_the_librarys_numbers(run, method, k, outliers):
    flags = ["--k", k, "--outliers"] if outliers else []
    status, out, err = run("crowd", TRIANGLES, "--method", method, "--seed", 7, "--truth", TRUTH, *flags)
    expected = cluster(read_answers(TRIANGLES), k, method, outliers=outliers, seed=7)
    assert status == 0
    assert table(out).to_numpy().tolist() == expected.to_frame().astype(str).to_numpy().tolist()
    assert str(expected.score(read_truth(TRUTH))) in err
    assert ("estimated" in err) == (k is None)


def test_birds5_triangles_meet_the_target(run, real_data):
    folder = real_data / "crowd" / "birds5-drag-triangles"
    found = table(run("crowd", folder / "answers.csv", "--k", 6, "--method", "spectral").out)
    truth = table((folder / "truth.csv").read_text()).set_index("item")["label"]
    scores = score(truth[found["item"]], found["cluster"])
    assert scores.vi <= 1.5 and scores.ari >= 0.5


def test_whatever_is_left_out_or_added_is_said(run, small):
    Path("items.csv").write_text("item\nnew\n7\n007\n")
    Path("truth.csv").write_text("item,label\n7,a\n007,a\nother,b\nnew,\n")
    status, out, err = run("crowd", small, "--k", 2, "--items", "items.csv", "--truth", "truth.csv")
    assert status == 0
    rows, confidences = zip(*(line.rsplit(",", 1) for line in out.splitlines()), strict=True)
    assert rows == ("item,cluster", "new,", "7,1", "007,1", "é,2", "鳥,2")
    assert confidences[:2] == ("confidence", "") and all(0.5 < float(c) <= 1 for c in confidences[2:])
    for words in (
        "small.csv: Left out 1 row",
        "truth.csv: Left out 1 row",
        "end: 2 items",
        "Never asked",
        "answer: 3 items",
        "not scored: 1 item",
    ):
        assert words in err


def test_out_holds_what_standard_output_would(run, small):
    assert run("crowd", small, "--out", "found.csv")[:2] == (0, "")
    assert (
        Path("found.csv").read_text("utf-8-sig")
        == run("crowd", small).out
        == run("crowd", small, "--out", "-").out
    )


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("missing.csv", "missing.csv"),
        ("bad.csv", "maybe so"),
        ("", "ANSWERS"),
        ("small.csv --k 0", "--k"),
        ("small.csv --k three", "whole number"),
        ("small.csv --k 9999999", "1,000,000"),
        ("small.csv --seed -1", "--seed"),
        ("small.csv --method magic", "spectral"),
        ("small.csv --colour", "--colour"),
        ("small.csv --truth strangers.csv", "names none"),
        ("small.csv --items missing.csv", "missing.csv"),
        ("small.csv --out nowhere/found.csv", "folder"),
        ("small.csv --out .", "folder"),
        ("small.csv --out ./small.csv", "overwrite"),
        ("small.csv --out link.csv", "overwrite"),
        ("small.csv --truth strangers.csv --out strangers.csv", "overwrite"),
    ],
)
def test_bad_input_gets_one_message_and_changes_no_file(run, small, args, words):
    Path("bad.csv").write_text("item_a,item_b,answer\na,b,maybe so\n")
    Path("strangers.csv").write_text("item,label\nx,1\n")
    Path("found.csv").write_text("an earlier result")
    Path("link.csv").hardlink_to(small)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, out, err = run("crowd", "--out", "found.csv", *args.split())
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert words in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_ctrl_c_is_quiet(run, small, monkeypatch):
    def interrupt(*args, **kwargs):
        raise KeyboardInterrupt

    monkeypatch.setattr("explorer.crowd.cluster", interrupt)
    status, out, err = run("crowd", small, "--out", "found.csv")
    assert (status, out, err.strip(), Path("found.csv").exists()) == (130, "", "", False)


@pytest.mark.slow
def test_output_is_utf8_in_any_locale(small):
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii", "PYTHONUTF8": "0"}
    done = subprocess.run([*COMMAND, small, "--k", "1"], env=ascii_only, capture_output=True, check=True)
    assert "鳥,1,1.0\n" in done.stdout.decode("utf-8")


@pytest.mark.slow
def test_a_closed_pipe_is_quiet(small):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        done = subprocess.run([*COMMAND, small, "--k", "1"], stdout=closed, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"")


def test_progress_shows_only_on_a_terminal(run, small, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    plain = run("crowd", small)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    terminal = run("crowd", small)
    assert "\x1b" not in plain.err and "\x1b" in terminal.err
    assert terminal.out == plain.out


def test_help_names_every_method_and_the_default(run):
    text = re.sub(r"\s+", " ", run("crowd", "--help").out)
    assert all(method in text for method in CROWD_METHODS)
    assert f"{DEFAULT_METHOD} (the default)" in text


def test_version_and_usage(run):
    assert run("--version")[:2] == (0, f"cluster-explorer {version('cluster-explorer')}\n")
    assert run().status == 2 and "serve" in run().err


def test_sorts_need_no_flag_and_get_a_report(run, tmp_path):
    status, out, err = run("crowd", bundled("assets/samples/sorts.csv"), "--report", "report.html")
    assert status == 0 and out.startswith("item,cluster,confidence")
    assert "Group 1 Vegetables: 8 items, stable" in err and "two camps" in err
    assert "Vegetables" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_list_of_items_may_have_none_of_the_sorted_cards(run, tmp_path):
    (tmp_path / "items.csv").write_text("item,text\nx,Owl\ny,Cod\n")
    outcome = run("crowd", bundled("assets/samples/sorts.csv"), "--items", "items.csv")
    assert outcome.status == 0 and outcome.out.splitlines()[1:3] == ["x,,", "y,,"]


def test_a_sort_without_a_header_says_how_to_map_it(run, tmp_path):
    (tmp_path / "s.csv").write_text("1,Owl,birds\n1,Wren,birds\n1,Cod,fish\n2,Owl,a\n2,Wren,a\n2,Cod,b\n")
    status, _, err = run("crowd", "s.csv")
    assert status == 2 and "--column worker=NUMBER" in err
    status, out, _ = run(
        "crowd", "s.csv", "--column", "worker=1", "--column", "item=2", "--column", "group=3"
    )
    assert [line.split(",")[:2] for line in out.split()[1:]] == [["Cod", "2"], ["Owl", "1"], ["Wren", "1"]]


@pytest.mark.slow
def test_features_place_unasked_items_and_steer_the_next_batch(run, tmp_path):
    from explorer.experiments import Scenario

    scenario = Scenario(n=120, reveal=0.9, r=0.02)
    answers = scenario.simulate("T_B")
    answers.to_frame().to_csv(tmp_path / "answers.csv", index=False)
    pd.DataFrame(scenario.features().matrix).add_prefix("x").rename_axis("item").to_csv(tmp_path / "f.csv")
    status, out, err = run("crowd", "answers.csv", "--features", "f.csv", "--k", 3)
    found = pd.read_csv(io.StringIO(out))
    assert status == 0 and len(found) == 120 and found["cluster"].notna().all()
    assert (found["placed_by"] == "features").sum() == (answers.times_shown == 0).sum() > 0
    assert all(source in err for source in ("Answers alone", "Items alone", "Both"))
    assert run("next", "answers.csv", "--features", "f.csv", "--k", 3, "--count", 5).out.count("\n") == 6
    plan = run("plan", "--n", 120, "--k", 3, "--budget", 50, "--pilot", "answers.csv", "--features", "f.csv")
    assert "Without them the target would" in plan.err
    assert "--encoder needs --features" in run("crowd", "answers.csv", "--encoder", "auto").err
