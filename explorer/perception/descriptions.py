"""What users say in words: their reasons, their groups' names, and example texts that are not among the items."""

from dataclasses import replace

import numpy as np
import pandas as pd
import regex

from explorer.core import InputError
from explorer.data.cells import listed
from explorer.data.features import Features, dense
from explorer.data.seeds import Seeds
from explorer.data.words import count_terms

_WORD = regex.compile(r"\b\p{L}{3,}\b|\b\p{Lu}{2}\b|[^\P{L}\p{Latin}]")
_SAYS_NOTHING = regex.compile(r"(group|cluster|class|category|label|pile|topic)\W*\w{0,2}", regex.IGNORECASE)


def descriptions(seeds: Seeds) -> pd.DataFrame:
    """`group,text,is_example,is_name`: each distinct thing that is said of a group, by its position in `groups`."""
    table, none = seeds.table, [""] * len(seeds.table)
    parts = [
        pd.DataFrame(
            {"group": seeds.group_of_row, "text": table.get(column, none), "is_example": column == "text"}
        ).assign(is_name=column == "group")
        for column in ("text", "words", "group")
    ]
    said = pd.concat(parts, ignore_index=True)
    said["text"] = [" ".join(text.replace("_", " ").split()) for text in said["text"]]
    meaningful = [bool(_WORD.search(text)) and not _SAYS_NOTHING.fullmatch(text) for text in said["text"]]
    said = said[np.array(meaningful)]
    return said[~said.assign(text=said["text"].str.casefold()).duplicated(["group", "text"])].reset_index(
        drop=True
    )


def notes_on_words(features: Features, seeds: Seeds) -> list[str]:
    said = descriptions(seeds).query("not is_name")
    if features.terms:
        _, terms, spellings = count_terms(said.query("not is_example")["text"].tolist())
        known = set(features.terms)
        if absent := [word for term, word in zip(terms, spellings, strict=True) if term not in known]:
            return [
                f"No text has {listed(absent, 8)}. TF-IDF finds only the very words; a pretrained encoder finds their "
                "meaning."
            ]
    elif len(said) and not features.reads_words and (features.encoder or any(features.pictures)):
        return [
            "Words cannot be compared with these items, so the examples decide. Words only link the examples of "
            "users who use the same ones, and are what LPE and NPE learn."
        ]
    return []


def check_examples(features: Features, seeds: Seeds) -> None:
    bare = ~seeds.mask(features).any(axis=0)
    if bare.any() and not features.reads_words:
        raise InputError(
            f"Only words describe {listed(seeds.groups['group'][bare].unique().tolist())}, and words cannot be "
            "compared with pictures or numbers. Give each group an example item."
        )


def with_example_items(features: Features, seeds: Seeds) -> Seeds:
    """For methods that need them: a group without example items gets the item most like each of its descriptions.

    Other words that come without an item go to the group's items.
    """
    table, group, bare = seeds.table.copy(), seeds.group_of_row, (seeds.table["item"] == "").to_numpy()
    if not bare.any():
        return seeds
    text = table.pop("text") if "text" in table else ""
    said, has_items = (text + " " + table["words"]).str.strip(), np.isin(group, group[~bare])
    if not has_items.all():
        check_examples(features, seeds)
        vectors = features.vectors_of(said[~has_items].str.replace("_", " ").tolist())
        table.loc[~has_items, "item"] = np.array(features.items)[
            dense(features.matrix @ vectors.T).argmax(axis=0)
        ]
    for row in np.flatnonzero(bare & has_items):
        table.loc[group == group[row], "words"] += f"; {said.iloc[row]}"
    kept = np.flatnonzero(table["item"] != "")
    return replace(seeds, table=table.iloc[kept[np.argsort(group[kept], kind="stable")]])
