"""A tab: the queries to ask next, and whether they are worth their price."""

from explorer.analysis.findings import caution
from explorer.analysis.report import Report
from explorer.core import counted
from explorer.pages.answer_tabs.tab import Tab, sheet
from explorer.pages.fields import across, control
from explorer.pages.form import Form
from explorer.pages.panes import column
from explorer.plots.tables import headline, notes_list, tag
from explorer.plots.trust import batch_preview


class NextBatch(Tab):
    def build(self) -> None:
        typed = (control(self._model, name, typed=True) for name in ("count", "size", "price", "worth"))
        self._body = sheet(margin=(6, 0))
        others = (control(self._model, name) for name in ("question", "ask_skipped"))
        form = Form(across(*typed), *others, margin=(8, 0, 0, 0))
        self.layout = column(self._top, form, self._body)

    def show(self, result: Report) -> None:
        if (batch := result.batch) is None:
            self._top.object = headline("Choosing the next batch…")
            return
        price = self._model.price
        simulated = result.analyses[0].data.simulated
        if not len(batch):
            title = f"{caution(batch.clustering)} {batch.verdict()}".strip()
            self._top.object = headline(title, simulated=simulated)
            self._body.object = notes_list(batch.notes)
            return
        about = (
            f"{counted(len(batch), 'query')} for ${price * len(batch):,.2f}. Get them from the Download menu, as a "
            "table or as tasks for Label Studio. When the answers are in, choose “Add a batch”."
        )
        verdict = caution(batch.clustering) or batch.verdict(price, self._model.worth)
        if caution(batch.clustering):
            about = f"So the use of more answers cannot be forecast. {about}"
        self._top.object = headline(verdict, simulated=simulated) + tag("p", about, class_="muted")
        self._body.object = notes_list(batch.notes) + batch_preview(
            batch, self._model.names(batch.clustering), self._model.shown_items(result.clustering)
        )
