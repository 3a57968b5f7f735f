"""The tables of a sort's analysis."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from explorer.analysis.sorts.names import suggested
from explorer.analysis.sorts.study import SortFindings
from explorer.crowd.trust import cluster_names

_TORN_SHARE, _TORN_CHANCE = 2 / 3, 0.2
"""An item is torn if people put it with a second group this often, against its own, or so many resamples do."""
_FEWEST_PAIRS_DIFFERENCE = 0.25


def makers(analysis: SortFindings) -> dict[str, Callable[[], pd.DataFrame]]:
    named, whole = analysis.placements is not None, analysis.curve is not None
    offered = {
        "Groups": (groups, True),
        "Items": (items, True),
        "Similarity matrix": (shares, True),
        "Similarity counts": (counts, analysis.similarity.together is not None),
        "Tree": (merges, True),
        "Map": (places, True),
        "Names for the groups": (group_names, named),
        "Pile names": (pile_names, named),
        "Items by pile name": (lambda _: analysis.placements, named),
        "People": (people, whole),
        "Camps' groups": (camp_groups, analysis.camps is not None),
        "Camps' differences": (camp_differences, analysis.camps is not None),
        "More people": (more_people, whole),
    }
    return {title: partial(make, analysis) for title, (make, possible) in offered.items() if possible}  # type: ignore[misc]


def group_titles(analysis: SortFindings) -> np.ndarray:
    return cluster_names(analysis.clustering, analysis.names)[: analysis.clustering.k]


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
    ids = np.array(found.items, object)[analysis.order]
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
    return table


def shares(analysis: SortFindings) -> pd.DataFrame:
    share = analysis.similarity.share.round(4)
    blank = False if analysis.study.is_modelled else analysis.similarity.unseen
    return _square(analysis, np.where(blank, np.nan, share))


def counts(analysis: SortFindings) -> pd.DataFrame:
    together = np.asarray(analysis.similarity.together).astype(object)
    return _square(analysis, np.where(analysis.similarity.unseen, "", together))


def _square(analysis: SortFindings, values: np.ndarray) -> pd.DataFrame:
    ids = [analysis.similarity.items[position] for position in analysis.order]
    table = pd.DataFrame(values[np.ix_(analysis.order, analysis.order)], pd.Index(ids, name="item"), ids)
    return table.reset_index(allow_duplicates=True)


def merges(analysis: SortFindings) -> pd.DataFrame:
    steps = analysis.study.tree.merges
    nodes = np.array(
        [*analysis.similarity.items, *(f"step {step + 1}" for step in range(len(steps)))], object
    )
    one, other = nodes[steps[:, :2].astype(int)].T
    table = {"step": np.arange(len(steps)) + 1, "joins": one, "with": other}
    return pd.DataFrame(table | {"similarity": (1 - steps[:, 2]).round(4), "size": steps[:, 3].astype(int)})


def places(analysis: SortFindings) -> pd.DataFrame:
    x, y = analysis.map.places.round(4).T
    return analysis.clustering.to_frame(analysis.names)[["item", "cluster"]].assign(x=x, y=y)


def group_names(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.name_candidates is not None
    table = analysis.name_candidates.sort_values("label", kind="stable").round(2)
    return table.assign(label=table["label"] + 1).rename(columns={"label": "group"})


def pile_names(analysis: SortFindings) -> pd.DataFrame:
    """`agreement` is 1 if all piles of a name hold the same items."""
    assert analysis.study.pile_names is not None and analysis.placements is not None
    uses, placed = analysis.study.pile_names.uses.groupby("name"), analysis.placements.groupby("name")
    table = pd.DataFrame(
        {
            "people": uses["person"].nunique(),
            "spellings": uses["spelling"].agg(lambda own: "; ".join(dict.fromkeys(own))),
            "items": placed.size(),
            "agreement": (placed["people"].mean() / uses.size()).round(4),
        }
    )
    return table.sort_values("people", ascending=False, kind="stable").reset_index()


def people(analysis: SortFindings) -> pd.DataFrame:
    """The most typical first. Agreements are adjusted Rand indices."""
    piles = analysis.study.piles
    assert piles is not None and analysis.agreement is not None
    table = pd.DataFrame(
        {
            "person": piles.people,
            "piles": piles.pile_counts,
            "items": piles.sorted_items.sum(axis=1).astype(int),
            "with_others": analysis.agreement.round(4) + 0.0,
            "with_groups": piles.agreement(analysis.clustering.labels).round(4) + 0.0,
        }
    )
    if analysis.camps is not None:
        table["camp"] = analysis.camps.of_person + 1
    return table.sort_values("with_others", ascending=False, kind="stable")


def more_people(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.curve is not None
    return analysis.curve.round(4)


def camp_groups(analysis: SortFindings) -> pd.DataFrame:
    assert analysis.camps is not None
    by_camp = {f"camp_{camp + 1}": labels + 1 for camp, labels in enumerate(analysis.camps.labels)}
    return pd.DataFrame({"item": analysis.similarity.items, **by_camp})


def camp_differences(analysis: SortFindings) -> pd.DataFrame:
    """The pairs that one camp joins much more often than the other, the largest difference first."""
    assert analysis.camps is not None
    one, other = analysis.camps.similarities
    difference = np.triu(np.abs(one.share - other.share) * ~(one.unseen | other.unseen))
    first, second = np.nonzero(difference >= _FEWEST_PAIRS_DIFFERENCE)
    ids = np.array(one.items, object)
    table = pd.DataFrame({"item_a": ids[first], "item_b": ids[second]})
    table["camp_1"], table["camp_2"] = one.share[first, second].round(4), other.share[first, second].round(4)
    return table.iloc[np.argsort(-difference[first, second], kind="stable")].reset_index(drop=True)


def camp_names(analysis: SortFindings, camp: int) -> list[str] | None:
    """For each item, what the people of a camp call its group in that camp."""
    assert analysis.camps is not None
    if (names := analysis.study.pile_names) is None:
        return None
    labels, theirs = analysis.camps.labels[camp], analysis.camps.of_person[names.uses["person"]] == camp
    named = suggested(replace(names, uses=names.uses[theirs]).for_groups(labels), {})
    return [named.get(label, "") for label in labels]
