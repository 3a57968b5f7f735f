import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from explorer import InputError
from explorer.datasets import make_digit_users, make_misleading_seeds, make_users

RNG = np.random.default_rng(0)
X, TAGS = RNG.normal(size=(200, 5)), pd.DataFrame(RNG.random((200, 10)) < 0.27, columns=list("abcdefghij"))


@pytest.mark.parametrize("seed", range(3))
def test_the_song_recipe(seed):
    seeds, truth = make_users(X, TAGS, 10, seed=seed)
    combinations = truth.groupby("user")["group"].agg(frozenset)
    assert combinations.nunique() == 10 and set(map(len, combinations)) == {3}
    assert truth["group"].nunique() <= 20
    for (_, group), items in truth.groupby(["user", "group"])["item"]:
        assert len(items) > 10 and list(map(int, items)) == list(TAGS.index[TAGS[group.split()].all(axis=1)])
    assert len(seeds.table.drop_duplicates().merge(truth)) == 60
    assert seeds.table.equals(make_users(X, TAGS, 10, seed=seed)[0].table)


@pytest.mark.parametrize("matrix", [X, sparse.csr_array(X)])
def test_every_second_user_has_neighbours_as_seeds(matrix):
    seeds, truth = make_users(matrix, TAGS, 6)
    assert truth.equals(make_users(matrix, TAGS, 6, biased=0)[1])
    members, nearest = truth.groupby(["user", "group"])["item"].agg(lambda ids: list(map(int, ids))), {}
    for key, (first, second) in seeds.table.groupby(["user", "group"])["item"]:
        rows = members[key]
        nearest[key] = rows[cdist(X[[int(first)]], X[rows])[0].argsort()[1]] == int(second)
    assert pd.Series(nearest).groupby(level=0).all().tolist() == [False, True] * 3


@pytest.mark.parametrize(
    ("tags", "message"), [(TAGS[["a", "b"]], "too few"), (TAGS[:5], "each of the 200"), (TAGS * 2, "0 and 1")]
)
def test_unusable_tags(tags, message):
    with pytest.raises(InputError, match=message):
        make_users(X, tags)


def test_digit_tags_describe_the_pictures():
    classes, data = make_digit_users("classes"), make_digit_users("tags")
    assert data.simulated and np.array_equal(data.images.reshape(530, 64), data.features.matrix)
    ink = data.images.sum(axis=(1, 2))
    assert ink[data.tags["bold"]].min() > ink[data.tags["faint"]].max()
    assert data.tags["even"].equals(classes.tags[["zero", "two", "four", "six", "eight"]].any(axis=1))


def test_the_groups_of_figure_1_depend_on_x2_and_misleading_seeds_on_x1_too():
    for misleading in (True, False):
        data = make_misleading_seeds(misleading=misleading)
        points = pd.DataFrame(data.features.matrix, data.features.items)
        assert set(data.truth.query("group == 'high'")["item"]) == set(points.index[points[1] > 0.55])
        seeds = data.seeds.table
        assert (np.corrcoef(points.loc[seeds["item"], 0], seeds["high"])[0, 1] < -0.9) == misleading
