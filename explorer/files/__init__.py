"""Every reader and writer, over one tolerant table reader. The formats are in docs/formats.md."""

from explorer.files.answers import UnknownColumns, read_answers
from explorer.files.features import read_features
from explorer.files.hints import read_groups, read_hints, read_seeds
from explorer.files.images import read_images as read_images
from explorer.files.items import read_items, read_truth
from explorer.files.reading import read_table as read_table
from explorer.files.sources import Source as Source
from explorer.files.sources import Upload
from explorer.files.table import Table as Table
from explorer.files.tasks import TASK_PLATFORMS as TASK_PLATFORMS
from explorer.files.tasks import task_archive, task_files
from explorer.files.vectors import write_features
from explorer.files.writing import table_bytes as table_bytes
from explorer.files.writing import write_answers, write_table
from explorer.files.writing import write_bytes as write_bytes

__all__ = [
    "UnknownColumns",
    "Upload",
    "read_answers",
    "read_features",
    "read_groups",
    "read_hints",
    "read_items",
    "read_seeds",
    "read_truth",
    "task_archive",
    "task_files",
    "write_answers",
    "write_features",
    "write_table",
]
