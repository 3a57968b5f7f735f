"""Simulated users who sort scikit-learn's handwritten digits."""

import numpy as np
import pandas as pd

from explorer.core import check_choice, check_seed, check_whole, counted
from explorer.data.features import Features
from explorer.datasets.perception_data import PerceptionData
from explorer.datasets.users import make_users

DIGIT_KINDS = ("classes", "tags")
_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def make_digit_users(
    kind: str = "classes", n_items: int = 530, n_users: int = 10, seed: int = 0
) -> PerceptionData:
    """Simulate users who sort handwritten digits into three groups each. Every second one has biased seeds.

    Parameters
    ----------
    kind : {"classes", "tags"}
        A group is one digit, or the digits with two tags such as "odd bold", so that groups overlap.
    n_items, n_users : int
        The numbers of digits (150 to 1,797) and of users.
    seed : int
        The random seed.

    Returns
    -------
    PerceptionData

    Examples
    --------
    >>> make_digit_users().seeds
    <Seeds: 60 in 30 groups of 10 users>
    """
    from sklearn.datasets import load_digits

    check_choice("The kind of digit users", kind, DIGIT_KINDS)
    digits = load_digits()
    check_whole("The number of digits", n_items, 150, len(digits.target))
    rows = np.random.default_rng(check_seed(seed)).permutation(len(digits.target))[:n_items]
    images, values = digits.images[rows] / 16, digits.target[rows]
    items = tuple(f"d{row:0{len(str(n_items - 1))}}" for row in range(n_items))
    names = tuple(f"row {row + 1}, column {column + 1}" for row, column in np.ndindex(8, 8))
    features = Features(images.reshape(n_items, -1), items, names)
    by_class = kind == "classes"
    flags = {name: values == at for at, name in enumerate(_NAMES)} if by_class else _tags(images, values)
    tags = pd.DataFrame(flags, index=pd.Index(items, name="item"))
    seeds, truth = make_users(features, tags, n_users, tags_per_group=1 if by_class else 2, seed=seed)
    rule = "one digit" if by_class else "the digits with two tags, computed from their value and their ink"
    description = (
        f"Simulated: {counted(n_users, 'user')} with three groups each among {n_items:,} handwritten digits "
        f"(UCI; Alpaydin and Kaynak). A group is {rule}. Every second user's seeds look alike."
    )
    return PerceptionData(f"digit-{kind}", features, seeds, truth, description, True, images, tags)


def _tags(images: np.ndarray, values: np.ndarray) -> dict[str, np.ndarray]:
    """Tags of the value, and of the third of the images at either end of a measure of their ink."""
    ink = images.sum(axis=(1, 2))
    down, across = np.arange(8)[:, None], np.arange(8)[None, :]

    def mean(quantity: np.ndarray) -> np.ndarray:
        return (images * quantity).sum(axis=(1, 2)) / ink

    width = mean(across**2) - mean(across) ** 2
    slant = mean(across) * mean(down) - mean(across * down)
    tags = {
        "even": values % 2 == 0,
        "odd": values % 2 == 1,
        "small": values < 5,
        "large": values >= 5,
        "looped": np.isin(values, (0, 6, 8, 9)),
        "angular": np.isin(values, (1, 4, 7)),
    }
    for low, high, measure in (("faint", "bold", ink), ("narrow", "wide", width)):
        tags |= {low: measure <= np.quantile(measure, 1 / 3), high: measure >= np.quantile(measure, 2 / 3)}
    return tags | {"slanted": slant >= np.quantile(slant, 2 / 3)}
