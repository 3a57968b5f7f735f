"""A user's groups as cards to correct. pages/static/group_board.js reads the data attributes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from explorer.analysis.new_groups import PossibleGroup
from explorer.analysis.perception_views import ViewResult
from explorer.core import counted
from explorer.plots import palette
from explorer.plots.galleries import seed_words
from explorer.plots.tables import swatch, tag

_QUESTIONS, _MOST_CARDS, _MOST_MATCHES, _PAGE, _NEW_SEEDS = 4, 200, 60, 300, 3
_MOST_PICTURES, _MOST_TEXTS, _PICTURES_IN_ALL, _TEXTS_IN_ALL = 48, 10, 300, 240
_LONGEST_IN_A_TILE = 400
KINDS = {"seed": "your example", "doubtful": "in doubt", "wrong": "wrong", "unscored": "in no true group"}
_SURE = 0.6


@dataclass(frozen=True)
class Focus:
    """What the user is looking at. `opened` is a group's name, or "" for the items in no group."""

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
            "choices": [[self.names[column], self._label(row, column)] for column in self._likeliest(row)],
        }

    def html(self, focus: Focus) -> Markup:
        if focus.search.strip():
            return self._matches(focus.search)
        if focus.opened in (*self.names, ""):
            return self._card(str(focus.opened), "", _PAGE, focus.page, opened=True)
        k, pictured = max(len(self.names), 1), self._items.has_pictures or not self._items.has_texts
        most = (
            min(_MOST_PICTURES, _PICTURES_IN_ALL // k) if pictured else min(_MOST_TEXTS, _TEXTS_IN_ALL // k)
        )
        named = zip(self.names[:_MOST_CARDS], self.words(), strict=False)
        cards = [self._card(name, words, max(most, 4)) for name, words in named]
        if not self._members.any(axis=1).all():
            cards.append(self._card("", "", max(most, 4) if self.names else _MOST_MATCHES))
        more = f"The first {_MOST_CARDS} of {k:,} groups; the download has all." if k > _MOST_CARDS else ""
        asked = [item for item in self._result.questions if item not in focus.skipped][:_QUESTIONS]
        return (
            _section("Your answer would help most here", map(self._question, asked), "questions")
            + _section("", cards, "galleries")
            + _section("Possible new groups", map(self._offer, self._result.possible_groups), "galleries")
            + tag("p", more, class_="muted")
        )

    def _likeliest(self, row: int) -> list[int]:
        ranked = np.lexsort((-np.nan_to_num(self._scores[row]), ~self._members[row]))
        return ranked[:2].tolist()

    def _label(self, row: int, column: int) -> str:
        chance = self._confidence[row, column]
        return self.names[column] + ("" if np.isnan(chance) or self._seeded[row].any() else f" {chance:.0%}")

    def _content(self, row: int) -> Markup:
        item, text = self._items.ids[row], self._items.texts[row]
        if self._items.pictures[row]:
            return tag("img", data_picture=item, alt=text[:100] or item, draggable="false")
        return tag("span", text[:_LONGEST_IN_A_TILE] + ("…" if text[_LONGEST_IN_A_TILE:] else "") or item)

    def _tile(self, row: int, column: int | None = None) -> Markup:
        marks, kind, item = self._result.marks, "", self._items.ids[row]
        if column is not None and self._seeded[row, column]:
            kind = "seed"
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
        column = self.names.index(name) if name else None
        if column is None:
            rows, facts = np.flatnonzero(~self._members.any(axis=1)), ""
        else:
            rows, marks = np.flatnonzero(self._members[:, column]), self._result.marks
            rows = rows[np.lexsort((-np.nan_to_num(self._scores[rows, column]), ~self._seeded[rows, column]))]
            counts = (
                {} if marks is None else {"wrong": marks.wrong[rows, column], "unscored": ~marks.scored[rows]}
            )
            facts = "".join(f", {mask.sum():,} {what}" for what, mask in counts.items() if mask.any())
        start = min(page, max(len(rows) - 1, 0) // most) * most
        buttons = [_button("← All groups", "close")] if opened else []
        if start:
            buttons.append(_button("Previous", "open", group=name, page=start // most - 1))
        if len(rows) > start + most:
            label = "Next" if opened else f"All {len(rows):,}"
            buttons.append(_button(label, "open", group=name, page=start // most + 1 if opened else 0))
        if name:
            buttons.append(_button("Edit", "edit", group=name))
        colour = palette.OUTLIER if column is None else palette.cluster_colour(column)
        about = f"“{words}” · " if words and words.casefold() != name.replace("_", " ").casefold() else ""
        return tag(
            "section",
            tag("header", tag("h3", swatch(colour, name or "In no group")), *buttons),
            tag("div", about, counted(len(rows), "item"), facts, class_="muted"),
            tag("div", *(self._tile(row, column) for row in rows[start : start + most]), class_="tiles"),
            class_="card opened" if opened else "card",
            data_drop=name,
        )

    def _question(self, item: str) -> Markup:
        row = self._row_of[item]
        choices = (
            _button(self._label(row, column), "put", item=item, group=self.names[column])
            for column in self._likeliest(row)
        )
        others = tag("div", _button("Other…", "show", item=item), _button("Skip", "skip", item=item))
        return tag(
            "div", self._tile(row), tag("div", *choices, others, class_="choices"), class_="card question"
        )

    def _offer(self, group: PossibleGroup) -> Markup:
        seeds = [tag("i", data_seed=item) for item in group.items[:_NEW_SEEDS]]
        make = _button("Make a group", "new", *seeds, group=" ".join(group.words[:2]))
        shown = group.items[: 12 if self._items.has_pictures else _NEW_SEEDS]
        return tag(
            "section",
            tag("header", tag("h3", ", ".join(group.words) or "Alike items"), make),
            tag(
                "div",
                f"{counted(len(group.items), 'item')} that resemble none of your groups",
                class_="muted",
            ),
            tag("div", *(self._tile(self._row_of[item]) for item in shown), class_="tiles"),
            class_="card",
        )

    def _matches(self, search: str) -> Markup:
        wanted, items = search.casefold().split(), self._items
        contents = (f"{item} {text}".casefold() for item, text in zip(items.ids, items.texts, strict=True))
        rows = [row for row, content in enumerate(contents) if all(word in content for word in wanted)]

        def match(row: int) -> Markup:
            inside = np.flatnonzero(self._members[row]).tolist()
            where = [swatch(palette.cluster_colour(column), self._label(row, column)) for column in inside]
            return tag(
                "div",
                self._tile(row, next(iter(inside), None)),
                *(where or [Markup("in no group")]),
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


def _button(label: str, action: str, *inside: Markup, **data: object) -> Markup:
    return tag(
        "button", label, *inside, data_do=action, title=label, **{f"data_{k}": v for k, v in data.items()}
    )


def _section(title: str, cards: Iterable[Markup], look: str) -> Markup:
    content = Markup().join(cards)
    return (
        (tag("h3", title) if title else Markup()) + tag("div", content, class_=look) if content else Markup()
    )
