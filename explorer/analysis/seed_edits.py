"""A user's corrections to her seeds, kept as a list so that each can be undone and a link can carry them."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace

import pandas as pd

from explorer.core import InputError
from explorer.data.seeds import MEMBERSHIP, Seeds

MOVE, ADD, REMOVE, EDIT, DELETE, CLEAR, KEEP, SPLIT, DISMISS, RESTORE = ACTIONS = (
    "move", "add", "remove", "edit", "delete", "clear", "keep", "split", "dismiss", "restore",
)  # fmt: skip
Groups = dict[tuple[str, str], list[dict]]
"""The rows of seeds by user and group."""


@dataclass(frozen=True)
class Edit:
    """MOVE takes the items from their other groups, and ADD does not. EDIT gives a group other `words` or `name`.

    KEEP is a MOVE of a suggested group's items. DISMISS sets items aside, until a RESTORE or until they are put in a
    group. SPLIT holds the suggested `items` and `members` apart.

    Groups that come from links have generated names, so they are found by their `members`. For those, the `items`
    of an EDIT are the members of the group that it merges with.
    """

    action: str
    user: str | None = None
    group: str = ""
    items: tuple[str, ...] = ()
    words: str | None = None
    name: str = ""
    members: tuple[str, ...] = ()


def parse_edits(text: str) -> list[Edit]:
    def edit(entry: object) -> Edit:
        match entry:
            case [group, words, list(ids)]:  # the short form, which saved links and projects may hold
                return Edit(MOVE, None, str(group), tuple(map(str, ids)), str(words))
            case {"action": action, "user": str() | None as user, **rest} if action in ACTIONS:
                items, members = (tuple(map(str, rest.get(key, ()))) for key in ("items", "members"))  # type: ignore[call-overload]
                group, name, words = str(rest.get("group", "")), str(rest.get("name", "")), rest.get("words")
                return Edit(action, user, group, items, None if words is None else str(words), name, members)
        raise ValueError(entry)

    try:
        return [edit(entry) for entry in json.loads(text or "[]")]
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("The link's picked seeds cannot be read.") from error


def edits_text(edits: Iterable[Edit]) -> str:
    entries = [
        {
            key: value
            for key, value in asdict(edit).items()
            if value or key == "user" or (key, value) == ("words", "")
        }
        for edit in edits
    ]
    return json.dumps(entries, ensure_ascii=False, separators=(",", ":")) if entries else ""


def edits_about(edits: list[Edit], ids: Mapping[str, str]) -> list[Edit]:
    """The edits under their items' new ids, as far as those items are still there."""

    def moved(items: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(ids[item] for item in items if item in ids)

    kept = (edit for edit in edits if all(moved(each) for each in (edit.items, edit.members) if each))
    return [replace(edit, items=moved(edit.items), members=moved(edit.members)) for edit in kept]


def last_said(edits: Iterable[Edit]) -> dict[str, str]:
    """For each item, the last action that said where it belongs."""
    return {item: edit.action for edit in edits if edit.action not in (EDIT, SPLIT) for item in edit.items}


def edited(seeds: Seeds | None, edits: Iterable[Edit], words_suffice: bool) -> Seeds | None:
    """Every edit must name its user. Unless `words_suffice`, a group goes with its last example."""
    table = pd.DataFrame(columns=[*MEMBERSHIP, "words"]) if seeds is None else seeds.table
    if list(table) == MEMBERSHIP:
        table = table.assign(words="")
    groups: Groups = {}
    for row in table.to_dict("records"):
        groups.setdefault((row["user"], row["group"]), []).append(row)
    for edit in edits:
        groups = _applied(groups, edit)
    rows = [
        row | {"user": user, "group": group}
        for (user, group), own in groups.items()
        if words_suffice or any(row["item"] for row in own)
        for row in own
        if row["item"] or ("words" in table and (row.get("words") or row.get("text")))
    ]
    if not rows:
        return None
    return Seeds(pd.DataFrame(rows, columns=table.columns).drop_duplicates(), seeds.notes if seeds else ())


def _applied(groups: Groups, edit: Edit) -> Groups:
    if edit.action in (SPLIT, RESTORE):
        return groups
    edit = replace(edit, action={KEEP: MOVE, DISMISS: REMOVE}.get(edit.action, edit.action))
    own, items = [key for key in groups if key[0] == edit.user], set(edit.items)

    def key_of(name: str) -> tuple[str, str]:
        """Letter case counts only where it tells two groups apart."""
        exact = (str(edit.user), name)
        return (
            exact if exact in groups else next((k for k in own if k[1].casefold() == name.casefold()), exact)
        )

    def holder_of(members: tuple[str, ...]) -> tuple[str, str] | None:
        held = {key: len({row["item"] for row in groups[key]} & set(members)) for key in own}
        return next(
            (key for key in sorted(own, key=lambda key: -held[key]) if 2 * held[key] > len(members)), None
        )

    key = holder_of(edit.members) if edit.members else key_of(edit.group)
    if key is None:  # the links no longer give that group
        if edit.action not in (MOVE, ADD):
            return groups
        key = key_of(f"{edit.group} (yours)")
    if edit.action in (DELETE, CLEAR):
        return {k: rows for k, rows in groups.items() if k != key and not (edit.action == CLEAR and k in own)}
    if edit.action == EDIT:
        if edit.words is not None:
            rows = [row | {"words": ""} for row in groups.get(key, [])]
            groups = groups | {key: [*rows, {"item": "", "words": edit.words}]}
        if (other := holder_of(edit.items) if edit.items else key_of(edit.name)) is None:
            return groups
        return (
            _renamed(groups, key, (key[0], edit.name) if other == key and not edit.items else other)
            if edit.name
            else groups
        )
    leaving = {MOVE: [each for each in own if each != key], REMOVE: [key] if edit.group else own}
    # The words of a seed that leaves are still true of its group.
    groups = groups | {
        each: [row | {"item": ""} if row["item"] in items else row for row in groups.get(each, [])]
        for each in leaving.get(edit.action, [])
    }
    if edit.action == REMOVE:
        return groups
    added = [{"item": item, "words": edit.words or ""} for item in edit.items or [""]]
    return groups | {key: _once_each([*groups.get(key, []), *added])}


def _renamed(groups: Groups, old: tuple[str, str], new: tuple[str, str]) -> Groups:
    merged: Groups = {}
    for key, rows in groups.items():
        merged.setdefault(new if key == old else key, []).extend(rows)
    return {key: _once_each(rows) for key, rows in merged.items()}


def _once_each(rows: list[dict]) -> list[dict]:
    """A seed that is given again only adds its words."""
    seen, kept = set(), []
    for row in rows:
        kept.append(row | {"item": ""} if row["item"] in seen else row)
        seen.add(row["item"])
    return kept
