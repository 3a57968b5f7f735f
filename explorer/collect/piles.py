"""Live sorts: which cards a person gets, and the piles that she sends back."""

import json
import random
from collections import Counter
from collections.abc import Iterable

from explorer.collect.background import tidy
from explorer.collect.records import LONGEST_PILE_NAME, MOST_CARDS, LiveStudy, Setup
from explorer.core import InputError

UNSORTED = -1


def deal(study: LiveStudy, dealt: Iterable[Iterable[int]], checks: int, rng: random.Random) -> list[int]:
    """The items that were dealt least often and the check cards, ~0, ~1 …, in random order."""
    times = Counter(item for cards in dealt for item in set(cards))
    order = sorted(rng.sample(range(study.n_items), study.n_items), key=times.__getitem__)
    cards = order[: study.setup.cards or MOST_CARDS] + [~at for at in range(checks)]
    return rng.sample(cards, len(cards))


def checked_piles(piles: object, names: object, setup: Setup, cards: int, finished: bool) -> str:
    """As JSON. `piles` has each card's position among `names`, which begin with the study's categories."""
    given = len(setup.categories)
    if not (
        isinstance(names, list)
        and len(names) <= given + cards
        and all(isinstance(name, str) for name in names)
    ):
        raise InputError("`names` must be a list with a text for each pile.")
    if tuple(names[:given]) != setup.categories:
        raise InputError("`names` must begin with the study's categories, in their order.")
    if len(names) > given and not setup.own_piles:
        raise InputError("This sort is closed: it has no piles but the study's categories.")
    if not (
        isinstance(piles, list)
        and len(piles) == cards
        and all(type(pile) is int and UNSORTED <= pile < len(names) for pile in piles)
    ):
        raise InputError("`piles` must give each card the number of its pile.")
    if finished and UNSORTED in piles:
        raise InputError("Put every card in a pile first.")
    return json.dumps({"piles": piles, "names": [tidy(name)[:LONGEST_PILE_NAME] for name in names]})
