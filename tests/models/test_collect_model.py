import threading
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.analysis.approval import listing
from explorer.analysis.live_study import ALL, Monitor
from explorer.cli import main
from explorer.collect.participation import Participation
from explorer.collect.store import shared_store
from explorer.crowd import cluster
from explorer.models import CollectModel
from explorer.pages import AnswersPage, CollectPage, SortsPage
from explorer.pages.study_access import Guest, catch_up_with_study, load_study
from explorer.projects.keeper import Keeper
from explorer.projects.project import model_of
from explorer.projects.store import Shelf
from explorer.server.follower import Follower

SPELLING = {(1,): "ll", (0,): "lm", (1, 1, 1): "lll", (1, 0, 0): "llm", (0, 1, 0): "lml", (0, 0, 1): "mll"}
HTML = "<img src=x onerror=alert(1)>"


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_DATA_DIR", str(tmp_path))


def texts(truth=True, **settings):
    """Twelve texts whose first letter is their kind."""
    names = [f"{kind}{i}{HTML}" for kind in "abc" for i in range(4)]
    labels = pd.Series({name: name[0] for name in names}) if truth else None
    return CollectModel(
        source="upload", items=pd.DataFrame({"text": names}, index=names), truth=labels, **settings
    )


def answer(study, count):
    """One more person, who is always right, and takes 2 s an edge and 3 s a triangle."""
    crowd = Participation(shared_store())
    turn = crowd.turn(token := crowd.join(study.join_code))
    for _ in range(count):
        kinds = [item["text"][0] for item in turn.items]
        same = tuple(int(a == b) for i, a in enumerate(kinds) for b in kinds[i + 1 :])
        turn = crowd.answer(token, turn.id, SPELLING.get(same, "lmj"), len(kinds))


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def following_while_held(monkeypatch, study, step):
    """A follower that has reached this step of its monitor and waits there, and the event that lets it go on."""
    monitor = Monitor(shared_store(), study.id)
    reached, go, function = threading.Event(), threading.Event(), getattr(monitor, step)
    monkeypatch.setattr(monitor, step, lambda *a, **k: reached.set() or (go.wait(30) and function(*a, **k)))
    follower = Follower(monitor, lambda: None)
    follower.start()
    try:
        assert reached.wait(30)
        yield follower, go
    finally:
        follower.stop()


def test_a_study_holds_the_previewed_items_and_the_settings():
    model = CollectModel(source="digits", n=10, kinds=2, ask="pairs", adaptive=True, question="Alike?")
    study = model.start()
    assert shared_store().items(study.id) == model.result.items
    assert (study.setup.kind, study.setup.adaptive, study.setup.k, study.setup.question) == (
        "pairs",
        True,
        2,
        "Alike?",
    )
    model.study = study.id
    assert model.result.headline == "Waiting for the first answer."
    assert model.shareable() == {"study": study.id}


def test_sona_gets_its_placeholder_and_its_id_back():
    credit = "https://uni.test/webstudy_credit.aspx?experiment_id=1&credit_token=9a&survey_code="
    model = texts(platform="sona", quota=1)
    for address, cause in (("", "SONA gives credit"), (credit + "XXXX", "placeholder “XXXX”")):
        model.return_url = address
        with pytest.raises(InputError, match=cause):
            model.start()
    model.return_url = credit + "{id}"
    study = model.start()
    assert listing(study, "https://a.test/j")["Study URL"] == "https://a.test/j?survey_code=%SURVEY_CODE%"
    assert study.setup.return_link("1234") == credit + "1234" and "9a" not in str(model.shareable())


def test_categories_belong_to_a_sort_alone():
    model = texts(background="Age?")
    model.param.update(ask="sort", categories="Tea\n\nCoffee", own_piles=False)
    setup = model.start().setup
    assert (setup.categories, setup.own_piles, setup.background) == (("Tea", "Coffee"), False, ("Age?",))
    assert "category" in setup.question
    model.ask = "pairs"
    assert (model.start().setup.categories, model.question) == ((), "Which of these belong together?")


@pytest.mark.parametrize(("settings", "cause"), [({"title": " "}, "title"), ({"source": "upload"}, "Upload")])
def test_a_bad_set_up_stores_nothing(settings, cause):
    with pytest.raises(InputError, match=cause):
        CollectModel(**settings).start()
    assert shared_store().studies() == []


@pytest.mark.slow
@pytest.mark.parametrize("truth", [True, False])
def test_right_answers_give_the_right_clusters_at_the_time_they_took(truth):
    study = texts(truth).start()
    answer(study, 100)
    live = CollectModel(study=study.id).result
    found = live.findings
    assert found.clustering.labels.tolist() == [0] * 4 + [1] * 4 + [2] * 4
    assert (found.p, found.q, live.tally.seconds(2), live.tally.seconds(3)) == (1, 0, 2, 3)
    assert (found.curves[2][-1, 0], found.curves[3][-1, 0]) == (60 * 2, 40 * 3)
    assert all(curve[0, 1] > 0.2 and curve[-1, 1] < curve[0, 1] / 4 for curve in live.curves.values())
    assert ("0 of 12 items misplaced" if truth else "expect 0.") in live.headline
    assert "riangles" in live.verdict


def curves(monitor):
    return list(monitor.stages())[-1].curves


def test_clusters_go_on_during_slow_curves_which_then_join_the_newest(monkeypatch):
    study = texts(k=3).start()
    answer(study, 10)
    with following_while_held(monkeypatch, study, "curves") as (follower, go):
        answer(study, 5)
        wait_for(lambda: follower.live.findings.n_answers == 15)
        assert not follower.live.findings.curves
        go.set()
        wait_for(lambda: follower.live.findings.curves)
        assert follower.live.findings.n_answers == 15
        # Nine edges of 2 s and six triangles of 3 s.
        wait_for(lambda: [curve[-1, 0] for curve in follower.live.curves.values()] == [18, 18, 36])


@pytest.mark.slow
def test_the_curve_refits_only_its_new_points():
    study, fitted = texts(ask="pairs", k=3).start(), []
    monitor = Monitor(
        shared_store(), study.id, lambda a, *k, **seed: fitted.append(len(a)) or cluster(a, *k, **seed)
    )
    answer(study, 20)
    curves(monitor)
    answer(study, 4)
    fitted.clear()
    curve = curves(monitor)[ALL]
    assert fitted == [24, 23]
    fresh = Monitor(shared_store(), study.id)
    assert np.array_equal(curve, curves(fresh)[ALL])


def test_counts_go_on_during_a_slow_fit_which_then_finishes(monkeypatch):
    study = texts(k=3).start()
    answer(study, 3)
    with following_while_held(monkeypatch, study, "_fit") as (follower, go):
        answer(study, 2)
        wait_for(lambda: len(follower.live.tally.collected.answers) == 5)
        assert follower.live.findings is None
        go.set()
        wait_for(lambda: follower.live.findings)
        shared_store().delete(study.id)
        wait_for(lambda: "deleted" in follower.problem)


@pytest.mark.parametrize(
    ("ask", "truth", "count"), [("both", True, 1), ("pairs", False, 2), ("triangles", True, 9)]
)
def test_pages_show_few_answers_and_keep_html_as_text(ask, truth, count):
    study = texts(truth, ask=ask, title=HTML, question=HTML).start()
    answer(study, count)
    live, listing = CollectPage(study=study.id), CollectPage(question=HTML)
    for page in (live, listing):
        assert (page.bar.state, page.bar.problem) == ("ready", "")
        shown = "".join(
            str(pane.object) for pane in page.main.select(lambda p: isinstance(getattr(p, "object", 0), str))
        )
        assert "&lt;img src=x" in shown and HTML not in shown and study.secret not in shown
    assert all(make() for _, make in live.downloads(live.result).values())
    analysis = AnswersPage(study=study.id).result.analyses[0]
    assert (len(analysis.data.answers), analysis.scores is not None) == (count, truth)


def visit(page, study):
    model = model_of(Keeper.opened(Shelf("one"), study=study.id).project, page)
    if page != "plan":
        model.study = study.id
        load_study(model, Guest(served=False))
    return model


def test_a_rejection_reaches_the_studys_project_and_the_command(capsys):
    answer(study := texts().start(), 6)
    answer(study, 3)
    assert len(visit("answers", study).own.answers) == 9
    shared_store().reject(study.id, "participant_1")
    model = model_of(Keeper.opened(Shelf("one")).project, "answers")  # by a link that names no study
    catch_up_with_study(model, Guest(served=False))
    answers, model.study = model.own.answers, study.id
    assert len(answers) == 3 and "Left out: 1 person whom the host rejected." in answers.notes
    with pytest.raises(SystemExit):
        main(["studies", study.id])
    written, said = capsys.readouterr()
    assert "participant_1" not in written and "Left out: 1 person" in said
    shared_store().reject(study.id, "participant_2")
    with pytest.raises(InputError, match="no answers"):
        load_study(model, Guest(served=False))
    assert not model.project.batches
    shared_store().reject(study.id, "participant_1", False)
    assert len(visit("answers", study).own.answers) == 6


def test_a_study_has_a_project_of_its_own_and_a_reload_keeps_what_was_added():
    answer(study := texts(truth=False).start(), 6)
    model, plan = visit("answers", study), visit("plan", study)
    assert (plan.n, len(plan.pilot)) == (12, 6)
    assert CollectModel(project=model.project).source == "shapes"
    model.truth = pd.Series("mine", model.own.answers.items)
    answer(study, 3)
    model = visit("answers", study)
    assert len(model.own.answers) == 9 and set(model.truth) == {"mine"}
    answer(other := texts().start(), 9)
    assert set(visit("answers", other).truth) == set("abc")


def test_sorts_shows_a_study_only_its_own_sorts():
    pilot, real = (texts(ask="sort").start() for _ in range(2))
    people = Participation(shared_store())

    def sort(study, piles):
        turn = people.turn(token := people.join(study.join_code))
        people.sort(token, turn.id, [at % piles for at in range(12)], list("ABC"[:piles]), True, 5)

    sort(pilot, 2)
    model = SortsPage(study=pilot.id).model
    assert model.own.answers.groups.max() == 1
    model.study = real.id
    page = SortsPage(model)
    assert model.own is None and "no answers yet" in page.bar.problem
    sort(real, 3)
    page._follow_study()
    assert model.own.answers.groups.max() == 2 and len(model.own.answers) == 1 and not page.bar.problem
