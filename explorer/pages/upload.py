"""Uploads: the button, tables whose encoding can be chosen afterwards, and pictures."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from explorer.core import MAX_FILE_BYTES, InputError, Undecided
from explorer.data.pictures import THUMBNAIL_SIDE, Picture, is_document_name, is_picture_name
from explorer.files import Upload
from explorer.files.archive import ZIP_START, unzipped
from explorer.files.documents import holds_documents
from explorer.files.images import Images, files_in, read_images, with_more
from explorer.files.sources import ENCODINGS, EncodingError, decode, read_bytes
from explorer.pages.fields import across, down, note
from explorer.pages.form import Field
from explorer.pages.page import Page
from explorer.plots.tables import tag, without_flag


class UploadButton(Field):
    """Takes chosen or dropped files. They come in pieces, since a websocket message holds about 15 MB."""

    def __init__(
        self, label: str, help: str, on_files: Callable[[list[Upload]], object], multiple: bool = False
    ) -> None:
        super().__init__(
            "upload", label, help, bounds=(0, MAX_FILE_BYTES), look="multiple" if multiple else ""
        )
        self._on_files = on_files
        self._files: list[tuple[str, bytearray]] = []
        self._room = -1

    def receive(self, message: dict[str, Any]) -> None:
        """The browser says how many bytes will come, sends each file's name and pieces, and says that it is done."""
        match message:
            case {"size": int(size)}:
                self._files, self._room = [], size if size <= MAX_FILE_BYTES else -1
                if size > MAX_FILE_BYTES:
                    limit = f"{size / 2**20:,.0f} MB; an upload may have {MAX_FILE_BYTES / 2**20:,.0f} MB"
                    self.complain(f"Not loaded: that is {limit}.")
            case {"name": str(name), "piece": bytes() | memoryview() as piece, "first": bool(first)}:
                self._room -= len(piece)
                if self._room >= 0:
                    if first or not self._files:
                        self._files.append((name, bytearray()))
                    self._files[-1][1].extend(piece)
            case {"done": True}:
                files, whole = self._files, self._room == 0
                self._files, self._room = [], -1
                if files and whole:
                    self._on_files([Upload(name, bytes(content)) for name, content in files])
                else:
                    self.complain("Not loaded: the upload did not arrive whole. Please try again.")
            case {"unreadable": str(name)}:
                self._files, self._room = [], -1
                self.complain(f"Not loaded: {name[:80]} is a folder, or can't be read.")


@dataclass(frozen=True)
class TableUpload:
    """The files of one upload, and how they are read.

    `options` are the reader's keywords, such as `encoding`. `previous` is what these files gave when they
    were last read, and None the first time. `choices` are the user's answers to what `keep` has asked.
    """

    key: str
    files: list[Upload]
    read: Callable[..., Any]
    keep: Callable[[Any, "TableUpload"], object]
    options: dict[str, Any] = field(default_factory=dict)
    previous: Any = None
    choices: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        names = [file.name for file in self.files]
        return " + ".join(names if len(names) <= 4 else [*names[:2], f"{len(names) - 2:,} more"])


class TableUploads:
    """A page's buttons for tables. Put `fields` at the top of its content or, if `narrow`, in its sidebar.

    `fields` is empty until a file is not Unicode. Then it offers a choice of encodings, and reads the file again.
    """

    def __init__(self, page: Page, narrow: bool = False) -> None:
        self._page, self._narrow, self._encoding_rows = page, narrow, down()
        self._choices: dict[str, Field] = {}
        self.fields = self._encoding_rows
        # Reading one of the last project's files again would bring it into this one.
        page.model.param.watch(
            lambda _: self.forget(*(key.split("/")[0] for key in self._choices)), "project"
        )

    def button(
        self,
        label: str,
        help: str,
        read: Callable[..., Any],
        keep: Callable[[Any, TableUpload], object],
        multiple: bool = False,
        adds_up: bool = False,
    ) -> Field:
        """Calls `read(file, encoding=...)` in the background, then `keep(value, upload)`.

        A DataFrame or Series gets `file` and `read_options` in its `attrs`, for `models.item_files.table_lines`.
        Unless uploads add up, a new one takes the place of the last.
        """

        def received(files: list[Upload]) -> None:
            self.load(TableUpload(f"{label}/{files[0].name if adds_up else ''}", files, read, keep))

        return UploadButton(label, help, received, multiple)

    def input_button(self, name: str, help: str, read: Callable[..., Any]) -> Field:
        """A button that sets the model's input of this name."""
        return self.button(
            name.capitalize(), help, read, lambda value, _: setattr(self._page.model, name, value)
        )

    def forget(self, *labels: str) -> None:
        """Withdraw the choices for these buttons, whose files are no longer in use."""
        self._choices = {key: row for key, row in self._choices.items() if key.split("/")[0] not in labels}
        self._encoding_rows.children = list(self._choices.values())

    def load(self, upload: TableUpload) -> None:
        def read() -> tuple[Any, list[str]]:
            files, encoding = upload.files, upload.options.get("encoding")
            tables = (file for file in files if not (is_picture_name(file.name) or _is_array(file.name)))
            remarks = [remark for file in tables for remark in _encoding_remarks(file, encoding)]
            try:
                return upload.read(files if files[1:] else files[0], **upload.options), remarks
            except InputError as error:
                return error, remarks

        def finish(value: Any, remarks: list[str], **choices: Any) -> None:
            if isinstance(value, Undecided) and choices:
                self.load(replace(upload, options=upload.options | choices))
                return
            if isinstance(value, pd.DataFrame | pd.Series):
                value.attrs.update(file=upload.name, read_options=upload.options)
            chosen = replace(upload, choices=upload.choices | choices)
            try:
                if isinstance(value, InputError):
                    raise value
                upload.keep(value, chosen)  # may refuse too, as when garbled ids match nothing
            except Undecided:
                raise
            except InputError as error:
                if upload.previous is None and remarks:
                    self._offer_encodings(upload, remarks)
                self.failed(upload, error)
                raise InputError(without_flag(str(error))) from error
            self._offer_encodings(replace(chosen, previous=value), remarks)

        self._page.in_background(
            upload.key, read, lambda outcome: self._page.attempt(partial(finish, *outcome))
        )

    def failed(self, upload: TableUpload, error: InputError) -> None:
        """Called before the page reports that an upload could not be read."""

    def _offer_encodings(self, upload: TableUpload, remarks: list[str]) -> None:
        encoding = upload.options.get("encoding")

        def choose(chosen: str | None) -> None:
            # The field shows the encoding in use, until the new one has worked.
            choice.value = encoding
            # Column names that were chosen outside ASCII are spelled otherwise now.
            kept = {name: value for name, value in upload.options.items() if str(value).isascii()}
            self.load(replace(upload, options=kept | {"encoding": chosen}))

        choice = Field(
            "select",
            f"Encoding of {upload.name}",
            "How the file's bytes stand for letters. Choose the language that it was written in.",
            value=encoding,
            options={"Automatic": None, **ENCODINGS},
            width=None if self._narrow else 280,
            on_edit=choose,
        )
        if remarks or encoding:
            about = note(tag("p", " ".join(remarks[:3]), class_="muted" if encoding else ""))
            self._choices[upload.key] = (down if self._narrow else across)(choice, about)
        else:
            self._choices.pop(upload.key, None)
        self._encoding_rows.children = list(self._choices.values())


def _is_array(name: str) -> bool:
    return name.lower().endswith((".npy", ".npz"))


def _encoding_remarks(file: Upload, encoding: str | None) -> list[str]:
    """What there is to say about the file's encoding: nothing, if it is Unicode or no text at all."""
    try:
        remarks = [remark for text in _texts_in(file) for remark in decode(*text, encoding)[1]]
        return [f"{file.name}: {without_flag(remark)}" for remark in remarks]
    except EncodingError:
        return [f"Choose the encoding that {file.name} was saved in."]
    except InputError:  # the reader reports it
        return []


def _texts_in(file: Upload) -> list[tuple[str, bytes]]:
    if holds_documents([file]):
        return [(path, content) for path, content in files_in([file]) if is_document_name(path) and content]
    name, content = unzipped(*read_bytes(file))
    return [] if content.startswith(ZIP_START) else [(name, content)]  # a workbook has no encoding to choose


def images_button(
    page: Page,
    help: str,
    keep: Callable[[Images, Images], object],
    side: int,
    thumbnail_side: int = THUMBNAIL_SIDE,
) -> Field:
    """Reads pictures of at most `side` pixels. `keep` gets the project's pictures with them, and them alone."""

    def read(files: list[Upload]) -> Images:
        images = read_images(files, side=side)
        for name, content in images.items():
            images[name] = picture = Picture(content)
            picture.thumbnail(
                thumbnail_side
            )  # now, in the background, so that a gallery does not hold up the server
        return images

    def add(names: list[str], new: Images) -> None:
        earlier = page.model.images or {}
        images = with_more(earlier, new, names[0] if len(names) == 1 else "")
        images.files = (*getattr(earlier, "files", ()), *names)
        new.files = tuple(names)
        keep(images, new)

    def received(files: list[Upload]) -> None:
        names = [file.name for file in files]
        page.in_background(f"images {names[0]}", partial(read, files), partial(add, names))

    return UploadButton("Images", help, received, multiple=True)
