"""A user's own answers, which may come in several batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from explorer.data import Answers
from explorer.datasets.crowd_data import CrowdData
from explorer.files.merging import merge_answers


@dataclass(frozen=True, eq=False)
class AnswersBatch:
    """`name` joins the names of the batch's files with " + ". `read_options` are the reader's keywords.

    `repeated` is what the user said that it is, if it answers an earlier batch's queries again.
    """

    answers: Answers
    name: str
    read_options: Mapping[str, object] = field(default_factory=dict)
    repeated: str | None = None


@dataclass(frozen=True, eq=False)
class OwnAnswers(CrowdData):
    """The batches, and their answers as one."""

    batches: tuple[AnswersBatch, ...]

    @classmethod
    def merged(cls, batches: Sequence[AnswersBatch]) -> "OwnAnswers":
        names, answers = [batch.name for batch in batches], batches[0].answers
        if batches[1:]:
            answers = merge_answers([b.answers for b in batches], [b.repeated for b in batches], names)
        name = " + ".join(dict.fromkeys(" + ".join(names).split(" + ")))
        return cls(name, answers, None, description="", citation="", simulated=False, batches=tuple(batches))
