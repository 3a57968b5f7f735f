"""What to say when no grouping foretells the answers."""

from dataclasses import replace

import numpy as np

from explorer.crowd.asked_pairs import AskedPairs, components
from explorer.crowd.clustering import NO_STRUCTURE
from explorer.crowd.likelihood.consensus import join_greedily, membership
from explorer.crowd.likelihood.explanation import Explanation
from explorer.crowd.trust import ALIKE


def all_alike(asked: AskedPairs, most: int, like: Explanation) -> Explanation:
    """Most answers say "same": whatever they link is one cluster. It is sure if two distinct ones would have shown."""
    yes, no = asked.counts
    labels = components(asked.n, asked.first[yes > 0], asked.second[yes > 0])
    if labels.max() >= most:
        labels = join_greedily(asked.n, asked.first, asked.second, yes - no * 1e-3, most)
    # Two equal clusters that are just distinct show once this ratio passes 1 (Kesten and Stigum).
    share, contrast = asked.share_same, (1 - ALIKE) / (1 + ALIKE)
    signal = 2 * asked.weight.sum() / asked.n * contrast**2 * share / (1 - share)
    # The narrower the majority for "same", the less it speaks for one cluster.
    confidence = np.full(asked.n, 1 - np.exp(-signal * (2 * share - 1)) / 2)
    probabilities = membership(labels).multiply(confidence[:, None]).tocsr()
    match = np.where(asked.together(labels), confidence[0], 1 - confidence[0])
    note = 'No structure was found. Most answers say "same", so the items may be all alike, or the answers too few.'
    return Explanation(NO_STRUCTURE, labels, probabilities, confidence, match, like.workers, (note,))


def unconfirmed(asked: AskedPairs, matching: Explanation) -> Explanation:
    """Most answers say "different", and nothing confirms the others. Any of them may be a trace of a larger cluster."""
    without_trace = np.exp(-2 * np.sum(np.greater(*asked.counts)) / asked.n)
    note = (
        "No structure was found: no grouping foretells the answers better than chance, so they may be too few "
        'or too noisy. Items stay apart unless the answers between them say "same", and that is only a guess.'
    )
    return replace(
        matching,
        structure=NO_STRUCTURE,
        confidence=matching.confidence * without_trace,
        notes=(note,) if asked.same.any() else (),
    )
