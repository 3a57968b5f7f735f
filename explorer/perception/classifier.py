"""`perceive` as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from explorer.core import InputError
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.perception.methods import perceive


class PerceptionClassifier(ClassifierMixin, BaseEstimator):
    """Learns from a few labelled items and many unlabelled ones, as `perceive` does, and then classifies new items.

    Parameters
    ----------
    method : str
        One of `METHODS`.
    random_state : int
        The seed.

    Attributes
    ----------
    classes_ : array
        The labels that were given, without -1.
    transduction_ : array
        The class of each item that was fitted.
    grouping_ : Grouping
        The whole result. Its `predict` also marks new items that fit no class, which a classifier cannot.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9], [10]], [0, -1, -1, -1, -1, 1]
    >>> PerceptionClassifier().fit(X, y).predict([[1.5], [8.5]]).tolist()
    [0, 1]
    """

    def __init__(self, method: str = "default", *, random_state: int = 0) -> None:
        self.method = method
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Group all the items around those that have a label.

        Parameters
        ----------
        X : array, sparse array or DataFrame of shape (n, d)
            The items' features. For texts, put an encoder before this step.
        y : array of shape (n,)
            Class labels, with -1 for an item without one. Beside a single other label, -1 is a class.

        Returns
        -------
        self
        """
        X, y = validate_data(self, X, y, accept_sparse="csr", ensure_min_samples=2)
        labelled = ~pd.Index(y, dtype=object).isin([-1, "-1"])
        if not labelled.any():
            raise InputError("No item has a label: every entry of y is -1.")
        if len(set(y[labelled])) == 1:  # there is nothing to tell apart, unless -1 is the other class
            labelled[:] = True
        known = np.array(y[labelled].tolist()) if y.dtype == object and not labelled.all() else y[labelled]
        check_classification_targets(known)
        self.classes_, codes = np.unique(known, return_inverse=True)
        seeds = pd.DataFrame({"group": codes, "item": np.flatnonzero(labelled)}).sort_values(
            "group", kind="stable"
        )
        self.grouping_ = perceive(
            Features(X), Seeds(seeds), self.method, overlap=False, seed=self.random_state
        )
        labels = self.grouping_.labels
        if (outside := np.flatnonzero(labels < 0)).size:
            labels[outside] = self._chances(X[outside]).argmax(axis=1)
        self.transduction_ = self.classes_[labels]
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Give new items' chances for each class.

        Parameters
        ----------
        X : array, sparse array or DataFrame of shape (m, d)
            Their features.

        Returns
        -------
        array of shape (m, classes)
        """
        check_is_fitted(self, "grouping_")
        return self._chances(validate_data(self, X, accept_sparse="csr", reset=False))

    def predict(self, X: Any) -> np.ndarray:
        """Classify new items.

        Parameters
        ----------
        X : array, sparse array or DataFrame of shape (m, d)
            Their features.

        Returns
        -------
        array of shape (m,)
            One of `classes_` for each.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _chances(self, X: Any) -> np.ndarray:
        chances = self.grouping_.placement(X).chances[:, : len(self.classes_)].astype(float)
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
