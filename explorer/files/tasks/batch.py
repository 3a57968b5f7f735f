"""Group queries into tasks, and write them for one platform."""

import io
import re
import zipfile
from collections.abc import Mapping

import numpy as np
import pandas as pd

from explorer.core import InputError, check_choice, check_whole, counted
from explorer.data.answers import ITEM_COLUMNS
from explorer.data.cells import cell_text, listed
from explorer.data.items import Items, as_items
from explorer.data.random_streams import random_stream
from explorer.files.tasks.platforms import PLATFORMS
from explorer.files.tasks.questions import QUESTIONS, TaskBatch

PER_TASK = {2: 30, 3: 20}
"""As in the paper."""
MAX_PER_TASK = 200
_IMAGE_ADDRESS = re.compile(r"https?://\S+\.(?:jpe?g|png|gif|webp|svg)(?:\?\S*)?", re.IGNORECASE)


def task_files(
    queries: pd.DataFrame,
    platform: str = "table",
    *,
    items: Items | pd.DataFrame | None = None,
    per_task: int | None = None,
    question: str | None = None,
    seed: int = 0,
) -> dict[str, bytes]:
    """The files that put `item_a,item_b[,item_c]` to a crowd, by name. Order and positions are shuffled.

    Parameters
    ----------
    queries : DataFrame
        All pairs or all triangles, as from `first_batch` or `next_queries(...).to_frame()`.
    platform : {"table", "label-studio"}
        Where the tasks will run.
    items : Items or DataFrame, optional
        Each item's text and the address of its image, as from `read_items`. Without them, workers see the ids.
    per_task : int, optional
        The number of queries in a task; by default 30 pairs or 20 triangles.
    question : str, optional
        The sentence that workers read.
    seed : int
        The same seed gives the same shuffle.

    Returns
    -------
    dict of str to bytes
        Each file's content by its name.

    Examples
    --------
    >>> list(task_files(pd.DataFrame({"item_a": ["x"], "item_b": ["y"]}), "label-studio"))
    ['label-studio-tasks.json', 'label-studio-config.xml', 'README.txt']
    """
    check_choice("The platform", platform, PLATFORMS)
    ids, rng = _ids(queries), random_stream(seed, "tasks")
    count, size = ids.shape
    per_task = PER_TASK[size] if per_task is None else per_task
    check_whole("The number of queries in a task", per_task, 1, MAX_PER_TASK)
    ids = rng.permuted(rng.permutation(ids), axis=1)
    fields = {"item": ids, **({} if items is None else _content(ids, _as_written(items)))}
    if PLATFORMS[platform].needs_content and len(fields) == 1:
        fields["image" if all(map(_IMAGE_ADDRESS.fullmatch, set(ids.ravel()))) else "text"] = ids
    batch = TaskBatch(fields, min(per_task, count), (question or "").strip() or QUESTIONS[size])
    files = PLATFORMS[platform].write(batch)
    if "README.txt" in files and "image" not in fields and np.array_equal(fields.get("text"), ids):  # type: ignore[arg-type]
        files["README.txt"] += (
            f"\nWARNING: workers will see only ids, such as {ids[0, 0][:60]!r}, and no picture or text. Give an items "
            "file with a text or a public image address for each item, or host the study on the collect page.\n"
        ).encode(errors="replace")
    return files


def task_archive(files: Mapping[str, bytes]) -> bytes:
    """Pack files into one zip.

    Parameters
    ----------
    files : mapping of str to bytes
        Each file's content by its name, as from `task_files`.

    Returns
    -------
    bytes
        The zip. The same files give the same bytes.
    """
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


def _as_written(items: Items | pd.DataFrame) -> Items:
    """The items with their ids spelled as those of the queries are."""
    table = items.to_frame() if isinstance(items, Items) else items
    table = table.set_index("item") if "item" in table.columns else table
    return as_items(table.filter(["image", "text"]).map(cell_text).rename(index=cell_text))


def _content(ids: np.ndarray, items: Items) -> dict[str, np.ndarray]:
    shown = items.to_frame().reindex(ids.ravel(), fill_value="")
    if shown.columns.size and (blank := shown.index[(shown == "").all(axis=1)].unique()).size:
        raise InputError(
            f"The list of items has no {' or '.join(shown.columns)} for {counted(blank.size, 'item')}: "
            f"{listed(list(blank))}. Workers would see nothing there; fill it in."
        )
    return {name: shown[name].to_numpy(dtype=object).reshape(ids.shape) for name in shown.columns}
