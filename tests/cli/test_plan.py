import io
from pathlib import Path

import pandas as pd
import pytest

from explorer.core import bundled
from explorer.experiments import Crowd, Study, plan

STUDY = ("--k", 3, "--budget", 100)


def test_the_command_gives_the_librarys_plan(run):
    status, out, err = run("plan", "--n", 200, *STUDY, "--p", 0.8, "--q", 0.1, "--wage", 15, "--seed", 4)
    expected = plan(Study(200, 3, 100, wage=15), Crowd.guess(0.8, 0.1), seed=4)
    assert status == 0 and expected.verdict in err
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), expected.to_frame())


def test_a_pilot_given_twice_counts_once(run):
    pilot = bundled("assets/samples/triangles.csv")
    status, _, err = run("plan", "--n", 500, *STUDY, "--pilot", pilot, "--pilot", pilot)
    assert status == 0 and f"Measured on {len(pd.read_csv(pilot)):,} answers" in err


@pytest.mark.parametrize("platform", ["table", "label-studio"])
def test_tasks_are_written_and_never_overwritten(run, platform):
    Path("items.csv").write_text("item,text\n" + "".join(f"i{i},word {i}\n" for i in range(200)))
    args = "plan", "items.csv", *STUDY, "--tasks", "batch", "--platform", platform, "--share", 0.25
    args += "--target", 0.05
    status, _, err = run(*args)
    written = {path: path.read_bytes() for path in Path("batch").iterdir()}
    assert status == 0 and "about $2" in err and any(b"i199" in content for content in written.values())
    status, _, err = run(*args, "--seed", 1)
    assert status == 2 and "exists already" in err
    assert written == {path: path.read_bytes() for path in Path("batch").iterdir()}


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ((), "file of items or --n"),
        (("--n", 50, "--p", 0.8), "go together"),
        (("--n", 50, "--crowd", "cats"), "dogs3, birds5"),
        (("--n", 50, "--crowd", "dogs3", "--pilot", "a.csv"), "one way only"),
        (("--n", 50, "--tasks", "batch"), "needs a file of items"),
        (("--n", 50, "--platform", "label-studio"), "needs --tasks"),
    ],
)
def test_bad_options_are_named(run, args, cause):
    status, out, err = run("plan", *STUDY, *args)
    assert (status, out) == (2, "") and cause in err
