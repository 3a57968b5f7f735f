"""Turn links into seeds: share the must-link components among k groups, keeping cannot-links apart."""

from itertools import count

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import squareform
from sklearn.preprocessing import normalize

from explorer.core import InputError, check_dense_size, check_seed, check_whole, counted
from explorer.data.constraints import LINK, Components, Constraints
from explorer.data.features import Features, Matrix, dense
from explorer.data.seeds import Seeds
from explorer.perception.baselines.space import Space

_SEARCH_SECONDS = 20
_CANDIDATES = 1_000


def as_seeds(features: Features, hints: Seeds | Constraints, k: int | None, seed: int) -> Seeds:
    """Seeds whose items are spelled as the features spell them."""
    seeds = hints if isinstance(hints, Seeds) else seeds_from_links(features, hints, k, check_seed(seed))
    given = seeds.table["item"].to_numpy(object)
    ids = given.copy()
    ids[given != ""] = [features.items[row] for row in features.positions(given[given != ""], "The seeds")]
    if (examples := seeds.table.get("text")) is not None:
        item_of = dict(zip(features.texts, features.items, strict=False)) | {"": ""}
        ids = np.array(
            [item or item_of.get(text, "") for item, text in zip(ids, examples, strict=True)], object
        )
    return seeds if (ids == given).all() else Seeds(seeds.table.assign(item=ids), seeds.notes)


def apply_constraints(features: Features, seeds: Seeds, members: np.ndarray) -> np.ndarray:
    """Put each seed that came from links in no group of its user but its own, which satisfies every link."""
    rows, members = features.positions(seeds.table["item"], "The seeds"), members.copy()
    owners = seeds.groups["user"].to_numpy()
    for user, own in seeds.table.groupby("user").indices.items():
        members[np.ix_(rows[own], owners == user)] = False
    members[rows, seeds.group_of_row] = True
    return members


def seeds_from_links(features: Features, constraints: Constraints, k: int | None, seed: int) -> Seeds:
    """Seeds with every linked item in exactly one group. Groups that no link names are g1, g2, …"""
    if k is None:
        raise InputError("Links do not say how many groups there are. Give the number k (--k).")
    k = check_whole("The number of groups k", k, 1, len(features))
    points, tables, notes = features.scaled(), [], list(constraints.notes)
    for user, links in constraints.table.groupby("user", sort=False):
        parts = Components(links)
        if (named := len(set(links.get("group", ())) - {""})) > k:
            raise InputError(f"The links{parts.whose} name {named} groups, but k is {k}. Raise k.")
        rows = features.positions(parts.items, "The links")
        table = _linked_items(links, parts)
        codes = table.index.to_numpy()
        vectors = np.nan_to_num(Seeds(table.assign(group="g")).vectors)
        words = _means(vectors, parts.labels[codes])
        groups = _assign_components(parts, _means(points[rows], parts.labels), dense(words), k)[parts.labels]
        groups = pd.factorize(groups)[0]
        covered = groups.max() + 1
        extra = _extra_seeds(points, rows, _means(points[rows], groups), k - covered, seed)
        if covered < k:
            notes.append(
                f"The links{parts.whose} cover {covered} of {k} groups; "
                f"{counted(len(extra), 'group')} started from a typical item that is unlike the linked ones."
            )
        added = pd.DataFrame({"user": user, "item": [features.items[row] for row in extra]})
        numbers = np.r_[groups[codes], covered + np.arange(len(extra))]
        names = _names(links, parts, groups, k)
        table = pd.concat([table, added] if extra else [table]).assign(group=[names[n] for n in numbers])
        tables.append(table.iloc[np.argsort(numbers, kind="stable")])
    described = constraints.table[constraints.table["link"] == "cannot"].drop(
        columns=[*LINK, "group"], errors="ignore"
    )
    if (described.notna() & ~described.isin(["", 0])).any(axis=None):
        notes.append(
            "Perception vectors on cannot-links were not used: they do not say which item they describe."
        )
    return Seeds(pd.concat(tables), tuple(notes))


def _names(links: pd.DataFrame, parts: Components, groups: np.ndarray, k: int) -> list[str]:
    given = dict(
        zip(groups[parts.ends[parts.named, 0]], links.get("group", links["link"])[parts.named], strict=True)
    )
    free = (name for number in count(1) if (name := f"g{number}") not in given.values())
    return [given.get(group) or next(free) for group in range(k)]


def _linked_items(links: pd.DataFrame, parts: Components) -> pd.DataFrame:
    """`user,item` and each vector that must-links give the item, indexed by its position in `parts.items`."""
    described = links.drop(columns=[*LINK, "group"], errors="ignore")
    described = described.iloc[np.flatnonzero(parts.must).repeat(2)].set_axis(parts.ends[parts.must].ravel())
    described = described[(described.notna() & (described != "")).any(axis=1)]
    table = pd.DataFrame({"user": links["user"].iloc[0], "item": parts.items})
    if "words" not in described and not described.empty:  # a seed has one vector: the union of its links'
        described = described.groupby(level=0).max()
    return table.join(described).drop_duplicates()


def _means(points: Matrix, labels: np.ndarray) -> Matrix:
    return sparse.csr_array((1 / np.bincount(labels)[labels], (labels, np.arange(len(labels))))) @ points


def _assign_components(parts: Components, centres: Matrix, words: np.ndarray, k: int) -> np.ndarray:
    """Each component's group. Words count for more than features, and cannot-links for more than both."""
    if parts.count <= k:
        return np.arange(parts.count)
    check_dense_size(parts.count, "Sharing separately linked items among groups")
    one, other = parts.apart.T
    distances = Space(centres).squared_distances()
    distances /= distances.max() or 1
    distances[one, other] = distances[other, one] = 10
    if (worded := np.flatnonzero(words.any(axis=1))).size:
        # A component without words borrows those of the nearest one that has some.
        nearest = worded[distances[:, worded].argmin(axis=1)]
        nearest[worded] = worded
        distances += 2 * Space(normalize(words[nearest])).squared_distances()
    groups = cut_tree(linkage(np.sqrt(squareform(distances, checks=False)), "ward"), k).ravel()
    if (groups[one] == groups[other]).any():
        bound = np.unique(parts.apart)
        groups[bound] = _colour_graph(parts, bound, dense(_means(distances, groups)).T[bound])
    return groups


def _colour_graph(parts: Components, bound: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The cheapest groups for the components `bound` by cannot-links: a graph colouring."""
    n, k = costs.shape
    edges = np.searchsorted(bound, np.unique(np.sort(parts.apart), axis=0))
    ends = sparse.csr_array((np.ones(edges.size), (np.arange(len(edges)).repeat(2), edges.ravel())))
    result = milp(
        costs.ravel(),
        integrality=np.ones(n * k),
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(sparse.kron(sparse.eye_array(n), np.ones((1, k))), 1, 1),
            LinearConstraint(sparse.kron(ends, sparse.eye_array(k)), ub=1),
        ],
        options={"time_limit": _SEARCH_SECONDS, "mip_rel_gap": 0.05},
    )
    if result.x is not None:
        return result.x.reshape(n, k).argmax(axis=1)
    # A component with fewer than k cannot-links always finds a group, so it is not to blame.
    while (easy := (np.bincount(edges.ravel(), minlength=n) < k)[edges].any(axis=1)).any():
        edges = edges[~easy]
    conflicting = parts.items[np.isin(parts.labels, bound[edges])]
    names = ", ".join(map(repr, conflicting[:10])) + (", …" if len(conflicting) > 10 else "")
    verdict = "There is no way" if result.status == 2 else f"A search of {_SEARCH_SECONDS} s found no way"
    raise InputError(
        f"{verdict} to satisfy the cannot-links{parts.whose} with {counted(k, 'group')}. "
        f"Raise k, or remove a link among {names}."
    )


def _extra_seeds(points: Matrix, linked: np.ndarray, centres: Matrix, wanted: int, seed: int) -> list[int]:
    """Unlinked items that, as further centres, most reduce the k-means error. So they are no outliers."""
    from sklearn.metrics.pairwise import euclidean_distances

    free = np.setdiff1d(np.arange(points.shape[0]), linked)
    if not wanted or not free.size:
        return []
    free = np.random.default_rng(seed).permutation(free)[: max(_CANDIDATES, wanted)]
    between = Space(points[free]).squared_distances()
    errors = euclidean_distances(points[free], centres, squared=True).min(axis=1)
    chosen: list[int] = []
    for _ in range(min(wanted, len(free))):
        totals = np.minimum(between, errors).sum(axis=1)
        totals[chosen] = np.inf
        chosen.append(int(totals.argmin()))
        errors = np.minimum(errors, between[chosen[-1]])
    return free[chosen].tolist()
