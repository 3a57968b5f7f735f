"""What a user has in hand, as our types. A public function converts its arguments here, before anything else.

Tables and paths go through the readers, so they mean what a file means.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from explorer.core import InputError
from explorer.data import Answers, Constraints, Features, Items, Seeds
from explorer.data.answers import ITEM_COLUMNS
from explorer.data.cells import cell_text
from explorer.data.seeds import MEMBERSHIP, with_text_columns
from explorer.encoders.encoding import features_of
from explorer.files import Upload, read_answers, read_groups, read_hints, read_items, read_truth
from explorer.files.features import read_content
from explorer.files.sources import Source
from explorer.files.text_columns import ID_NAME

AnswersLike: TypeAlias = Answers | Source | Sequence[Any] | np.ndarray
FeaturesLike: TypeAlias = Features | Items | Source | pd.Series | Mapping[Any, Any] | Sequence[Any] | Any
HintsLike: TypeAlias = Seeds | Constraints | Source | pd.Series | Mapping[Any, Any] | Sequence[str]
TruthLike: TypeAlias = Source | pd.Series | Mapping[Any, Any] | Sequence[Any] | np.ndarray

_SOURCE = (str, os.PathLike, Upload, pd.DataFrame)


def as_answers(given: Any) -> Answers:
    """Also a square matrix, rows `(item_a, item_b, …, answer)`, or a data set that holds `answers`."""
    if isinstance(held := getattr(given, "answers", given), Answers):
        return held
    if isinstance(given, np.ndarray) and given.ndim == 2 and len(given) == given.shape[1]:
        return read_answers(pd.DataFrame(given))
    if isinstance(given, _SOURCE) or _all_of(given, _SOURCE):
        return read_answers(given)
    if _all_of(given, dict):
        return read_answers(pd.DataFrame(given))
    if _all_of(given, list | tuple | np.ndarray):
        rows = [dict(zip(ITEM_COLUMNS, row[:-1], strict=False), answer=row[-1]) for row in given if len(row)]
        return read_answers(pd.DataFrame(rows, dtype=object))
    raise _unfit("Answers", "a file, a DataFrame, a square matrix, or rows such as ('a', 'b', 'same')", given)


def as_content(given: FeaturesLike) -> Features | Items:
    """Numbers as Features, and texts or pictures as Items. Ids are a column `item`, an index, or else positions."""
    if isinstance(given, Features | Items):
        return given
    if isinstance(given, Mapping):
        texts = _all_of(list(given.values()), str)
        given = pd.Series(given) if texts else pd.DataFrame.from_dict(dict(given), orient="index")
    if isinstance(given, pd.DataFrame):
        table = given.set_index("item") if "item" in given else given
        if table.select_dtypes(exclude=["number", "bool"]).columns.empty and not _opens_with_ids(table):
            return Features(table.to_numpy(), tuple(table.index), tuple(table.columns))
    if isinstance(given, _SOURCE) or _all_of(given, os.PathLike | Upload):
        return read_content(given)
    if sparse.issparse(given) or (isinstance(given, np.ndarray) and given.ndim > 1):
        return Features(given)
    if not isinstance(given, Iterable):
        raise _unfit("Features", "a file or folder, a DataFrame, an array, or a list of texts", given)
    values = given if isinstance(given, pd.Series) else pd.Series(list(given))
    if any(isinstance(value, str) for value in values):
        return Items(list(values.index), list(map(cell_text, values)))
    return Features(
        values.to_frame().to_numpy() if values.dtype != object else list(values), tuple(values.index)
    )


def as_features(given: FeaturesLike) -> Features:
    """Texts become TF-IDF."""
    return given if isinstance(given, Features) else features_of(as_content(given), None)


def as_item_table(given: Any) -> pd.DataFrame:
    """Items as `read_items` gives them. A list holds their ids."""
    if isinstance(given, pd.DataFrame) and given.index.name == "item":
        return given
    return read_items(given if isinstance(given, (*_SOURCE, Items)) else pd.DataFrame({"item": list(given)}))


def as_hints(given: HintsLike, features: Features | None = None) -> Seeds | Constraints:
    """Also `{group: items or words}`, a Series with the group of some items, or a list of groups' names."""
    if isinstance(given, Seeds | Constraints):
        return given
    if isinstance(given, _SOURCE):
        return read_hints(given)
    if isinstance(given, pd.Series):
        return Seeds(_memberships(given))
    if _all_of(given, str):
        return read_hints(pd.DataFrame({"group": given}))
    if not isinstance(given, Mapping):
        raise _unfit("Hints", "a file, a DataFrame, or a dict such as {'birds': ['owl', 'wren']}", given)
    ids = set(features.items if features else ())
    rows = []
    for group, said in given.items():
        if isinstance(said, str) and said not in ids:
            rows.append({"group": group, "item": "", "words": said})
        else:
            examples = said if pd.api.types.is_list_like(said) else [said]
            own = [{"group": group, "item": cell_text(item)} for item in examples]
            rows += own or [{"group": group, "item": "", "words": str(group)}]
    return Seeds(pd.DataFrame(rows, columns=None if rows else ["group", "item"]))


def as_classes(given: TruthLike, items: Sequence[str]) -> pd.Series:
    """The truth by item, or by pair of items. Labels without ids are in the order of `items`."""
    if isinstance(given, _SOURCE):
        return read_truth(given)
    if isinstance(given, Mapping) and _all_of(list(given.values()), list | set | tuple):
        return read_truth(as_groups(given, items)[["item", "group"]])
    if isinstance(given, pd.Series | Mapping):
        return pd.Series(given, dtype=object)
    if np.shape(given) != (len(items),):
        raise InputError(
            f"The truth has the shape {np.shape(given)}. Give a label for each of the {len(items):,} items, "
            "or name the items in a Series, a dict, a DataFrame or a file."
        )
    return pd.Series(list(given), list(items), dtype=object)


def as_groups(given: TruthLike, items: Sequence[str] = ()) -> pd.DataFrame:
    """The truth as `user,group,item`. It may also be `{group: items}`, or all that `as_classes` takes."""
    if isinstance(given, pd.DataFrame) and {"group", "item"} <= set(given):
        table = given
    elif isinstance(given, _SOURCE):
        table = read_groups(given)
    elif isinstance(given, Mapping) and _all_of(list(given.values()), list | set | tuple):
        table = pd.DataFrame(
            [(group, item) for group in given for item in given[group]], columns=["group", "item"]
        )
    else:
        table = _memberships(as_classes(given, items))
    return with_text_columns(table, MEMBERSHIP, "The true groups")


def _opens_with_ids(table: pd.DataFrame) -> bool:
    """As when a file of `id,x,y` was read by pandas. Such a column is no feature."""
    first = str(table.columns[0]) if table.shape[1] > 1 and table.index.name is None else ""
    is_named = first.casefold() in ("id", "unnamed: 0") or ID_NAME.fullmatch(first) is not None
    return is_named and table.index.equals(pd.RangeIndex(len(table)))


def _memberships(groups: pd.Series) -> pd.DataFrame:
    table = pd.DataFrame({"group": list(map(cell_text, groups)), "item": list(map(cell_text, groups.index))})
    return table[table["group"] != ""]


def _all_of(values: object, kind: Any) -> bool:
    is_list = isinstance(values, list | tuple) or (isinstance(values, np.ndarray) and values.ndim > 0)
    return is_list and len(values) > 0 and all(isinstance(value, kind) for value in values)  # type: ignore[arg-type,attr-defined]


def _unfit(what: str, kinds: str, given: object) -> InputError:
    return InputError(f"{what} can be {kinds}, but not this {type(given).__name__}.")
