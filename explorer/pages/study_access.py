"""What the browser behind a page may do with stored studies."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import pandas as pd
import panel as pn

from explorer.analysis.same_study import timed_answers
from explorer.collect.records import Item, Refused, Study
from explorer.collect.store import shared_store
from explorer.core import InputError
from explorer.models.answers import UPLOAD
from explorer.models.sorts import SortsModel
from explorer.projects.materials import OF_A_STUDY
from explorer.server import access

# One sentence for both, so that it does not tell which ids exist.
_CLOSED = "This browser cannot open that study, or it was deleted. Open the study's secret link here first."


class Guest:
    """Made while the page is built. Without a server, the user is the one who owns the store's file."""

    def __init__(self, served: bool) -> None:
        self._served = served
        self._cookies = dict(pn.state.cookies) if served else {}
        headers = {name.lower(): value for name, value in pn.state.headers.items()} if served else {}
        self.address = str(headers.get("host", "localhost:5006"))
        self.secure = served and "https" in (headers.get("x-forwarded-proto"), _protocol())

    @property
    def may_host(self) -> bool:
        return not self._served or access.may_host(self._cookies)

    def studies(self) -> list[Study]:
        return [study for study in shared_store().studies() if self._may_open(study)]

    def study(self, key: str) -> Study:
        try:
            study = shared_store().study(key)
        except Refused:
            raise Refused(_CLOSED) from None
        if not self._may_open(study):
            raise Refused(_CLOSED)
        return study

    def _may_open(self, study: Study) -> bool:
        return not self._served or access.may_open(self._cookies, study)


def items_table(items: Sequence[Item]) -> pd.DataFrame:
    return pd.DataFrame({"item": [item.name for item in items], "text": [item.text for item in items]})


def load_study(model: Any, guest: Guest) -> None:
    """Give a SortsModel the answers of the study that it names, and an AnswersModel its items and truth too."""
    study, store = guest.study(model.study), shared_store()
    collected = store.collected(study.id)
    if not len(collected.answers):
        raise InputError("That study has no answers yet, so this is the sample.")
    # After a reload the project has this study already, maybe with a truth or items that the user has added.
    had = timed_answers(model.own.answers) if model.own else Counter()
    has = timed_answers(collected.answers)
    if isinstance(model, SortsModel):
        if had != has:
            k = model.k
            model.use(collected.answers, study.setup.title)
            model.k = k
        return
    if (had & has).total() <= had.total() / 2:
        items = store.items(study.id)
        table, images = items_table(items).set_index("item"), {i.name: i.image for i in items if i.image}
        for part in (table, collected.truth):
            if part is not None:
                part.attrs["file"] = OF_A_STUDY
        model.param.update(truth=collected.truth, items=table, images=images)
    if had != has:
        model.use(collected.answers, study.setup.title)
    model.dataset = UPLOAD
    model.param.watch(lambda *_: setattr(model, "study", ""), ["own", "dataset"])


def _protocol() -> str:
    return str(getattr(pn.state.curdoc.session_context.request, "protocol", ""))
