"""A project, and its file: a zip of project.json and the tables and pictures that it names."""

import io
import json
import os
import zipfile
from collections.abc import Iterable, Mapping
from typing import Any

from explorer.analysis.same_study import are_other_items
from explorer.core import MAX_FILE_BYTES, InputError, check_choice
from explorer.data.items import as_items
from explorer.files.images import File
from explorer.files.sources import Upload, check_size, read_bytes
from explorer.files.writing import write_bytes
from explorer.models import AnswersModel, CollectModel, PerceptionModel, PlanModel, SortsModel
from explorer.models.base import Model
from explorer.models.project_model import ProjectModel
from explorer.models.project_state import UNTITLED, UPLOAD, Place, ProjectState, ids_in
from explorer.projects import format_1
from explorer.projects.values import pack, unpack

FORMAT, VERSION = "cluster-explorer project", 2
STEPS: dict[str, type[ProjectModel]] = {
    model.page: model for model in (PlanModel, CollectModel, AnswersModel, SortsModel, PerceptionModel)
}
"""The pages that a project keeps."""
FACTS = (
    "study", "items", "images", "features", "truth", "batches", "second", "hints", "true_groups", "waiting",
    "new_items", "file_names", "names", "pins", "verdicts", "picks", "sort_edits", "settings", "pages",
)  # fmt: skip
"""What format 2 holds, as docs/projects.md describes it. The store adds "history"."""
LONGEST_NAME = 80
_SHARED = ("batches", "items", "images", "features", "truth", "names")
"""The facts that several pages read."""
_INDEX, _MOST_FILES = "project.json", 100_000


class Project(ProjectState):
    """The files, settings, names, picks and pins of one study. The `projects` page saves and opens the same file.

    Parameters
    ----------
    name : str

    Examples
    --------
    >>> project = Project("Dogs")
    >>> project.keep(AnswersModel(k=4))
    >>> project.model("answers").k
    4
    """

    def __init__(self, name: str = UNTITLED, **facts: Any) -> None:
        super().__init__(name=name, **facts)
        self.apart: dict[str, ProjectState] = {}
        """By page, what was kept for it that differs from the other pages' files."""

    def model(self, page: str) -> Any:
        """Make a page's model as the project left it. What you do with it is done to the project.

        Parameters
        ----------
        page : {"plan", "collect", "answers", "sorts", "perception"}

        Returns
        -------
        Model
            Its `result` has the numbers that the page shows.
        """
        return model_of(self.apart.get(check_choice("The page", page, STEPS), self), page)

    def keep(self, model: Model) -> None:
        """Take a model's settings and files, in place of what the project had for its page.

        Parameters
        ----------
        model : Model
            The model of one of the five pages.
        """
        if not isinstance(model, ProjectModel):
            raise InputError(f"A project keeps the pages {', '.join(STEPS)}, and no {type(model).__name__}.")
        page, source = model.page, model.project
        own = _facts_of(source, (*model.reads, "history")) | chosen_settings(model, model.kept_settings())
        own["pages", page] = True
        shared = {fact for other in used_pages(self) if other != page for fact in STEPS[other].reads}
        self.apart.pop(page, None)
        if source is self or all(
            _essence(source, f) == _essence(self, f) for f in shared & {*model.reads} & {*_SHARED}
        ):
            self.apply(
                dict.fromkeys(_facts_of(self, {*model.reads} - shared)) | _without_files(own, self, shared)
            )
        else:
            self.apply({place: None for place in own if place[0] in ("settings", "pages")})
            self.apart[page] = ProjectState()
            self.apart[page].apply(own)

    def by_study(self) -> list[ProjectState]:
        """The project as one study, and any page that is about something else as a study of its own."""
        main, others = ProjectState(name=self.name), []
        main.apply(self.contents())
        for page, part in self.apart.items():
            if page in STEPS and _can_join(main, part, page):
                main.apply(_without_files(part.contents(), main, _SHARED))
            else:
                others.append(ProjectState(name=f"{self.name} ({page})"))
                others[-1].apply(part.contents())
        return [main, *others]

    @classmethod
    def from_state(cls, state: ProjectState) -> "Project":
        """A copy that can be saved."""
        project = cls(state.name)
        project.apply(state.contents())
        return project

    @classmethod
    def of_format_1(cls, name: str, pages: Mapping[str, Any], edits: Mapping[str, Any]) -> "Project":
        """From each page's values and its edits."""
        project = cls(name)
        for page in sorted(pages, key=["answers", "sorts", "plan", "collect", "perception"].index):
            project.keep(model_of(format_1.page_facts(page, pages[page], edits.get(page, {})), page))
        if (waiting := format_1.waiting_items(pages.get("perception", {}))) is not None:
            project.apart["items that waited"] = waiting
        return project

    def to_bytes(self) -> bytes:
        """Make the project's file."""
        files: dict[str, bytes] = {}

        def packed(project: ProjectState) -> dict[str, dict[str, Any]]:
            facts: dict[str, dict[str, Any]] = {}
            for (fact, key), value in _facts_of(project, FACTS).items():
                facts.setdefault(fact, {})[key] = json.loads((each := pack(value)).text)
                files.update(each.files)
            return facts

        index: dict[str, Any] = {
            "format": FORMAT,
            "version": VERSION,
            "name": self.name,
            "facts": packed(self),
        }
        index["apart"] = {page: packed(part) for page, part in self.apart.items()}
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
            raise InputError(f"{name} is not a project file. Those are zips, saved by the app.")
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                project = _read(name, archive)
            for page in STEPS.keys() & {*used_pages(project), *project.apart}:
                project.model(page)  # refuses values that its parameters would not take
        except _Refused:
            raise
        except Exception as error:  # from zlib, JSON of another shape, or the checks of what it describes
            raise InputError(
                f"{name} is damaged or cut short, so nothing was opened. Save it again."
            ) from error
        return project


def is_project_file(file: Upload) -> bool:
    """By the name of a member, which a file that is cut short still shows."""
    content = read_bytes(file)[1]
    return content.startswith(b"PK") and _INDEX.encode() in content


def model_of(project: ProjectState, page: str) -> Any:
    """A page's model, with the settings that the project keeps for it."""
    settings = project.about("settings", page)
    model = STEPS[page](project=project, **settings)
    if unknown := settings.keys() - model.kept_settings().keys():
        raise InputError(f"The page {page} keeps no setting called {', '.join(sorted(unknown))}.")
    return model


def chosen_settings(model: ProjectModel, names: Iterable[str]) -> dict[Place, Any]:
    """The changes that make a project keep these settings. One that is as usual needs no keeping."""
    usual, values = model.usual_settings(), model.kept_settings()
    return {("settings", f"{model.page}/{n}"): None if values[n] == usual[n] else values[n] for n in names}


def used_pages(project: ProjectState) -> list[str]:
    return [page for page in STEPS if page in project.pages or project.about("settings", page)]


def file_names(project: ProjectState) -> list[str]:
    """Those that are known, the most telling first."""
    names = [batch.name for batch in project.batches.values()]
    names += [project.file_names.get(kind) for kind in ("features", "hints", "true_groups")]
    names += [getattr(table, "attrs", {}).get("file") for table in (project.items, project.truth)]
    return list(dict.fromkeys(filter(None, [*names, *getattr(project.images, "files", ())])))


def _facts_of(project: ProjectState, facts: Iterable[str]) -> dict[Place, Any]:
    facts = set(facts)
    return {place: value for place, value in project.contents().items() if place[0] in facts}


def _without_files(
    changes: Mapping[Place, Any], project: ProjectState, facts: Iterable[str]
) -> dict[Place, Any]:
    """Without those of the `facts` that the project has already. Names add up."""
    had = {fact for fact, _ in _facts_of(project, facts)} - {"names"}
    return {place: value for place, value in changes.items() if place[0] not in had}


def _essence(project: ProjectState, fact: str) -> object:
    """Equal for two projects if the fact says the same in both, whatever its files were called. None if absent."""
    value = getattr(project, fact)
    if fact == "batches":
        value = project.answers and project.answers.answers
    elif fact == "names":
        value = project.about(fact, UPLOAD) or None
    elif fact == "items" and value is not None:
        value = as_items(value).ids, as_items(value).texts
    elif fact == "images":
        return value or None
    return None if value is None else pack(value).text


def _can_join(main: ProjectState, part: ProjectState, page: str) -> bool:
    ours, theirs = ids_in(main.item_ids), ids_in(part.item_ids)
    if ours and theirs and are_other_items(ours, theirs):
        return False
    if page == "perception" and theirs and part.features is None and main.features is not None:
        return False  # it would group those in place of its texts or pictures
    pairs = ((_essence(main, fact), _essence(part, fact)) for fact in _SHARED)
    return all(None in pair or pair[0] == pair[1] for pair in pairs)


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
    title = str(index["name"])[:LONGEST_NAME]
    if index["version"] == 1:
        pages = {
            page: {setting: unpack(tree, read, format_1.MAKERS) for setting, tree in state.items()}
            for page, state in index["pages"].items()
        }
        return Project.of_format_1(title, pages, {})

    def filled(project: Any, facts: dict[str, dict[str, Any]]) -> Any:
        if facts.keys() - {*FACTS}:
            raise KeyError(facts.keys() - {*FACTS})
        project.apply({(f, key): unpack(tree, read, {}) for f in facts for key, tree in facts[f].items()})
        return project

    project = filled(Project(title), index["facts"])
    project.apart = {str(page): filled(ProjectState(), facts) for page, facts in index["apart"].items()}
    return project


def _check_limits(name: str, files: int, size: int) -> None:
    try:
        check_size(name, size, " once unzipped")
    except InputError as error:
        raise _Refused(str(error)) from None
    if files > _MOST_FILES:
        raise _Refused(f"{name} holds {files:,} files; the limit is {_MOST_FILES:,}.")
