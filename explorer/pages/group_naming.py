"""A card for each group of a sort, on which the user picks one of people's names or types another."""

from collections.abc import Callable

from markupsafe import Markup

from explorer.analysis.sorts import SortAnalysis, tables
from explorer.pages.fields import down, note, text
from explorer.pages.form import Field
from explorer.plots.sorts import views
from explorer.plots.sorts.parts import picture_styles
from explorer.plots.tables import tag

_MOST_CARDS = 60
_PICK = "Choose one of people's names…"


class GroupNaming:
    """The cards' fields are kept between results, so that a name being typed is not lost."""

    def __init__(self, rename: Callable[[int, str], None]) -> None:
        self._rename = rename
        self._cards: list[Field] = []
        self._pictures, self._grid = note(), down(look="group-cards")
        self.field = down(self._grid, self._pictures)

    def show(self, analysis: SortAnalysis) -> None:
        count, items = min(analysis.clustering.k, _MOST_CARDS), tables.items(analysis)
        self._cards += [self._card(label) for label in range(len(self._cards), count)]
        with self.field.changing():
            for label, card in enumerate(self._cards[:count]):
                (name, choice, details), options = card.children, views.name_options(analysis, label)
                name.value = analysis.names.get(label, "")
                chosen = name.value if name.value in options.values() else None
                choice.update(
                    options=options if chosen else {_PICK: None, **options},
                    value=chosen,
                    visible=bool(options),
                )
                details.value = views.group_details(analysis, label, items)
            self._grid.children = self._cards[:count]
            self._pictures.value = tag("style", Markup(picture_styles(analysis.cards)))

    def _card(self, label: int) -> Field:
        def rename(name: str | None) -> None:
            self._rename(label, name or "")

        return down(
            text(f"Name of group {label + 1}", on_edit=rename),
            Field("select", f"People's names for group {label + 1}", on_edit=rename),
            note(),
            look="card",
        )
