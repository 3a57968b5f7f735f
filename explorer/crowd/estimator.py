"""`cluster` as a scikit-learn estimator."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.metaestimators import available_if

from explorer.crowd.methods import DEFAULT_METHOD, cluster
from explorer.data.own_methods import Method
from explorer.inputs import AnswersLike


def _has_features(estimator: "CrowdClustering") -> bool:
    if not hasattr(estimator, "clustering_") or estimator.clustering_.guide is None:
        raise AttributeError("New items can be placed only after fit(answers, features=...).")
    return True


class CrowdClustering(ClusterMixin, BaseEstimator):
    """Find the clusters that people's answers point to, as `explorer.crowd.cluster` does.

    Parameters
    ----------
    n_clusters : the most clusters to find. Without it, their number is estimated.
    method : "likelihood", one of the paper's ("spectral", "kmeans" or "convex"), or your own `function(answers, k)`.
    outliers : whether an item that resembles no cluster may be labelled -1.
    one_to_one : whether each item has at most one match.
    random_state : a seed, a `numpy.random.RandomState` to draw one from, or None for NumPy's global one.

    Attributes
    ----------
    labels_ : a label for each item (not each row), in the order of `clustering_.items`.
        -1 is an outlier, and -2 an item without any answer.
    n_clusters_ : the number found.
    probabilities_, confidence_, workers_ : as on `Clustering`; None for the paper's methods.
    clustering_ : the whole result. Its `notes` count any rows of a DataFrame that were left out.

    Examples
    --------
    >>> from explorer import Answers
    >>> answers = Answers.from_groupings(["abc", "abd", "cde"] * 3, ["llm", "llm", "lll"] * 3)
    >>> CrowdClustering(n_clusters=2).fit_predict(answers.to_frame()).tolist()
    [1, 1, 0, 0, 0]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: Method = DEFAULT_METHOD,
        outliers: bool = False,
        one_to_one: bool = False,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.outliers = outliers
        self.one_to_one = one_to_one
        self.random_state = random_state

    def fit(self, X: AnswersLike, y: object = None, features: Any = None) -> "CrowdClustering":
        """Cluster the items that the answers are about.

        Parameters
        ----------
        X : the answers, as for `cluster`.
        y : ignored.
        features : what is known of the items, as for `cluster`. With them, `predict` can place new items.

        Returns
        -------
        This estimator, fitted.
        """
        self.clustering_ = found = cluster(
            X,
            self.n_clusters,
            self.method,
            features=features,
            outliers=self.outliers,
            one_to_one=self.one_to_one,
            seed=self._seed(),
        )
        self.labels_ = found.labels
        self.n_clusters_ = found.k
        self.probabilities_ = found.probabilities
        self.confidence_ = found.confidence
        self.workers_ = found.workers
        return self

    @available_if(_has_features)
    def predict(self, X: Any) -> np.ndarray:
        """Place new items.

        Parameters
        ----------
        X : their features, like those given to `fit`.

        Returns
        -------
        A label for each.
        """
        return self.clustering_.predict(X)

    @available_if(_has_features)
    def predict_proba(self, X: Any) -> np.ndarray:
        """Give new items' chances for each cluster.

        Parameters
        ----------
        X : their features, like those given to `fit`.

        Returns
        -------
        (new items, clusters).
        """
        return self.clustering_.predict_proba(X)

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, np.random.RandomState):
            return int(check_random_state(self.random_state).randint(np.iinfo(np.int32).max))
        return self.random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False  # a row is an answer, not an item's features
        return tags
