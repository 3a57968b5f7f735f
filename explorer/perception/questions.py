"""Which items to ask the user about next."""

import numpy as np

from explorer.core import InputError, check_whole
from explorer.inputs import FeaturesLike, as_features
from explorer.perception.directions import unit_points
from explorer.perception.grouping import Grouping

_CANDIDATES_A_QUESTION = 20


def next_items(
    features: FeaturesLike, grouping: Grouping, count: int = 10, user: str | None = None
) -> list[str]:
    """Choose the items whose answer would help most: those torn between two groups, and unlike each other.

    Parameters
    ----------
    features : Features
    grouping : Grouping
        What the default method made of them.
    count : int
        The most items to return.
    user : str, optional
        Whom to ask; by default the first user.

    Returns
    -------
    list of str
        Ids, the most useful first. Add each answer to the seeds, and call `perceive` again.
    """
    features = as_features(features)
    check_whole("The number of items to ask about", count, 1)
    if grouping.confidence is None or grouping.scores is None:
        raise InputError(
            f"Only the default method knows which items are in doubt, and {grouping.method} does not."
        )
    columns = grouping.columns_of(user)
    if len(columns) > 1:
        chances = grouping.confidence[:, columns]
        ranked = np.sort(
            np.column_stack([chances, 1 - chances.sum(axis=1)]), axis=1
        )  # the last is for other topics
        doubt = 1 - (ranked[:, -1] - ranked[:, -2]) + 1e-6
    else:
        doubt = np.random.default_rng(0).random(len(features)) + 1e-6
    rows = np.argsort(-doubt, kind="stable")
    is_open = grouping.members[:, columns].any(axis=1) & ~grouping.seeded[:, columns].any(axis=1)
    rows = rows[is_open[rows]][: _CANDIDATES_A_QUESTION * count]
    points, doubt, chosen = unit_points(features, rows), doubt[rows], []
    for _ in range(min(count, len(rows))):
        chosen.append(best := int(doubt.argmax()))
        doubt *= 1 - (points @ points[best]).clip(0, 1) ** 2
        doubt[chosen] = -1
    return [features.items[row] for row in rows[chosen]]
