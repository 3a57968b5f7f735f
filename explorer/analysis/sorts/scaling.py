"""A map of the items on which those that people put together lie close (multidimensional scaling)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import pdist, squareform

from explorer.crowd.sorts.piles import Piles
from explorer.crowd.sorts.similarity import Similarity

_MOST_WITH_SPREAD, _FEWEST_PEOPLE, _RESAMPLES = 100, 5, 25


@dataclass(frozen=True, eq=False)
class ItemMap:
    """`places` is (items, 2). `stress` is Kruskal's: 0 for a perfect map, and above 0.2 for a rough one.

    `spread` is (items, 2, 2), the covariance of each place when people are resampled, or None.
    """

    places: np.ndarray
    stress: float
    spread: np.ndarray | None = None


def scale(similarity: Similarity) -> ItemMap:
    distances = 1 - similarity.share
    if not distances.any():
        return ItemMap(np.zeros((len(distances), 2)), 0.0)
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, axes = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    classical = (axes * np.sqrt(values.clip(0)))[:, :-3:-1]
    # Items at exactly one place could never part.
    places = _majorised(distances, classical + np.random.default_rng(0).normal(0, 1e-4, classical.shape), 100)
    wanted = squareform(distances, checks=False)
    return ItemMap(places, float(np.linalg.norm(pdist(places) - wanted) / np.linalg.norm(wanted)))


def with_spread(item_map: ItemMap, piles: Piles, similarity: Similarity, rng: np.random.Generator) -> ItemMap:
    if piles.n_items > _MOST_WITH_SPREAD or len(piles) < _FEWEST_PEOPLE or not item_map.places.any():
        return item_map
    shifts = []
    for weights in rng.dirichlet(np.ones(len(piles)), _RESAMPLES):
        shown = piles.shown(weights)
        share = np.divide(piles.together(weights), shown, out=similarity.share.copy(), where=shown > 0)
        places = _majorised(1 - (share + share.T) / 2, item_map.places, 10)
        shifts.append(places @ orthogonal_procrustes(places, item_map.places)[0] - item_map.places)
    return replace(item_map, spread=np.einsum("rna,rnb->nab", shifts, shifts) / _RESAMPLES)


def _majorised(distances: np.ndarray, start: np.ndarray, steps: int) -> np.ndarray:
    """SMACOF's steps. At these sizes, scikit-learn's spends most of its time on checking its input."""
    places = start
    for _ in range(steps):
        ratios = distances / np.maximum(squareform(pdist(places)), 1e-9)
        np.fill_diagonal(ratios, 0)
        places = (ratios.sum(axis=1, keepdims=True) * places - ratios @ places) / len(places)
    return places
