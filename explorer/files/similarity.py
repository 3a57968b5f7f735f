"""The cells of a similarity matrix, in shares, counts or per cent, as the share of people who join each pair."""

import numpy as np

from explorer.core import MAX_SORTED_ITEMS, counted
from explorer.data.answers import Answers
from explorer.data.cells import quoted
from explorer.data.grades import ALIKE, APART, BEYOND_DOUBT, transitivity, which_way
from explorer.files.decimals import decimal_marks, parse_numbers
from explorer.files.table import Table

_ITEMS_JUDGED = 60
_ROUNDING = 0.02


def cell_numbers(texts: np.ndarray) -> np.ndarray:
    """NaN for no value and infinity for no number. A per cent sign is dropped."""
    plain = np.array([text.removesuffix("%").rstrip() for text in texts], object)
    return parse_numbers(plain, min(decimal_marks(plain), default="."))


def holds_similarities(values: np.ndarray, diagonal: np.ndarray) -> bool:
    """Whether the cells are more than 1, 0 and -1. One stray 2 among those is a slip, not a count."""
    graded = np.isfinite(values) & ~np.isin(values, (-1, 0, 1))
    return bool(
        (diagonal.any() and graded[diagonal].all()) or graded.sum() > max(1, 0.1 * (values == 1).sum())
    )


def similarity_answers(
    table: Table, items: tuple[str, ...], values: np.ndarray, in_per_cent: bool, higher: str | None
) -> Answers:
    """`values` is (items, items), with NaN for an empty cell."""
    if len(items) > MAX_SORTED_ITEMS:
        raise table.error(
            f"there are {len(items):,} items; a similarity matrix may have {MAX_SORTED_ITEMS:,}."
        )
    own, values = values.diagonal().round(9), _symmetric(table, values)
    first, second = np.nonzero(np.triu(~np.isnan(values), 1))
    if not len(first):
        raise table.error("the matrix has no numbers beside its diagonal.")
    if higher is None and (own == 0).any():
        higher = _direction(table, values / _highest_possible(values, in_per_cent), first, second)
    if higher == APART:
        most = 100 if in_per_cent else np.nanmax(values) or 1
        shares, scale = 1 - values / most, f"distances, where 0 means always together and {most:g} never"
    elif (own > 0).all():
        whole = np.minimum.outer(own, own)
        if (over := np.argwhere(values > whole * (1 + _ROUNDING))).size:
            one, other = (quoted(items[at]) for at in over[0])
            raise table.error(
                f"{one} and {other} have {values[tuple(over[0])]:g}, which is more than the diagonal. "
                "Put the highest possible value on the diagonal: 1, 100 or the number of people."
            )
        shares, scale = values / whole, _scale_named(own.max())
    else:
        most = _highest_possible(values, in_per_cent)
        shares = values / most
        scale = f"{_scale_named(most)} (if that is wrong, put the highest possible value on the diagonal)"
    shares = shares[first, second].clip(0, 1)
    notes = (f"Read a similarity matrix of {counted(len(items), 'item')} as {scale}.", *table.notes)
    groups = np.column_stack([np.zeros(len(first), int), shares <= 0.5])
    return Answers(items, np.column_stack([first, second]), groups, notes=notes, shares=shares)


def _symmetric(table: Table, values: np.ndarray) -> np.ndarray:
    """Either half may be blank, or all zeros. The diagonal comes back blank."""
    upper = np.triu(np.ones(values.shape, bool), 1)
    halves = np.stack([values[upper], values.T[upper]])
    if (unused := ~(halves > 0).any(axis=1)).sum() == 1:
        halves[unused] = np.nan
    if differing := int((np.abs(halves[0] - halves[1]) > 1e-9).sum()):
        table.notes.append(f"The two halves differ on {counted(differing, 'pair')}; took their mean.")
    joined = np.full(values.shape, np.nan)
    joined[upper] = joined.T[upper] = np.where(np.isnan(halves), halves[::-1], halves).mean(axis=0)
    return joined


def _highest_possible(values: np.ndarray, in_per_cent: bool) -> float:
    highest = float(np.nanmax(values))
    if highest <= 1 and not in_per_cent:
        return 1
    whole_numbers = not np.nansum(values % 1)
    return 100 if highest <= 100 and (in_per_cent or highest > 50 or not whole_numbers) else highest


def _scale_named(most: float) -> str:
    return {1: "shares", 100: "per cent"}.get(most, f"counts out of {most:g}")  # type: ignore[call-overload]


def _direction(table: Table, shares: np.ndarray, first: np.ndarray, second: np.ndarray) -> str:
    """Both kinds are saved with zeros on the diagonal. Distances between sorted items obey the triangle inequality."""
    some = shares[:_ITEMS_JUDGED, :_ITEMS_JUDGED]
    as_distances, as_similarities = (
        not (each[:, None] > each[:, :, None] + each + _ROUNDING).any() for each in (some, 1 - some)
    )
    lead = transitivity(np.column_stack([first, second]), shares[first, second])
    if abs(lead) < BEYOND_DOUBT and np.sign(lead) * (as_similarities - as_distances) <= 0:
        raise which_way(f"{table.name}: the numbers in this matrix")
    return ALIKE if lead > 0 else APART
