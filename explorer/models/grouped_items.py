"""A project's items as `perception` groups them, and how hints and picks follow them into another file."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from explorer.analysis.perception_inputs import first_features
from explorer.analysis.same_study import same_items
from explorer.analysis.seed_edits import edits_about, edits_text, parse_edits
from explorer.core import InputError
from explorer.data import Features, Items
from explorer.data.items import as_items
from explorer.data.pictures import rows_of
from explorer.files.images import Images
from explorer.models.project_state import UPLOAD, Changes, Place, ProjectState, whole

_SOURCES = ("features", "items", "images")


def grouped_features(project: ProjectState, changes: Changes | None = None) -> Features | None:
    """The project's features, or else those of its texts or pictures; after the `changes`, if any."""
    facts = ((changes or {}).get((fact, ""), getattr(project, fact)) for fact in _SOURCES)
    return project.derived(_features_from, *facts)


def as_facts(features: Features, project: ProjectState) -> dict[Place, Any]:
    """The changes that make these the items to group. Texts and pictures stay such, for the other pages."""
    content = replace(features.content, notes=features.notes)
    if features.terms:
        return whole(features=None, items=content)
    if content.has_pictures and not features.encoder and not features.matrix.any():
        images = Images(zip(content.ids, content.pictures, strict=True))  # type: ignore[arg-type]
        images.notes = tuple(content.notes)
        has_texts = project.items is not None and as_items(project.items).has_texts
        return whole(features=None, images=images) | (whole(items=None) if has_texts else {})
    return whole(features=features)


def following(project: ProjectState, changes: Changes) -> dict[Place, Any]:
    """What becomes of the hints, true groups and picks if `changes` bring other items to group."""
    if not changes.keys() & whole(**dict.fromkeys(_SOURCES)).keys() or not any(
        value is not None for value in about_items(project).values()
    ):
        return {}
    old, new = grouped_features(project), grouped_features(project, changes)
    if old is None or new is None or old is new:
        return {}
    ids = {item: item for item in new.items} if project.batches else same_items(old, new)
    picks = edits_text(edits_about(parse_edits(project.picks.get(UPLOAD, "")), ids))
    hints, groups = project.hints, project.true_groups
    if hints is not None and (table := _followed(hints.table, old, ids)) is not hints.table:
        note = "The items have changed. These hints stay with those that they were given for."
        hints = None if table is None else replace(hints, table=table, notes=(*hints.notes, note))
    groups = None if groups is None else _followed(groups, old, ids)
    return whole(hints=hints, true_groups=groups) | {("picks", UPLOAD): picks or None}


def about_items(project: ProjectState) -> dict[Place, Any]:
    """What the user has said about the items to group."""
    said = whole(hints=project.hints, true_groups=project.true_groups)
    return said | {("picks", UPLOAD): project.picks.get(UPLOAD)}


def _features_from(features: Features | None, table: Any, images: Images | None) -> Features | None:
    if features is not None:
        return features
    items = None if table is None else as_items(table).with_pictures(images or {})
    if items is None or not (items.has_texts or all(items.pictures)):
        items = Items.from_pictures(images or {})
    with suppress(InputError):  # too few items, or texts without words
        return first_features(items)
    return None


def _followed(table: pd.DataFrame, old: Features, ids: Mapping[str, str]) -> pd.DataFrame | None:
    """The same table if its items are all where they were, and None if none is left."""
    moved = table.copy()
    for column in table.columns.intersection(["item", "item_a", "item_b"]):
        spelled = zip(table[column], rows_of(table[column].tolist(), old.items), strict=True)
        moved[column] = [
            item if row < 0 or ids.get(old.items[row]) == old.items[row] else ids.get(old.items[row])
            for item, row in spelled
        ]
    named = moved.columns.intersection(["item", "item_a", "item_b"])
    if (moved[named] == table[named]).all(axis=None):
        return table
    moved = moved.dropna(subset=named)
    return moved if len(moved) else None
