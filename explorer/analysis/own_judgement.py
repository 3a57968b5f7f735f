"""The user as the judge: the next pair to show her, and her answers as a batch of the project."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from explorer.crowd.asking import as_chosen_answers, verdicts_in
from explorer.crowd.joint.method import lined_up
from explorer.crowd.joint.verdicts import Verdicts
from explorer.crowd.settling_pairs import settling_pairs
from explorer.data import Answers, Features, Items
from explorer.datasets.own_answers import AnswersBatch
from explorer.files.merging import NEW
from explorer.topics.topics import Topics

OWN_BATCH = "asked"
"""The key of the batch that the Ask tab fills."""
SAID = {"same": True, "different": False, "unsure": None}
"""How a project spells a verdict."""


@dataclass(frozen=True, eq=False)
class Question:
    """`pair` is None once nothing is in doubt, or if the `items` are pictures, each of which first `needs_model`."""

    items: Items
    pair: tuple[str, str] | None
    needs_model: bool = False


def next_question(answers: Answers, features: Features, items: Items, seed: int) -> Question:
    """`items` has what there is to show of them."""
    answers = lined_up(answers, features)
    pairs = settling_pairs(Topics.of(features, seed), answers, 1)
    return Question(items, next(((answers.items[one], answers.items[other]) for one, other in pairs), None))


def with_answer(
    batch: AnswersBatch | None, ids: Sequence[str], one: str, other: str, same: bool | None
) -> AnswersBatch:
    """A second answer on the same pair takes the place of the first."""
    earlier = [each for each in verdicts_in(batch.answers) if {*each[:2]} != {one, other}] if batch else []
    ids = list(dict.fromkeys([*ids, *(batch.answers.items if batch else ()), one, other]))
    return AnswersBatch(
        as_chosen_answers(ids, [*earlier, (one, other, same)], "you"), "Your own answers", repeated=NEW
    )


def pair_key(one: str, other: str) -> str:
    return json.dumps(sorted([one, other]), ensure_ascii=False)


def final_verdicts(stored: Mapping[str, str]) -> Verdicts:
    """From what is `SAID` by `pair_key`."""
    return {tuple(json.loads(key)): said == "same" for key, said in stored.items() if said != "unsure"}
