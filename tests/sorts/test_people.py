"""Leaving people out, filtering them, and comparing segments."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from explorer import InputError, Items, analyse_sorts
from explorer.analysis.sorts import verdicts
from explorer.analysis.sorts.roster import RULES, Roster, Selection
from explorer.analysis.sorts.segments import segment_sizes
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.segments import permutation_test
from explorer.files import Upload, read_people
from explorer.models import SortsModel
from explorer.models.snippet import python_snippet
from explorer.plots import sort_report
from explorer.projects import Project
from tests.crowd.simulated_sorts import noisy_piles, sorts_of

TRUTH, ACROSS = np.arange(20) % 4, np.arange(20) // 5


def with_odd_people(seed=0):
    """0 gave up, 1 hurried, 2 made one pile, 3 sorted at random, and 4 to 6 share a rule of their own."""
    labels = np.vstack([noisy_piles(ACROSS, 7, 0.05, seed=seed), noisy_piles(TRUTH, 14, 0.1, seed=seed)])
    labels[:2], labels[2], labels[3] = TRUTH, 0, np.random.default_rng(seed).integers(4, size=20)
    labels[0, 10:] = -1
    seconds = np.r_[150, 40, np.linspace(200, 400, 19)]
    people = pd.DataFrame({"role": ["Nurse"] * 6 + ["nurse "] + ["Doctor"] * 14, "age": np.arange(21) + 20})
    return replace(sorts_of(labels), seconds=seconds, people=people)


def roster_of(answers, **selection):
    return Roster(answers, Piles.of(answers), Selection(**selection), 0)


@pytest.mark.parametrize("seed", range(4))
def test_each_rule_finds_its_person_and_spares_a_small_camp(seed):
    flags = {
        rule: np.flatnonzero(mask).tolist() for rule, mask in roster_of(with_odd_people(seed)).flags.items()
    }
    assert flags == {"unfinished": [0], "too fast": [1], "one pile": [2], "far from everyone": [2, 3]}


@pytest.mark.parametrize(
    "columns",
    [
        {"Duration (in seconds)": ["30", "300", "310", ""]},
        {"Time taken": ["0:30", "5:00", "0:05:10", "soon"]},
        {"start time": ["46090.5"] * 4, "end time": ["46090.5003", "46090.504", "46090.505", ""]},
        {"Time spent (min)": ["30s", "5 min", "5m 10s", ""]},
        {
            "Started at": ["09/03/2026 10:00", "09/03/2026 23:58", "12/03/2026 23:58", "09/03/2026 10:00"],
            "Finished at": ["09/03/2026 10:00", "10/03/2026 00:03", "13/03/2026 00:04", "09/03/2026 10:05"],
        },
        {
            "start time (UTC)": ["2026-03-01 10:00"] * 4,
            "finish time (UTC)": [f"2026-03-01 10:0{m}" for m in "156"] + [""],
        },
    ],
)
def test_times_come_from_columns_about_people(columns):
    answers = replace(sorts_of(np.tile(TRUTH, (4, 1))), people=pd.DataFrame(columns))
    assert roster_of(answers).flags["too fast"].tolist() == [True, False, False, False]


def test_to_leave_out_is_to_analyse_the_rest():
    answers = with_odd_people()
    some = analyse_sorts(answers, leave_out=["4"], rules=RULES, only={"age": "up to 38"})
    rest = analyse_sorts(answers.take(slice(5, 19)))
    assert np.array_equal(some.similarity.share, rest.similarity.share) and some.to_frame().equals(
        rest.to_frame()
    )
    assert (
        np.allclose(some.agreement, rest.agreement)
        and "14 people sorted 20 items (7 people left out)" in some.headline
    )
    reasons = some.tables()["People"].set_index("person")["left_out"]
    assert reasons[["0", "1", "2", "3", "4", "5", "20"]].tolist() == [
        *RULES,
        "by hand",
        "",
        "outside the filter",
    ]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"leave_out": "p9"}, "Nobody is called 'p9'"),
        ({"rules": "slow"}, "unfinished"),
        ({"only": {"job": "Nurse"}}, "No column about people is called 'job'"),
        ({"only": {"role": "Cook"}}, "Nobody has 'Cook'"),
        ({"only": {"role": "Nurse", "age": 40}}, "Nobody is left"),
        ({"people": pd.DataFrame({"worker": ["x"], "job": ["y"]})}, "none of those who sorted"),
    ],
)
def test_a_choice_that_fits_nobody_names_the_cause(choice, message):
    with pytest.raises(InputError, match=message):
        analyse_sorts(with_odd_people(), **choice)


def test_segments_are_values_or_halves_and_never_names():
    people = with_odd_people().people.assign(email=lambda table: table.index + "@example.org")
    assert segment_sizes(people) == {
        "role": {"Doctor": 14, "Nurse": 7},
        "age": {"up to 30": 11, "over 30": 10},
    }


def test_the_p_values_are_those_of_all_splits():
    labels = np.vstack([noisy_piles(truth[:8], 4, 0.15, 0.1, seed=1) for truth in (TRUTH, TRUTH // 2)])
    pairs = list(combinations(range(8), 2))

    def gaps(second):
        for a, b in pairs:
            sides = [
                [
                    row[a] == row[b]
                    for at, row in enumerate(labels)
                    if (at in second) == side and min(row[[a, b]]) >= 0
                ]
                for side in (False, True)
            ]
            m, n = map(len, sides)
            yield (np.mean(sides[0]) - np.mean(sides[1])) ** 2 * m * n / (m + n) if m and n else 0

    every = np.array([list(gaps(second)) for second in combinations(range(8), 4)])
    whole = np.mean(every.sum(axis=1) >= every[-1].sum() - 1e-9)
    each = np.mean(every.max(axis=1)[:, None] >= every[-1] - 1e-9, axis=0).clip(whole)
    found = permutation_test(Piles.of(sorts_of(labels)), np.arange(8) >= 4, np.random.default_rng(0))
    assert found.p_value == pytest.approx(whole, abs=0.03)
    assert found.of_pairs[tuple(np.array(pairs).T)] == pytest.approx(each, abs=0.05)


def test_segments_that_are_alike_differ_one_time_in_twenty():
    rng, second = np.random.default_rng(0), np.arange(16) < 5
    p = [
        permutation_test(Piles.of(sorts_of(noisy_piles(TRUTH[:10], 16, 0.2, 0.1, seed))), second, rng).p_value
        for seed in range(200)
    ]
    assert 0.02 <= np.mean(np.array(p) <= 0.05) <= 0.08 and 0.45 < np.mean(p) < 0.55


def test_a_comparison_finds_the_one_card_that_moved():
    labels = noisy_piles(TRUTH, 40, 0.05)
    labels[:20, 0] = labels[:20, 1]
    people = pd.DataFrame({"worker": range(40), "team": ["a"] * 20 + ["b"] * 10 + ["c"] * 10})
    analysis = analyse_sorts(sorts_of(labels), people=read_people(people))
    compared = analysis.compare("team", "a")
    clear = compared.tables()["Segments' differences"].query("p <= 0.05")
    assert (
        compared.comparison.p_value == pytest.approx(0.001)
        and len(clear) >= 6
        and set(clear["item_a"]) == {"0"}
    )
    assert "no more than chance" in analysis.compare("team", "b", "c").comparison.verdict
    with pytest.raises(InputError, match="both segments"):
        analysis.compare("team", ["a", "b"], "b")


def test_a_segment_places_no_card_that_none_of_its_people_sorted():
    labels = np.tile(TRUTH, (8, 1))
    labels[:4, 19] = -1
    people = pd.DataFrame({"worker": range(8), "team": list("aaaabbbb")})
    compared = analyse_sorts(sorts_of(labels), people=people).compare("team", "a", "b")
    groups = compared.tables()["Segments' groups"].set_index("item")
    assert groups.isna().stack().loc[lambda blank: blank].index.tolist() == [("19", "team: a")]
    assert "None of them sorted" in sort_report(compared)


def test_edits_are_kept_in_the_project_and_undone_one_by_one():
    project = Project()
    model = project.model("sorts")
    model.use(with_odd_people())
    edits = [
        lambda: model.leave_out("20"),
        lambda: model.set_rules(["unfinished", "too fast"]),
        lambda: model.count("1"),
        lambda: model.filter("age", "over 22"),
    ]
    for edit in edits:
        edit()
    model.compare("role", "Nurse", "Doctor")
    model.set_report(title="Wards", sections=["Tree"])
    opened = Project.open(Upload("p.zip", project.to_bytes())).model("sorts")
    assert opened.result.left_out == 4 and opened.result.comparison.p_value < 0.05
    assert opened.edits.report == {"title": "Wards", "sections": ["Tree"]}
    project.undo()
    project.undo()
    for left_out in (2, 3, 1, 0):
        project.undo()
        assert next(model.job()(lambda *_: None)).left_out == left_out


def test_a_choice_is_not_replayed_on_other_people_of_the_same_ids():
    model = SortsModel()
    model.use(with_odd_people())
    model.leave_out("3")
    model.filter("role", "Doctor")
    model.compare("age", "over 30")
    model.use(replace(with_odd_people(1), people=None), new_project=False)
    person, column = model.result.study.answers.notes[:2]
    assert model.result.left_out == 0 and "'3'" in person and "'role'" in column
    assert model.result.comparison is None and "'age'" in model.result.why_not_compared


def test_a_table_of_people_stays_with_their_sorts():
    answers, model = replace(with_odd_people(), people=None), SortsModel()
    model.use(answers.take(slice(12)))
    model.describe_people(pd.DataFrame({"worker": range(21), "team": list("abc") * 7}))
    model.use(answers, new_project=False)
    assert model.result.study.roster.segments == {"team": {"a": 7, "b": 7, "c": 7}}
    model.use(sorts_of(noisy_piles(TRUTH, 21, 0.3, seed=9)), new_project=False)
    assert not model.result.study.roster.segments and "other sorts" in model.result.study.answers.notes[0]


def test_files_that_fit_in_part_or_not_at_all_are_named():
    answers = sorts_of(np.tile(TRUTH, (3, 1)))
    people = pd.DataFrame({"worker": ["00", "1", "2"], "team": list("aab")})
    items = pd.DataFrame({"item": range(1, 20), "text": "card"})
    said = " ".join(verdicts.notes(analyse_sorts(answers, people=people, items=items)))
    assert "lacks 1 of those who sorted: '0'" in said and "did not sort: '00'" in said
    assert "no text or picture for 1 card: '0'" in said
    with pytest.raises(InputError, match="none of the cards"):
        analyse_sorts(answers, items=pd.DataFrame({"item": ["x", "y"], "text": "card"}))


def test_pictures_named_after_the_cards_are_theirs():
    pictures = Items.from_pixels([f"{card}.png" for card in range(20)], np.zeros((20, 4, 4)))
    assert all(analyse_sorts(sorts_of(np.tile(TRUTH, (3, 1))), items=pictures).cards.pictures)


def test_copied_python_has_the_edits():
    model, copied = SortsModel(), {}
    model.leave_out("simulated_02")
    model.filter("shops", "Online")
    model.rename_piles({"dairy": "Cold"})
    model.switch_categories(["Cold"])
    model.compare("cooks", "Daily")
    exec(python_snippet(model), copied)
    assert copied["result"].comparison.verdict == model.result.comparison.verdict
    assert copied["result"].pile_names.given == ["Cold"]
    assert copied["result"].tables()["Pile names"].equals(model.result.tables()["Pile names"])
