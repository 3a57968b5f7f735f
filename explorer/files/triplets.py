"""Forced choices among three items: the odd one out, or which of two is nearer to an anchor."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from explorer.core import Undecided
from explorer.data.answer_synonyms import ANSWER_COLUMNS, ITEM_SYNONYMS
from explorer.data.answers import Answers, QuestionKind
from explorer.data.groupings import Spelling, meaning
from explorer.data.header import name_key
from explorer.data.ids import in_natural_order, item_positions
from explorer.files.answer_columns import ColumnFinder, UnknownColumns
from explorer.files.answer_rows import repeating_an_item
from explorer.files.columns import filled_ids, note_lookalikes, note_unused, optional_seconds
from explorer.files.merging import without_pasted_copies
from explorer.files.stated import Stated
from explorer.files.table import Table

COLUMNS = {
    "anchor": ["reference", "ref", "head", "probe", "center", "centre", "anchor id"],
    "nearer": ["winner", "closer", "near", "positive", "more similar", "most similar"],
    "farther": ["loser", "further", "far", "negative", "less similar"],
    "odd": ["odd one out", "odd one", "odd item", "odd out", "oddball", "oddity", "outlier", "odd position"],
}
MAPPABLE = tuple(COLUMNS)

_CHOICE = ["answer", "chosen", "selected", "picked", *ANSWER_COLUMNS["answer"]]
_MIDDLE = ["middle", "center", "centre"]
_PLACES: dict[int, list[tuple[str, ...]]] = {
    2: [("left", "first", "a", "itema"), ("right", "second", "b", "itemb")],
    3: [
        ("left", "first", "a", "itema"),
        ("middle", "mid", "center", "centre", "second", "b", "itemb"),
        ("right", "third", "c", "itemc"),
    ],
}
_ROWS_JUDGED = 1000
_TOO_MANY_FOR_CHANCE = 30
"""So many odd ones out, and never the first item, would happen once in 200,000 files."""


class _Columns(NamedTuple):
    """`items` start with the anchor, if there is one. Without a `choice`, the last item is the one set apart."""

    kind: QuestionKind
    items: list[int]
    choice: int | None
    named: bool
    """Whether the header says that these are forced choices."""
    worker: int | None
    seconds: int | None


def recognises(table: Table, stated: Stated) -> bool:
    if stated.columns.keys() & COLUMNS.keys():
        return True
    if (columns := _columns(table, stated.columns)) is None:
        return False
    if columns.named or columns.choice is None:
        return True
    # The cells decide whether a column "answer" holds groupings or choices.
    first = table.take(np.arange(len(table)) < _ROWS_JUDGED)
    shown, choices = np.column_stack([first.text(at) for at in columns.items]), first.text(columns.choice)
    answered = ~_skipped(choices, shown)
    shown, choices = shown[answered], choices[answered]
    positions = {name_key(word) for place in _PLACES[3] for word in place} | set("0123")
    fits = _by_id(choices, shown) >= 0
    if columns.kind == QuestionKind.NEARER or not set(choices) <= {"0", "1"}:
        fits |= np.array([name_key(_whole(text)) in positions for text in choices], bool)
    return bool((fits & (shown != "").all(axis=1)).sum() > len(choices) / 2)


def read(table: Table, stated: Stated) -> Answers:
    answers, kept = table_answers(table, stated)
    return without_pasted_copies(answers, np.searchsorted(table.later_headers, table.rows[kept]))


def table_answers(table: Table, stated: Stated) -> tuple[Answers, np.ndarray]:
    """With a mask of the rows that gave them."""
    if (columns := _columns(table, stated.columns)) is None:
        odd = "odd" in stated.columns
        needed = "item_a and item_b" if odd else "anchor and nearer, and also farther or item_a and item_b"
        raise UnknownColumns(f"{table.name}: also map {needed}.", table.header, "odd" if odd else "nearer")
    note_unused(table, table.other_columns([*columns.items, columns.choice, columns.worker, columns.seconds]))
    remarks = np.sum([table.text(at) != "" for at in columns.items], axis=0) < 2
    table.note_left_out(remarks, "with fewer than two items")
    table = table.take(~remarks)
    shown = np.column_stack([filled_ids(table, at, "an item") for at in columns.items])
    queries, items = item_positions(shown)
    note_lookalikes(table, items, "items")
    apart = (
        np.full(len(table), 2) if columns.choice is None else _set_apart(table, columns, shown, stated.first)
    )
    skipped = apart < 0
    table.note_left_out(skipped, "with a blank or skipped answer")
    twice = repeating_an_item(table, queries, np.ones(len(table), bool))
    if not (kept := ~skipped & ~twice).any():
        raise table.error(" ".join(["there are no answers to read.", *table.notes]))
    table = table.take(kept)
    workers, ids = (None, ()) if columns.worker is None else in_natural_order(table.ids(columns.worker))
    answers = Answers(
        items,
        queries[kept],
        (np.arange(3) == apart[kept, None]).astype(int),
        workers if any(ids) else None,
        ids if any(ids) else (),
        optional_seconds(table, columns.seconds),
        (_how_read(table, columns), *table.notes),
        kinds=np.full(len(table), columns.kind),
        skipped=queries[skipped & ~twice] if (skipped & ~twice).any() else None,
    )
    return answers, np.isin(np.arange(len(remarks)), np.flatnonzero(~remarks)[kept])


def _columns(table: Table, mapping: Mapping[str, str]) -> _Columns | None:
    find = ColumnFinder(table, mapping)
    roles = ("item_a", "item_b", "item_c", "item_d")
    found = [find(role, [role, *ITEM_SYNONYMS[role]]) for role in roles]
    if (zeroth := find("item_0", ["item 0", "image 0", "stimulus 0", "object 0"])) is not None:
        found.insert(0, zeroth)
    shown = [at for at in found if at is not None]
    middle = [at for at, name in enumerate(table.header) if name_key(name) in _MIDDLE]
    if len(shown) == 2 and middle and shown[0] < middle[0] < shown[1] and not mapping:
        shown.insert(1, middle[0])
    anchor, nearer, farther, odd = (find(role, [role, *others]) for role, others in COLUMNS.items())
    if anchor in shown and nearer is not None:
        shown.remove(anchor)
    choice = find("answer", _CHOICE)
    rest = [find(role, [role, *ANSWER_COLUMNS[role]]) for role in ("worker", "seconds")]
    if anchor is not None and anchor not in shown and odd is None:
        if nearer is not None and farther is not None:
            return _Columns(QuestionKind.NEARER, [anchor, nearer, farther], None, True, *rest)
        if len(shown) == 2 and (chosen := choice if nearer is None else nearer) is not None:
            named = nearer is not None or name_key(table.header[anchor]) not in _MIDDLE
            return _Columns(QuestionKind.NEARER, [anchor, *shown], chosen, named, *rest)
    if len(shown) == 2 and odd is not None and choice is None:
        return _Columns(QuestionKind.ODD_ONE_OUT, [*shown, odd], None, True, *rest)
    if len(shown) == 3 and (chosen := choice if odd is None else odd) is not None:
        return _Columns(QuestionKind.ODD_ONE_OUT, shown, chosen, odd is not None and choice is None, *rest)
    return None


def _set_apart(table: Table, columns: _Columns, shown: np.ndarray, first: str | None) -> np.ndarray:
    """For each row, the place of the item that was not kept with the others, or -1 if there is no answer."""
    assert columns.choice is not None
    anchored = columns.kind == QuestionKind.NEARER
    offered, choices = shown[:, 1:] if anchored else shown, table.text(columns.choice)
    answered = ~_skipped(choices, offered)
    by_id, by_place = _by_id(choices, offered), _by_place(choices, offered.shape[1])
    if anchored and (codes := _two_codes(choices[answered], by_id[answered], by_place[answered])):
        return np.where(answered, 2 - _by_code(table, columns, choices, codes, first), -1)
    ids, places = ((chosen >= 0)[answered].sum() for chosen in (by_id, by_place))
    if ids == places == answered.sum() and (by_id != by_place)[answered].any():
        raise table.error(
            "these may be the chosen items' ids, or their positions in the row. "
            f"Write positions as {', '.join(place[0] for place in _PLACES[offered.shape[1]])}.",
            column=columns.choice,
        )
    chosen = by_id if ids >= places else by_place
    what = "the two items beside the anchor" if anchored else "this row's three items"
    table.refuse(
        answered & (chosen < 0),
        columns.choice,
        f"is not one of {what}. Write the chosen item's id in every row, or else its position in every row.",
    )
    if ids < places and (example := choices[answered][0])[0].isdecimal():
        column = columns.items[chosen[answered][0] + anchored]
        table.notes.append(
            f"Read the choices as positions, so {example} means the item in {table.header[column]!r}."
        )
    if not anchored and not columns.named and answered.sum() >= _TOO_MANY_FOR_CHANCE:
        _refuse_hidden_anchor(table, columns, chosen[answered])
    return np.where(answered, 2 - chosen if anchored else chosen, -1)


def _two_codes(choices: np.ndarray, by_id: np.ndarray, by_place: np.ndarray) -> list[str]:
    """Answers such as 0 and 1, true and false, or two keys, which do not say which item they stand for."""
    codes = sorted({_whole(text).casefold() for text in set(choices)})
    signs = {"0", "-1"} & set(codes) and (by_id < 0).any()
    return codes if len(codes) <= 2 and (signs or (np.maximum(by_id, by_place) < 0).all()) else []


def _by_code(
    table: Table, columns: _Columns, choices: np.ndarray, codes: list[str], first: str | None
) -> np.ndarray:
    one, other = (table.header[at] for at in columns.items[1:])
    if first is None or (len(codes) == 2 and first.casefold() not in codes):
        raise Undecided(
            f"{table.name}: the answers are {' and '.join(codes)}. Which means that {one!r} is the nearer?",
            {f"{code} means {one}": {"first": code} for code in (["0", "1"] if codes == ["0"] else codes)},
        )
    table.notes.append(f"Read {first} as a choice of {one!r}, and the other answer as one of {other!r}.")
    return np.array([_whole(text).casefold() != first.casefold() for text in choices], int)


def _refuse_hidden_anchor(table: Table, columns: _Columns, chosen: np.ndarray) -> None:
    if len(never := set(range(3)) - set(chosen)) == 1:
        name = table.header[columns.items[never.pop()]]
        raise UnknownColumns(
            f"{table.name}: the item in {name!r} is never chosen. It may be an anchor, with the nearer of the other "
            "two as the answer, or the answer may be the odd one out. Call that column 'anchor', or the answer 'odd'.",
            table.header,
            "nearer",
        )


def _by_id(choices: np.ndarray, offered: np.ndarray) -> np.ndarray:
    equal = offered == choices[:, None]
    if not equal.any(axis=1).all():
        plain = np.vectorize(lambda text: _whole(text).casefold(), [object])
        equal = np.where(equal.any(axis=1, keepdims=True), equal, plain(offered) == plain(choices)[:, None])
    return np.where(equal.any(axis=1), equal.argmax(axis=1), -1)


def _by_place(choices: np.ndarray, count: int) -> np.ndarray:
    """Positions count from 1, unless a 0 is among them."""
    keys = {text: _whole(text) if text.startswith("-") else name_key(_whole(text)) for text in set(choices)}
    start = 0 if "0" in keys.values() else 1
    places = {word: at for at, words in enumerate(_PLACES[count]) for word in (*words, str(at + start))}
    return np.array([places.get(keys[text], -1) for text in choices], int)


def _whole(text: str) -> str:
    """A column with gaps is often saved with 2.0 for 2."""
    return text.removesuffix(".0")


def _skipped(choices: np.ndarray, offered: np.ndarray) -> np.ndarray:
    words = [text for text in set(choices) if meaning(text).spelling is Spelling.SKIPPED]
    is_item = (offered == choices[:, None]).any(axis=1) & (choices != "")
    return np.asarray(np.isin(choices, np.array(words, object)) & ~is_item)


def _how_read(table: Table, columns: _Columns) -> str:
    first, second, third = (table.header[at] for at in columns.items)
    choice = None if columns.choice is None else table.header[columns.choice]
    if columns.kind == QuestionKind.NEARER:
        return f"Read forced choices: {choice or second!r} is the item nearer to the one in {first!r}."
    return f"Read forced choices: {choice or third!r} is the odd one out."
