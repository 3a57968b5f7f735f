"""`cluster` as a scikit-learn estimator."""

from sklearn.base import BaseEstimator, ClusterMixin

from explorer.crowd.methods import DEFAULT_METHOD, cluster
from explorer.data.answers import Answers


class CrowdClustering(ClusterMixin, BaseEstimator):
    """Clusters from Answers; the parameters are those of `explorer.crowd.cluster`.

    Attributes
    ----------
    labels_ : (n,) in the order of `answers.items`; -1 is an outlier and -2 was never asked about.
    n_clusters_ : the number found.
    probabilities_, confidence_, workers_ : as on `Clustering`; None for the paper's methods.
    clustering_ : the whole result.

    >>> answers = Answers.from_groupings(["abc", "abd", "cde"] * 3, ["llm", "llm", "lll"] * 3)
    >>> CrowdClustering(n_clusters=2).fit_predict(answers).tolist()
    [1, 1, 0, 0, 0]
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: str = DEFAULT_METHOD,
        outliers: bool = False,
        random_state: int = 0,
    ) -> None:
        self.n_clusters, self.method, self.outliers, self.random_state = (
            n_clusters,
            method,
            outliers,
            random_state,
        )

    def fit(self, X: Answers, y: object = None) -> "CrowdClustering":
        found = cluster(X, self.n_clusters, self.method, outliers=self.outliers, seed=self.random_state)
        self.clustering_, self.labels_, self.n_clusters_ = found, found.labels, found.k
        self.probabilities_, self.confidence_, self.workers_ = (
            found.probabilities,
            found.confidence,
            found.workers,
        )
        return self
