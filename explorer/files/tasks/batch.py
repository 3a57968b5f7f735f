"""Group queries into tasks, and write them for one platform."""

import io
import re
import zipfile
from collections.abc import Mapping

import numpy as np
import pandas as pd

from explorer.core import InputError, check_choice, check_whole, counted
from explorer.crowd.sampling import random_stream
from explorer.data.answers import ITEM_COLUMNS
from explorer.files.cells import cell_text, listed
from explorer.files.tasks.label_studio import label_studio_files
from explorer.files.tasks.mturk import mturk_files
from explorer.files.tasks.questions import QUESTIONS, Questions
from explorer.files.writing import table_bytes

TASK_PLATFORMS = ("table", "mturk", "label-studio")
PER_TASK = {2: 30, 3: 20}
"""As in the paper."""
MAX_PER_TASK = 200
_IMAGE_ADDRESS = re.compile(r"https?://\S+\.(?:jpe?g|png|gif|webp|svg)(?:\?\S*)?", re.IGNORECASE)


def task_files(
    queries: pd.DataFrame,
    platform: str = "table",
    *,
    items: pd.DataFrame | None = None,
    per_task: int | None = None,
    question: str | None = None,
    seed: int = 0,
) -> dict[str, bytes]:
    """The files that put `item_a,item_b[,item_c]` to a crowd, by name. Order and positions are shuffled.

    Parameters
    ----------
    platform : "table", "mturk" or "label-studio".
    items : `image` and `text` by item, as from `read_items`. Without them, workers see the ids.
    per_task : queries in a task; by default 30 pairs or 20 triangles.
    question : the sentence that workers read.

    >>> list(task_files(pd.DataFrame({"item_a": ["x"], "item_b": ["y"]}), "mturk"))
    ['mturk-input.csv', 'mturk-template.html', 'README.txt']
    """
    check_choice("The platform", platform, TASK_PLATFORMS)
    ids, rng = _ids(queries), random_stream(seed, "tasks")
    count, size = ids.shape
    per_task = PER_TASK[size] if per_task is None else per_task
    check_whole("The number of queries in a task", per_task, 1, MAX_PER_TASK)
    ids = rng.permuted(rng.permutation(ids), axis=1)
    fields = {"item": ids, **_content(ids, items)}
    if platform != "table" and len(fields) == 1:
        fields["image" if all(map(_IMAGE_ADDRESS.fullmatch, set(ids.ravel()))) else "text"] = ids
    questions = Questions(fields, min(per_task, count), (question or "").strip() or QUESTIONS[size])
    return {"table": _table_files, "mturk": mturk_files, "label-studio": label_studio_files}[platform](
        questions
    )


def task_archive(files: Mapping[str, bytes]) -> bytes:
    """The files as one zip. The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _ids(queries: pd.DataFrame) -> np.ndarray:
    columns = [name for name in ITEM_COLUMNS if name in queries.columns]
    if tuple(columns) not in (ITEM_COLUMNS[:2], ITEM_COLUMNS[:3]):
        raise InputError("Tasks are made of pairs or triangles, in the columns item_a,item_b[,item_c].")
    if not len(queries):
        raise InputError("There are no queries to make tasks of.")
    ids = queries[columns].map(cell_text).to_numpy(dtype=object)
    if (ids == "").any():
        row = np.argwhere(ids == "")[0, 0] + 1
        raise InputError(f"Query {row} lacks an item. Put pairs and triangles in separate batches.")
    return ids


def _content(ids: np.ndarray, items: pd.DataFrame | None) -> dict[str, np.ndarray]:
    if items is None:
        return {}
    items = items.set_index("item") if "item" in items.columns else items
    items = items.filter(["image", "text"]).map(cell_text).rename(index=cell_text)
    shown = items[~items.index.duplicated()].reindex(ids.ravel(), fill_value="")
    shown = shown.loc[:, (items != "").any()]
    if shown.columns.size and (blank := shown.index[(shown == "").all(axis=1)].unique()).size:
        raise InputError(
            f"The list of items has no {' or '.join(shown.columns)} for {counted(blank.size, 'item')}: "
            f"{listed(list(blank))}. Workers would see nothing there; fill it in."
        )
    return {name: shown[name].to_numpy(dtype=object).reshape(ids.shape) for name in shown.columns}


def _table_files(questions: Questions) -> dict[str, bytes]:
    frame = pd.DataFrame({"task": np.arange(len(questions)) // questions.per_task + 1})
    for field, values in questions.fields.items():
        frame[[f"{field}_{letter}" for letter in questions.letters]] = values
    return {"tasks.csv": table_bytes(frame.assign(answer="", worker=""))}
