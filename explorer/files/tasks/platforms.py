"""The table of platforms that `task_files` writes for. A new platform is one file and one line here."""

from collections.abc import Callable
from dataclasses import dataclass

from explorer.files.tasks import label_studio, plain
from explorer.files.tasks.questions import TaskBatch


@dataclass(frozen=True)
class Platform:
    """`write` gives the files by name. If `needs_content`, an item without image or text is shown as its id."""

    label: str
    write: Callable[[TaskBatch], dict[str, bytes]]
    needs_content: bool = True


PLATFORMS = {
    "table": Platform("Plain table", plain.table_files, needs_content=False),
    "label-studio": Platform("Label Studio", label_studio.label_studio_files),
}
