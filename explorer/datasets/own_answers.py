"""A user's own answers, which may come in several batches."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from explorer.data import Answers
from explorer.datasets.crowd_data import CrowdData
from explorer.files.merging import merge_answers


@dataclass(frozen=True, eq=False)
class AnswersBatch:
    """`name` joins the names of the batch's files with " + ". `read_options` are the reader's keywords."""

    answers: Answers
    name: str
    read_options: Mapping[str, object]


@dataclass(frozen=True, eq=False)
class OwnAnswers(CrowdData):
    """The batches are kept beside their merged answers, so that one of them can be replaced."""

    batches: tuple[AnswersBatch, ...]

    @classmethod
    def merged(cls, batches: Sequence[AnswersBatch]) -> "OwnAnswers":
        name = " + ".join(dict.fromkeys(file for batch in batches for file in batch.name.split(" + ")))
        answers = merge_answers([batch.answers for batch in batches]) if batches[1:] else batches[0].answers
        return cls(name, answers, None, description="", citation="", simulated=False, batches=tuple(batches))


def batches_of(data: CrowdData | None) -> tuple[AnswersBatch, ...]:
    if data is None:
        return ()
    return data.batches if isinstance(data, OwnAnswers) else (AnswersBatch(data.answers, data.name, {}),)
