"""A ground truth, given as each item's class or as pairs that match, and the pairwise scores against it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from explorer.core import InputError, counted
from explorer.data.answers import Answers
from explorer.data.two_tables import truth_about
from explorer.inputs import TruthLike, as_classes
from explorer.metrics.pairwise import PairScores, pairs_inside

Truth = pd.Series | Mapping[Any, object]
"""Each item's true class, by item id; or whether two items match, by pair of ids.

Pairs that are all True are the list of all matches: chains of them match too, and no other pair does.
"""


def is_pairs(truth: Truth) -> bool:
    return _series(truth).index.nlevels == 2


def gives_classes(truth: Truth) -> bool:
    """False for pairs that are marked as matches or not, which say nothing about any other pair."""
    return not is_pairs(truth) or bool(_series(truth).all())


def true_classes(items: tuple[str, ...], truth: TruthLike) -> pd.Series:
    """The class of each item, missing where the truth has none. Of pairs, each chain of matches is a class."""
    truth = truth_about(items, as_classes(truth, items))
    known = _chains(truth) if is_pairs(truth) else _series(truth).rename(index=str)
    if known.index.has_duplicates:
        raise InputError(f"The truth lists item {known.index[known.index.duplicated()][0]!r} twice.")
    classes = known.reindex(list(items))
    if classes.isna().all():
        raise InputError(
            f"The truth names none of the answers' items: it has {list(known.index[:3])}, they have "
            f"{list(items[:3])}. Ids are compared as text, so 007 is not 7."
            + " For two tables, give the truth the answers' columns, or write its ids as table:id."
            * (":" in items[0])
        )
    if is_pairs(truth) and gives_classes(truth):
        return classes.where(classes.notna(), classes.index.to_numpy())
    return classes


def pair_scores(
    items: tuple[str, ...], labels: np.ndarray, truth: Truth, answers: Answers | None = None
) -> PairScores:
    """See `Clustering.score_pairs`. An item with a negative label, or with none, matches nothing."""
    truth = truth_about(items, _series(truth))
    classes = true_classes(items, truth).dropna()
    if is_pairs(truth):
        chains = _chains(truth)
        classes = pd.concat([classes, chains[~chains.index.isin(classes.index)]])
    ids, true = classes.index, pd.factorize(classes)[0]
    found = np.append(labels, -1)[pd.Index(items).get_indexer(ids)]
    found = np.where(found >= 0, found, -1 - np.arange(len(ids)))
    asked = np.empty((2, 0), int) if answers is None else _asked(answers, ids)

    if gives_classes(truth):
        counts = pairs_inside(true, found), pairs_inside(found), pairs_inside(true)
        over, matches_asked = f"all pairs of {counted(len(ids), 'item')}", np.equal(*true[asked]).sum()
    else:
        ends, match = _marked(truth)
        listed = np.sort(ids.get_indexer(pd.Index(ends.ravel())).reshape(ends.shape), axis=0)
        together = np.equal(*found[listed])
        counts = int((together & match).sum()), int(together.sum()), int(match.sum())
        over = f"the {counted(len(match), 'pair')} that the truth lists"
        matches_asked = np.isin([len(ids), 1] @ listed[:, match], [len(ids), 1] @ asked).sum()
    return PairScores(*counts, over, None if answers is None else counts[2] - int(matches_asked))


def share_wrong(pairs: pd.Series, truth: Truth) -> float | None:
    """Of the `pairs` that marked pairs also list, the share that says otherwise. Both are by pair of ids."""
    truth = truth_about(list(pairs.index.to_frame().to_numpy().ravel()), _series(truth))
    said, true = (
        pd.Series(match, pd.MultiIndex.from_arrays(list(ends)))
        for ends, match in map(_marked, (pairs, truth))
    )
    said, true = said.align(true, join="inner")
    return float((said != true).mean()) if len(said) else None


def _series(truth: Truth) -> pd.Series:
    return pd.Series(truth, dtype=object)


def _marked(truth: Truth) -> tuple[np.ndarray, np.ndarray]:
    """The (2, pairs) ids of the distinct pairs, each in sorted order, and whether they match."""
    marks = _series(truth)
    if not marks.isin([True, False]).all():
        raise InputError("A truth by pairs of items needs True or False for each pair.")
    ends = np.sort([marks.index.get_level_values(end).astype(str).to_numpy(object) for end in (0, 1)], axis=0)
    pairs = pd.DataFrame({"one": ends[0], "other": ends[1], "match": marks.to_numpy(bool)})
    pairs = pairs[pairs["one"] != pairs["other"]].drop_duplicates()
    if len(twice := pairs[pairs.duplicated(["one", "other"])]):
        raise InputError(f"The truth lists {tuple(twice.iloc[0, :2])} both as a match and as none.")
    return pairs[["one", "other"]].to_numpy(object).T, pairs["match"].to_numpy()


def _chains(truth: Truth) -> pd.Series:
    """For each item that the pairs name, the first of the items that matches link it to."""
    ends, match = _marked(truth)
    codes, ids = pd.factorize(ends.ravel())
    links = sparse.coo_array(
        (match[match], tuple(codes.reshape(ends.shape)[:, match])), shape=(len(ids),) * 2
    )
    chain = connected_components(links, directed=False)[1]
    return pd.Series(ids[np.unique(chain, return_index=True)[1]][chain], pd.Index(ids, dtype=object), object)


def _asked(answers: Answers, ids: pd.Index) -> np.ndarray:
    """The (2, pairs) distinct pairs of `ids` that the answers compare, as positions with the lower first."""
    votes, place = answers.pairs(), ids.get_indexer(pd.Index(answers.items))
    low, high = np.sort([place[votes.first], place[votes.second]], axis=0)
    return np.array(np.divmod(np.unique((low * len(ids) + high)[low >= 0]), len(ids)))
