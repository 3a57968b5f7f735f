"""The files that may come with a sort: the cards' texts and pictures, and a table of people."""

import pandas as pd

from explorer.analysis.sorts import SortAnalysis
from explorer.analysis.sorts.cards import check_cards
from explorer.data.items import as_items
from explorer.data.pictures import PICTURE_SIDE
from explorer.files import read_items, read_people
from explorer.models.project_state import whole
from explorer.models.sorts import SortsModel
from explorer.pages.fields import across, button, note
from explorer.pages.form import Field
from explorer.pages.upload import TableUploads
from explorer.plots.tables import tag


class SortFiles:
    def __init__(self, model: SortsModel, uploads: TableUploads) -> None:
        self._model, self._uploads, self._listed = model, uploads, note()
        buttons = across(
            uploads.button(
                "Items",
                "item, text: what the cards say, in place of their ids.",
                read_items,
                lambda table, _: self._use_items(table),
            ),
            uploads.images_button(
                "The cards' pictures, or a zip of them, named by item id.",
                lambda images, _: setattr(model, "images", images),
                PICTURE_SIDE,
            ),
            uploads.button(
                "People",
                "worker, and any columns about each person, to filter and compare by.",
                read_people,
                lambda table, _: model.describe_people(table),
            ),
        )
        self._forget_cards = button("Forget items and images", self._without_cards, look="quiet")
        self._forget_people = button("Forget the table of people", self._without_people, look="quiet")
        children = [buttons, self._listed, self._forget_cards, self._forget_people]
        self.field = Field("fold", "More files", children=children)

    def show(self, analysis: SortAnalysis) -> None:
        model, cards = self._model, analysis.cards.items
        people, lines = model.edits.people, {}
        if model.items is not None:
            lines["Items"] = f"{_name(model.items)}, for {model.items.index.isin(cards.ids).sum():,} cards"
        if model.images:
            lines["Images"] = f"{len(model.images):,}, for {sum(map(bool, cards.pictures)):,} cards"
        if people is not None:
            lines["People"] = _name(people)
        entries = (tag("p", tag("b", f"{kind}: "), text) for kind, text in lines.items())
        with self.field.changing():
            self.field.visible = model.own is not None
            self._listed.value = tag("div", *entries, class_="muted") if lines else ""
            self._forget_cards.visible = bool(lines.keys() - {"People"})
            self._forget_people.visible = people is not None

    def _use_items(self, table: pd.DataFrame) -> None:
        check_cards(as_items(table), self._model.data.answers.items)
        self._model.items = table

    def _without_cards(self) -> None:
        self._uploads.forget("Items", "Images")
        self._model.edit("removing the files", whole(items=None, images=None))

    def _without_people(self) -> None:
        self._uploads.forget("People")
        self._model.describe_people(None)


def _name(table: pd.DataFrame) -> str:
    return str(table.attrs.get("file", "yours"))
