"""The tables of a sort's analysis."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from explorer.analysis.sorts.names import suggested
from explorer.analysis.sorts.roster import RULES
from explorer.analysis.sorts.segments import SIGNIFICANT, SegmentComparison
from explorer.analysis.sorts.study import SortFindings
from explorer.crowd.sorts.similarity import Similarity
from explorer.crowd.trust import cluster_names
from explorer.data.people import beside

_TORN_SHARE, _TORN_CHANCE = 2 / 3, 0.2
"""An item is torn if people put it with a second group this often, against its own, or so many resamples do."""
_FEWEST_PAIRS_DIFFERENCE = 0.25
_MOST_CATEGORIES, _FEWEST_OWN_NAMES = 200, 4
_CAMPS = ("camp_1", "camp_2")
OTHER = "Other or no name"


def makers(analysis: SortFindings, to_read: bool = False) -> dict[str, Callable[[], pd.DataFrame]]:
    """Matrices for people `to_read` have each row's group and text after its numbers. `read_answers` skips those."""
    named, whole = analysis.pile_names is not None, analysis.curve is not None
    offered: dict[str, tuple[Callable[..., Any], bool]] = {
        "Groups": (groups, True),
        "Items": (items, True),
        "Similarity matrix": (partial(shares, to_read=to_read), True),
        "Similarity counts": (partial(counts, to_read=to_read), analysis.similarity.together is not None),
        "Tree": (merges, True),
        "Map": (places, True),
        "Names for the groups": (group_names, named),
        "Pile names": (pile_names, named),
        "Similar names": (similar_names, named),
        "Categories": (categories, named),
        "Items by pile name": (placements, named),
        "People": (people, whole),
        "Camps' groups": (camp_groups, analysis.camps is not None),
        "Camps' differences": (camp_differences, analysis.camps is not None),
        "Segments' groups": (segment_groups, analysis.comparison is not None),
        "Segments' differences": (segment_differences, analysis.comparison is not None),
        "More people": (more_people, whole),
    }
    return {title: partial(make, analysis) for title, (make, possible) in offered.items() if possible}


def group_titles(analysis: SortFindings) -> np.ndarray:
    return cluster_names(analysis.clustering, analysis.names)[: analysis.clustering.k]


def group_title(analysis: SortFindings, label: int) -> str:
    """For where a bare number would not be understood."""
    if label in analysis.names:
        return analysis.names[label]
    return f"Group {label + 1}" if label >= 0 else str(cluster_names(analysis.clustering, {})[label])


def affinity(analysis: SortFindings) -> np.ndarray:
    """(items, groups): the item's mean similarity to the group's other items; NaN if there are none."""
    members = np.eye(analysis.clustering.k)[analysis.clustering.labels]
    others = members.sum(axis=0) - members
    return np.asarray((analysis.similarity.share @ members - members) / np.where(others > 0, others, np.nan))


def branches(analysis: SortFindings) -> np.ndarray:
    """The tree's cut into as many branches as there are groups, each under the label of the matching group."""
    labels, k = analysis.clustering.labels, analysis.clustering.k
    cut = analysis.study.tree.cut(k)
    shared = np.bincount(cut * k + labels, minlength=k * k).reshape(k, k)
    return np.asarray(linear_sum_assignment(shared, maximize=True)[1][cut])


def groups(analysis: SortFindings) -> pd.DataFrame:
    found, labels = analysis.clustering, analysis.clustering.labels
    own = affinity(analysis)[np.arange(len(labels)), labels]
    table = pd.DataFrame(
        {"group": np.arange(found.k) + 1, "name": [analysis.names.get(label, "") for label in range(found.k)]}
    )
    table["size"], table["together"] = found.sizes, (np.bincount(labels, own) / found.sizes).round(4)
    if analysis.stability is not None:
        table["stability"] = analysis.stability.groups.round(4)
    ids = np.array(analysis.cards.captions, object)[analysis.order]
    table["items"] = ["; ".join(ids[labels[analysis.order] == label]) for label in range(found.k)]
    return table


def items(analysis: SortFindings) -> pd.DataFrame:
    """In the items' own order. `with_own` and `with_second` are mean similarities."""
    found, titles, alike = analysis.clustering, group_titles(analysis), affinity(analysis)
    rows, labels = np.arange(len(found.labels)), found.labels
    own, elsewhere = alike[rows, labels], np.where(labels[:, None] == np.arange(found.k), 0, alike)
    second, torn = elsewhere.argmax(axis=1), np.zeros(len(rows), bool)
    if isinstance(found.probabilities, np.ndarray):
        chances = found.probabilities if analysis.stability is None else analysis.stability.chances
        chances = np.where(labels[:, None] == np.arange(found.k), 0, chances[:, : found.k])
        torn = chances.max(axis=1) >= _TORN_CHANCE
        second = np.where(torn, chances.argmax(axis=1), second)
    with_second = elsewhere[rows, second]
    table = found.to_frame(analysis.names)
    table["with_own"] = own.round(4)
    table["second"] = np.where((with_second > 0) | torn, titles[second], "")
    table["with_second"] = with_second.round(4)
    table["torn"] = torn | ((with_second > 0) & (with_second >= _TORN_SHARE * own))
    table["branch"] = titles[branches(analysis)]
    if analysis.study.piles is not None:
        table["sorted_by"] = analysis.similarity.shown.diagonal()
    return _with_texts(analysis, table)


def _with_texts(analysis: SortFindings, table: pd.DataFrame, last: bool = False) -> pd.DataFrame:
    """Next to the column `item`, or `last`."""
    cards, ids = analysis.cards.items, list(table.columns).index("item")
    if cards.has_texts:
        texts = list(map(cards.text, table.iloc[:, ids]))
        table.insert(table.shape[1] if last else ids + 1, "text", texts, allow_duplicates=True)
    return table


def shares(analysis: SortFindings, to_read: bool) -> pd.DataFrame:
    share = analysis.similarity.share.round(4)
    blank = False if analysis.study.is_modelled else analysis.similarity.unseen
    return _square(analysis, np.where(blank, np.nan, share), to_read)


def counts(analysis: SortFindings, to_read: bool) -> pd.DataFrame:
    together = np.asarray(analysis.similarity.together).astype(object)
    return _square(analysis, np.where(analysis.similarity.unseen, "", together), to_read)


def _square(analysis: SortFindings, values: np.ndarray, to_read: bool) -> pd.DataFrame:
    ids = [analysis.similarity.items[position] for position in analysis.order]
    table = pd.DataFrame(values[np.ix_(analysis.order, analysis.order)], pd.Index(ids, name="item"), ids)
    table = table.reset_index(allow_duplicates=True)
    if not to_read:
        return table
    titles = [group_title(analysis, label) for label in analysis.clustering.labels[analysis.order]]
    table.insert(table.shape[1], "group", titles, allow_duplicates=True)
    return _with_texts(analysis, table, last=True)


def merges(analysis: SortFindings) -> pd.DataFrame:
    """`group` is the one that holds all items of the joined branch, if any does."""
    steps, titles = analysis.study.tree.merges, list(group_titles(analysis)[analysis.clustering.labels])
    for left, right in steps[:, :2].astype(int):
        titles.append(titles[left] if titles[left] == titles[right] else "")
    nodes = np.array([*analysis.cards.captions, *(f"step {step + 1}" for step in range(len(steps)))], object)
    one, other = nodes[steps[:, :2].astype(int)].T
    table = {"step": np.arange(len(steps)) + 1, "joins": one, "with": other}
    table |= {"similarity": (1 - steps[:, 2]).round(4), "size": steps[:, 3].astype(int)}
    return pd.DataFrame(table | {"group": titles[len(steps) + 1 :]})


def places(analysis: SortFindings) -> pd.DataFrame:
    x, y = analysis.map.places.round(4).T
    table = analysis.clustering.to_frame(analysis.names)[["item", "cluster"]].assign(x=x, y=y)
    return _with_texts(analysis, table)


def group_names(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.name_candidates is not None
    table = analysis.name_candidates.sort_values("label", kind="stable").round(2)
    return table.assign(label=table["label"] + 1).rename(columns={"label": "group"})


def pile_names(analysis: SortFindings) -> pd.DataFrame:
    """`agreement` is 1 if everybody who used a name put the same items under it."""
    names = analysis.pile_names
    assert names is not None
    people, placed = names.uses.groupby("name")["person"].nunique(), names.placements.groupby("name")
    spellings = pd.Series(list(names.name_of)).groupby(list(names.name_of.values())).agg("; ".join)
    table = pd.DataFrame(
        {
            "people": people,
            "spellings": spellings[people.index],
            "items": placed.size(),
            "agreement": (placed["people"].mean() / people).round(4),
        }
    )
    return table.sort_values("people", ascending=False, kind="stable").rename_axis("name").reset_index()


def placements(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.placements is not None
    return _with_texts(analysis, analysis.placements.copy())


def similar_names(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.pile_names is not None
    return analysis.pile_names.suggestions.copy()


def category_grid(analysis: SortFindings, most: int) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The names, their `PileNames.grid`, and the items in the order of their most common name.

    All given categories come first, then the groups' best names, and then the most common, up to `most` in all.
    """
    assert analysis.pile_names is not None and analysis.name_candidates is not None
    given = analysis.pile_names.given
    of_groups = suggested(analysis.name_candidates, {}).values()
    own = [name for name in dict.fromkeys([*of_groups, *pile_names(analysis)["name"]]) if name not in given]
    names = [*given, *own[: max(most - len(given), _FEWEST_OWN_NAMES)]]
    grid = analysis.pile_names.grid(names)
    named = grid[:, :-1]
    return (
        names,
        grid,
        np.lexsort((-named.max(axis=1), np.where(named.any(axis=1), named.argmax(axis=1), len(names)))),
    )


def categories(analysis: SortFindings) -> pd.DataFrame:
    """In per cent of the people who sorted the item."""
    names, grid, order = category_grid(analysis, _MOST_CATEGORIES)
    table = pd.DataFrame(
        (100 * grid).round(1), pd.Index(analysis.similarity.items, name="item"), [*names, OTHER]
    )
    table = table if grid[:, -1].any() else table.iloc[:, :-1]
    return _with_texts(analysis, table.iloc[order].reset_index(allow_duplicates=True))


def people(analysis: SortFindings) -> pd.DataFrame:
    """Everybody: the most typical first, and last those who were left out. Agreements are adjusted Rand indices."""
    roster, piles, with_others = analysis.study.roster, analysis.study.piles, analysis.study.agreement
    assert roster is not None and piles is not None and with_others is not None
    everybody, counted = roster.everybody, np.flatnonzero(roster.counts)
    table = pd.DataFrame(
        {"person": everybody.people, "piles": everybody.pile_counts, "items": roster.items_sorted}
    )
    table["with_others"] = with_others.round(4) + 0.0
    table["with_groups"] = pd.Series(piles.agreement(analysis.clustering.labels).round(4) + 0.0, counted)
    if analysis.camps is not None:
        table["camp"] = pd.Series(analysis.camps.of_person + 1, counted, "Int64" if roster.left_out else int)
    table["with_nearest"] = roster.nearest.round(4) + 0.0
    if not np.isnan(roster.time_taken).all():
        table["relative_time"] = roster.time_taken.round(2)
    table["flags"] = ["; ".join(compress(RULES, row)) for row in zip(*roster.flags.values(), strict=True)]
    table["left_out"] = roster.reasons
    table = beside(table, roster.details)
    return table.iloc[np.lexsort((-table["with_others"], ~roster.counts))]


def more_people(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.curve is not None
    return analysis.curve.round(4)


def camp_groups(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.camps is not None
    return _groups_by_side(analysis, _CAMPS, analysis.camps.labels)


def segment_groups(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.comparison is not None
    return _groups_by_side(analysis, _segment_columns(analysis.comparison), analysis.comparison.labels)


def camp_differences(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.camps is not None
    return _differences(analysis, _CAMPS, analysis.camps.similarities)


def segment_differences(analysis: SortFindings) -> pd.DataFrame:
    """`p` is corrected for looking at every pair."""
    found = analysis.comparison
    assert found is not None
    return _differences(analysis, _segment_columns(found), found.similarities, found.difference.of_pairs)


def _segment_columns(comparison: SegmentComparison) -> list[str]:
    return [f"{comparison.column}: {title}" for title in comparison.titles]


def _groups_by_side(
    analysis: SortFindings, sides: Sequence[str], labels: Sequence[np.ndarray]
) -> pd.DataFrame:
    numbers = (
        own + 1 if own.min() >= 0 else pd.Series(own + 1, dtype="Int64").mask(own < 0) for own in labels
    )
    columns = dict(zip(sides, numbers, strict=True))
    return _with_texts(analysis, pd.DataFrame({"item": analysis.similarity.items, **columns}))


def _differences(
    analysis: SortFindings, sides: Sequence[str], matrices: Sequence[Similarity], p: np.ndarray | None = None
) -> pd.DataFrame:
    """The pairs that one side joins much more often than the other, the clearest first."""
    (one, other), ids = matrices, np.array(analysis.similarity.items, object)
    difference = np.abs(one.share - other.share) * ~(one.unseen | other.unseen)
    chance = np.ones_like(difference) if p is None else p
    pairs = np.nonzero(np.triu((difference >= _FEWEST_PAIRS_DIFFERENCE) | (chance <= SIGNIFICANT), 1))
    table = pd.DataFrame({"item_a": ids[pairs[0]], "item_b": ids[pairs[1]]})
    table[sides[0]], table[sides[1]] = one.share[pairs].round(4), other.share[pairs].round(4)
    if p is not None:
        table["p"] = p[pairs].round(3)
    return table.iloc[np.lexsort((-difference[pairs], chance[pairs]))].reset_index(drop=True)


def names_among(analysis: SortFindings, people: np.ndarray, labels: np.ndarray) -> list[str] | None:
    """For each item, what the people in a mask call its group in `labels`."""
    if analysis.pile_names is None:
        return None
    named = suggested(analysis.pile_names.among(people).for_groups(labels), {})
    return [named.get(label, "") for label in labels]
