"""The next batch for small clusters or none, and what was skipped."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from explorer.crowd import Answers, Clustering, cluster, next_queries
from tests.crowd.second_round import SecondRound


def sets(queries):
    return {frozenset(query) for query in np.asarray(queries).tolist()}


def chain(structure, skipped=None):
    """0 and 1 surely match, 2 may match 1, and 3 and 4 surely match neither. 5 to 11 were never shown."""
    pairs, match = np.array([[0, 1], [1, 2], [2, 3], [3, 4]]), [1, 0.45, 0, 0]
    answers = Answers(
        tuple("abcdefghijkl"), pairs, np.array([[0, 0], [0, 0], [0, 1], [0, 1]]), skipped=skipped
    )
    labels, confidence = np.array([0, 0, 1, 2, 3]), np.array([1, 1, 0.55, 1, 1])
    probabilities = np.eye(4)[labels] * 0.96 + 0.01
    found = Clustering(
        answers.items[:5],
        labels,
        confidence=confidence,
        probabilities=probabilities if structure == "large clusters" else sparse.csr_array(probabilities),
        structure=structure,
        matches=sparse.coo_array((match, tuple(pairs.T)), shape=(5, 5)),
    )
    return answers, found.over(answers.items)


def test_a_doubtful_link_is_asked_again_and_its_chain_closed():
    answers, found = chain("small clusters")
    batch = next_queries(answers, 2, clustering=found)
    assert sets(batch.queries) == sets([(1, 2), (0, 2)])
    assert batch.expected_fixes is None
    assert "cannot be forecast" in batch.verdict()
    assert sets(next_queries(answers, 1, size=3, clustering=found).queries) == sets([(0, 1, 2)])


def test_without_structure_unseen_items_come_first_and_nothing_is_repeated():
    answers, found = chain("none")
    batch = next_queries(answers, 6, clustering=found)
    assert set(range(5, 12)) <= set(batch.queries.ravel())
    assert not sets(batch.queries) & sets(answers.queries)
    assert batch.expected_fixes is None


@pytest.mark.parametrize("structure", ["small clusters", "large clusters", "none"])
@pytest.mark.parametrize("size", [2, 3])
def test_all_queries_but_the_skipped_ones_can_be_offered(structure, size):
    skipped = np.array([[2, 1, -1], [0, 7, -1], [0, 7, -1], [2, 0, 1], [9, 10, 11]])
    answers, found = chain(structure, skipped)
    barred = sets([query[:size] for query in skipped if (query >= 0).sum() == size])
    new = sets(list(combinations(range(12), size))) - sets(answers.queries)
    batch = next_queries(answers, 300, size=size, clustering=found)
    # The only doubtful pair was skipped, so nothing is asked again.
    assert sets(batch.queries) == new - barred and len(batch) == len(new - barred)
    assert sets(next_queries(answers, 300, size=size, clustering=found, ask_skipped=True).queries) >= new


@pytest.mark.slow
def test_doubtful_pairs_put_more_right_than_pairs_asked_again_at_random():
    chosen = at_random = 0
    for seed in range(2):
        study = SecondRound(400, sizes=(1, 2, 3), error=0.15, difficulty=0.5, seed=seed)
        batch = next_queries(study.first, 150, clustering=cluster(study.first))
        blind = np.random.default_rng(seed).permutation(study.pairs)[:150]
        chosen += study.misplaced(cluster(study.after(batch.queries)))
        at_random += study.misplaced(cluster(study.after(blind)))
    assert chosen < at_random
