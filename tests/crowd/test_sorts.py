"""The consensus of sorts, against scikit-learn, SciPy and brute force."""

from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, fcluster, linkage
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from benchmarks.sorts import SETS, held_out
from explorer import InputError
from explorer.analysis.sorts import analyse_sorts
from explorer.crowd import Answers, cluster
from explorer.crowd.sorts.camps import find_camps
from explorer.crowd.sorts.partition import cut
from explorer.crowd.sorts.people import agreement_between
from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.similarity import Similarity
from explorer.datasets import load_sample
from explorer.files import Upload, read_answers
from explorer.files.writing import table_bytes
from explorer.plots import sort_pictures, sort_report
from tests.crowd.simulated_sorts import noisy_piles, sorts_of

TRUTH = np.arange(24) % 4


@pytest.fixture(scope="module")
def example():
    return analyse_sorts(load_sample("sorts").answers)


def test_counts_and_agreements_skip_the_items_that_were_left_out():
    labels = noisy_piles(TRUTH, 6, left_out=0.2)
    piles = Piles.of(sorts_of(labels))
    similarity, between = Similarity.of_piles(piles), agreement_between(piles, piles)
    for one, other in combinations(range(24), 2):
        both = labels[(labels[:, [one, other]] >= 0).all(axis=1)]
        assert similarity.shown[one, other] == len(both)
        assert similarity.together[one, other] == (both[:, one] == both[:, other]).sum()
    for one, other in combinations(range(6), 2):
        assert between[one, other] == pytest.approx(
            adjusted_rand_score(*labels[[one, other]][:, (labels[[one, other]] >= 0).all(axis=0)])
        )
    expected = [adjusted_rand_score(row[row >= 0], TRUTH[row >= 0]) for row in labels]
    assert piles.agreement(TRUTH) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_the_consensus_is_the_best_of_all_partitions(seed):
    answers = sorts_of(noisy_piles(np.arange(7) % 3, 12, seed=seed))
    piles = Piles.of(answers)
    every = (np.array([0, *rest]) for rest in product(*(range(min(n, 4)) for n in range(2, 8))))
    best = max(piles.agreement(labels).mean() for labels in every)
    assert piles.agreement(cluster(answers).labels).mean() >= best - 1e-9


@pytest.mark.parametrize("k", [1, 2, 4, 9, 24])
def test_a_given_k_is_kept(k):
    assert cluster(sorts_of(noisy_piles(TRUTH, 20)), k).k == k


def test_a_sort_written_as_pairs_is_a_sort():
    found = cluster(read_answers(Path(__file__).parents[1] / "files/inputs/sort-as-pairs.csv"), 4)
    assert found.method == "consensus" and adjusted_rand_score(found.labels, np.arange(12) // 3) == 1


def test_one_sort_is_one_answer_and_random_sorts_are_no_finding():
    assert cluster(sorts_of(TRUTH[None])).confidence.max() <= 0.5
    found = cluster(sorts_of(np.random.default_rng(0).integers(4, size=(30, 24))))
    assert found.structure == "none" and "only a guess" in found.notes[0]


@pytest.mark.slow
def test_confidence_foretells_how_many_items_are_misplaced():
    from explorer.metrics import misplaced

    runs = [cluster(sorts_of(noisy_piles(TRUTH, 10, 0.45, seed=seed)), 4) for seed in range(8)]
    wrong = sum(misplaced(TRUTH, found.labels).sum() for found in runs)
    assert 0 < wrong <= sum(found.expected_misplaced for found in runs)


def test_camps_are_found_only_where_there_are_two():
    def camps(*blocks):
        return find_camps(Piles.of(sorts_of(np.vstack(blocks))), np.random.default_rng(0))

    assert all(camps(noisy_piles(TRUTH, 30, 0.3, seed=seed)) is None for seed in range(10))
    assert camps(noisy_piles(TRUTH, 20), noisy_piles(TRUTH, 10, 1.0)) is None
    found = camps(noisy_piles(TRUTH, 20), noisy_piles(np.arange(24) // 8, 10, seed=1))
    assert found.of_person.tolist() == [0] * 20 + [1] * 10
    assert adjusted_rand_score(found.labels[1], np.arange(24) // 8) == 1


def test_an_item_between_two_groups_is_torn():
    labels = noisy_piles(TRUTH, 30, 0.05)
    labels[::2, 0] = labels[::2, 1]
    items = analyse_sorts(sorts_of(labels)).tables()["Items"]
    assert items.loc[items["torn"], "item"].tolist() == ["0"] and items["confidence"].idxmin() == 0


@pytest.mark.slow
def test_more_people_change_less():
    few, many = (analyse_sorts(sorts_of(noisy_piles(TRUTH, people, 0.5))) for people in (8, 80))
    assert many.changed_by_doubling < 0.5 < few.changed_by_doubling
    assert many.curve["items_placed_otherwise"].iloc[0] > many.curve["items_placed_otherwise"].iloc[-1]


def test_cuts_are_scipys():
    merges = linkage(np.random.default_rng(0).random((33, 1)) ** 4, "single")
    assert all(
        adjusted_rand_score(cut(merges, k), fcluster(merges, k, "maxclust")) == 1 for k in range(1, 34)
    )


@pytest.mark.slow
def test_the_map_is_as_good_as_scikit_learns(example):
    from sklearn.manifold import smacof

    wanted = example.study.tree.distances
    theirs = pdist(smacof(1 - example.similarity.share, n_init=4, random_state=0, eps=1e-6)[0])
    assert example.map.stress <= 1.02 * np.linalg.norm(theirs - wanted) / np.linalg.norm(wanted)


def test_complete_linkage_joins_at_the_least_alike_pair(example):
    heights = cophenet(example.similarity.tree("complete").merges)
    assert (heights >= example.study.tree.distances - 1e-12).all()


def test_names_are_merged_across_case(example):
    names = example.tables()["Pile names"].set_index("name")
    assert set(names.loc["Dairy", "spellings"].split("; ")) == {"Dairy", "dairy"}
    assert set(example.names.values()) == {
        "Vegetables",
        "Dairy",
        "Drinks",
        "Fruit",
        "Meat and fish",
        "Bakery",
    }
    assert "Fridge" in example.with_names({"Dairy": "Fridge"}).tables()["Items"]["cluster"].tolist()
    with pytest.raises(InputError, match="no group 'Toys'"):
        example.with_names({"Toys": "Games"})


def test_the_downloaded_matrix_gives_the_same_groups(example):
    again = cluster(read_answers(Upload("m.csv", table_bytes(example.tables()["Similarity matrix"]))))
    assert again.items == example.clustering.items and again.confidence is None
    assert adjusted_rand_score(again.labels, example.clustering.labels) == 1


def test_users_text_stays_text_in_the_report_and_the_pictures():
    from xml.etree.ElementTree import fromstring

    items = ["<script>x</script>", "a & b", "猫" * 80, "كلب\x01"]
    sorts = Answers.from_groupings([items] * 3, [["<b>", "<b>", "=1", "=1"]] * 3, "pqr", kind=3)
    analysis = analyse_sorts(sorts)
    assert "<script" not in (report := sort_report(analysis, "<script>")) and "&lt;b&gt;" in report
    assert all(fromstring(picture).tag.endswith("svg") for picture in sort_pictures(analysis).values())


def test_sorts_mixed_with_votes_are_refused():
    with pytest.raises(InputError, match="mix sorts with other questions"):
        cluster(sorts_of(TRUTH[None]).followed_by(Answers.from_groupings([("0", "1")], ["ll"])))


@pytest.mark.slow
def test_real_sorts_against_people_who_were_held_out(real_data):
    scores = np.array([held_out(read_answers(real_data / f"sorts/{name}.csv"))[:2] for name in SETS])
    assert scores[:, 0].mean() >= 0.37 and (scores[:, 0] >= scores[:, 1] - 0.04).all()
