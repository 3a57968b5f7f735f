"""A tab: the user answers the pairs that settle most, one at a time."""

from explorer.analysis.own_judgement import Question
from explorer.analysis.report import Report
from explorer.core import counted
from explorer.pages.answer_tabs.tab import Tab, sheet
from explorer.pages.fields import across, button, note
from explorer.pages.form import Form
from explorer.pages.pair_buttons import PairButtons
from explorer.pages.panes import column
from explorer.plots.matching import question_card
from explorer.plots.tables import headline, tag
from explorer.plots.trust import ItemTiles


class Ask(Tab):
    def build(self) -> None:
        self._card, self._found = PairButtons(self._model.answer), sheet(margin=(10, 0))
        self._count = note()
        self._back = button("Take back the last answer", self._model.take_back_answer, width=220)
        self._tools = across(self._count, self._back)
        self.layout = column(self._top, self._card, Form(self._tools, margin=(14, 0, 0, 0)), self._found)

    def show(self, result: Report) -> None:
        question, given = result.question, self._model.answers_given
        self._top.object = _title(question)
        if question and question.pair:
            self._card.object = question_card(
                *question.pair, ItemTiles(question.items, self._model.web_images)
            )
        else:
            self._card.object = ""
        self._count.value = tag("p", f"{counted(given, 'answer')} of yours, kept in the project.")
        self._tools.visible, self._back.disabled = given > 0, not self._model.can_take_back_answer
        about = f"{result.headline} “Clusters” shows them." if result.analyses else ""
        self._found.object = tag("p", about, class_="muted")


def _title(question: Question | None) -> str:
    if question is None:
        title = "There are no items to ask about yet."
        about = (
            "Upload Items with texts, Images or Features. You are then shown the pairs that settle most, and the "
            "groups follow your answers. No other answers are needed."
        )
    elif question.needs_model:
        title, about = (
            "The pictures must be looked at first.",
            "The button above does that, with a pretrained model.",
        )
    elif question.pair is None:
        title, about = "Nothing is in doubt.", "No further answer would settle much."
    else:
        title = "Do these two belong in the same group?"
        about = (
            "Each stands for a group of alike items. Where much hangs on an answer, another pair checks it."
        )
    return headline(title) + tag("p", about, class_="muted")
