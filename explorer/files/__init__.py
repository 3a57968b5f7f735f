"""Every reader and writer, over one tolerant table reader. The formats are in docs/formats.md."""

from explorer.files.answer_columns import UnknownColumns
from explorer.files.answers import read_answers
from explorer.files.features import read_features
from explorer.files.hints import read_groups, read_hints, read_seeds
from explorer.files.images import read_images
from explorer.files.items import read_items, read_truth
from explorer.files.people import read_people
from explorer.files.sources import Upload
from explorer.files.tasks import task_archive, task_files
from explorer.files.vectors import write_features
from explorer.files.writing import write_answers, write_table

__all__ = [
    "UnknownColumns",
    "Upload",
    "read_answers",
    "read_features",
    "read_groups",
    "read_hints",
    "read_images",
    "read_items",
    "read_people",
    "read_seeds",
    "read_truth",
    "task_archive",
    "task_files",
    "write_answers",
    "write_features",
    "write_table",
]
