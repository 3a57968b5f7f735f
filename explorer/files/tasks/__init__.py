"""Questions out: a batch of queries as the files that a crowd platform takes. See docs/study-guide.md."""

from explorer.files.tasks.batch import task_archive, task_files

__all__ = ["task_archive", "task_files"]


def task_warnings(files: dict[str, bytes]) -> list[str]:
    """What the instructions among these files warn of."""
    return [line for line in files.get("README.txt", b"").decode().splitlines() if line.startswith("WARNING")]
