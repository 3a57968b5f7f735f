import numpy as np
import pytest
from scipy import sparse

from explorer.analysis.findings import headline, outcome
from explorer.crowd import Clustering
from explorer.metrics import score


def clustering(labels, **details):
    items = tuple(map(str, range(len(labels))))
    return Clustering(items, np.array(labels), "likelihood", confidence=np.ones(len(labels)), **details)


@pytest.mark.parametrize(
    ("details", "start"),
    [
        ({"structure": "small clusters", "contradicted": True}, "This result contradicts the answers."),
        ({"structure": "none", "contradicted": True}, "This result contradicts the answers."),
        ({"structure": "none"}, "No structure shows"),
    ],
)
def test_a_result_that_is_no_finding_claims_no_clusters_and_no_confidence(details, start):
    found = clustering([0, 0, 1, 2, 3], **details)
    assert headline(found).startswith(start)
    assert not any(letter.isdigit() for letter in headline(found) + outcome(found, None, "mine"))
    assert headline(found, score([0, 0, 1, 1, 2], found.labels)).endswith("1 of 5 items are misplaced.")


def test_matching_is_told_in_records_duplicates_and_doubtful_pairs():
    pairs = sparse.coo_array(([0.99, 0.6, 0.3, 0.1], ([0, 2, 4, 1], [1, 3, 5, 2])), shape=(8, 8))
    found = clustering([0, 0, 1, 1, 2, 3, -1, -2], structure="small clusters", matches=pairs)
    assert headline(found).startswith("7 records: 2 groups of duplicates, and 3 alone. 2 doubtful pairs;")


def test_a_few_piles_of_cards_are_not_called_duplicates():
    found = clustering(np.repeat(range(8), 5), structure="small clusters")
    assert headline(found) == "Found 8 clusters; expect fewer than 1 of 40 items to be misplaced."
