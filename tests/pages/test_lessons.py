import re
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import param
import pytest

from explorer import InputError
from explorer.pages import LessonsPage
from explorer.pages.course.steps import lesson_steps
from explorer.pages.lessons import fewer
from explorer.pages.lessons.catalogue import built_in
from explorer.pages.lessons.verdicts import verdict
from explorer.pages.shell import PAGES
from explorer.pages.url import apply_query
from tests.pages.lesson_truths import right_answer

LESSONS = built_in()


def opened(link):
    query = dict(parse_qsl(link.lstrip("?")))
    model = PAGES[query["page"]].model_for(query)
    assert apply_query(model, query) == []
    return model


def corners(lesson):
    """All settings low, all high, and alternating."""
    ends = {
        name: setting.bounds if isinstance(setting, param.Number) else list(setting.objects)
        for name in lesson.settings()
        for setting in [lesson.param[name]]
    }
    states = [
        {name: pair[-((start + step * at) % 2)] for at, (name, pair) in enumerate(ends.items())}
        for start in (0, 1)
        for step in (0, 1)
    ]
    return [state for at, state in enumerate(states) if state not in states[:at]]


def judged(name, found):
    return right_answer(name, found.story, found.headline, " ".join(found.working))


@pytest.mark.parametrize("name", [name for name in LESSONS if name != "seeds-and-words"])  # 3 s a state
def test_the_words_and_the_answer_follow_from_the_numbers_shown(name):
    lesson, rng = LESSONS[name], np.random.default_rng(0)
    steps = lesson_steps(lesson(), 10_000, redraws=True)
    for _ in range(lesson.most_states // 50):
        state = {setting: values[rng.integers(len(values))] for setting, values in steps.items()}
        found = lesson(**state).result
        assert found.answer == judged(name, found), state


def test_features_that_misplace_most_items_are_not_enough():
    found = LESSONS["still-the-crowd"](reveal=0.05, r=0.005).result
    assert found.answer == judged("still-the-crowd", found) == "none"
    assert "All fail" in found.headline and "left them out" in " ".join(found.working)


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_text_and_verdict_at_the_extremes(name):
    texts = set()
    for state in corners(LESSONS[name]):
        lesson = LESSONS[name](**state)
        found = lesson.result
        text = " ".join(
            [found.story, found.headline, *found.working, *re.findall(r"width:[^;]*", found.picture)]
        )
        assert not re.search(r"\b(nan|inf|None)\b|[{}]", text), state
        assert found.answer == judged(name, found), state
        texts.add(text)
        holds = []
        for guess in lesson.choices:
            lesson.guess = guess
            holds += [lesson.guess] * ("prediction holds" in verdict(lesson, found, guess))
        assert holds == [found.answer]
    assert len(texts) == len(corners(LESSONS[name]))


@pytest.mark.parametrize(
    ("name", "usual", "change", "changed"),
    [
        ("triangle-answer", "some", {"p": 1.0, "q": 0.0}, "most"),
        ("query-worth", "two", {"p": 1.0, "q": 0.0, "k": 2}, "two"),
        ("edges-or-triangles", "triangles", {"triangle_seconds": 50.0}, "edges"),
        ("recovery", "little", {"r": 0.05}, "much"),
        ("not-asked", "likelihood", {"r": 1.0}, "tie"),
    ],
)
def test_the_result_waits_for_a_prediction_which_is_judged_afresh(name, usual, change, changed):
    page = LessonsPage(lesson=name)
    assert page.result.headline not in page._verdict.object and not page._working.object
    assert "The lesson's numbers" not in page.bar.downloads
    if whole := page.downloads(page.result).get("Whole picture as SVG"):
        assert page.result.headline not in whole[1]().decode()
    page.model.guess = usual
    assert "prediction holds" in page._verdict.object and "formula" in page._working.object
    page.model.param.update(**change)
    assert page.result.answer == changed
    assert ("prediction holds" in page._verdict.object) == (changed == usual)
    exec(page.python(), names := {})
    assert names["result"].numbers == opened(page.bar.query).result.numbers == page.result.numbers
    page.model.reset()
    assert (page.model.lesson, page.model.guess, page.result.answer) == (name, "", usual)


@pytest.mark.parametrize(
    ("name", "state", "number", "on_full_page"),
    [
        ("triangle-answer", {"model": "cbm"}, "chance right", lambda r: r.scenario.crowd.confusion(3)[1, 1]),
        ("query-worth", {"k": 7}, "triangle cost", lambda r: round(r.scenario.triangle_cost, 3)),
        (
            "edges-or-triangles",
            {"triangle_seconds": 40},
            "misplaced by triangles",
            lambda r: r["T_B"].scores.misplaced,
        ),
        ("recovery", {"design": "E", "lam_scale": 1.5}, "wrong in L", lambda r: r["E"].error),
        ("not-asked", {"r": 0.15}, "Likelihood", lambda r: r["E"].scores.misplaced),
        (
            "seeds-and-words",
            {"dataset": "tags"},
            "F of user02",
            lambda r: r.grouping.score(r.request.data.truth).set_index("user")["f"][r.request.user],
        ),
    ],
)
@pytest.mark.slow
def test_the_link_gives_the_same_numbers_on_the_full_page(name, state, number, on_full_page):
    lesson = LESSONS[name](seed=3, **state)
    assert lesson.result.numbers[number] == on_full_page(opened(lesson.full_link()).result) > 0


@pytest.mark.parametrize("model", ["tbm", "cbm"])
def test_the_worked_formula_adds_up_and_the_draws_approach_it(model):
    found = LESSONS["triangle-answer"](model=model, p=0.8, q=0.3, draws=1000).result
    direct, impossible, shown = map(float, re.findall(r"\d\.\d{3}", found.working[-1]))
    assert shown == pytest.approx(
        direct + impossible if model == "tbm" else direct / (1 - impossible), abs=0.002
    )
    assert found.numbers["share right"] == pytest.approx(shown, abs=0.05)


def test_own_words_act_as_group_numbers_and_shared_ones_help():
    found = LESSONS["seeds-and-words"]().result
    random, plain, own, pooled, *_ = found.numbers.values()
    assert random > plain == own < pooled and found.answer == "pooled"


def test_close_counts_are_a_tie():
    assert [fewer({"a": a, "b": b}) for a, b in ((0, 0), (20, 25), (3, 20), (20, 3))] == [
        "tie",
        "tie",
        "a",
        "b",
    ]


def test_a_lecturers_folder(tmp_path, monkeypatch):
    guide = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8")
    example = re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1]
    files = {"7_outliers": example, "typo": "def (", "empty": "", "fails": "\n1 / 0"}
    files["mute"] = example.replace("question =", "asked =")
    for name, text in files.items():
        (tmp_path / f"{name}.py").write_text(text, encoding="utf-8")
    monkeypatch.setenv("EXPLORER_LESSONS", str(tmp_path))
    page = LessonsPage(lesson="outliers", guess="yes")
    assert "prediction holds" in page._verdict.object and "outliers=50" in page.model.full_link()
    for cause in ("typo.py was left out. SyntaxError", "one subclass", "at line 2", "no question"):
        assert cause in page.bar.problem
    monkeypatch.setenv("EXPLORER_LESSONS", str(tmp_path / "missing"))
    assert "does not name a folder" in LessonsPage().bar.problem


def test_an_unknown_lesson_or_guess_gets_a_message():
    query = {"lesson": "nope", "guess": "perhaps"}
    model = LessonsPage.model_for(query)
    assert len(apply_query(model, query)) == 2 and model.lesson == "triangle-answer"
    with pytest.raises(InputError, match="query-worth"):
        LessonsPage(lesson="nope")
