"""Uploads: the button, tables whose encoding can be chosen afterwards, and pictures."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from explorer.core import MAX_FILE_BYTES, EncodingError, InputError, Undecided, encoding_notes
from explorer.data.pictures import THUMBNAIL_SIDE, Picture
from explorer.files import Upload
from explorer.files.images import Images, read_images, with_more, without
from explorer.files.sources import ENCODINGS
from explorer.pages.fields import across, down, note
from explorer.pages.form import Field
from explorer.pages.page import Page
from explorer.plots.tables import tag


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

    def images_button(
        self,
        help: str,
        keep: Callable[[Images, Images], object],
        side: int,
        thumbnail_side: int = THUMBNAIL_SIDE,
    ) -> Field:
        """Reads pictures of at most `side` pixels. `keep` gets the project's pictures with them, and them alone."""

        def read(files: Upload | list[Upload], encoding: str | None = None) -> Images:
            images = read_images(files, side=side, encoding=encoding)
            for name, content in images.items():
                images[name] = picture = Picture(content)
                picture.thumbnail(thumbnail_side)  # now, so that a gallery does not hold up the server
            return images

        def add(new: Images, upload: TableUpload) -> None:
            earlier, names = self._page.model.images or {}, [file.name for file in upload.files]
            if upload.previous is not None:
                earlier = without(earlier, upload.previous)
            images = with_more(earlier, new, names[0] if len(names) == 1 else "")
            images.files, new.files = (*getattr(earlier, "files", ()), *names), tuple(names)
            keep(images, new)

        return self.button("Images", help, read, add, multiple=True, adds_up=True)

    def forget(self, *labels: str) -> None:
        """Withdraw the choices for these buttons, whose files are no longer in use."""
        self._choices = {key: row for key, row in self._choices.items() if key.split("/")[0] not in labels}
        self._encoding_rows.children = list(self._choices.values())

    def load(self, upload: TableUpload) -> None:
        def read() -> tuple[Any, list[str]]:
            with encoding_notes() as notes:
                try:
                    files = upload.files
                    return upload.read(files if files[1:] else files[0], **upload.options), [*notes]
                except EncodingError as error:
                    return error, [f"Choose the encoding that {upload.name} was saved in."]
                except InputError as error:
                    return error, [*notes]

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
                raise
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
            "How bytes stand for letters, in a text or in a zip's names. Choose the language that they are in.",
            value=encoding,
            options={"Automatic": None, **ENCODINGS},
            width=None if self._narrow else 280,
            on_edit=choose,
        )
        if remarks or encoding:
            about = note(
                tag("p", " ".join(list(dict.fromkeys(remarks))[:2]), class_="muted" if encoding else "")
            )
            self._choices[upload.key] = (down if self._narrow else across)(choice, about)
        else:
            self._choices.pop(upload.key, None)
        self._encoding_rows.children = list(self._choices.values())
