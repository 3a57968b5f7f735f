"""Tasks as a plain table, to be filled in by hand or by any tool."""

import numpy as np
import pandas as pd

from explorer.files.tasks.questions import TaskBatch
from explorer.files.writing import table_bytes


def table_files(batch: TaskBatch) -> dict[str, bytes]:
    frame = pd.DataFrame({"task": np.arange(len(batch)) // batch.per_task + 1})
    for field, values in batch.fields.items():
        frame[[f"{field}_{letter}" for letter in batch.letters]] = values
    return {"tasks.csv": table_bytes(frame.assign(answer="", worker=""))}
