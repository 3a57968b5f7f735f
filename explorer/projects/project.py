"""A project, and its file: a zip of project.json and the tables and pictures that it names."""

import io
import json
import os
import zipfile
from dataclasses import dataclass, field
from typing import Any

from explorer.core import MAX_FILE_BYTES, InputError, check_choice
from explorer.files.images import File
from explorer.files.sources import check_size, read_bytes
from explorer.files.writing import write_bytes
from explorer.models import AnswersModel, CollectModel, PerceptionModel, PlanModel, SortsModel
from explorer.models.base import Model
from explorer.projects.values import pack, unpack

FORMAT, VERSION = "cluster-explorer project", 1
STEPS: dict[str, type[Model]] = {
    "plan": PlanModel,
    "collect": CollectModel,
    "answers": AnswersModel,
    "sorts": SortsModel,
    "perception": PerceptionModel,
}
"""The pages that a project keeps."""
UNTITLED, LONGEST_NAME = "Untitled project", 80
_INDEX, _MOST_FILES = "project.json", 100_000


@dataclass
class Project:
    """The files, settings, names, picks and pins of one study. The `projects` page saves and opens the same file.

    Parameters
    ----------
    name : str
    pages : dict
        By page, what `Model.state` gives.

    Examples
    --------
    >>> project = Project("Dogs")
    >>> project.keep(AnswersModel(k=4))
    >>> project.model("answers").k
    4
    """

    name: str = UNTITLED
    pages: dict[str, dict[str, Any]] = field(default_factory=dict)

    def model(self, page: str) -> Any:
        """Make a page's model as the project left it.

        Parameters
        ----------
        page : {"plan", "collect", "answers", "sorts", "perception"}

        Returns
        -------
        Model
            Its `result` has the numbers that the page shows.
        """
        model = STEPS[check_choice("The page", page, STEPS)]()
        model.restore(self.pages.get(page, {}))
        return model

    def keep(self, model: Model) -> None:
        """Take a model's state, in place of what the project had for its page.

        Parameters
        ----------
        model : Model
            The model of one of the five pages.
        """
        page = next((page for page, kind in STEPS.items() if isinstance(model, kind)), None)
        if page is None:
            raise InputError(f"A project keeps the pages {', '.join(STEPS)}, and no {type(model).__name__}.")
        self.pages[page] = model.state()

    def to_bytes(self) -> bytes:
        """Make the project's file.

        Returns
        -------
        bytes
        """
        files: dict[str, bytes] = {}
        pages: dict[str, dict[str, Any]] = {page: {} for page in self.pages}
        for page, state in self.pages.items():
            for name, value in state.items():
                packed = pack(value)
                pages[page][name] = json.loads(packed.text)
                files |= packed.files
        index = {"format": FORMAT, "version": VERSION, "name": self.name, "pages": pages}
        files = {_INDEX: json.dumps(index, indent=1).encode()} | files
        _check_limits("The project", len(files), sum(map(len, files.values())))
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, file in files.items():
                archive.writestr(name, file)
        return content.getvalue()

    def save(self, path: str | os.PathLike) -> None:
        """Write the project's file, whole or not at all.

        Parameters
        ----------
        path : path
            Its name should end in .zip.
        """
        write_bytes(self.to_bytes(), path)

    @classmethod
    def open(cls, source: File) -> "Project":
        """Read a project's file.

        Parameters
        ----------
        source : path or Upload

        Returns
        -------
        Project
        """
        name, content = read_bytes(source)
        if not content.startswith(b"PK"):
            raise InputError(f"{name} is not a project file. Those are zips, saved from the Projects page.")
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                project = _read(name, archive)
            for page in project.pages:
                project.model(page)  # refuses values that its parameters would not take
        except _Refused:
            raise
        except Exception as error:  # from zlib, JSON of another shape, or the checks of what it describes
            raise InputError(
                f"{name} is damaged or cut short, so nothing was opened. Save it again."
            ) from error
        return project


class _Refused(InputError):
    """The file is whole, but cannot be opened."""


def _read(name: str, archive: zipfile.ZipFile) -> Project:
    members = archive.infolist()
    if _INDEX not in archive.namelist():
        raise _Refused(f"{name} is not a project file: it has no {_INDEX}.")
    _check_limits(name, len(members), sum(member.file_size for member in members))
    room = 10 * MAX_FILE_BYTES  # several pages may name one file, but not without end

    def read(file: str) -> bytes:
        nonlocal room
        member = archive.getinfo(file)
        room -= member.file_size + 1_000
        # Only for these two does zipfile bound what one read unpacks.
        if room < 0 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)

    index = json.loads(read(_INDEX))
    if index.get("format") != FORMAT:
        raise _Refused(f"{name} is another program's project file.")
    if index["version"] > VERSION:
        raise _Refused(
            f"{name} was saved by a newer Cluster Explorer (format {index['version']}). Upgrade to open it."
        )
    pages = {
        page: {setting: unpack(tree, read) for setting, tree in state.items()}
        for page, state in index["pages"].items()
    }
    return Project(str(index["name"])[:LONGEST_NAME], pages)


def _check_limits(name: str, files: int, size: int) -> None:
    try:
        check_size(name, size, " once unzipped")
    except InputError as error:
        raise _Refused(str(error)) from None
    if files > _MOST_FILES:
        raise _Refused(f"{name} holds {files:,} files; the limit is {_MOST_FILES:,}.")
