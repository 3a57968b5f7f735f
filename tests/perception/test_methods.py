from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from explorer import InputError
from explorer.experiments.perception import (
    COMPARED,
    compare_methods,
    held_out_seeds,
    over_seed_sets,
    word_features,
)
from explorer.perception import METHODS, Constraints, Features, Seeds, Settings, perceive
from explorer.perception.baselines.sec import linear_misfit
from explorer.perception.baselines.space import Space
from explorer.perception.method_table import TABLE_1, find_method
from explorer.perception.problem import GroupingProblem

LABELS = np.arange(60) % 3
NAMES = np.array(["red", "green", "blue"])
X = 5 * np.eye(3)[LABELS] + np.random.default_rng(0).random((60, 3))
TRUTH = pd.DataFrame({"group": NAMES[LABELS], "item": range(60)})
SEEDS = TRUTH[:6].assign(words=TRUTH["group"])


def links(*rows):
    return Constraints(pd.DataFrame(rows, columns=["item_a", "item_b", "link", "words"][: len(rows[0])]))


@pytest.mark.parametrize("method", [name for name in METHODS if name not in ("okm", "everything")])
def test_clear_groups_are_found_under_their_own_names(method):
    found = perceive(X, SEEDS, method)
    assert found.score(TRUTH)["f"].item() > 0.95
    assert found.to_frame().query("item == '59'")["group"].tolist() == ["blue"]


@pytest.mark.parametrize("method", METHODS)
def test_seeds_stay_in_their_groups_however_odd_the_input(method):
    shared = pd.DataFrame({"group": list("aabb"), "item": [0, 1, 0, 3], "words": ["x", "", "", ""]})
    cases = [
        (X, SEEDS[:1]),
        (X - 3, SEEDS[:3].drop(columns="words")),
        (sparse.csr_array(X), shared),
        (np.zeros((8, 2)), SEEDS),
        (X[:2], SEEDS[:2]),
        (X, TRUTH[:4].assign(warmth=[1, -1, 0, np.nan])),
    ]
    for matrix, seeds in cases:
        found = perceive(matrix, seeds, method)
        assert found.members[seeds["item"], found.seeds.group_of_row].all()
        assert found.members.any(axis=1).all() or len(found.groups) == 1


@pytest.mark.parametrize(("method", "both"), [("okm*", [2, 2]), ("moc*", [4, 4])])
def test_an_item_at_the_mean_or_the_sum_of_two_centres_joins_both(method, both):
    points = np.array([[4, 0], [0, 4]] * 5 + [both])
    members = perceive(points, TRUTH[:2], method).members
    assert members.tolist() == [[True, False], [False, True]] * 5 + [[True, True]]


def test_the_sec_penalty_is_the_cost_of_a_ridge_regression():
    from sklearn.linear_model import Ridge

    f, weight = np.random.default_rng(1).normal(size=60), X.var(axis=0).sum()
    ridge = Ridge(weight).fit(X, f)
    cost = ((ridge.predict(X) - f) ** 2).sum() + weight * (ridge.coef_**2).sum()
    assert f @ linear_misfit(X @ X.T) @ f == pytest.approx(cost)


def test_wide_features_keep_their_inner_products():
    compact = Space(X.T).compact
    assert compact.shape == (3, 3)
    assert np.allclose(compact @ compact.T, X.T @ X)


def test_baselines_get_the_union_of_a_seeds_words_as_features():
    seeds = Seeds(pd.DataFrame({"group": list("abb"), "item": [0, 0, 1], "words": ["red", "round", "round"]}))
    added = GroupingProblem(Features(X), seeds, Settings()).augmented.points[:, 3:]
    assert added.tolist() == [[1, 1], [0, 1]] + [[0, 0]] * 58


@pytest.mark.parametrize("embedding", ["lpe", "npe"])
def test_a_seed_without_words_is_drawn_to_its_group(embedding):
    seeds = Seeds(pd.DataFrame({"group": list("aba"), "item": [0, 1, 2], "words": ["red", "green", ""]}))
    linked, unlinked = (
        getattr(GroupingProblem(Features(X), given, Settings()), embedding).points
        for given in (seeds, seeds.take([True, True, False]))
    )
    assert np.linalg.norm(linked[2] - linked[0]) < 0.3 * np.linalg.norm(unlinked[2] - unlinked[0])


@pytest.mark.parametrize("pool", [True, False])
def test_the_default_keeps_the_scores_that_its_groups_follow(pool):
    seeds = pd.concat([SEEDS.assign(user="a"), SEEDS[::-1].assign(user="b")]).sort_index(kind="stable")
    found = perceive(X, seeds, pool=pool)
    for columns in found.groups.groupby("user").indices.values():
        best = found.groups["group"].to_numpy()[columns][found.scores[:, columns].argmax(axis=1)]
        assert best.tolist() == TRUTH["group"].tolist()
    assert perceive(X, seeds, "okm*").scores is None


def test_names_and_refusals():
    assert len(TABLE_1) == 12
    assert [find_method(each).name for each in ("OKM", "seeded-okm", "NPE+okm", "Sec")] == [
        "okm",
        "okm*",
        "npe+okm*",
        "sec*",
    ]
    with pytest.raises(InputError, match="must be one of"):
        perceive(X, SEEDS, "magic")
    with pytest.raises(InputError, match="Only the default"):
        perceive(X, SEEDS, "okm*", leave_out=True)
    with pytest.raises(InputError, match="gamma"):
        Settings(gamma=0)
    with pytest.raises(InputError, match="'60', which has no features"):
        perceive(X, SEEDS, "everything").score(TRUTH.assign(item=TRUTH["item"] + 1))
    for method in ("npe+okm*", "sec*", "lpe+ccskl*", "label-spreading"):
        with pytest.raises(InputError, match="at most 5,000 items"):
            perceive(np.ones((5001, 1)), SEEDS, method)


def test_seeds_are_scored_only_on_request():
    found = perceive(X, SEEDS, "everything")
    only_seeds = type(found)(
        found.items, np.eye(3, dtype=bool)[LABELS] & (np.arange(60) < 6)[:, None], found.seeds, ""
    )
    assert only_seeds.score(TRUTH)["f"].item() == 0
    assert only_seeds.score(TRUTH, count_seeds=True)["recall"].item() == pytest.approx(0.1)


def test_a_contradiction_is_named_with_its_chain():
    with pytest.raises(InputError, match=r"'a' and 'c' have a cannot-link.*'a' – 'b' – 'c'\."):
        links(("a", "b", "must"), ("b", "d", "must"), ("c", "b", "Must-link"), ("a", "c", "cannot"))
    with pytest.raises(InputError, match="itself"):
        links(("a", "a", "cannot"))


def test_links_hold_exactly_when_some_grouping_can():
    rng, outcomes = np.random.default_rng(0), set()
    for trial in range(48):
        k, method = 2 + trial % 2, METHODS[trial % len(METHODS)]
        rows = [(*rng.choice(7, 2, replace=False), "must" if row < 1 else "cannot") for row in range(9)]
        labellings = np.array(list(product(range(k), repeat=7)))
        kept = [(labellings[:, a] == labellings[:, b]) == (link == "must") for a, b, link in rows]
        outcomes.add(possible := np.all(kept, axis=0).any())
        if possible:
            members = perceive(X, links(*rows), method, k=k).members
            assert all((members[a] & members[b]).any() == (link == "must") for a, b, link in rows)
        else:
            with pytest.raises(InputError, match=r"contradict|no way"):
                perceive(X, links(*rows), method, k=k)
    assert outcomes == {True, False}


def test_components_merge_by_words_and_then_by_features():
    pairs = [(0, 3, "must"), (6, 9, "must"), (1, 4, "must")]
    by_features = perceive(X, links(*pairs), "okm*", k=2).members
    worded = [(*pair, word) for pair, word in zip(pairs, ["big", "small", "small"], strict=True)]
    by_words = perceive(X, links(*worded), "okm*", k=2).members
    assert by_features[[0, 6, 1], 0].tolist() == [True, True, False]
    assert by_words[[0, 6, 1], 0].tolist() == [True, False, False]


def test_groups_that_no_link_covers_are_found():
    found = perceive(X, links((0, 3, "must", "red")), "okm*", k=3)
    assert found.groups["group"].tolist() == ["g1", "g2", "g3"]
    assert found.score(TRUTH)["f"].item() == pytest.approx(1)
    assert "cover 1 of 3" in found.notes[0]
    with pytest.raises(InputError, match="--k"):
        perceive(X, links((0, 3, "must")))


def test_the_comparison_agrees_with_perceive():
    noisy = X + np.random.default_rng(1).normal(0, 3, X.shape)
    seeds = pd.concat([SEEDS.assign(user="a"), SEEDS.assign(user="b", item=range(6, 12))])
    table = compare_methods(noisy, seeds, TRUTH, user="b").set_index("method")
    assert tuple(table.index) == COMPARED
    for method in set(COMPARED) & set(METHODS):
        assert table["f"][method] == perceive(noisy, seeds, method).score(TRUTH)["f"][1]


def test_held_out_seeds_are_set_against_chance():
    assert held_out_seeds(X, SEEDS, "okm*").iloc[0].tolist() == ["", 6, 1, pytest.approx(19 / 59)]
    assert held_out_seeds(X, SEEDS, "everything")["chance"].item() == 1
    assert held_out_seeds(X, SEEDS.assign(item=[0, 1, 2, 4, 5, 3]), "okm*")["recovered"].item() == 0
    assert held_out_seeds(X, SEEDS[:3])["held_out"].item() == 0


def test_seed_sets_and_word_features():
    *_, table = over_seed_sets(Features(X), Seeds(SEEDS), TRUTH, "", ["okm*", "default"], 3)
    assert len(table) == 6
    assert table["f"].min() > 0.95
    strongest = word_features(Features(X), Seeds(SEEDS)).groupby("word")["feature"].first()
    assert strongest.to_dict() == {"red": "0", "green": "1", "blue": "2"}


@pytest.mark.parametrize(("method", "expected"), [("everything", 0.566), ("okm*", 0.629)])
def test_scores_match_an_independent_prototype(real_data, method, expected):
    folder = real_data / "perception" / "digit-tags"
    features, seeds, truth = (pd.read_csv(folder / f"{name}.csv") for name in ("features", "seeds", "truth"))
    assert perceive(features, seeds, method).score(truth)["f"].mean() == pytest.approx(expected, abs=0.01)
