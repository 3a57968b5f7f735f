"""A user's groups as cards to correct. pages/static/group_board.js reads the data attributes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from explorer.analysis.arrangement import NOWHERE, SET_ASIDE
from explorer.analysis.perception_views import ViewResult
from explorer.core import counted
from explorer.plots import palette
from explorer.plots.galleries import matching, seed_words
from explorer.plots.tables import swatch, tag

_QUESTIONS, _MOST_CARDS, _MOST_MATCHES, _PAGE = 4, 300, 60, 300
_MOST_PICTURES, _MOST_TEXTS, _PICTURES_IN_ALL, _TEXTS_IN_ALL = 48, 10, 300, 240
_TYPICAL_PICTURES, _TYPICAL_TEXTS, _TYPICAL_IDS = 10, 3, 12
_LONGEST_IN_A_TILE = 400
_UNGROUPED = {"": (NOWHERE, "Fit no group"), " ": (SET_ASIDE, "Set aside")}
"""By what stands for a group's name in their cards."""
KINDS = {"seed": "your example", "doubtful": "in doubt", "wrong": "wrong", "unscored": "in no true group"}
_SUGGESTION_ACTIONS = {
    "Keep": "keep",
    "Rename": "rename",
    "Merge": "merge",
    "Split": "split",
    "Dismiss": "aside",
}
_SURE = 0.6


@dataclass(frozen=True)
class Focus:
    """What the user is looking at. `opened` is a group's name, or a key of `_UNGROUPED`."""

    search: str = ""
    opened: str | None = None
    page: int = 0
    skipped: frozenset[str] = frozenset()


class BoardDrawing:
    def __init__(self, result: ViewResult) -> None:
        self._result, self._items, found = result, result.request.data.items, result.grouping
        self.names: list[str] = []
        self._members = self._seeded = np.zeros((len(self._items), 0), bool)
        self._scores = self._confidence = np.zeros((len(self._items), 0))
        if found is not None:
            columns = found.columns_of(result.request.user)
            self.names = found.groups["group"].iloc[columns].tolist()
            self._members, self._seeded = found.members[:, columns], found.seeded[:, columns]
            self._scores, self._confidence = (
                np.full(self._members.shape, np.nan) if values is None else values[:, columns]
                for values in (found.scores, found.confidence)
            )
        self._row_of = {item: row for row, item in enumerate(self._items.ids)}
        assert result.arrangement is not None
        self._all = result.arrangement
        self._kept = {self._row_of[item] for item in result.request.data.kept(result.request.user)}

    def words(self) -> list[str]:
        found, user = self._result.grouping, self._result.request.user
        return [] if found is None else seed_words(found, user, self.names)

    def details(self, item: str) -> dict[str, object]:
        """What the dialog of one item shows."""
        row = self._row_of[item]
        return {
            "item": item,
            "text": self._items.texts[row],
            "seed": bool(self._seeded[row].any()),
            "aside": bool(self._all.labels[row] == SET_ASIDE),
            "where": self._where(row),
            "choices": [[self.names[column], self._label(row, column)] for column in self._likeliest(row)],
        }

    def html(self, focus: Focus) -> Markup:
        if focus.search.strip():
            return self._matches(focus.search)
        if focus.opened in (*self._all.names, *_UNGROUPED):
            return self._card(str(focus.opened), "", _PAGE, focus.page, opened=True)
        k, suggested = max(len(self.names), 1), self._all.suggested
        if self._items.has_pictures or not self._items.has_texts:
            most = min(_MOST_PICTURES, _PICTURES_IN_ALL // k)
            typical = _TYPICAL_PICTURES if self._items.has_pictures else _TYPICAL_IDS
        else:
            most, typical = min(_MOST_TEXTS, _TEXTS_IN_ALL // k), _TYPICAL_TEXTS
        if self._result.request.data.pixels_across or len(self._all.names) <= 6:
            typical *= 2
        named = zip(self.names[:_MOST_CARDS], self.words(), strict=False)
        own = [self._card(name, words, typical if suggested else max(most, 4)) for name, words in named]
        rest = [self._card(name, "", typical) for name in suggested]
        rest += [
            self._card(key, "", typical)
            for key, (label, _) in _UNGROUPED.items()
            if label in self._all.labels
        ]
        more = f"The first {_MOST_CARDS} of {k:,} groups; the download has all." if k > _MOST_CARDS else ""
        asked = [item for item in self._result.questions if item not in focus.skipped][:_QUESTIONS]
        return (
            _section("Your answer would help most here", map(self._question, asked), "questions")
            + _section("Your groups" if rest else "", own, "galleries")
            + tag("p", more, class_="muted")
            + (self._levels() if self._all.level else "")
            + _section("", rest, "galleries rest" if suggested else "galleries")
        )

    def _levels(self) -> Markup:
        found = self._all
        steps = (
            _button(label, action)
            if found.next_level(action == "more")
            else tag("button", label, disabled="")
            for label, action in (("− Fewer groups", "fewer"), ("+ More groups", "more"))
        )
        title = counted(len(found.suggested), "suggested group")
        if self.names:
            title += f" for the other {counted(int((found.labels >= found.own).sum()), 'item')}"
        can_ask = not self._result.request.data.simulated and (
            self._items.has_texts or self._items.has_pictures
        )
        ask = tag("a", "Or answer “same or different” →", href="?page=answers&view=ask") if can_ask else ""
        return tag("div", tag("h3", title), *steps, ask, class_="levels")

    def _where(self, row: int) -> str:
        """For an item in none of her groups."""
        label = self._all.labels[row]
        if label < 0:
            return "set aside" if label == SET_ASIDE else "in no group"
        return f"suggested: {self._all.names[label]}" if label >= self._all.own else ""

    def _likeliest(self, row: int) -> list[int]:
        ranked = np.lexsort((-np.nan_to_num(self._scores[row]), ~self._members[row]))
        return ranked[:2].tolist()

    def _label(self, row: int, column: int) -> str:
        chance = self._confidence[row, column]
        is_open = self._members[row].any() and not self._seeded[row].any()
        return self.names[column] + (f" {chance:.0%}" if is_open and not np.isnan(chance) else "")

    def _content(self, row: int) -> Markup:
        item, text = self._items.ids[row], self._items.texts[row]
        if self._items.pictures[row]:
            return tag("img", data_picture=item, alt=text[:100] or item, draggable="false")
        return tag("span", text[:_LONGEST_IN_A_TILE] + ("…" if text[_LONGEST_IN_A_TILE:] else "") or item)

    def _tile(self, row: int, column: int | None = None) -> Markup:
        marks, kind, item = self._result.marks, "", self._items.ids[row]
        if column is not None and self._seeded[row, column]:
            kind = "" if row in self._kept else "seed"
        elif marks is not None and not marks.scored[row]:
            kind = "unscored"
        elif marks is not None and column is not None and marks.wrong[row, column]:
            kind = "wrong"
        elif column is not None and self._confidence[row, column] < _SURE:
            kind = "doubtful"
        shape = "picture" if self._items.pictures[row] else "text" if self._items.texts[row] else "id"
        tip = f"Item {item}" + (f", {KINDS[kind]}" if kind else "")
        return tag(
            "button",
            self._content(row),
            class_=f"tile {shape} {kind}",
            data_item=item,
            title=tip,
            draggable="true",
        )

    def _card(self, name: str, words: str, most: int, page: int = 0, opened: bool = False) -> Markup:
        column, facts = self.names.index(name) if name in self.names else None, ""
        label, title = _UNGROUPED.get(name) or (self._all.names.index(name), name)
        if column is None:
            rows = np.flatnonzero(self._all.labels == label) if label < 0 else self._all.rows_of(name)
        else:
            rows, marks = np.flatnonzero(self._members[:, column]), self._result.marks
            is_kept = np.isin(rows, list(self._kept))
            rows = rows[
                np.lexsort(
                    (-np.nan_to_num(self._scores[rows, column]), ~self._seeded[rows, column] | is_kept)
                )
            ]
            counts = (
                {} if marks is None else {"wrong": marks.wrong[rows, column], "unscored": ~marks.scored[rows]}
            )
            facts = "".join(f", {mask.sum():,} {what}" for what, mask in counts.items() if mask.any())
        start = min(page, max(len(rows) - 1, 0) // most) * most
        buttons = [_button("← All groups", "close")] if opened else []
        if start:
            buttons.append(_button("Previous", "open", group=name, page=start // most - 1))
        if len(rows) > start + most:
            onward = "Next" if opened else f"All {len(rows):,}"
            buttons.append(_button(onward, "open", group=name, page=start // most + 1 if opened else 0))
        if column is not None:
            buttons.append(_button("Edit", "edit", group=name))
        is_suggested = column is None and label >= 0
        actions = (
            _SUGGESTION_ACTIONS if is_suggested else {"Bring back": "restore"} if label == SET_ASIDE else {}
        )
        about = f"“{words}” · " if words and words.casefold() != name.replace("_", " ").casefold() else ""
        return tag(
            "section",
            tag("header", tag("h3", swatch(palette.cluster_colour(label), title)), *buttons),
            tag("div", about, counted(len(rows), "item"), facts, class_="muted"),
            tag("div", *(self._tile(row, column) for row in rows[start : start + most]), class_="tiles"),
            tag("footer", *(_button(text, action, group=name) for text, action in actions.items()))
            if actions
            else "",
            class_="card" + " opened" * opened + " suggested" * is_suggested,
            data_drop="" if column is None else name,
        )

    def _question(self, item: str) -> Markup:
        row = self._row_of[item]
        choices = (
            _button(self._label(row, column), "put", item=item, group=self.names[column])
            for column in self._likeliest(row)
        )
        actions = (
            {"Other…": "show"} | ({"Set aside": "aside"} if self._all.suggested else {}) | {"Skip": "skip"}
        )
        others = tag("div", *(_button(label, action, item=item) for label, action in actions.items()))
        return tag(
            "div", self._tile(row), tag("div", *choices, others, class_="choices"), class_="card question"
        )

    def _matches(self, search: str) -> Markup:
        rows = matching(self._items, search)

        def match(row: int) -> Markup:
            inside = np.flatnonzero(self._members[row]).tolist()
            where = [swatch(palette.cluster_colour(column), self._label(row, column)) for column in inside]
            return tag(
                "div",
                self._tile(row, next(iter(inside), None)),
                *(where or [tag("span", self._where(row))]),
                class_="match",
            )

        shown = f", of which {_MOST_MATCHES} are shown" if len(rows) > _MOST_MATCHES else ""
        title = f"Found {counted(len(rows), 'item')} for “{search.strip()}”{shown}"
        return tag("h3", title) + tag("div", *map(match, rows[:_MOST_MATCHES]), class_="matches")


def legend(with_truth: bool) -> Markup:
    kinds = list(KINDS)[: 4 if with_truth else 2]
    return tag(
        "div", *(tag("span", KINDS[kind], class_=f"tile id {kind}") for kind in kinds), class_="tiles key"
    )


def _button(label: str, action: str, **data: object) -> Markup:
    return tag("button", label, data_do=action, title=label, **{f"data_{k}": v for k, v in data.items()})


def _section(title: str, cards: Iterable[Markup], look: str) -> Markup:
    content = Markup().join(cards)
    return (
        (tag("h3", title) if title else Markup()) + tag("div", content, class_=look) if content else Markup()
    )
