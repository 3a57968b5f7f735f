"""How long each person took, from the columns about people."""

import re
from functools import partial

import numpy as np
import pandas as pd

from explorer.data.answer_synonyms import ANSWER_COLUMNS
from explorer.data.header import name_key
from explorer.files.columns import seconds_of_spans

_DURATIONS = r"seconds|minutes|(duration|time(taken|spent|elapsed)|(total|completion|elapsed)time)\w*"
_DURATION = re.compile("|".join([_DURATIONS, *map(name_key, ANSWER_COLUMNS["seconds"])]))
_START, _END = (
    re.compile(r"start(ed)?(time|date|at).*"),
    re.compile(r"(end|finish|complete)e?d?(time|date|at).*"),
)


def time_in(details: pd.DataFrame) -> pd.Series:
    """From a column of durations, or two of start and end. The unit does not matter."""

    def column(name: re.Pattern[str]) -> pd.Series | None:
        return next((details[each] for each in details if name.fullmatch(name_key(str(each)))), None)

    if (written := column(_DURATION)) is not None:
        parts = written.str.replace(",", ".").str.split(":")  # 1:30 is 90
        plain = parts.map(lambda own: np.polyval(pd.to_numeric(own, errors="coerce"), 60))
        return plain.fillna(pd.Series(seconds_of_spans(written)))
    if (start := column(_START)) is not None and (end := column(_END)) is not None:
        counted = pd.to_numeric(end, errors="coerce") - pd.to_numeric(start, errors="coerce")
        if counted.notna().any():  # Unix time, or a spreadsheet's days
            return counted
        # 09/03 to 10/03 is one midnight, whichever number is the day.
        dates = partial(pd.to_datetime, errors="coerce", format="mixed", utc=True)
        spans = pd.DataFrame({d: dates(end, dayfirst=d) - dates(start, dayfirst=d) for d in (False, True)})
        return spans.where(spans >= pd.Timedelta(0)).min(axis=1).dt.total_seconds()
    return pd.Series(np.nan, details.index)
