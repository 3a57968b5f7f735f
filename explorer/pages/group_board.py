"""The cards on which a user searches, confirms and moves items, and edits her groups."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import param

from explorer.analysis.perception_views import ViewResult
from explorer.core import InputError
from explorer.data.items import Items
from explorer.data.pictures import data_uri
from explorer.models.perception import PerceptionModel
from explorer.pages.component import Component
from explorer.pages.panes import static
from explorer.plots.group_board import BoardDrawing, Focus, legend

_MOST_THUMBNAILS_AT_ONCE = 1_000


class GroupBoard(Component):
    """The browser asks for each thumbnail once, so that a correction sends none again."""

    state = param.Dict({}, doc="The markup, the groups' names and words, and what can be done.")

    _esm = "\n".join(static("group_board.js"))
    _stylesheets = static("content.css", "group_board.css")

    def __init__(self, model: PerceptionModel, attempt: Callable[..., None]) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._attempt = attempt
        self._perception, self._focus, self._items, self._item_sets = model, Focus(), Items([]), 0

    def show(self, result: ViewResult) -> None:
        items = result.request.data.items
        if (items.ids, items.pictures) != (self._items.ids, self._items.pictures):
            self._focus, self._item_sets = Focus(), self._item_sets + 1
        self._result, self._drawing, self._items = result, BoardDrawing(result), items
        self._draw()

    def receive(self, message: dict[str, Any]) -> None:
        try:
            self._look(message)
            self._attempt(partial(self._edit, message))
        except InputError as error:
            self.send({"problem": str(error)})

    def _draw(self) -> None:
        data = self._result.request.data
        self.state = {
            "html": str(self._drawing.html(self._focus)),
            "legend": str(legend(self._result.marks is not None)),
            "groups": self._drawing.names,
            "suggested": self._result.arrangement.suggested if self._result.arrangement else [],
            "words": self._drawing.words(),
            "itemSet": self._item_sets,
            "pixels": bool(data.pixels_across),
            "canUndo": bool(self._perception.picks),
        }

    def _look(self, message: dict[str, Any]) -> None:
        focus, items = self._focus, self._items
        match message:
            case {"do": "thumbnails", "items": list(wanted)}:
                found = {str(item): items.thumbnail(str(item)) for item in wanted[:_MOST_THUMBNAILS_AT_ONCE]}
                self.send({"thumbnails": {item: data_uri(each) for item, each in found.items() if each}})
            case {"do": "show", "item": str(item)} if item in items.ids:
                picture = items.picture(item)
                self.send(
                    {"details": self._drawing.details(item) | {"picture": picture and data_uri(picture)}}
                )
            case {"do": "search", "text": str(text)}:
                focus = replace(focus, search=text[:200])
            case {"do": "open", "group": str(group), "page": str(page)} if page.isdecimal():
                focus = replace(focus, opened=group, page=int(page))
            case {"do": "close"}:
                focus = replace(focus, opened=None)
            case {"do": "skip", "item": str(item)}:
                skipped = focus.skipped | {item}
                focus = replace(
                    focus, skipped=frozenset() if skipped >= set(self._result.questions) else skipped
                )
        if focus != self._focus:
            self._focus = focus
            self._draw()

    def _edit(self, message: dict[str, Any], may_delete: bool = False) -> None:
        model, user = self._perception, self._result.request.user
        among = self._result.arrangement
        match message:
            case {"do": "keep", "group": str(group)}:
                also = [str(message["with"])] if message.get("with") else []
                name, words = str(message.get("name", "")), str(message.get("words", ""))
                model.keep(group, *also, name=name, words=words, among=among)
            case {"do": "split", "group": str(group)}:
                model.split(group, among=among)
            case {"do": "aside", "item": str(item)}:
                model.set_aside([item], user=user, may_delete=may_delete)
            case {"do": "aside", "group": str(group)}:
                model.dismiss(group, among=among)
            case {"do": "restore"}:
                model.restore([str(message["item"])] if "item" in message else None, among=among)
            case {"do": "fewer" | "more" as step}:
                model.change_level(step == "more", among=among)
            case {"do": "put" | "also" as action, "item": str(item), "group": str(group)}:
                model.pick(group, [item], user=user, also=action == "also", may_delete=may_delete)
            case {"do": "new", "name": str(name), "words": str(words), "items": list(items)}:
                model.pick(name, items, words, user=user, may_delete=may_delete)
            case {"do": "remove", "item": str(item)}:
                model.unpick([item], user=user, may_delete=may_delete)
            case {"do": "save", "group": str(group), "name": str(name), "words": str() | None as words}:
                model.edit_group(group, name, words, user=user, may_delete=may_delete)
            case {"do": "delete", "group": str(group)}:
                model.delete_group(group, user=user)
            case {"do": "undo"}:
                model.undo_pick()
