"""A batch of queries in a page's download menu."""

from collections.abc import Callable
from functools import partial

from explorer.files.tasks import task_archive, task_warnings
from explorer.pages.page import Download, FileWithWarnings

_PLATFORMS = {"label-studio": "Label Studio"}


def task_zip(files: dict[str, bytes]) -> FileWithWarnings:
    content = FileWithWarnings(task_archive(files))
    content.warnings = task_warnings(files)
    return content


def task_downloads(title: str, make_files: Callable[[str], dict[str, bytes]]) -> dict[str, Download]:
    """A zip for each platform; `make_files` takes the platform's name."""

    def archive(platform: str) -> bytes:
        return task_zip(make_files(platform))

    stem = title.lower().replace(" ", "-")
    return {
        f"{title} for {name}": (f"{stem}-{key}.zip", partial(archive, key))
        for key, name in _PLATFORMS.items()
    }
