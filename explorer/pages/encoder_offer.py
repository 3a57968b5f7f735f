"""The button that starts a pretrained model, with the size of its download."""

from typing import Any

from explorer.data.items import Items
from explorer.encoders.encoding import chosen_name
from explorer.encoders.table import AUTO, KNOWN_MODELS, TFIDF
from explorer.pages.fields import across, button, note
from explorer.plots.tables import tag


class EncoderOffer:
    """Sets the `encoder` of a model. Nothing is downloaded before the click."""

    def __init__(self, model: Any, beside_answers: bool = False) -> None:
        self._beside_answers = beside_answers
        self._items: Items | None = None
        self._name, self._about = "", note()
        self._button = button("", lambda: setattr(model, "encoder", self._name), look="main", width=300)
        self._words = button("Count their words", lambda: setattr(model, "encoder", TFIDF), width=170)
        self.field = across(self._about, self._words, self._button, visible=False)

    def show(self, items: Items | None, by_words: bool = False) -> None:
        """Offer the best model for these items, or nothing; and perhaps to compare texts `by_words`."""
        if self._words.visible != (by_words := by_words and items is not None and items.has_texts):
            self._words.visible = by_words
        if items is not None and items is not self._items:
            self._name = chosen_name(items, AUTO)
            gain = (
                "finds texts by their meaning, not only their words"
                if items.has_texts
                else "sees what they show"
            )
            why = "The items can count beside the answers. " if self._beside_answers else ""
            self._about.value = tag("p", f"{why}The pretrained model {self._name.partition('/')[2]} {gain}.")
            self._button.label = f"Use it ({KNOWN_MODELS[self._name].megabytes} MB, downloaded once)"
        self._items = items
        if self.field.visible != (items is not None):
            self.field.visible = items is not None
