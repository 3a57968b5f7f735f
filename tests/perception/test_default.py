import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_moons

from explorer import InputError
from explorer.data import neighbours
from explorer.data.words import count_terms, terms
from explorer.perception import Features, Seeds, kernel, perceive

pytestmark = pytest.mark.filterwarnings("error")


def seeds_of(*rows):
    return Seeds(pd.DataFrame(rows, columns=["user", "group", "item", "words"]))


def test_unlabelled_items_carry_a_group_along_a_curve():
    points, moon = make_moons(400, noise=0.05, random_state=0)
    middles = [int(np.argmin(cdist([at], points))) for at in ((0, 1), (1, -0.5))]
    found = perceive(Features(points), seeds_of(("", "a", middles[0], ""), ("", "b", middles[1], "")))
    nearest_seed = cdist(points, points[middles]).argmin(axis=1)
    assert np.mean(found.scores.argmax(axis=1) == moon) > 0.95 > np.mean(nearest_seed == moon)


def test_shared_words_mend_one_users_misleading_seeds():
    points = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    left, right = np.flatnonzero(points[:, 0] < -0.2), np.flatnonzero(points[:, 0] > 0.2)
    rows = [
        ("me", word, int(np.argmin(cdist([at], points))), word)
        for word, at in (("left", (-0.2, 1)), ("right", (0.2, -1)))
    ]
    for user in range(10):
        rows += [
            (user, w, side[2 * user + i], w) for w, side in (("left", left), ("right", right)) for i in (0, 1)
        ]
    pooled, alone = (perceive(Features(points), seeds_of(*rows), pool=pool) for pool in (True, False))
    right_share = [
        np.mean(found.scores[:, :2].argmax(axis=1) == (points[:, 0] > 0)) for found in (pooled, alone)
    ]
    assert right_share[0] > right_share[1] + 0.15
    by_myself = perceive(Features(points), seeds_of(*rows[:2]))
    np.testing.assert_array_equal(by_myself.members, alone.members[:, :2])


def test_words_in_the_texts_guide_the_groups():
    rng = np.random.default_rng(0)
    colour, animal = rng.integers(2, size=(2, 80))
    colour[:2] = animal[:2] = 0, 1
    features = Features.from_texts(
        [f"a {('red', 'blue')[c]} {('cat', 'dog')[a]}" for c, a in zip(colour, animal, strict=True)]
    )
    for words, truth in ((("cats", "dogs"), animal), (("Red", "blue"), colour)):
        found = perceive(features, seeds_of(("", "a", 0, words[0]), ("", "b", 1, words[1])))
        np.testing.assert_array_equal(found.scores.argmax(axis=1), truth)


def test_items_like_no_group_are_left_out_and_a_lone_group_takes_only_its_like():
    points, blob = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    first = [int(np.argmax(blob == index)) for index in range(2)]
    found = perceive(
        Features(points), seeds_of(("", "a", first[0], ""), ("", "b", first[1], "")), leave_out=True
    )
    np.testing.assert_array_equal(found.members.any(axis=1), blob != 2)
    lone = perceive(Features(points), seeds_of(("", "a", first[0], "")))
    np.testing.assert_array_equal(lone.members[:, 0], blob == 0)


@pytest.mark.parametrize(
    "matrix", [np.ones((6, 2)), np.eye(2), np.repeat(np.eye(3), 700, axis=0), sparse.eye_array(200)]
)
def test_degenerate_features_still_keep_the_seeds(matrix):
    found = perceive(Features(matrix), seeds_of(("", "a", 0, "x"), ("", "b", 1, "x")))
    assert np.isfinite(found.scores).all() and (found.members | found.far).any(axis=1).all()
    assert found.members[:2].tolist() == [[True, False], [False, True]]


def test_the_large_scale_kernel_follows_the_exact_one(monkeypatch):
    features, rows = Features(make_blobs(500, 8, centers=3, cluster_std=4, random_state=0)[0]), np.arange(5)
    exact = kernel.ItemKernel(features).mixed(0.8).columns(rows)
    monkeypatch.setattr(kernel, "_DENSE_UP_TO", 0)
    approximate = kernel.ItemKernel(features).mixed_columns(rows, (0.8,))[0]
    assert np.linalg.norm(approximate - exact) < 0.15 * np.linalg.norm(exact)


def test_approximate_neighbours_are_nearly_all_the_true_ones(monkeypatch):
    points = make_blobs(1500, 6, centers=8, random_state=0)[0]
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO", 0)
    monkeypatch.setattr(neighbours, "_CELL", 60)
    found = np.sort(neighbours.nearest_neighbours(points, 5, 0)[0], axis=1)
    assert np.mean(found == np.sort(np.argsort(cdist(points, points), axis=1)[:, 1:6], axis=1)) > 0.98


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The running dogs", ["run", "dog"]),
        ("two, not bass", ["two", "not bass"]),
        ("Красные птицы", ["красные", "птицы"]),
        ("हिन्दी", ["हिन्दी"]),
        ("红色鸟 🐦", ["红色", "色鸟", "🐦"]),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_a_name_of_stop_words_alone_is_kept():
    assert count_terms(["others", "the dogs"], short=True)[2] == ("others", "dogs")


def test_bad_features_and_seeds_are_named():
    with pytest.raises(InputError, match="'b' has a missing"):
        Features([[1], [np.nan]], ["a", "b"])
    with pytest.raises(InputError, match="without features, such as '9'"):
        perceive(Features(np.eye(3)), seeds_of(("", "a", 9, "")))


def test_long_tailed_columns_do_not_drown_the_groups():
    truth = np.arange(300) % 3
    logs = np.random.default_rng(0).normal(size=(300, 6)) + 2.5 * np.eye(3).repeat(2, axis=1)[truth]
    seeds = Seeds(pd.DataFrame({"group": truth[:6], "item": range(6)}))
    found = perceive(Features(np.exp(2 * logs)), seeds)
    assert np.mean(found.members == np.eye(3, dtype=bool)[truth]) > 0.95
