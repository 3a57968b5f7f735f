"""Label Studio tasks, and the labelling config that shows them."""

import json
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from explorer.core import InputError, counted
from explorer.data.cells import listed
from explorer.files.tasks.questions import TaskBatch

_STEPS = """\
Label Studio: {queries} in {tasks}.

1. Create a project. Under Labeling Setup, choose a custom template and paste all of label-studio-config.xml.
2. Import label-studio-tasks.json. Images need addresses that the annotators' browsers can open.
3. Export as JSON or CSV, and give that file to Cluster Explorer as it is.

Try one task before you invite people.
"""


_OPTIONS = {"image": {"maxHeight": "32vh", "zoomControl": "false"}}
"""A tall picture would push the letters out of view of the choices."""


def label_studio_files(batch: TaskBatch) -> dict[str, bytes]:
    if "image" in batch.fields and (blank := batch.fields["image"] == "").any():
        names = listed(sorted(set(batch.fields["item"][blank])))
        raise InputError(
            f"Label Studio needs an image for every item or for none; there is none for {names}."
        )
    # Every task must hold every variable of the config, so a short one is filled up from the first.
    spare = -len(batch) % batch.per_task
    filled = [[*task, *range(batch.per_task - len(task))] for task in batch.tasks()]
    tasks = [{"data": {"question": batch.wording, **batch.variables(task)}} for task in filled]
    steps = _STEPS.format(queries=counted(len(batch), "query"), tasks=counted(len(tasks), "task"))
    if spare:
        steps += (
            f"\nTo be as long as the others, the last task repeats {counted(spare, 'query')} of the first.\n"
            "They are left out when the export is read.\n"
        )
    if local := [
        path
        for path in batch.fields.get("image", np.empty(0)).ravel()
        if not path.startswith(("http", "/", "s3:", "gs:", "data:"))
    ]:
        steps += (
            f"\nWARNING: workers will not see images such as {local[0][:60]!r}. Give each one's address.\n"
        )
    lines = ",\n".join(json.dumps(task, ensure_ascii=False) for task in tasks)
    return {
        "label-studio-tasks.json": f"[\n{lines}\n]\n".encode(errors="replace"),
        "label-studio-config.xml": _config(batch).encode(),
        "README.txt": steps.encode(),
    }


def _config(batch: TaskBatch) -> str:
    """None of the user's text goes in here, where a $ would name a variable."""
    root = Element("View")
    SubElement(root, "Header", value="$question")
    shown = [field for field in batch.fields if field != "item"]
    for number in range(1, batch.per_task + 1):
        block = SubElement(root, "View", style="border-top: 1px solid #bbb; padding: 12px 0")
        row = SubElement(block, "View", className="items", style="display: flex; gap: 16px")
        for letter in batch.letters:
            cell = SubElement(row, "View", style="flex: 1; min-width: 0")
            SubElement(cell, "Header", value=letter.upper(), size="5")
            for field in shown:
                name = f"{field}_{letter}{number}"
                SubElement(cell, field.capitalize(), _OPTIONS.get(field, {}), name=name, value=f"${name}")
        choices = SubElement(
            block,
            "Choices",
            name=f"answer{number}",
            toName=f"{shown[0]}_a{number}",
            choice="single-radio",
            required="true",
        )
        for value, wording in batch.choices.items():
            SubElement(choices, "Choice", value=wording, alias=value)
    indent(root)
    return tostring(root, encoding="unicode") + "\n"
