"""Live sorts: which cards a person gets, and the piles that she sends back."""

import json
import random
from collections import Counter
from collections.abc import Iterable

from explorer.collect.records import MOST_CARDS, LiveStudy
from explorer.core import InputError

_LONGEST_NAME = 60
UNSORTED = -1


def deal(study: LiveStudy, dealt: Iterable[Iterable[int]], rng: random.Random) -> list[int]:
    """The items that were dealt least often, in random order. With attention checks, one comes twice."""
    times = Counter(item for cards in dealt for item in set(cards))
    order = sorted(rng.sample(range(study.n_items), study.n_items), key=times.__getitem__)
    cards = order[: study.setup.cards or MOST_CARDS]
    cards += [rng.choice(cards)] if study.setup.checks else []
    return rng.sample(cards, len(cards))


def checked_piles(piles: object, names: object, cards: int, finished: bool) -> str:
    """As JSON. `piles` has each card's position among `names`."""
    if not (isinstance(names, list) and len(names) <= cards and all(isinstance(name, str) for name in names)):
        raise InputError("`names` must be a list with a text for each pile.")
    is_list = isinstance(piles, list) and len(piles) == cards
    if not (is_list and all(type(pile) is int and UNSORTED <= pile < len(names) for pile in piles)):  # type: ignore[attr-defined]
        raise InputError("`piles` must give each card the number of its pile.")
    if finished and UNSORTED in piles:  # type: ignore[operator]
        raise InputError("Put every card in a pile first.")
    tidy = [" ".join(name.encode(errors="replace").decode().split())[:_LONGEST_NAME] for name in names]
    return json.dumps({"piles": piles, "names": tidy})
