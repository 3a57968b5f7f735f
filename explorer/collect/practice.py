"""Practice questions, whose answer is known, and their feedback."""

import random
from collections import defaultdict
from collections.abc import Sequence

from explorer.collect.records import ODD

_CODES = {(0, 0): "ll", (0, 1): "lm", (0, 0, 0): "lll", (0, 0, 2): "llm", (0, 1, 0): "lml", (0, 1, 1): "mll"}
_MEANINGS = {
    "ll": "A and B are of the same kind",
    "lm": "A and B are of different kinds",
    "lll": "all three are of the same kind",
    "llm": "A and B are of one kind, and C of another",
    "lml": "A and C are of one kind, and B of another",
    "mll": "B and C are of one kind, and A of another",
    "lmj": "all three are of different kinds",
}


def _twins(n: int, size: int, rng: random.Random) -> list[int]:
    """One item twice, which needs no truth and is fair to anyone who looks."""
    items = rng.sample(range(n), size - 1)
    return rng.sample([*items, items[0]], size)


def practice_items(labels: Sequence[str], size: int, kind: str, rng: random.Random) -> list[int]:
    """By the true classes if there are enough; otherwise twins."""
    classes = defaultdict(list)
    for position, label in enumerate(labels):
        if label:
            classes[label].append(position)
    paired = [label for label, members in classes.items() if len(members) > 1]
    if not paired or len(classes) < 2:
        return _twins(len(labels), size, rng)
    own = rng.choice(paired)
    other = rng.choice(classes[rng.choice([label for label in classes if label != own])])
    three = [*rng.sample(classes[own], 2), other]
    return rng.sample(three if size == 3 or kind == ODD else rng.choice([three[:2], three[1:]]), size)


def keeps_twins(items: Sequence[int], groups: Sequence[object]) -> bool:
    return len(set(zip(items, groups, strict=True))) == len(set(items))


def feedback(items: Sequence[int], labels: Sequence[str], answer: str) -> str:
    if len(set(items)) < len(items):
        letters = " and ".join("ABC"[at] for at, item in enumerate(items) if items.count(item) > 1)
        is_right, why = keeps_twins(items, answer), f"{letters} are the very same, so they belong together"
    else:
        own = [labels[item] for item in items]
        right = _CODES.get(tuple(map(own.index, own)), "lmj")
        is_right, why = answer == right, _MEANINGS[right]
    return f"{'Right' if is_right else 'Not quite'}: {why}."
