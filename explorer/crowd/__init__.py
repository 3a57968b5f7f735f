"""Clustering from people's "same or different?" answers about pairs, triangles and larger groups."""

from explorer.crowd.adaptive import Batch, next_queries
from explorer.crowd.adjacency import Adjacency
from explorer.crowd.answer_models import AnswerModel, confusion_matrix
from explorer.crowd.asking import ask
from explorer.crowd.clustering import Clustering
from explorer.crowd.convex import Recovery, recover
from explorer.crowd.discovery import Discovery, discover
from explorer.crowd.estimator import CrowdClustering
from explorer.crowd.first_batch import first_batch
from explorer.crowd.joint.pins import pin_items
from explorer.crowd.joint.sources import SourceComparison, compare_sources, disagreements
from explorer.crowd.methods import cluster
from explorer.crowd.sampling import sample_queries, simulate_answers
from explorer.crowd.summary import at_equal_time, density_matrix, summarise
from explorer.crowd.trust import answers_behind, confusable_clusters, match_probabilities, uncertain_items
from explorer.data.answers import Answers

__all__ = [
    "Adjacency",
    "AnswerModel",
    "Answers",
    "Batch",
    "Clustering",
    "CrowdClustering",
    "Discovery",
    "Recovery",
    "SourceComparison",
    "answers_behind",
    "ask",
    "at_equal_time",
    "cluster",
    "compare_sources",
    "confusable_clusters",
    "confusion_matrix",
    "density_matrix",
    "disagreements",
    "discover",
    "first_batch",
    "match_probabilities",
    "next_queries",
    "pin_items",
    "recover",
    "sample_queries",
    "simulate_answers",
    "summarise",
    "uncertain_items",
]
