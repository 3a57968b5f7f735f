"""A live study before it starts."""

from dataclasses import dataclass

import pandas as pd

from explorer.collect.records import StudyItems
from explorer.core import counted


@dataclass(frozen=True, eq=False)
class Preview:
    """The items that a study would ask about."""

    items: StudyItems
    source: str

    @property
    def headline(self) -> str:
        kinds = len(set(self.items.labels) - {""})
        of = f" of {counted(kinds, 'kind')}" if kinds else ""
        return f"{counted(len(self.items), 'item')}{of}, for the crowd to sort."

    def to_frame(self) -> pd.DataFrame:
        """`item,label`; the label is empty where there is no truth."""
        return pd.DataFrame({"item": self.items.ids, "label": self.items.labels})

    def _repr_html_(self) -> str:
        return f"<p><b>{self.headline}</b></p>{self.to_frame().to_html(max_rows=6, index=False)}"
