"""Read what users say about their groups: seeds, constraints, and the true groups."""

import re

import numpy as np
import pandas as pd

from explorer.core import InputError, counted
from explorer.data.answer_synonyms import ANSWER_COLUMNS, PILES
from explorer.data.cells import MISSING_WORDS, listed, quoted
from explorer.data.constraints import Constraints
from explorer.data.header import known_names, name_key
from explorer.data.pictures import is_picture_name
from explorer.data.seeds import MEMBERSHIP, Seeds
from explorer.files.columns import (
    columns_called,
    data_columns,
    filled_ids,
    first_cells,
    holds_text,
    note_lookalikes,
    note_unused,
    numbers_or_flags,
    without_remarks,
    without_repeats,
)
from explorer.files.items import ITEM_NAMES, ITEM_SYNONYMS, LABEL_SYNONYMS, NO_LABEL, labelled_rows
from explorer.files.reading import read_table
from explorer.files.sources import Source
from explorer.files.table import Table
from explorer.files.text_columns import ID_NAME, are_sentences

_USER = ("users", "worker", "person", "subject", "subject id", "analyst", *ANSWER_COLUMNS["worker"])
_GROUP = ("groups", "group id", "group name", "cluster", "cluster id", "cluster name")
_LABEL = ("label", *LABEL_SYNONYMS)
_THEME = ("topic", "theme", "intent", "thema", "thème", "tema", *PILES)
_EXAMPLE = (*ITEM_NAMES, "seed", "example", "member", "image")
_WORDS = (
    "word", "keywords", "tags", "reason", "reasons", "why", "perception", "perception words", "description",
    "terms", "text",
)  # fmt: skip
_EXAMPLE_TEXT = ("example text", "sentence", "utterance")
_LINK = ("links", "link type", "constraint", "constraint type", "type", "relation", "kind")
_ANSWER = ("answer", "label", "same", "must link")
_PAIR = {name: ANSWER_COLUMNS[name] for name in ("item_a", "item_b")}
_MEMBERSHIP_COLUMNS = {"user": _USER, "group": _GROUP + _LABEL, "item": _EXAMPLE}
_HINT_COLUMNS = _MEMBERSHIP_COLUMNS | _PAIR | {"words": _WORDS, "link": _LINK}
_LINKS = {
    "must": ("must", "mustlink", "ml", "same", "together", "similar", "yes", "y", "true"),
    "cannot": (
        "cannot", "cannotlink", "cant", "cantlink", "mustnot", "mustnotlink", "cl", "different", "apart",
        "dissimilar", "no", "n", "false",
    ),
}  # fmt: skip
_LINK_OF_WORD = {word: link for link, words in _LINKS.items() for word in words}
_LINK_OF_NUMBER = {"1": "must", "+1": "must", "0": "cannot", "-1": "cannot", "−1": "cannot"}
_CODE = re.compile(r"(?:[^\s\d]*+\d\S*+\s*+)+")
_SEEDS, _CONSTRAINTS = "group,item,words", "item_a,item_b,link,words"


def read_hints(source: Source, *, encoding: str | None = None) -> Seeds | Constraints:
    """Read seeds (`[user,]group,item`) or constraints (`[user,]item_a,item_b,link`), as the header says.

    Perception vectors are a column `words`, or the remaining columns of numbers. A seed without an item describes
    its group by `words` or by an example `text`. A column `group` names the group of a must-link.

    Parameters
    ----------
    source : path, Upload or DataFrame
        The table. Its format is told from the content.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    Seeds or Constraints
        Their `notes` say what was left out or assumed.

    Examples
    --------
    >>> from explorer.files import Upload
    >>> read_hints(Upload("s.csv", "Cluster;ID;Reason\\nfast;007;quick beat"))
    <Seeds: 1 in 1 group of 1 user>
    """
    table = read_table(source, _HINT_COLUMNS, encoding=encoding)
    if _holds_pairs(table):
        return _constraints(table)
    return _seeds(table, f"{_SEEDS} for seeds, or {_CONSTRAINTS} for constraints")


def read_seeds(source: Source, *, encoding: str | None = None) -> Seeds:
    """Read seeds: `[user,]group,item`, with a column `words` or columns of numbers if there are any.

    Parameters
    ----------
    source : path, Upload or DataFrame
        The table. Its format is told from the content.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    Seeds
        Their `notes` say what was left out or assumed.
    """
    return _seeds(read_table(source, _HINT_COLUMNS, encoding=encoding), _SEEDS)


def read_groups(source: Source, *, encoding: str | None = None) -> pd.DataFrame:
    """Read true groups, which may overlap: `[user,]group,item` or `item,label`.

    Parameters
    ----------
    source : path, Upload or DataFrame
        The table. Its format is told from the content.
    encoding : str, optional
        The encoding of a text file, such as "cp1251". UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    DataFrame
        `user,group,item`, where `user` is "" if the file names none. `.attrs["notes"]` says what was left out.
    """
    table = read_table(source, _MEMBERSHIP_COLUMNS, encoding=encoding)
    user, group = table.find("user", _USER), _group_column(table, "group,item")
    if (item := _item_column(table, group)) is None:
        raise table.missing("item", "group,item")
    note_unused(table, table.other_columns([user, group, item]))
    table = labelled_rows(table, group, "group")
    memberships = _memberships(table, user, group, filled_ids(table, item, "an item"))
    truth = without_repeats(table, memberships).reset_index(drop=True)
    truth.attrs["notes"] = tuple(table.notes)
    return truth


def _holds_pairs(table: Table) -> bool:
    """A perception feature may be called "left" or "type", so a group and an item settle it."""

    def has(*names: str) -> bool:
        return bool(columns_called(table, table.other_columns([]), names))

    if has("item_a") and has("item_b"):
        return True
    if has("group", *_GROUP, *_LABEL) and has("item", *_EXAMPLE):
        return False
    return has("link", "item_a", *_PAIR["item_a"], *_PAIR["item_b"])


def _first_found(table: Table, name: str, layout: str, *ranks: tuple[str, ...]) -> int:
    for synonyms in ranks:
        if (column := table.find(name, synonyms)) is not None:
            return column
    if name == "group" and table.find("item") is not None and table.other_columns([])[1:]:
        raise InputError(f"{table.missing(name, layout)} As it is, it may serve as features.")
    raise table.missing(name, layout)


def _group_column(table: Table, layout: str) -> int:
    # A list of groups with what they are about calls them by "name". Beside items, that is an item's name.
    described = len(table.other_columns([])) == 2 and table.find("words", ("description",)) is not None
    return _first_found(table, "group", layout, _GROUP, _LABEL, _THEME, ("name",) if described else ())


def _item_column(table: Table, group: int) -> int | None:
    """By its name, or else the one column that holds ids or the names of pictures."""
    for names in (ITEM_SYNONYMS, _EXAMPLE):
        if (column := table.find("item", names)) not in (None, group):
            return column

    def holds_ids(column: int) -> bool:
        cells = list(filter(None, first_cells(table, column)))
        if ID_NAME.fullmatch(table.header[column]) or (cells and all(map(is_picture_name, cells))):
            return True
        # Where words could give the groups, a number beside them may be a rank or a count.
        return bool(cells) and all(map(_CODE.fullmatch, cells)) and table.find("words", _WORDS) is None

    known = known_names(_HINT_COLUMNS)
    found = [
        at for at in table.other_columns([group]) if name_key(table.header[at]) not in known and holds_ids(at)
    ]
    if len(found) != 1:
        return None
    table.notes.append(f"There is no column 'item', so {quoted(table.header[found[0]])} gives the items.")
    return found[0]


def _only_labelled(table: Table, group: int) -> Table:
    """The table of all items may serve as seeds, with a group filled in here and there."""
    names = table.text(group)
    blank = names == ""
    # Groups that are each named once, from the first row on, may as well be meant for the rows below them.
    if blank.all() or blank.mean() <= 0.5 or (not blank[0] and pd.Index(names[~blank]).is_unique):
        return table
    table.note_left_out(blank, "without a group")
    return table.take(~blank)


def _users(table: Table, column: int | None) -> np.ndarray:
    if not len(table):
        raise table.error(" ".join(["there are no rows to read below the header.", *table.notes]))
    if column is None or not any(table.text(column)):
        return np.full(len(table), "", dtype=object)
    return filled_ids(table, column, "a user, as other rows have one")


def _memberships(table: Table, user: int | None, group: int, items: np.ndarray) -> pd.DataFrame:
    ids = _users(table, user), filled_ids(table, group, "a group"), items
    frame = pd.DataFrame(dict(zip(MEMBERSHIP, ids, strict=True)))
    for names in frame.groupby("user", sort=False)["group"].unique():
        if note_lookalikes(table, names, "groups"):
            break
    return frame


def _seeds(table: Table, layout: str) -> Seeds:
    user, group = table.find("user", _USER), _group_column(table, layout)
    table = _only_labelled(table, group)
    item, text = _item_column(table, group), table.find("examples")
    if text is not None and not are_sentences(first_cells(table, text)):
        text = None
    items = np.full(len(table), "", object) if item is None else table.ids(item)
    # Beside an item, a lone column of text says why. Without one, it is an example in its own right.
    has_both = table.find("words", _WORDS[:-1]) is not None
    if item is not None or text is None:
        text = table.find("text", _EXAMPLE_TEXT) if has_both or (items == "").any() else None
    frame = _memberships(table, user, group, items)
    said = _perception(table, (user, group, item, text, table.find("confidence")))
    if text is not None:
        said = said.reindex(columns=["words"], fill_value="").assign(
            text=np.where(items == "", table.text(text), "")
        )
    if not any(items) and not table.other_columns((user, group, item)):
        said = pd.DataFrame({"words": frame["group"]})
        table.notes.append("There are no examples, so the groups are found by their names alone.")
    if item is None and "words" not in said:
        raise table.missing("item", layout)
    silent = (items == "") & (said.filter(["words", "text"]) == "").all(axis=1).to_numpy()
    needs = "needs an item, or words. Fill it in, or remove the row."
    table.refuse(
        silent, group if item is None else item, "has no words. Add some." if item is None else needs
    )
    frame = without_repeats(table, frame.join(said))
    keys = [*MEMBERSHIP, *({"text"} & set(frame))]
    if (again := frame.duplicated(keys)).any():
        if "words" not in frame:
            problem = "this seed has another perception vector in an earlier row. Keep one of the rows."
            raise table.error(problem, frame.index[again].tolist()[0], item)
        table.notes.append(
            f"Added the words of {counted(int(again.sum()), 'row')} to the same seed's first row."
        )
        frame = frame.groupby(keys, sort=False, as_index=False).agg({"words": "; ".join})
    return Seeds(frame, tuple(table.notes))


def _constraints(table: Table) -> Constraints:
    first, second = (table.require(name, others, layout=_CONSTRAINTS) for name, others in _PAIR.items())
    if table.find("item_c") is not None:
        raise table.error(f"this holds answers about three or more items. Constraints are {_CONSTRAINTS}.")
    user, link = table.find("user", _USER), _first_found(table, "link", _CONSTRAINTS, _LINK, _ANSWER)
    blank = np.array([text.casefold() in MISSING_WORDS for text in table.text(link)], dtype=bool)
    table.note_left_out(blank, "without a link")
    table = table.take(~blank)
    pairs = {
        "user": _users(table, user),
        "item_a": filled_ids(table, first, "an item"),
        "item_b": filled_ids(table, second, "an item"),
        "link": _links(table, link),
    }
    if (group := table.find("group", _GROUP)) is not None:
        pairs["group"] = table.ids(group)
    frame = pd.DataFrame(pairs).join(_perception(table, (user, first, second, link, group)))
    frame = without_repeats(table, frame)
    try:
        return Constraints(frame, tuple(table.notes))
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from error


def _links(table: Table, column: int) -> np.ndarray:
    codes, texts = table.coded(column)
    numbers = [text.replace(",", ".").partition(".") for text in texts]
    wholes = [whole if not fraction.strip("0") else "" for whole, _, fraction in numbers]
    meanings = [
        _LINK_OF_NUMBER.get(whole) or _LINK_OF_WORD.get(name_key(text), "")
        for whole, text in zip(wholes, texts, strict=True)
    ]
    links = np.array(meanings, dtype=object)[codes]
    table.refuse(links == "", column, "is not a link. Write must or cannot.")
    if {"-1", "−1"} & set(wholes):
        table.refuse((np.array(wholes) == "0")[codes], column, "is unclear beside -1. Write must or cannot.")
    return links


def _perception(table: Table, used: tuple[int | None, ...]) -> pd.DataFrame:
    """A column `words`, or the numeric columns, or no column at all."""
    others = data_columns(table, used)
    wordy = [column for column in others if holds_text(table, column)]
    words = table.find("words", _WORDS if wordy else ())
    if words is None and len(others) == len(wordy) == 1:
        words = wordy[0]
        table.notes.append(f"There is no column 'words', so {quoted(table.header[words])} gives the words.")
    if words is not None and (len(others) == 1 or any(table.text(words))):
        note_unused(table, [column for column in others if column != words])
        texts = ["" if text in NO_LABEL else text for text in table.text(words)]
        return pd.DataFrame({"words": texts})
    if wordy and len(wordy) == len(others):
        names = listed([table.header[column] for column in wordy])
        raise table.error(
            f"there is text in {names}. Put all words in one column called 'words', or keep only numbers."
        )
    numeric = without_remarks(table, [column for column in others if column != words])
    names_used = [table.header[column] for column in numeric]
    if len(set(names_used)) < len(numeric) or {*MEMBERSHIP, *_PAIR, "link"} & set(names_used):
        raise table.error("two columns have the same name. Rename one, or remove it.")
    values = {table.header[column]: numbers_or_flags(table, column) for column in numeric}
    vectors = pd.DataFrame(values, index=range(len(table)))
    given = vectors.notna().any(axis=1)
    if gaps := int(vectors[given].isna().to_numpy().sum()):
        table.notes.append(f"Read {counted(gaps, 'empty cell')} in partly filled perception vectors as 0.")
    if numeric:
        table.notes.append(
            f"Read {counted(len(numeric), 'column')} as perception vectors: {listed(names_used)}."
        )
    return vectors
