"""How far to trust a clustering, without a ground truth. Clusters are called as in `Clustering.to_frame`."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import InputError
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.clustering import Clustering
from explorer.data.answers import Answers
from explorer.inputs import AnswersLike, as_answers

SURE = 0.99
DOUBTFUL = 0.8
"""An item or a pair is doubtful if it is less sure than this."""
ALIKE = 0.6
"""Two clusters are hard to tell apart where "same" between them is this share of "same" inside."""
HARD, UNCLEAR, DISTINCT = "hard to tell apart", "too few answers", "distinct"
Names = Mapping[int, str] | None


def cluster_names(clustering: Clustering, names: Names = None) -> np.ndarray:
    """Indexed by label, so that -1 gives "outlier" and -2 an empty name."""
    spelled = [(names or {}).get(label) or own for label, own in clustering.names.items()]
    return np.array([*spelled, "", "outlier"], dtype=object)


def is_doubtful(probability: np.ndarray, together: np.ndarray, sure: float = DOUBTFUL) -> np.ndarray:
    """A mask of the pairs whose verdict, `together` or not, is less than `sure`."""
    return np.where(together, probability, 1 - probability) < sure


def cluster_probabilities(clustering: Clustering, names: Names = None) -> pd.DataFrame:
    """`item`, and a column `p(name)` for each cluster."""
    probabilities, columns = _probabilities(clustering, names)
    if sparse.issparse(probabilities):
        raise InputError(
            f"A table of {len(clustering.items):,} items by {len(columns):,} clusters would be too large. "
            "Use the uncertain items or the match probabilities instead."
        )
    frame = pd.DataFrame(probabilities.astype(float).round(4), columns=[f"p({name})" for name in columns])
    frame.insert(0, "item", list(clustering.items))
    return frame


def uncertain_items(clustering: Clustering, names: Names = None, below: float = SURE) -> pd.DataFrame:
    """List the items whose cluster is in doubt.

    Parameters
    ----------
    clustering : a result of the likelihood method.
    names : your names for clusters, by label.
    below : the confidence under which an item is listed.

    Returns
    -------
    A row an item, least certain first, with its next most likely cluster.
    """
    probabilities, columns = _probabilities(clustering, names)
    confidence = np.asarray(clustering.confidence, float)
    rows = np.flatnonzero(confidence < below)
    rows = rows[np.argsort(confidence[rows], kind="stable")]
    own, entries = clustering.labels[rows], sparse.coo_array(probabilities[rows])
    others = sparse.csr_array(
        (entries.data * (entries.col != own[entries.row] % len(columns)), entries.coords), shape=entries.shape
    )
    chance, runner_up = (
        (others.max(axis=1).toarray().ravel(), others.argmax(axis=1)) if len(rows) else (rows, rows)
    )
    return pd.DataFrame(
        {
            "item": np.array(clustering.items, dtype=object)[rows],
            "cluster": columns[own],
            "confidence": confidence[rows].round(4),
            "runner_up": np.where(chance > 0, columns[runner_up], ""),
            "runner_up_probability": chance.astype(float).round(4),
        }
    )


def match_probabilities(answers: AnswersLike, clustering: Clustering) -> pd.DataFrame:
    """Give every pair that was asked about its chance of being a match: of sharing a cluster.

    Parameters
    ----------
    answers : what people said.
    clustering : the likelihood method's result for these answers.

    Returns
    -------
    `item_a,item_b,probability,together,said_same,said_different`, the most doubtful pair first. `together` is whether
    the clustering joins the two. The probability draws on the workers' error rates and on the other pairs.
    Graded pairs also have their mean `grade`, from 0 to 1, and each grade counts as said for its side of the middle.

    Examples
    --------
    >>> from explorer.crowd import cluster
    >>> answers = Answers.from_groupings(["ab", "bc"] * 4, ["ll", "lm"] * 4)
    >>> pairs = match_probabilities(answers, cluster(answers))
    >>> pairs.sort_values("item_a")[["item_a", "item_b", "together"]].to_numpy().tolist()
    [['a', 'b', True], ['b', 'c', False]]
    """
    answers = as_answers(answers)
    if clustering.matches is None:
        raise InputError(
            f"Only the likelihood method gives probabilities; this is the {clustering.method} method."
        )
    asked, labels = AskedPairs.of(answers), _labels(answers, clustering)
    matches = sparse.csr_array(clustering.over(answers.items).matches)
    probability = matches[asked.first, asked.second].astype(float).clip(0, 1)
    ids, together = np.array(answers.items, dtype=object), asked.together(labels)
    frame = pd.DataFrame(
        {
            "item_a": ids[asked.first],
            "item_b": ids[asked.second],
            "probability": probability.round(4),
            "together": together,
            "said_same": asked.counts[0],
            "said_different": asked.counts[1],
        }
    )
    if answers.shares is not None:
        frame["grade"] = pd.Series(answers.shares[asked.answer]).groupby(asked.pair).mean().round(4)
    return frame.iloc[np.argsort(-np.abs(together - probability), kind="stable")].reset_index(drop=True)


def answers_behind(
    answers: AnswersLike, clustering: Clustering, items: Iterable[str], names: Names = None
) -> pd.DataFrame:
    """Show what was said about some items.

    Parameters
    ----------
    answers : what people said.
    clustering : the result for these answers.
    items : the ids to look up.
    names : your names for clusters, by label.

    Returns
    -------
    A row for each time that one of `items` was compared with another item; `query` counts answers from 1.
    """
    answers = as_answers(answers)
    clusters = cluster_names(clustering, names)[_labels(answers, clustering)]
    wanted = pd.Index(
        list(dict.fromkeys(map(str, items if pd.api.types.is_list_like(items) else [items]))), dtype=object
    )
    rank = wanted.get_indexer(pd.Index(answers.items))
    queries = np.flatnonzero(np.append(rank >= 0, False)[answers.queries].any(axis=1))
    pairs = answers.take(queries).pairs()
    one, other = np.r_[pairs.first, pairs.second], np.r_[pairs.second, pairs.first]
    same, query = np.tile(pairs.same, 2), np.tile(queries[pairs.answer], 2)
    kept = np.flatnonzero(rank[one] >= 0)
    kept = kept[np.lexsort((query[kept], rank[one[kept]]))]
    ids = np.array(answers.items, dtype=object)
    frame = pd.DataFrame(
        {
            "item": ids[one[kept]],
            "other_item": ids[other[kept]],
            "other_cluster": clusters[other[kept]],
            "answer": np.where(same[kept], "same", "different"),
            "query": query[kept] + 1,
        }
    )
    if answers.workers is not None:
        frame["worker"] = np.array(answers.worker_ids, dtype=object)[answers.workers[query[kept]]]
    return frame


def confusable_clusters(answers: AnswersLike, clustering: Clustering, names: Names = None) -> pd.DataFrame:
    """Find the clusters that people mix up.

    Parameters
    ----------
    answers : what people said.
    clustering : the result for these answers.
    names : your names for clusters, by label.

    Returns
    -------
    For every two clusters that were compared, the share of "same" inside each and between; most alike first.
    `likeness` is the share between over the lower share inside. The `verdict` is "hard to tell apart" from a
    likeness of 0.6 on, given 10 pairs between; else "distinct" where the shares are two standard errors apart; else
    "too few answers". The clusters were fitted to the same answers, so likeness errs on the low side.
    """
    answers = as_answers(answers)
    labels, pairs, k = _labels(answers, clustering).astype(np.int64), answers.pairs(), max(clustering.k, 1)
    low, high = np.sort([labels[pairs.first], labels[pairs.second]], axis=0)
    cells, cell = np.unique((low * k + high)[low >= 0], return_inverse=True)
    asked = np.bincount(cell, minlength=len(cells))
    share = np.bincount(cell, pairs.same[low >= 0], len(cells)) / asked
    a, b = np.divmod(cells, k)
    inside, asked_inside, own = np.full(k, np.nan), np.zeros(k), a == b
    inside[a[own]], asked_inside[a[own]] = share[own], asked[own]
    a, b, between, asked = a[~own], b[~own], share[~own], asked[~own]
    looser = np.where((inside[a] <= inside[b]) | np.isnan(inside[b]), a, b)
    with np.errstate(divide="ignore", invalid="ignore"):
        likeness = np.where(inside[looser] > 0, between / inside[looser], np.nan)
        # A share's variance is at most 1/4 an answer.
        error = np.sqrt(0.25 / asked + 0.25 / asked_inside[looser])
    clear = inside[looser] - between > 2 * error
    verdict = np.select([(likeness >= ALIKE) & (asked >= 10), clear], [HARD, DISTINCT], UNCLEAR)
    spelled = cluster_names(clustering, names)
    frame = pd.DataFrame(
        {
            "cluster_a": spelled[a],
            "cluster_b": spelled[b],
            "same_inside_a": inside[a],
            "same_inside_b": inside[b],
            "same_between": between,
            "pairs_between": asked,
            "likeness": likeness,
            "verdict": verdict,
        }
    )
    return frame.sort_values("likeness", ascending=False, kind="stable", ignore_index=True).round(4)


def _probabilities(clustering: Clustering, names: Names) -> tuple[np.ndarray | sparse.csr_array, np.ndarray]:
    if clustering.probabilities is None:
        raise InputError(
            f"Only the likelihood method gives probabilities; this is the {clustering.method} method."
        )
    columns = np.delete(cluster_names(clustering, names), -2)
    return clustering.probabilities, columns[: clustering.probabilities.shape[1]]


def _labels(answers: Answers, clustering: Clustering) -> np.ndarray:
    """The clustering's labels in the order of the answers' items."""
    if answers.items == clustering.items:
        return clustering.labels
    rows = pd.Index(clustering.items).get_indexer(pd.Index(answers.items))
    if (rows < 0).any():
        raise InputError(
            f"The clustering has no item {answers.items[rows.argmin()]!r}: it is of other answers."
        )
    return clustering.labels[rows]
