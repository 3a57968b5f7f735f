import io

import pandas as pd

import explorer as ex

TEXTS = ex.sample_path("perception-texts.csv")


def test_the_command_gives_the_library_s_groups(run):
    done = run("discover", TEXTS, "--k", 3)
    table = pd.read_csv(io.StringIO(done.out), dtype={"cluster": str})
    assert list(table) == ["item", "cluster", "confidence"] and "such as" in done.err
    assert table["cluster"].tolist() == ex.discover(TEXTS, 3).to_frame()["cluster"].tolist()


def test_answers_are_no_items(run):
    done = run("discover", ex.sample_path("pairs.csv"))
    assert (done.status, done.out) == (2, "") and "holds answers" in done.err
