"""A user's own function as a method: what it is called, how it is run, and how what it returns is read."""

import inspect
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from explorer.core import InputError, check_choice, counted
from explorer.data.cells import cell_text

Method: TypeAlias = str | Callable[..., Any]
"""The name of one of our methods, or a function."""


class UnfitMethod(InputError):
    """A user's function takes or returns the wrong thing."""


class FailureNote(str):
    """Added to an exception from a user's function. It says what failed where, for a page that has no traceback."""

    __slots__ = ()


def check_method(what: str, method: Method, names: Collection[str]) -> Method:
    if isinstance(method, str):
        return check_choice(what, method, names)
    if not callable(method):
        raise InputError(f"{what} must be a function or one of {', '.join(names)}, not {method!r}.")
    return method


def method_name(method: Method) -> str:
    if isinstance(method, str):
        return method
    if isinstance(method, partial) and not hasattr(method, "__name__"):
        return method_name(method.func)
    return getattr(method, "__name__", type(method).__name__)


def method_names(methods: Sequence[Method], taken: Iterable[str] = ()) -> list[str]:
    """Names for one table. A function whose name is in use, like a second lambda, gets "(2)" after it."""
    used, names = {*taken, *(method for method in methods if isinstance(method, str))}, []
    for method in methods:
        name, number = method_name(method), 1
        while callable(method) and name in used:
            number += 1
            name = f"{method_name(method)} ({number})"
        used.add(name)
        names.append(name)
    return names


def call_method(function: Callable[..., Any], arguments: Mapping[str, Any], **if_named: Any) -> Any:
    """Pass `arguments` by position, and those of `if_named` that the function names. Its exceptions stay its own."""
    name, signature = method_name(function), inspect.signature(function)
    keywords = {key: value for key, value in if_named.items() if key in signature.parameters}
    try:
        signature.bind(*arguments.values(), **keywords)
    except TypeError as error:
        raise UnfitMethod(
            f"Your method {name} is called as {name}({', '.join(arguments)}), but it takes {signature}."
        ) from error
    try:
        return function(*arguments.values(), **keywords)
    except Exception as error:
        inside = traceback.extract_tb(error.__traceback__)[1:]
        place = f" at line {inside[0].lineno}" if inside else ""
        error.add_note(FailureNote(f"Your method {name} failed{place}. {type(error).__name__}: {error}"))
        raise


def failure_of_method(error: Exception) -> str:
    """The error in plain words if a user's function is at fault, and otherwise empty."""
    notes = (note for note in getattr(error, "__notes__", ()) if isinstance(note, FailureNote))
    return str(error) if isinstance(error, UnfitMethod) else str(next(notes, ""))


def returned_labels(name: str, returned: Any, items: Sequence[str], needed: np.ndarray) -> np.ndarray:
    """An object array in the order of `items`, with None for no label. Only the `needed` must be in a dict."""
    wanted = f"It must return a label for each of the {len(items):,} items, as a list, array, Series or dict."
    if isinstance(returned, pd.Series) and not isinstance(returned.index, pd.RangeIndex):
        if returned.index.has_duplicates:
            raise UnfitMethod(f"Your method {name} returned a Series that repeats an item. {wanted}")
        returned = returned.to_dict()
    if isinstance(returned, Mapping):
        returned = _in_order(name, returned, items, needed)
    if returned is None:
        raise UnfitMethod(f"Your method {name} returned None. Is `return` missing? {wanted}")
    if getattr(returned, "ndim", 1) != 1:
        raise UnfitMethod(f"Your method {name} returned the shape {np.shape(returned)}. {wanted}")
    if not pd.api.types.is_list_like(returned, allow_sets=False):
        raise UnfitMethod(f"Your method {name} returned a value of type {type(returned).__name__}. {wanted}")
    labels = np.fromiter(returned, object)
    if len(labels) != len(items):
        raise UnfitMethod(f"Your method {name} returned {counted(len(labels), 'value')}. {wanted}")
    labels[pd.isna(labels)] = None
    for label in labels:
        if not pd.api.types.is_hashable(label):
            raise UnfitMethod(f"Your method {name} returned a {type(label).__name__} as a label. {wanted}")
    fractions = {label for label in labels if isinstance(label, float | np.floating) and label % 1}
    if 2 * len(fractions) > len(items):
        raise UnfitMethod(f"Your method {name} returned scores, such as {min(fractions):.3g}. {wanted}")
    return labels


def _in_order(name: str, labels: Mapping[Any, Any], items: Sequence[str], needed: np.ndarray) -> list[Any]:
    """The keys are ids, or else positions."""
    by_id = {cell_text(key): label for key, label in labels.items()}
    unknown = by_id.keys() - set(items)
    if all(isinstance(key, Integral) and 0 <= int(key) < len(items) for key in labels):
        by_position = {items[key]: label for key, label in labels.items()}
        if not unknown and by_position != by_id:
            raise UnfitMethod(
                f"Your method {name} returned labels by numbers that could be ids or positions. "
                "Use the ids as text, or return a list."
            )
        by_id = by_position
    elif unknown:
        raise UnfitMethod(f"Your method {name} returned a label for {min(unknown)!r}, which is no item.")
    if missing := [item for item, need in zip(items, needed, strict=True) if need and item not in by_id]:
        raise UnfitMethod(
            f"Your method {name} returned no label for {counted(len(missing), 'item')}, such as {missing[0]!r}."
        )
    return [by_id.get(item) for item in items]
