"""Any file in: what it is, and the project and the page for it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from explorer.analysis.perception_inputs import first_features
from explorer.core import EncodingError, InputError, Undecided, counted, encoding_notes
from explorer.data import Constraints, Features, Items, QuestionKind
from explorer.encoders.encoding import features_of
from explorer.files import Upload, read_answers, read_hints, read_items, read_truth
from explorer.files.features import read_content
from explorer.files.reading import read_table
from explorer.models import AnswersModel, PerceptionModel, PlanModel, SortsModel
from explorer.models.sorts import are_sorts
from explorer.projects.project import Project, is_project_file, used_pages

Files = Sequence[Upload]


@dataclass(frozen=True)
class Intake:
    """`about` says in a sentence what the file is."""

    project: Project
    page: str
    about: str


def take_in(files: Files, kind: str = "", **options: Any) -> Intake:
    """A new project with the files. `kind` and `options` answer an Undecided that an earlier call has raised."""
    name = " + ".join(file.name for file in files) if len(files) <= 4 else counted(len(files), "file")
    if len(files) == 1 and is_project_file(files[0]):
        project = Project.open(files[0])
        used = used_pages(project)
        page = next((page for page in ("answers", "sorts", "perception", *used) if page in used), "answers")
        return Intake(project, page, f"{name} is a saved project.")
    project = Project(name)
    with encoding_notes() as assumed:
        page, holds = _TAKERS[kind or _kind_of(files, name)](files, project, **options)
    garbled = " It is not in Unicode. If letters look garbled, upload it again here, and choose its encoding."
    return Intake(project, page, f"{name} holds {holds}{garbled if assumed else ''}")


def read_items_to_group(files: Any, **options: Any) -> Features:
    content = read_content(files, **options)
    features = first_features(content) if isinstance(content, Items) else features_of(content, None)
    # Thumbnails are made now, in the background, so that a gallery does not hold up the server.
    for item in features.items if features.pictures else ():
        features.content.thumbnail(item)
    return features


def _kind_of(files: Files, name: str) -> str:
    """By the columns' names, and else by the readers that accept it."""
    header: set[str] = set()
    with suppress(InputError):
        header = {column.lower() for column in read_table(files[0]).header} if len(files) == 1 else set()
    if header & {"link", "words"} or header == {"group", "item"}:
        return "hints"
    if header == {"item", "label"}:
        return "truth"
    if header and header <= {"item", "image"}:
        return "list"
    answers, items = _tried(read_answers, files, repeated="new"), _tried(read_content, files)
    if isinstance(answers, Undecided):
        return "answers"
    if isinstance(answers, InputError):
        if isinstance(items, EncodingError):
            raise InputError(f"{items} The page for its kind of file has a menu of encodings.")
        if isinstance(items, Undecided):
            raise Undecided(
                f"{items.question} If it holds answers, cancel, and upload it under “Cluster answers”.",
                {label: {"kind": "items", **keywords} for label, keywords in items.choices.items()},
            )
        if isinstance(items, InputError):
            raise InputError(
                f"{name} was not recognised. If it holds answers, upload it under “Cluster answers”, where you can "
                f"say which column is which.\nRead as answers: {answers}\nRead as items to group: {items}"
            )
        return "items"
    if not are_sorts(answers) or (isinstance(items, InputError) and "user" not in header):
        return "answers"
    other = (
        ("Examples of my groups", "hints") if isinstance(items, InputError) else ("Items to group", "items")
    )
    raise Undecided(
        f"{name} can be read in two ways. What does it hold?",
        {"People's sorts": {"kind": "answers"}, other[0]: {"kind": other[1]}},
    )


def _tried(read: Callable[..., Any], files: Files, **options: Any) -> Any:
    try:
        return read(list(files), **options)
    except InputError as error:
        return error


def _answers(files: Files, project: Project, **options: Any) -> tuple[str, str]:
    answers = read_answers(list(files), **options)
    model: Any = (SortsModel if are_sorts(answers) else AnswersModel)(project=project)
    model.use(answers, project.name, read_options=options)
    noun = "sort" if answers.is_kind(QuestionKind.SORT).all() else "answer"
    return model.page, f"{counted(len(answers), noun)} about {counted(answers.n_items, 'item')}."


def _hints(files: Files, project: Project) -> tuple[str, str]:
    hints = read_hints(files[0])
    with suppress(InputError):  # they wait for their items
        PerceptionModel(project=project).use(hints=hints, name=project.name)
    noun = "link" if isinstance(hints, Constraints) else "example"
    return "perception", f"{counted(len(hints.table), noun)} for your groups. Now upload the items to group."


def _items_to_group(files: Files, project: Project, **options: Any) -> tuple[str, str]:
    features = read_items_to_group(list(files), **options)
    PerceptionModel(project=project).use(features, name=project.name)
    content = features.content
    nouns = "texts" if content.has_texts else "pictures" if content.has_pictures else "rows of numbers"
    return "perception", f"{len(features):,} {nouns} to group."


def _truth(files: Files, project: Project) -> tuple[str, str]:
    truth = read_truth(files[0])
    truth.attrs["file"] = project.name
    AnswersModel(project=project).truth = truth
    return "answers", f"the truth about {counted(len(truth), 'item')}. Now upload the answers to score."


def _listed_items(files: Files, project: Project) -> tuple[str, str]:
    items = read_items(files[0])
    items.attrs["file"] = project.name
    PlanModel(project=project).use_items(items)
    return "plan", f"a list of {counted(len(items), 'item')} to ask about."


_TAKERS: dict[str, Callable[..., tuple[str, str]]] = {
    "answers": _answers,
    "hints": _hints,
    "items": _items_to_group,
    "truth": _truth,
    "list": _listed_items,
}
