"""A user's `function(answers, k)` as a crowd method."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from explorer.crowd.clustering import UNASKED, Clustering, largest_first
from explorer.crowd.method import ClusterRequest
from explorer.crowd.population import OUTLIER
from explorer.data.answers import Answers
from explorer.data.own_methods import call_method, method_name, returned_labels


def cluster_by_function(
    function: Callable[..., Any], answers: Answers, request: ClusterRequest
) -> Clustering:
    """The function sees `answers` whole. As with our methods, only items that were asked about are placed."""
    request.progress(0.3, "Clustering")
    returned = call_method(function, {"answers": answers, "k": request.k})
    if isinstance(returned, Clustering):
        returned = dict(zip(returned.items, returned.labels, strict=True))
    asked = pd.Index(answers.items).get_indexer(pd.Index(request.answers.items))
    needed = np.isin(np.arange(answers.n_items), asked)
    given = returned_labels(method_name(function), returned, answers.items, needed)[asked]
    labels, distinct = pd.factorize(given)
    # -1 is "in no cluster", as in scikit-learn, unless the labels are signs.
    if set(distinct) != {-1, 1}:
        labels[pd.Index(given, tupleize_cols=False).isin([OUTLIER, UNASKED])] = OUTLIER
    labels = largest_first(labels)
    names = {
        int(label): str(name) for label, name in zip(labels, given, strict=True) if isinstance(name, str)
    }
    return Clustering(request.answers.items, labels, chosen_names=names)
