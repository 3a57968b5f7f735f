"""Groups from the items alone, and new items among groups that stay."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import explorer as ex

WORDS = {
    "refund": "money back return order late",
    "password": "login reset account locked email",
    "delivery": "parcel courier address tracking door",
}


def tickets(count, seed):
    rng = np.random.default_rng(seed)
    topics = rng.choice(list(WORDS), count)
    return [f"please {topic} " + " ".join(rng.choice(WORDS[topic].split(), 3)) for topic in topics], topics


def blobs(seed, dimensions=8):
    plane = np.linalg.qr(np.random.default_rng(seed).normal(size=(dimensions, 2)))[0].T
    centres = 9 * np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) @ plane
    return make_blobs([120, 60, 40, 25], centers=centres, random_state=seed)


@pytest.mark.parametrize(("seed", "dimensions"), [(0, 2), (1, 2), (2, 8), (3, 30)])
def test_clear_groups_are_found_with_their_number(seed, dimensions):
    points, truth = blobs(seed, dimensions)
    found = ex.discover(points)
    assert isinstance(found, ex.Clustering) and found.k == 4 and found.score(truth).ari == 1
    assert found.expected_misplaced < 5


def test_levels_split_and_join_and_never_reshuffle():
    found = ex.discover(np.random.default_rng(0).normal(size=(200, 5)), 2)
    for _ in range(14):
        finer = found.more()
        placed = (found.labels >= 0) & (finer.labels >= 0)
        assert (
            finer.k > found.k
            and (pd.Series(found.labels[placed]).groupby(finer.labels[placed]).nunique() == 1).all()
        )
        assert finer.fewer().labels.tolist() == found.labels.tolist()
        found = finer


def test_texts_are_named_by_their_own_words_and_tables_by_their_columns():
    texts, topics = tickets(150, 0)
    found = ex.discover(texts)
    assert [found.names[label].split(",")[0] for label in found.labels] == list(topics)
    assert all(row.cluster.split(",")[0] in row.text for row in found.groups().itertuples())
    flowers = ex.discover(load_iris(as_frame=True).data, 2)
    assert "low petal" in flowers.names[flowers.labels[0]]


def test_what_fits_nowhere_is_marked():
    points, _ = blobs(0)
    assert np.flatnonzero(ex.discover(np.vstack([points, np.full(8, -9)]), 4).labels < 0).tolist() == [
        len(points)
    ]
    found = ex.discover([*tickets(90, 0)[0], "zebra crossing", ""], 3)
    assert found.to_frame()["cluster"].tolist()[-2:] == ["outlier"] * 2 and found.k == 3


@pytest.mark.parametrize("points", [np.ones((6, 3)), [[0], [1]], np.repeat(np.eye(3), 20, axis=0)])
def test_identical_and_very_few_items(points):
    found = ex.discover(points)
    assert (
        pd.Series(found.labels).groupby(np.unique(points, axis=0, return_inverse=True)[1]).nunique().max()
        == 1
    )
    assert found.labels.min() == 0 and np.isfinite(found.confidence).all()
    assert ex.discover(points, 50).k <= len(np.unique(points, axis=0))


def test_the_features_are_not_kept_alive():
    features = ex.Features(blobs(0)[0])
    ex.discover(features)
    alive = weakref.ref(features)
    del features
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("fit", [ex.discover, lambda texts: ex.perceive(texts, list(WORDS))])
def test_new_texts_are_placed_and_strange_ones_marked(fit):
    result, (new, topics) = fit(tickets(120, 0)[0]), tickets(30, 1)
    before, table = result.to_frame(), result.place(pd.Series([*new, "zebra crossing"], range(500, 531)))
    assert [name.split(",")[0] for name in table.iloc[:-1, 1]] == list(topics) and table["item"][0] == "500"
    assert result.predict(["zebra crossing"]).tolist() == [-1] and table.iloc[-1, 1] in ("", "outlier")
    assert result.predict(pd.DataFrame({"text": new[:1]})).tolist() == result.predict(new).tolist()[:1]
    assert result.to_frame().equals(before)


def test_new_rows_go_by_their_columns_names():
    points, truth = blobs(2)
    table = pd.DataFrame(points, columns=list("abcdefgh"))
    groups = ex.perceive(table[:200], {label: [np.argmax(truth == label)] for label in range(4)})
    assert groups.predict(table.iloc[200:, ::-1].assign(note="new")).tolist() == truth[200:].tolist()
    assert groups.predict(np.full((1, 8), -9)).tolist() == [-1]
    with pytest.raises(ex.InputError, match="lack 1 feature: 'h'"):
        groups.predict(table.rename(columns={"h": "z"}))
    with pytest.raises(ex.InputError, match="numbers"):
        groups.predict(["a text"])


def test_new_items_like_those_left_out_are_left_out():
    texts, topics = tickets(150, 0)
    groups = ex.perceive(texts, ["refund", "password"], leave_out=True)
    new, truth = tickets(30, 1)
    assert (groups.labels[topics == "delivery"] == -1).all()
    assert groups.predict(new).tolist() == [{"refund": 0, "password": 1}.get(topic, -1) for topic in truth]


@parametrize_with_checks([ex.PerceptionClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_classifier_learns_from_two_labels_a_class_in_a_pipeline():
    points, truth = blobs(2)
    few = np.where(pd.Series(truth[:200]).groupby(truth[:200]).cumcount() < 2, truth[:200], -1)
    pipeline = make_pipeline(StandardScaler(), ex.PerceptionClassifier()).fit(points[:200], few)
    assert pipeline.classes_.tolist() == [0, 1, 2, 3] and pipeline.score(points[200:], truth[200:]) > 0.95


@pytest.mark.slow
def test_real_questions_and_photos(real_data):
    for vectors, truth, least in (
        ("texts/banking77-minilm.npy", "texts/banking77.csv", 0.5),
        ("images/dogs3-dinov2.npy", "crowd/dogs3-radio-pairs/truth.csv", 0.85),
    ):
        labels = pd.read_csv(real_data / truth).sort_values("item")["label"]
        assert adjusted_rand_score(labels, ex.discover(real_data / vectors).labels) > least


def test_many_copies_of_few_texts_are_not_groups_of_their_own():
    rng = np.random.default_rng(0)
    topics = rng.choice(list(WORDS), 300)
    texts = [" ".join(rng.permutation(WORDS[topic].split())[:4]) for topic in topics]
    assert adjusted_rand_score(topics, ex.discover(texts).labels) == 1
