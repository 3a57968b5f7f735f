"""Ratings, similarities, distances and match probabilities."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from explorer import InputError
from explorer.core import Undecided
from explorer.crowd import CrowdClustering, cluster
from explorer.data import QuestionKind
from explorer.files import Upload, read_answers, write_answers
from explorer.models import AnswersModel
from explorer.projects import Project

INPUTS = Path(__file__).with_name("inputs")
RATINGS = pd.read_csv(INPUTS / "ratings.csv")


def chain(name, *grades):
    """No three of these pairs close a triangle, so they cannot show a direction."""
    rows = [f"i{at},i{at + 1},{grade}" for at, grade in enumerate(grades)]
    return Upload("a.csv", "\n".join([f"item_a,item_b,{name}", *rows]))


@pytest.mark.parametrize(
    ("source", "groups"),
    [
        (INPUTS / "ratings.csv", "ppppqqqqrrrr"),
        (RATINGS.assign(answer=5 - RATINGS["answer"]), "ppppqqqqrrrr"),
        (INPUTS / "similarity-list.csv", "ppppqqqqrrrr"),
        (INPUTS / "matrix-no-ids.csv", "aaabbb"),
    ],
)
def test_the_groups_are_found(source, groups):
    assert cluster(read_answers(source)).labels.tolist() == pd.factorize(np.array(list(groups)))[0].tolist()


@pytest.mark.parametrize(
    ("name", "grades", "shares"),
    [
        ("similarity", (0.94, 0.06, 0.4), (0.94, 0.06, 0.4)),
        ("similarity", (0.6, 0.9, 0.69), (0, 1, 0.3)),
        ("Similarity", ("95%", "5%", "skip", "40%"), (0.95, 0.05, 0.4)),
        ("similarity", (3, 5, 4), (0.5, 1, 0.75)),
        ("distance", (0, 12, 3), (1, 0, 0.75)),
        ("distance", (0, 1), (1, 0)),
        ("match_probability", (0.91, 0.99, 1), (0.91, 0.99, 1)),
    ],
)
def test_a_name_gives_the_direction_and_the_values_the_scale(name, grades, shares):
    answers = read_answers(chain(name, *grades))
    assert answers.shares == pytest.approx(shares)
    assert answers.pairs().same.tolist() == [share > 0.5 for share in shares]
    assert "(most alike)" in answers.notes[-1]


@pytest.mark.parametrize("name", ["answer", "rating", "score"])
def test_an_unclear_direction_is_asked(name):
    with pytest.raises(Undecided) as asked:
        read_answers(chain(name, 1, 2, 5))
    ways = [read_answers(chain(name, 1, 2, 5), **way).shares.tolist() for way in asked.value.choices.values()]
    assert ways == [[0, 0.25, 1], [1, 0.75, 0]]


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_ratings_show_no_direction(seed):
    with pytest.raises(Undecided):
        read_answers(RATINGS.assign(answer=np.random.default_rng(seed).permutation(RATINGS["answer"])))


def test_one_group_with_an_odd_pair_shows_no_direction():
    table = pd.DataFrame(np.column_stack(np.triu_indices(80, 1)), columns=["item_a", "item_b"]).assign(
        rating=4
    )
    table.loc[0, "rating"] = 1
    with pytest.raises(Undecided):
        read_answers(table)


def test_slips_are_refused():
    with pytest.raises(InputError, match=r"row 4.*'9' is not an answer"):
        read_answers(chain("answer", 1, 0, 9))
    with pytest.raises(InputError, match=r"row 3.*'high' is not a number"):
        read_answers(chain("similarity", 0.2, "high", 0.9))


def test_an_answer_beside_a_grade_counts_unless_the_grade_is_named():
    table = RATINGS.assign(answer=RATINGS["answer"] > 2, likeness=RATINGS["answer"])
    assert read_answers(table).shares is None
    assert read_answers(table, columns={"answer": "likeness"}).shares == pytest.approx(
        (RATINGS["answer"] - 1) / 3
    )


def test_grades_survive_merging_writing_and_saving(tmp_path):
    plain = pd.DataFrame({"item_a": ["p0"], "item_b": ["s0"], "answer": ["no"], "worker": ["w"]})
    merged = read_answers([RATINGS[::2], RATINGS[1::2], plain])
    assert merged.shares[:-1] == pytest.approx(pd.concat([RATINGS[::2], RATINGS[1::2]])["answer"] / 3 - 1 / 3)
    write_answers(merged, tmp_path / "a.csv")
    project = Project("Ratings")
    AnswersModel(project=project).use(merged)
    project.save(tmp_path / "a.zip")
    for again in read_answers(tmp_path / "a.csv"), Project.open(tmp_path / "a.zip").answers.answers:
        np.testing.assert_array_equal(again.shares, merged.shares)
        assert again.is_kind(QuestionKind.GRADE).tolist() == [True] * len(RATINGS) + [False]
    assert CrowdClustering().fit(merged.to_frame()).confidence_ == pytest.approx(cluster(merged).confidence)
