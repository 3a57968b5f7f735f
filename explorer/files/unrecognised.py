"""The question for a table that shows no layout. Its looks only decide which readings are named."""

from itertools import combinations

from explorer.data.answer_roles import TABLE_KINDS
from explorer.data.cells import listed
from explorer.data.groupings import Spelling, meaning
from explorer.data.header import known_names, name_key
from explorer.files import sort_grid, sort_rows, triplets
from explorer.files.answer_columns import UnknownColumns
from explorer.files.columns import is_number
from explorer.files.positions import starts_with_data
from explorer.files.table import Table

_COLUMNS_JUDGED = 4
_OF_A_PAIR = (Spelling.WORD, Spelling.PLUS_ONE, Spelling.ZERO, Spelling.MINUS_ONE, Spelling.SKIPPED)
_KINDS_BY_ROLE = {"group": ["sort"], "odd": ["odd"], "anchor": ["nearer"], "item": ["grid", "sort"]}


def unrecognised(table: Table) -> UnknownColumns:
    first, header = listed([name for name in table.header if name], 8), table.header
    if starts_with_data(table):
        problem = f"{table.name} seems to have no header: row {table.header_row} has {first}."
        kinds, header = _kinds_by_shape(table.without_header()), ()
    else:
        problem = f"{table.name}: the columns {first} do not show how it holds answers."
        kinds = _kinds_by_name(table) or _kinds_by_shape(table)
    readings = (f"{kind.label.lower()} ({kind.header})" for kind in map(TABLE_KINDS.__getitem__, kinds))
    advice = f"It may hold {'; or '.join(readings)}. Add or name any column that is missing."
    return UnknownColumns(f"{problem} {advice}", header, *kinds)


def _kinds_by_name(table: Table) -> list[str]:
    if sum(map(sort_grid.is_numbered_person, table.header)) > 1:
        return ["grid"]
    known = known_names({**sort_rows.COLUMNS, **triplets.COLUMNS})
    roles = {known.get(name_key(name)) for name in table.header}
    return next((kinds for role, kinds in _KINDS_BY_ROLE.items() if role in roles), [])


def _kinds_by_shape(table: Table) -> list[str]:
    columns = [table.text(at) for at in range(min(len(table.header), _COLUMNS_JUDGED))]
    cells = [set(texts) - {""} for texts in columns]
    if any(table.header) and len(set().union(*cells)) == sum((texts != "").sum() for texts in columns):
        return ["one-sort", "groupings"]
    if any(table.header) and len(cells[0]) == len(table) and cells[0].isdisjoint(set().union(*cells[1:])):
        return ["grid", "turned", "pile-columns"]
    if not any(one & other for one, other in combinations(cells[:3], 2)):
        return ["sort", "groupings"]
    if len(cells) < 3 or all(meaning(text).spelling in _OF_A_PAIR for text in cells[2]):
        return ["groupings", "sort"]
    if len({all(map(is_number, own)) for own in cells[:3]}) > 1:  # three items would have ids of one kind
        return ["sort", "groupings"]
    return ["nearer", "odd", "groupings", "grid" if any(table.header) else "sort"]
