"""Participants who know only what their page shows them."""

import re

from tests.collect.test_store import right_answer

BUTTONS = {
    "Same": "ll",
    "Different": "lm",
    "All the same": "lll",
    "Only A and B": "llm",
    "Only A and C": "lml",
    "Only B and C": "mll",
    "All different": "lmj",
    "A is the odd one": "mll",
    "B is the odd one": "lml",
    "C is the odd one": "llm",
}


def attentive(turn):
    if turn.instruction:
        return BUTTONS[re.search("“(.*)”", turn.instruction)[1]]
    answer = right_answer(turn)
    return {"lll": "llm", "lmj": "mll"}.get(answer, answer) if turn.kind == "odd-one-out" else answer


def finish(room, token, answer=attentive):
    turns = [room.turn(token)]
    while turns[-1].id:
        turns.append(room.answer(token, turns[-1].id, answer(turns[-1]), 2.0))
    return turns


def sort_by(turn, pile_of, reads_checks=True):
    """The piles and names of somebody who puts each text in the pile that `pile_of` names."""

    def place(text):
        told = re.fullmatch(r"Attention check: .*(?:pile (\d+)|“(.*)”)\.", text)
        return (told[1] or told[2]) if told and reads_checks else pile_of(text)

    placed = [place(item["text"]) for item in turn.items]
    names = list(dict.fromkeys([*turn.categories, *placed]))
    return [names.index(name) for name in placed], names


def send_sort(room, token, pile_of, reads_checks=True):
    turn = room.turn(token)
    return room.sort(token, turn.id, *sort_by(turn, pile_of, reads_checks), True, 60)
