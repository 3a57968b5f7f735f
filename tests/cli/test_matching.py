"""`crowd` and `next` on candidate pairs of records."""

import io
from pathlib import Path

import pandas as pd
import pytest

from explorer.files import write_answers
from tests.crowd.candidate_pairs import candidate_pairs


@pytest.fixture
def records(run):
    answers, truth = candidate_pairs(90, sizes=(1, 2, 3), miss=0.15, false_alarm=0.15)
    write_answers(answers, "answers.csv")
    frame = pd.DataFrame({"item": answers.items, "label": truth})
    frame.to_csv("truth.csv", index=False)
    frame.assign(text="=Café\x1b[2J\n" + frame["item"])[["item", "text"]].to_csv("items.csv", index=False)
    pairs = frame.merge(frame, on="label", suffixes=("_a", "_b"))
    pairs[pairs["item_a"] < pairs["item_b"]].drop(columns="label").to_csv("matches.csv", index=False)
    return answers


def line(outcome, start):
    return next(text for text in outcome.err.splitlines() if text.startswith(start))


def test_match_probabilities_are_written_and_the_doubtful_pairs_shown(run, records):
    outcome = run(
        "crowd", "answers.csv", "--items", "items.csv", "--matches", "pairs.csv", "--k", records.n_items
    )
    pairs, clusters = (
        pd.read_csv("pairs.csv"),
        pd.read_csv(io.StringIO(outcome.out), index_col="item")["cluster"],
    )
    assert len(pairs) == len(records) / 3
    assert (pairs["text_b"] == "'=Café\x1b[2J\n" + pairs["item_b"]).all()
    assert (pairs["together"] == (pairs["item_a"].map(clusters) == pairs["item_b"].map(clusters))).all()
    a, b, probability = pairs.loc[0, ["item_a", "item_b", "probability"]]
    assert (
        line(outcome, f"  {probability:.0%}").split()[3:] == f"{a}: =Café [2J {a} {b}: =Café [2J {b}".split()
    )
    assert len(outcome.err.splitlines()) < 20


@pytest.mark.slow
def test_classes_and_their_list_of_matches_score_alike(run, records):
    by_class, by_pair = (
        run("crowd", "answers.csv", "--truth", name) for name in ("truth.csv", "matches.csv")
    )
    for start in ("Read", "Against the truth", "Pairs against the truth: precision"):
        assert line(by_class, start) == line(by_pair, start)


def test_marked_pairs_are_scored_alone(run, records):
    Path("marked.csv").write_text("item_a,item_b,match\nr1,r2,0\nr1,elsewhere,1\n")
    err = run("crowd", "answers.csv", "--truth", "marked.csv").err
    assert "recall 0.000, F1 0.000 over the 2 pairs that the truth lists" in err
    assert "never asked about, or only skipped: 1." in err
    assert "ARI" not in err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["pairs.csv", "--method", "spectral"], "--matches needs probabilities"),
        (["pairs.csv", "--out", "./pairs.csv"], "Give each its own file"),
        (["answers.csv"], "--matches would overwrite the input"),
        (["nowhere/pairs.csv"], "its folder does not exist"),
    ],
)
def test_a_bad_matches_file_is_refused(run, records, options, message):
    status, out, err = run("crowd", "answers.csv", "--matches", *options)
    assert (status, out, Path("pairs.csv").exists()) == (2, "", False)
    assert message in err


@pytest.mark.slow
def test_next_offers_unsure_pairs_only_on_request(run, records):
    def offered(*arguments):
        return {frozenset(row.split(",")) for row in run("next", *arguments, "--count", 10).out.split()[1:]}

    first = offered("answers.csv")
    Path("unsure.csv").write_text("item_a,item_b,answer\n" + "".join(f"{a},{b},unsure\n" for a, b in first))
    second = offered("answers.csv", "unsure.csv")
    assert len(second) == 10
    assert not first & second
    assert offered("answers.csv", "unsure.csv", "--ask-skipped") == first


def test_answers_that_are_all_different_claim_no_clusters(run):
    Path("answers.csv").write_text("item_a,item_b,answer\na,b,0\nb,c,0\na,c,0\n")
    said = run("crowd", "answers.csv").err
    assert "has every item alone" in said and "3 clusters" not in said


def test_scores_over_two_tables_are_asked_about_and_give_one_match_each(run):
    Path("scores.csv").write_text("left_id,right_id,score\n1,1,99\n1,2,70\n2,2,2\n2,3,98\n3,3,1\n3,1,3")
    assert "--tables 2" in run("crowd", "scores.csv").err
    assert "--higher alike" in run("crowd", "scores.csv", "--tables", 2).err
    run("crowd", "scores.csv", "--tables", 2, "--higher", "alike", "--one-to-one", "--matches", "pairs.csv")
    joined = pd.read_csv("pairs.csv").query("together").sort_values("item_a")
    assert joined[["item_a", "item_b", "grade"]].to_numpy().tolist() == [
        ["left:1", "right:1", 0.99],
        ["left:2", "right:3", 0.98],
    ]
