"""The Python that reads a project's files again."""

from collections.abc import Mapping, Sequence

from explorer.datasets.own_answers import AnswersBatch


def read_call(reader: str, files: str | Sequence[str], options: Mapping[str, object]) -> str:
    """Python that calls a reader.

    >>> print(read_call("read_items", "a.csv", {"encoding": "cp1251"}))
    files.read_items('a.csv', encoding='cp1251')
    """
    keywords = "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)
    return f"files.{reader}({files!r}{keywords})"


def batch_arguments(batch: AnswersBatch) -> str:
    """Python that reads a batch again, and then its name."""
    return f"{read_call('read_answers', batch.name.split(' + '), batch.read_options)}, {batch.name!r}"


def table_call(name: str, table: object) -> str:
    """Python that reads the truth or the items again. A page notes a table's origin in its `attrs`."""
    origin = getattr(table, "attrs", {})
    return read_call(f"read_{name}", origin.get("file", f"{name}.csv"), origin.get("read_options", {}))


def images_line(images: Mapping[str, bytes], **options: object) -> str:
    files = list(getattr(images, "files", ()) or images)
    options["encoding"] = getattr(images, "encoding", None)
    return f"model.images = {read_call('read_images', files, options)}"


def table_lines(tables: Mapping[str, object]) -> list[str]:
    """A line for each of the model's tables, by parameter."""
    return [
        f"model.{name} = {table_call(name, table)}" for name, table in tables.items() if table is not None
    ]
