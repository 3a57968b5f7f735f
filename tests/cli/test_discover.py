import io

import pandas as pd

import explorer as ex
from explorer.models import PerceptionModel
from explorer.projects import Project

TEXTS = ex.sample_path("perception-texts.csv")


def test_the_command_gives_the_library_s_groups(run):
    done = run("discover", TEXTS, "--k", 3)
    table = pd.read_csv(io.StringIO(done.out), dtype={"cluster": str})
    assert list(table) == ["item", "cluster", "confidence"] and "such as" in done.err
    assert table["cluster"].tolist() == ex.discover(TEXTS, 3).to_frame()["cluster"].tolist()


def test_a_saved_project_places_new_items_as_its_model_does(run, tmp_path):
    model, project, new = PerceptionModel(), Project(), tmp_path / "new.csv"
    model.use(TEXTS)
    model.keep(model.arrangement().suggested[0], name="mine")
    project.keep(model)
    project.save(tmp_path / "p.zip")
    new.write_text(TEXTS.read_text() + "odd,bicycle pump\n")
    done = run("project", tmp_path / "p.zip", "--place", new)
    table = pd.read_csv(io.StringIO(done.out), keep_default_na=False)
    assert table["group"].tolist() == model.place(new)["group"].tolist() and "mine" in set(table["group"])
    assert table["kind"].iloc[-1] == "fits no group" and "of 19 new items" in done.err


def test_answers_are_no_items(run):
    done = run("discover", ex.sample_path("pairs.csv"))
    assert (done.status, done.out) == (2, "") and "holds answers" in done.err
