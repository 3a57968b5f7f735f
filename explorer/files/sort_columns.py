"""Sorts with a row for each person and a column for each pile, whose items are listed in one cell."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from explorer.core import Undecided
from explorer.data.answer_synonyms import PERSON_NAMES
from explorer.data.answers import Answers
from explorer.data.cells import listed
from explorer.data.header import name_key
from explorer.files.answer_columns import ColumnFinder, names_a_query
from explorer.files.columns import filled_ids
from explorer.files.people import about_people
from explorer.files.piles import Coded, given_names, listed_sorts, says_unsorted
from explorer.files.stated import Stated
from explorer.files.table import Table

COLUMNS = {"ResponseId": ()}
_ROWS_JUDGED = 200
# A question of Qualtrics' type "Pick, group and rank", in its row of ids and in its row of labels.
_QUALTRICS_ID = re.compile(r"(?P<question>.+)_\d+_GROUP")
_QUALTRICS_LABEL = re.compile(r"(?s)(?P<question>.*) - Groups - (?P<pile>.+)")
_QUALTRICS_PART = re.compile(r"(?s).+_\d+_(GROUP|RANK)|.* - (Groups|Ranks) - .+")


def recognises(table: Table, stated: Stated) -> bool:
    """No other table lists most of the same things in every row, each of them once."""
    if _qualtrics_questions(table):
        return True
    if stated.columns.keys() - {"worker"} or names_a_query(table) or len(table) < 2:
        return False
    items = _listed_items(table.take(np.arange(len(table)) < _ROWS_JUDGED))
    if items["column"].nunique() < 2 or items.duplicated(["row", "item"]).mean() > 0.05:
        return False
    return bool(items["row"].value_counts().median() >= 0.75 * items["item"].nunique())


def read(table: Table, stated: Stated) -> Answers:
    find, names = ColumnFinder(table, stated.columns), list(table.header)
    worker = find("worker", [*PERSON_NAMES, "ResponseId", "name", "id"])
    if questions := _qualtrics_questions(table):
        table, names, items = _qualtrics_items(table, _chosen(table, questions, find("group")))
    else:
        items = _listed_items(table)
    if worker is None:
        table.notes.append("There is no column 'worker', so people go by the numbers of their rows.")
    people = table.rows.astype(str) if worker is None else filled_ids(table, worker, "the person who sorted")
    piles = items["column"].to_numpy()
    # A pile that nobody used is a category too.
    span = range(piles.min(), piles.max() + 1) if len(piles) else range(0)
    offered = [at for at in span if at in piles or not any(table.text(at))]
    table.refuse_errors(span)
    others = table.other_columns({worker, *offered, *_qualtrics_columns(table)})
    details = about_people(table, people, others)
    shown = listed([names[at] or table.header[at] for at in np.unique(piles)])
    table.notes.append(f"Read a row for each person, with the piles {shown}.")
    called = np.array(names, object)
    sorts = listed_sorts(table, people, items.set_index("row")["item"], piles, called[piles])
    given = given_names(Coded(np.array(offered), called))
    categories = filter(None, given.texts[given.codes[~says_unsorted(given)]])
    return replace(sorts, people=details, categories=tuple(categories))


def _split(table: Table, columns: list[int], mark: str) -> pd.DataFrame:
    """A `row`, `column` and `item` for each entry of the lists."""
    cells = pd.DataFrame({at: table.text(at) for at in columns}, dtype=object)
    items = cells.rename_axis("row").reset_index().melt("row", var_name="column", value_name="item")
    items = items.assign(item=items["item"].str.split(mark, regex=True)).explode("item", ignore_index=True)
    items = items.assign(item=items["item"].str.strip()).astype({"column": int})
    return items[items["item"] != ""]


def _listed_items(table: Table) -> pd.DataFrame:
    """The entries of the piles' columns, under the mark that gives the most of them."""
    columns = table.other_columns([])
    return max((_in_piles(_split(table, columns, mark)) for mark in (r"\n", r"\|", ";", ",")), key=len)


def _in_piles(entries: pd.DataFrame) -> pd.DataFrame:
    """Unlike a score, an item occurs in lists. Unlike a phrase of a comment, it is as common as other items."""
    rows = entries.groupby("item")["row"].transform("nunique")
    in_list = entries.duplicated(["row", "column"], keep=False)
    is_item = entries["item"].isin(entries["item"][in_list]) & (rows > rows[in_list].median() / 2)
    share = is_item.groupby(entries["column"]).mean()
    return entries[entries["column"].between(share.index[share > 0.5].min(), share.index[share > 0.5].max())]


def _qualtrics_questions(table: Table) -> dict[str, list[int]]:
    questions: dict[str, list[int]] = {}
    for at, name in enumerate(table.header):
        if pile := _QUALTRICS_ID.fullmatch(name) or _QUALTRICS_LABEL.fullmatch(name):
            questions.setdefault(pile["question"], []).append(at)
    return questions


def _qualtrics_columns(table: Table) -> list[int]:
    """Those that belong to a sorting question, and so say nothing about a person."""
    return [at for at, name in enumerate(table.header) if _QUALTRICS_PART.fullmatch(name)]


def _chosen(table: Table, questions: dict[str, list[int]], mapped: int | None) -> list[int]:
    for columns in questions.values():
        if len(questions) == 1 or mapped in columns:
            return columns
    raise Undecided(
        f"{table.name} holds {len(questions)} sorting questions. Which one should be read?",
        {name: {"columns": {"group": table.header[columns[0]]}} for name, columns in questions.items()},
    )


def _qualtrics_items(table: Table, columns: list[int]) -> tuple[Table, list[str], pd.DataFrame]:
    """The table without its rows of labels and previews, the columns' names, and the items."""
    first = table.text(columns[0])
    is_label = np.array([_QUALTRICS_LABEL.fullmatch(text) is not None for text in first], bool)
    labels = [table.text(at)[is_label][0] if is_label.any() else own for at, own in enumerate(table.header)]
    table = table.take(~is_label & np.array(['"ImportId"' not in text for text in first], bool))
    if (channel := table.find("DistributionChannel")) is not None:
        table.note_left_out(previews := table.text(channel) == "preview", "from previews of the survey")
        table = table.take(~previews)
    names = [pile["pile"] if (pile := _QUALTRICS_LABEL.fullmatch(label)) else "" for label in labels]
    items = _split(table, columns, ",(?! )")  # Qualtrics puts no space between two items
    # Exported with numeric values, the lists hold the numbers that the columns of ranks have.
    ranks = re.compile(re.escape(name_key(table.header[columns[0]].removesuffix("GROUP"))) + r"(\d+)rank")
    cards = {
        rank[1]: label.partition(f" - Ranks - {names[columns[0]]} - ")[2]
        for own, label in zip(table.header, labels, strict=True)
        if (rank := ranks.fullmatch(name_key(own)))
    }
    if all(map(cards.get, items["item"])):
        items = items.assign(item=items["item"].map(cards))
    return table, names, items
