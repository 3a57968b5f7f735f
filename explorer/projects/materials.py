"""The files that one page of a project lends to the others."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from explorer.core import InputError, counted
from explorer.crowd.methods import are_forced_choices, are_shares
from explorer.data import Features, Items
from explorer.data.answers import QuestionKind
from explorer.data.items import as_items
from explorer.data.pictures import rows_of
from explorer.datasets.own_answers import AnswersBatch, OwnAnswers
from explorer.files.images import Images
from explorer.models.answers import UPLOAD

OF_A_STUDY = "the study's"
"""In place of a file's name, for a table that comes from a live study."""


@dataclass(frozen=True)
class Slot:
    """Where a page's model has one kind of file. `take` raises InputError if the file is of no use there."""

    get: Callable[[Any], Any]
    take: Callable[[Any, Any], object]


def describe(kind: str, file: Any) -> str:
    if kind == "answers":
        return f"{file.name} ({counted(len(file.answers), 'answer')})"
    name = getattr(file, "attrs", {}).get("file")
    if kind == "images":
        count, names = counted(len(file), "picture"), list(getattr(file, "files", ()))
        return f"{names[0]} ({count})" if len(names) == 1 else count
    if name == OF_A_STUDY:
        return f"{name} {kind}"
    return name or f"{kind} of {counted(len(file), 'item')}"


def _parameter(name: str, **also: Any) -> Slot:
    def get(model: Any) -> Any:
        value = getattr(model, name)
        return None if value is None or (isinstance(value, dict) and not value) else value

    return Slot(get, lambda model, file: model.param.update({name: file} | also))


def _beside_answers(name: str) -> Slot:
    """Only for the user's own answers, and only if it names some of their items."""

    def take(model: Any, file: Any) -> None:
        ids = (
            file.items if isinstance(file, Features) else list(file) if isinstance(file, dict) else _ids(file)
        )
        listed = name == "images" and model.items is not None
        if model.dataset != UPLOAD or not (listed or (rows_of(model.own.answers.items, ids) >= 0).any()):
            raise InputError("It is about other items.")
        setattr(model, name, file)

    return Slot(_parameter(name).get, take)


def _ids(table: Items | pd.DataFrame | pd.Series) -> list[str]:
    return (
        list(table.ids) if isinstance(table, Items) else table.index.get_level_values(0).astype(str).tolist()
    )


def _take_sorts(model: Any, data: Any) -> None:
    answers = data.answers
    if not (answers.is_kind(QuestionKind.SORT).all() or are_shares(answers) or are_forced_choices(answers)):
        raise InputError("These are neither sorts nor triplets.")
    model.use(answers, data.name)


def _pilot(model: Any) -> Any:
    return None if model.pilot is None else OwnAnswers.merged([AnswersBatch(model.pilot, "The pilot", {})])


def _seen(model: Any) -> Features | None:
    return None if model.own is None else model.own.features


def _numbers(model: Any) -> Features | None:
    return None if model.own is None or model.own.can_be_encoded else model.own.features


def _texts(model: Any) -> pd.DataFrame | None:
    return model.own.items.to_frame() if model.own is not None and model.own.items.has_texts else None


def _pictures(model: Any) -> Images | None:
    pairs: Iterable = zip(model.own.items.ids, model.own.items.pictures, strict=True) if model.own else ()
    return Images({item: picture for item, picture in pairs if picture}) or None


def _take_texts(model: Any, table: Any) -> None:
    if not (items := as_items(table)).has_texts:
        raise InputError("The items have no texts.")
    model.use(items)


SLOTS: dict[str, dict[str, Slot]] = {
    "plan": {
        "items": Slot(
            lambda model: model.items, lambda model, file: model.use_items(as_items(file).to_frame())
        ),
        "answers": Slot(_pilot, lambda model, data: model.use_pilot(data.answers)),
        "features": _parameter("features"),
    },
    "collect": {
        "items": _parameter("items", source="upload"),
        "images": _parameter("images", source="upload"),
        "truth": _parameter("truth"),
    },
    "answers": {
        "answers": _parameter("own", dataset=UPLOAD),
        **{name: _beside_answers(name) for name in ("items", "images", "truth", "features")},
    },
    "sorts": {"answers": Slot(lambda model: model.own, _take_sorts)},
    "perception": {
        "features": Slot(_numbers, lambda model, features: model.use(features)),
        "items": Slot(_texts, _take_texts),
        "images": Slot(_pictures, lambda model, images: model.use(Items.from_pictures(images))),
    },
}
"""By page, and then by the kind of file, in the order in which a page takes them."""


def is_free(page: str, kind: str, model: Any) -> bool:
    """Whether taking this kind of file would replace nothing."""
    return (_seen(model) if page == "perception" else SLOTS[page][kind].get(model)) is None


def sources_of(page: str, model: Any) -> tuple[Any, ...]:
    """What the page's files come from. While these stay the same objects, so do the files."""
    if page == "perception":
        return (_seen(model),) * len(SLOTS[page])
    return tuple(model.pilot if slot.get is _pilot else slot.get(model) for slot in SLOTS[page].values())
