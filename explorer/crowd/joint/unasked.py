"""For results that features do not change, such as a sort's consensus: place the items that have no answer."""

from dataclasses import replace

import numpy as np

from explorer.crowd.clustering import UNASKED, Clustering
from explorer.crowd.joint.guide import Guide, subject_of
from explorer.crowd.joint.held_out import put_back
from explorer.crowd.joint.revised import revised
from explorer.crowd.joint.space import ItemSpace
from explorer.data.features import Features

_LEAST_LEAD = 2.0  # standard errors. Little is at stake, as no answered item moves


def place_unasked(found: Clustering, features: Features) -> Clustering | None:
    """None if the features cannot put a held-out item back in its cluster. `found` begins with their rows."""
    space = ItemSpace.of(features)
    test = put_back(space, found)
    if test.lead < _LEAST_LEAD:
        return None
    verdict = (
        f"The {subject_of(features)} put {test.right:.0%} of the items back in their cluster when each is held "
        f"out, against {test.by_chance:.0%} by chance. They place only the items without answers."
    )
    new = np.flatnonzero(found.labels[: space.n] == UNASKED)
    # An item is right only if the items that it follows are.
    sure = 1.0 if found.confidence is None else np.nanmean(found.confidence)
    guide = Guide(features, found.items, verdict, True, test.trust, test.beliefs, test.by_features)
    return replace(revised(found, new, sure * test.by_features[:, new].T), guide=guide)
