"""Choices that several models offer."""

from typing import Any

import param

from explorer.analysis.item_features import UNSEEN
from explorer.crowd.methods import CROWD_METHODS
from explorer.encoders.table import AUTO, KNOWN_MODELS, TFIDF
from explorer.models.open_selector import MethodSelector


def method_selector(default: str) -> Any:
    return MethodSelector(
        default=default,
        objects={method.label: name for name, method in CROWD_METHODS.items()},
        label="Method",
        doc="Likelihood is the most accurate. Spectral, k-means and convex are the paper's: "
        "they treat a pair that was not asked as different.",
    )


def order_selector(default: str = "truth") -> Any:
    return param.Selector(
        default=default,
        objects={"By truth": "truth", "By result": "result", "Shuffled": "shuffled"},
        label="Item order",
        doc="The order of the heatmaps' rows and columns. Shuffled is what the method has to work with.",
    )


def encoder_selector() -> param.Selector:
    models = {f"{model.label} ({model.megabytes} MB)": name for name, model in KNOWN_MODELS.items()}
    return param.Selector(
        objects={"None: count words": TFIDF, "Automatic": AUTO, **models},
        label="Pretrained model",
        doc="A model finds what texts mean and what pictures show. It is downloaded to the server once.",
    )


def optional_encoder_selector() -> param.Selector:
    models = {label: name for label, name in encoder_selector().get_range().items() if name != TFIDF}
    return param.Selector(
        objects={"No": UNSEEN, "Count the words": TFIDF, **models},
        label="Look at the items",
        doc="Their texts or pictures then count beside the answers. A model is downloaded to the server once.",
    )
