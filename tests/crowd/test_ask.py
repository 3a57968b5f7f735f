from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import explorer as ex
from explorer.crowd.asked_pairs import AskedPairs
from explorer.crowd.joint.regrowth import regrow
from explorer.crowd.joint.verdicts import check_verdicts, with_verdicts
from explorer.datasets import load_sample
from explorer.topics.topics import Topics

TOPIC = np.arange(120) % 8
_rng = np.random.default_rng(0)
FEATURES = ex.Features(1.5 * _rng.normal(size=(8, 12))[TOPIC] + _rng.normal(size=(120, 12)))
TRUTH = TOPIC % 4
"""The features cannot know which topics go together."""


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLORER_CACHE_DIR", str(tmp_path / "cache"))


class Judge:
    """Unsure of every seventh pair if `hesitant`. It raises `failure` in place of answer number `dies_at`."""

    def __init__(self, truth=TRUTH, wrong=(), hesitant=False, dies_at=None, failure=ConnectionError):
        self.asked, self.truth, self.wrong = [], truth, wrong
        self.hesitant, self.dies_at, self.failure = hesitant, dies_at, failure

    def __call__(self, one, other):
        if len(self.asked) == self.dies_at:
            raise self.failure
        self.asked.append(frozenset((one, other)))
        if self.hesitant and len(self.asked) % 7 == 0:
            return None
        return (self.truth[int(one)] == self.truth[int(other)]) ^ (self.asked[-1] in self.wrong)


def test_answers_join_topics_and_cluster_gives_the_same_also_from_a_file(tmp_path):
    found = ex.ask(FEATURES, judge := Judge(hesitant=True), budget=90)
    assert len(set(judge.asked)) == len(judge.asked) == len(found.answers) + len(found.answers.skipped) <= 90
    assert found.score(TRUTH).ari > 0.9 > 0.7 > ex.discover(FEATURES).score(TRUTH).ari
    ex.write_answers(found.answers, tmp_path / "answers.csv")
    assert np.array_equal(ex.cluster(found.answers, features=FEATURES).labels, found.labels)
    assert ex.cluster(tmp_path / "answers.csv", features=FEATURES).score(pd.Series(found.labels)).ari == 1
    assert np.mean(found.predict(FEATURES.matrix + 0.01) == found.labels) > 0.95


def test_answers_split_a_topic_and_are_not_outvoted():
    truth = np.where(np.isin(np.arange(48), [0, 8, 16]), 9, TOPIC[:48])
    found = ex.ask(FEATURES.matrix[:48], Judge(truth), budget=300)
    pairs = found.match_probabilities()
    assert found.score(truth).ari == 1 and (pairs["together"] == (pairs["said_same"] > 0)).all()


def test_a_wrong_answer_that_joins_two_topics_is_checked_by_other_pairs():
    ex.ask(FEATURES, first := Judge(TOPIC), budget=10)
    across = next(pair for pair in first.asked if len({TOPIC[int(item)] for item in pair}) == 2)
    found = ex.ask(FEATURES, judge := Judge(TOPIC, wrong=[across]), budget=60)
    topics = [{TOPIC[int(item)] for item in pair} for pair in (across, *judge.asked)]
    assert topics[1:].count(topics[0]) > 1 and found.score(TOPIC).ari > 0.95


@pytest.mark.parametrize("failure", [ConnectionError, KeyboardInterrupt])
def test_the_same_call_goes_on_after_a_failure_and_pays_for_no_pair_twice(failure, tmp_path):
    judge = Judge(hesitant=True, dies_at=15, failure=failure)
    with pytest.raises(failure) as caught:
        ex.ask(FEATURES, judge, budget=25)
    assert (len(caught.value.answers), len(caught.value.answers.skipped)) == (13, 2)
    judge.dies_at = None
    found = ex.ask(FEATURES.matrix.copy(), judge, budget=25)
    assert len(set(judge.asked)) == len(judge.asked) == len(found.answers) + len(found.answers.skipped) == 25
    assert not list((tmp_path / "cache" / "asking").iterdir())


@pytest.mark.parametrize(
    "other", [{"resume": False}, {"worker": "another"}, {"features": FEATURES.matrix + 1}]
)
def test_an_unfinished_call_lends_nothing_to_another_study(other):
    with pytest.raises(ConnectionError):
        ex.ask(FEATURES, Judge(dies_at=3), budget=5)
    ex.ask(**{"features": FEATURES} | other, judge=(judge := Judge()), budget=5)
    assert len(judge.asked) == 5


def test_a_result_a_file_or_an_exception_can_be_gone_on_from(tmp_path):
    judge = Judge(hesitant=True, dies_at=8)
    with pytest.raises(ConnectionError) as caught:
        ex.ask(FEATURES, judge, budget=10)
    judge.dies_at = None
    found = ex.ask(FEATURES, judge, budget=7, answers=caught.value.answers)
    ex.write_answers(ex.ask(FEATURES, judge, budget=7, answers=found).answers, tmp_path / "answers.csv")
    found = ex.ask(FEATURES, judge, budget=7, answers=tmp_path / "answers.csv", worker="second")
    assert len(set(judge.asked)) == len(judge.asked) == len(found.answers) + len(found.answers.skipped) == 29
    assert set(found.workers["worker"]) == {"Judge", "second"}


def test_a_call_inside_another_and_a_cache_that_cannot_be_written_do_no_harm(tmp_path, monkeypatch, caplog):
    inner, outer = Judge(), Judge()

    def judge(one, other):
        if len(outer.asked) == 2:
            ex.ask(FEATURES, inner, budget=3, worker="judge")
        return outer(one, other)

    assert len(ex.ask(FEATURES, judge, budget=4).answers) == 4 and len(inner.asked) == 3
    (tmp_path / "file").touch()
    monkeypatch.setenv("EXPLORER_CACHE_DIR", str(tmp_path / "file"))
    assert len(ex.ask(FEATURES, Judge(), budget=4).answers) == 4 and "not being kept" in caplog.text


def test_without_an_answer_the_groups_and_names_are_those_of_discover():
    texts = ex.sample_path("perception-texts.csv")
    for found in (ex.ask(texts, lambda *_: None, budget=5), ex.ask(texts, Judge(), budget=0)):
        assert found.to_frame().equals(ex.discover(texts).to_frame()) and not len(found.answers)


@pytest.mark.parametrize("points", [[[0.0], [1]], [[1.0]] * 5, [[0.0], [0], [5]]])
@pytest.mark.parametrize("said", [True, False])
def test_tiny_or_identical_items_give_a_result(points, said):
    assert ex.ask(np.array(points), lambda *_: said, budget=20).labels.min() >= -1


@pytest.mark.parametrize("said", [True, False])
def test_a_judge_who_always_says_the_same_is_found_out(said):
    found = ex.ask(FEATURES, lambda *_: said, budget=30)
    assert found.score(ex.discover(FEATURES).labels).ari > 0.9
    assert any("hardly count" in note for note in found.notes)


def test_a_judge_who_mostly_says_same_and_is_right_is_followed():
    found = ex.ask(FEATURES, Judge(TOPIC == 0), budget=60)
    assert found.k == 2 and found.score(TOPIC == 0).misplaced < 120 / 8 / 2


@pytest.mark.slow
def test_wrong_answers_do_not_cut_large_groups_in_two(real_data):
    truth = ex.read_truth(real_data / "crowd" / "dogs3-radio-pairs" / "truth.csv")
    vectors, rng = np.load(real_data / "images" / "dogs3-dinov2.npy"), np.random.default_rng(0)
    found = ex.ask(vectors, lambda a, b: (truth[a] == truth[b]) ^ (rng.random() < 0.05), budget=150)
    assert found.score(truth).ari >= ex.discover(vectors).score(truth).ari


def test_a_judge_that_answers_in_words_is_refused():
    with pytest.raises(ex.InputError, match="returned 'no'"):
        ex.ask(FEATURES, lambda *_: "no")


def test_each_decision_has_the_mean_likeness_and_the_votes_of_its_two_groups():
    pairs = np.array(list(combinations(range(0, 120, 7), 2)))
    asked = AskedPairs.of(ex.Answers(FEATURES.items, pairs, TRUTH[pairs]))
    grown = regrow(Topics.of(FEATURES), asked)
    (inside, between), twig = grown.rates[:, 0], grown.twigs.of_item
    votes = np.zeros((120, 120))
    votes[*pairs.T] = np.where(
        np.equal(*TRUTH[pairs.T]), np.log(inside / between), np.log((1 - inside) / (1 - between))
    )
    for decision, sides in enumerate(grown.sides.T):
        one, other = (np.flatnonzero(grown.holds[side][twig]) for side in sides)
        likeness = grown.twigs.likeness[:, twig[one]][:, :, twig[other]].mean(axis=(1, 2))
        np.testing.assert_allclose(grown.terms[1:, decision], likeness, atol=1e-6)
        assert grown.votes[decision] == pytest.approx((votes + votes.T)[one][:, other].sum(), abs=1e-6)
        assert (grown.chances[decision] > 0.5) == (decision < grown.joins)


@pytest.mark.parametrize(
    "kind", ["with features", "spectral", pytest.param("records", marks=pytest.mark.slow)]
)
def test_final_verdicts_all_hold_whatever_the_answers_said(kind):
    if kind == "with features":
        found = ex.ask(FEATURES, Judge(), budget=10)
    else:
        found = (
            ex.cluster(load_sample("records"))
            if kind == "records"
            else ex.cluster(load_sample("pairs"), 4, kind)
        )
    for seed in range(5):
        rng = np.random.default_rng(seed)
        hers, rows = rng.integers(4, size=30), rng.permutation(30)[np.c_[np.arange(29), 1 + np.arange(29)]]
        verdicts = {(found.items[one], found.items[other]): hers[one] == hers[other] for one, other in rows}
        after = with_verdicts(found, verdicts)
        assert np.array_equal(np.equal(*after.labels[rows.T]), np.equal(*hers[rows.T])) and after.sizes.all()
        if kind != "records":
            assert ex.score(found.labels[30:], after.labels[30:]).ari == 1
        if after.probabilities is not None:
            np.testing.assert_allclose(
                after.probabilities[np.arange(len(after.items)), after.labels], after.confidence
            )


def test_verdicts_that_contradict_each_other_are_refused():
    with pytest.raises(ex.InputError, match="'a' and 'c' different"):
        check_verdicts({("a", "b"): True, ("b", "c"): True, ("a", "c"): False})


@pytest.mark.slow
def test_a_thousand_questions_with_some_wrong_answers_find_the_intents_of_banking77(real_data):
    truth = pd.factorize(pd.read_csv(real_data / "texts" / "banking77.csv")["label"])[0]
    vectors, rng = np.load(real_data / "texts" / "banking77-minilm.npy"), np.random.default_rng(0)
    found = ex.ask(
        vectors, lambda a, b: (truth[int(a)] == truth[int(b)]) ^ (rng.random() < 0.05), budget=1000
    )
    assert found.score(truth).ari >= 0.65
