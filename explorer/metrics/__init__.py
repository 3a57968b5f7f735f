"""Scores that compare found groups with true ones."""

from explorer.metrics.overlapping import FScore, f_score
from explorer.metrics.pairwise import PairScores
from explorer.metrics.partitions import (
    Scores,
    adjusted_rand_index,
    misplaced,
    score,
    variation_of_information,
)

__all__ = [
    "FScore",
    "PairScores",
    "Scores",
    "adjusted_rand_index",
    "f_score",
    "misplaced",
    "score",
    "variation_of_information",
]
