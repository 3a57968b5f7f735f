"""What the host sees of a running study: the matrix, the headline and the curve."""

import random
import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from explorer.analysis.live_study import ALL, Live, Monitor
from explorer.collect.participation import Participation
from explorer.collect.records import Item, Setup
from explorer.collect.store import Store
from explorer.datasets.study_items import make_shape_items
from explorer.plots import collect as views
from explorer.plots.matrices import UNSEEN, shaded_cells


def begin(folder, n, truth=False, **settings):
    store = Store(folder)
    items = [Item(f"id{i}", f"card {i}", label=str(i % 3) if truth else "") for i in range(n)]
    study = store.create(Setup(**settings), items)
    room = Participation(store)
    for generator in (room._random, room._picker._random):
        generator.seed(0)
    return room, study, Monitor(store, study.id)


def take_part(room, study, rng, answers=1, noise=0.15):
    """One more person, who mostly sees each card's number modulo 3. Returns her last piles by card."""
    turn = room.turn(token := room.join(study.join_code))
    for _ in range(answers):
        cards = [item["text"] for item in turn.items]
        piles = [int(card[5:]) % 3 if rng.random() > noise else rng.randrange(3) for card in cards]
        if turn.kind == "sort":
            turn = room.sort(token, turn.id, piles, [""] * 3, True, 60)
            continue
        same = tuple(a == b for a, b in combinations(piles, 2))
        spelling = {(1,): "ll", (0,): "lm", (1, 0, 0): "llm", (0, 1, 0): "lml", (0, 0, 1): "mll"}
        free = "lll" if all(same) else "lmj"
        answer = spelling.get(same, rng.choice(["llm", "lml", "mll"]) if turn.kind == "odd-one-out" else free)
        turn = room.answer(token, turn.id, answer, 2)
    return dict(zip(cards, piles, strict=True))


@pytest.mark.parametrize(("cards", "people"), [(0, 7), (6, 5), (6, 0)])
def test_the_matrix_of_sorts_is_the_share_of_those_who_sorted_both(tmp_path, cards, people):
    room, study, monitor = begin(tmp_path, 10, kind="sort", cards=cards)
    sorts = [take_part(room, study, random.Random(seed), noise=0.5) for seed in range(people)]
    live = Live(monitor.items, monitor.tally())
    (matrix,) = views.heatmaps(live)
    assert sorted(matrix.items) == [f"card {i}" for i in range(10)]
    for (row, a), (column, b) in combinations(enumerate(matrix.items), 2):
        votes = [piles[a] == piles[b] for piles in sorts if a in piles and b in piles]
        expected = shaded_cells(np.mean(votes)) if votes else UNSEEN
        assert matrix.cells[row, column] == matrix.cells[column, row] == expected
    assert "50%" in views.live_galleries(live) and "different" not in views.live_galleries(live)


def figure_in(headline):
    return float(re.search(r"(?:expect|VI|;) ([\d.]+)(?:\)| items to| of 12 items misplaced\.)", headline)[1])


@pytest.mark.parametrize(
    ("kind", "people", "answers", "truth"),
    [
        ("sort", 7, 1, False),
        ("sort", 5, 1, True),
        pytest.param("pairs", 4, 30, False, marks=pytest.mark.slow),
        pytest.param("triangles", 2, 20, False, marks=pytest.mark.slow),
        pytest.param("odd-one-out", 4, 30, False, marks=pytest.mark.slow),
        pytest.param("both", 2, 35, False, marks=pytest.mark.slow),
    ],
)
def test_the_curve_ends_on_the_figure_of_the_headline(tmp_path, monkeypatch, kind, people, answers, truth):
    monkeypatch.setattr("explorer.analysis.live_study._CHECKPOINTS", [6])
    room, study, monitor = begin(tmp_path, 12, truth, kind=kind, seed=1)
    for seed in range(people):
        take_part(room, study, random.Random(seed), answers, noise=0.4 if kind == "sort" else 0.1)
    *_, before_curves, live = monitor.stages()
    # The follower keeps the old curves until the new ones are fitted.
    take_part(room, study, random.Random(people), answers)
    newer = replace(monitor.findings(tally := monitor.tally()), curves=live.findings.curves)
    for each in (before_curves, live, Live(live.items, tally, newer)):
        line = views.error_lines(each)[-1]
        assert line.y[-1] == pytest.approx(figure_in(each.headline), abs=0.005 if truth else 0.05)
        assert line.x[-1] == each.tally.collected.answers.seconds.sum() and all(np.diff(line.x) > 0)


def test_cards_that_nobody_has_had_count_in_both_the_headline_and_the_curve(tmp_path):
    room, study, monitor = begin(tmp_path, 12, kind="sort")
    for seed in range(5):
        take_part(room, study, random.Random(seed), noise=0)
    tally = monitor.tally()
    answers = tally.collected.answers
    more = replace(answers, items=(*answers.items, "late 1", "late 2"))
    tally = replace(tally, collected=replace(tally.collected, answers=more))
    live = Live(monitor.items, tally, monitor.findings(tally))
    assert "counting the 2 not shown yet" in live.headline
    assert 2 <= live.curves[ALL][-1, 1] == pytest.approx(figure_in(live.headline), abs=0.05)


def test_without_structure_the_curve_claims_no_item_as_placed(tmp_path):
    room, study, monitor = begin(tmp_path, 12, kind="odd-one-out")
    take_part(room, study, random.Random(0), 5, noise=1)
    live = list(monitor.stages())[-1]
    assert live.headline.startswith("No structure") and live.curves[ALL][-1, 1] == 12


@pytest.mark.parametrize("items", [make_shape_items(6), [Item(f"item00{i}", f"card {i}") for i in range(6)]])
def test_no_id_stands_in_for_a_card(tmp_path, items):
    store = Store(tmp_path)
    (live,) = Monitor(store, store.create(Setup(kind="sort"), items).id).stages()
    names = views.heatmaps(live)[0].items
    assert len(set(names)) == 6 and all(name in views.live_galleries(live) for name in names)
    assert "item00" not in "".join(names) + views.live_galleries(live)
