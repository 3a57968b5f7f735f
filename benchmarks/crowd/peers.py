"""Simple methods that find their own number of clusters."""

import igraph
import leidenalg
import numpy as np

from explorer.core import MAX_DENSE_ITEMS
from explorer.crowd.asked_pairs import components
from explorer.metrics import score
from tests.crowd.random_studies import average_linkage


def majority_components(answers):
    """What is linked by the pairs that most of their answers call the same."""
    pairs, n = answers.pairs(), answers.n_items
    keys, pair = np.unique(pairs.first.astype(np.int64) * n + pairs.second, return_inverse=True)
    return components(n, *np.divmod(keys[np.bincount(pair, 2.0 * pairs.same - 1) > 0], n))


def signed_leiden(answers):
    """Modularity of the "same" answers less that of the "different" ones (Traag and Bruggeman, 2009), with any K."""
    pairs, layers = answers.pairs(), []
    for rows in (pairs.same, ~pairs.same):
        edges, counts = np.unique(np.c_[pairs.first, pairs.second][rows], axis=0, return_counts=True)
        graph = igraph.Graph(answers.n_items, edges.tolist())
        layers.append(leidenalg.RBConfigurationVertexPartition(graph, weights=counts.tolist()))
    optimiser = leidenalg.Optimiser()
    optimiser.set_rng_seed(0)
    optimiser.optimise_partition_multiplex(layers, layer_weights=[1, -1])
    return np.array(layers[0].membership)


PEERS = {"linkage": average_linkage, "components": majority_components, "Leiden": signed_leiden}


def peer_scores(answers, truth, figure="ari"):
    """Linkage needs a dense matrix, so it is left out of large studies."""
    return {
        name: getattr(score(truth, peer(answers)), figure)
        for name, peer in PEERS.items()
        if peer is not average_linkage or answers.n_items <= MAX_DENSE_ITEMS
    }
