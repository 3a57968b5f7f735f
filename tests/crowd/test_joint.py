from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import stirling2
from sklearn.cluster import KMeans
from sklearn.kernel_ridge import KernelRidge

from explorer.core import InputError
from explorer.crowd import (
    AnswerModel,
    Answers,
    CrowdClustering,
    cluster,
    compare_sources,
    disagreements,
    next_queries,
    pin_items,
    sample_queries,
    simulate_answers,
)
from explorer.crowd.joint.dealing import _log_deals
from explorer.data import Features, Items
from explorer.data.answers import QuestionKind
from explorer.data.neighbours import nearest_neighbours
from explorer.datasets import load_sample
from explorer.datasets.samples import sample_items
from explorer.encoders import encode
from explorer.experiments import Crowd, Scenario, Study, Trial, plan
from explorer.experiments.planning.plans import Forecast
from explorer.files import read_answers, read_truth
from explorer.metrics import score
from explorer.models import AnswersModel
from explorer.topics.space import ItemSpace

CROWD = AnswerModel("tbm", 0.8, 0.15)


def crossed(triangles=250, seed=0, n=360):
    """Twelve topics dealt into three groups, which the features alone cannot know."""
    rng, topic = np.random.default_rng(seed), np.arange(n) % 12
    points, truth = 1.3 * rng.normal(size=(12, 20))[topic] + rng.normal(size=(n, 20)), topic % 3
    return simulate_answers(truth, sample_queries(n, 3, triangles, seed), CROWD, seed), points, truth


def near_pairs(points, truth, count, nearest=10, wrong=0.0):
    rng, neighbours = np.random.default_rng(0), nearest_neighbours(points, nearest, 0)[0]
    pairs = np.column_stack([np.repeat(np.arange(len(truth)), nearest), neighbours.ravel()])
    pairs = rng.permutation(np.unique(np.sort(pairs, axis=1), axis=0))[:count]
    differ = (truth[pairs[:, 0]] != truth[pairs[:, 1]]) ^ (rng.random(count) < wrong)
    return Answers(tuple(map(str, range(len(truth)))), pairs, np.column_stack([0 * differ, differ]))


def topics(count, size, apart):
    rng, truth = np.random.default_rng(0), np.arange(count * size) % count
    return apart * rng.normal(size=(count, 20))[truth] + rng.normal(size=(len(truth), 20)), truth


def assert_one_probability(found):
    chances, placed = found.probabilities, found.labels != -2
    assert np.array_equal(chances[placed].argmax(axis=1), found.labels[placed] % chances.shape[1])
    np.testing.assert_allclose(found.confidence[placed], chances[placed].max(axis=1), atol=1e-6)
    assert chances[placed].min() >= 0 and chances[placed].sum(axis=1).max() < 1 + 1e-5
    one, other = (chances[ends, : found.k] for ends in found.matches.coords)
    np.testing.assert_allclose(found.matches.data, (one * other).sum(axis=1), atol=1e-5)


@pytest.mark.parametrize(("count", "apart", "wrong"), [(40, 1.1, 0), (40, 1.1, 0.05), (8, 3, 0)])
def test_answers_on_near_pairs_leave_many_topics_as_good_as_the_features_alone(count, apart, wrong):
    points, truth = topics(count, 20, apart)
    found = cluster(near_pairs(points, truth, len(truth) // 2, wrong=wrong), features=points)
    told_k = KMeans(count, n_init=3, random_state=0).fit_predict(points)
    assert found.guide.used and found.structure == "large clusters" and found.labels.min() == 0
    assert score(truth, found.labels).ari > score(truth, told_k).ari - 0.05
    assert_one_probability(found)


@pytest.mark.slow
def test_a_thousand_answers_on_near_pairs_find_the_intents_of_banking77(real_data):
    truth = pd.factorize(pd.read_csv(real_data / "texts" / "banking77.csv")["label"])[0]
    vectors = np.load(real_data / "texts" / "banking77-minilm.npy").astype(np.float32)
    found = cluster(near_pairs(vectors, truth, 1000), features=vectors)
    scores = score(truth, found.labels)
    assert found.labels.min() == 0 and scores.ari >= 0.55
    assert scores.misplaced / 2 - 10 <= found.expected_misplaced <= 2 * scores.misplaced + 10


def test_one_array_of_probabilities_gives_labels_confidences_and_matches_also_after_pins():
    answers, points, truth = crossed(120)
    found = cluster(answers, 3, features=points)
    assert_one_probability(found)
    wrong = score(truth, found.labels).misplaced
    assert wrong / 2 - 10 <= found.expected_misplaced <= 2 * wrong + 10
    item = int(answers.queries[0, 0])
    pinned = pin_items(answers, found, {str(item): int(found.labels[item] + 1) % 3})
    assert pinned.labels[item] != found.labels[item]
    assert_one_probability(pinned)


def test_features_in_which_another_grouping_stands_out_still_place_unasked_items():
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    points = np.column_stack([topics(25, 16, 2)[0], 4 * truth + rng.normal(size=400)])
    answers = simulate_answers(truth[:300], sample_queries(300, 3, 1200, 0), CROWD)
    found = cluster(answers, 2, features=points)
    assert found.guide.used and score(truth, found.labels).misplaced < 12


def test_forced_choices_and_features_find_the_groups_from_few_answers():
    _, points, truth = crossed()
    rng, queries = np.random.default_rng(0), sample_queries(360, 3, 350, 0)
    alike = (truth[queries][:, :, None] == truth[queries][:, None]).sum(axis=2)
    odd = np.argmin(alike + 1.2 * rng.random(alike.shape), axis=1)
    answers = Answers(tuple(map(str, range(360))), queries, (np.arange(3) == odd[:, None]) * 1)
    answers = replace(answers, kinds=np.full(350, QuestionKind.ODD_ONE_OUT))
    assert score(truth, cluster(answers, features=points).labels).ari > 0.9


@pytest.mark.parametrize("k", [3, None])
def test_a_crowd_that_often_says_same_keeps_two_similar_clusters_apart(k):
    rng, (points, truth) = np.random.default_rng(0), topics(3, 100, 1)
    pairs = sample_queries(300, 2, 2500, 0)
    densities = np.array([[0.9, 0.55, 0.35], [0.55, 0.9, 0.35], [0.35, 0.35, 0.9]])
    differ = rng.random(2500) > densities[*truth[pairs].T]
    answers = Answers(tuple(map(str, range(300))), pairs, np.column_stack([0 * differ, differ]))
    assert score(truth, cluster(answers, k, features=points).labels).ari > 0.95


def test_the_ways_to_deal_topics_are_stirling_numbers():
    np.testing.assert_allclose(np.exp(_log_deals(12)), stirling2(12, np.arange(13)))


def test_the_number_of_clusters_is_found_from_few_answers():
    answers, points, _ = crossed()
    found = cluster(answers, features=points)
    assert found.k == 3 and any("too few to be sure of it" in note for note in found.notes)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_both_find_what_neither_does_alone(seed):
    answers, points, truth = crossed(seed=seed)
    both = cluster(answers, 3, features=points)
    table = compare_sources(answers, both, pd.Series(truth, answers.items)).table
    assert both.k == 3 and table["vi"]["Both"] < 0.15 and table["vi"].drop("Both").min() > 1
    assert table["held_out"].idxmax() == "Both"


def test_unasked_items_are_placed_marked_and_less_sure():
    scenario = Scenario(n=300, reveal=0.7)
    answers = simulate_answers(scenario.truth, 2 * sample_queries(150, 3, 400, 0), CROWD).only_asked()
    found = cluster(answers, 3, features=scenario.features()).to_frame().set_index("item")
    assert list(found.index[: answers.n_items]) == list(answers.items) and len(found) == 300
    assert set(found.index[found["placed_by"] == "both"]) == set(answers.items)
    new = found[found["placed_by"] == "features"]
    right = 1 - score(scenario.truth[new.index.astype(int)], new["cluster"]).misplaced / len(new)
    assert right > 0.7 and abs(new["confidence"].mean() - right) < 0.1
    assert new["confidence"].mean() < found["confidence"].drop(new.index).mean()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("triangles", [250, 1200])
def test_useless_features_switch_themselves_off(seed, triangles):
    answers, points, _ = crossed(triangles, seed)
    found = cluster(answers, 3, features=np.random.default_rng(seed).permutation(points))
    assert not found.guide.used and np.array_equal(found.labels, cluster(answers, 3).labels)
    with pytest.raises(InputError, match="not used"):
        found.predict(points)


def test_people_decide_how_many_of_the_features_groups_matter():
    truth = np.arange(240) % 4
    points = 8 * np.eye(4)[truth] + np.random.default_rng(0).normal(size=(240, 4))
    answers = simulate_answers(np.minimum(truth, 2), sample_queries(240, 3, 500, 0), CROWD)
    assert score(np.minimum(truth, 2), cluster(answers, 4, features=points).labels).misplaced == 0


def test_outliers_stay_outliers():
    trial = Trial.simulate(Scenario(n=240, outliers=30, reveal=0.8, p=0.85, q=0.1, r=0.1), "T_B")
    found = trial.clustered("likelihood").clustering
    assert found.guide.used and np.mean((found.labels == -1) == (trial.scenario.truth == -1)) > 0.96


def test_the_kernel_score_is_a_true_leave_one_out():
    rng = np.random.default_rng(0)
    space, beliefs = ItemSpace(Features(rng.normal(size=(30, 6)))), rng.dirichlet([1, 1], 30).T
    distances = ((space.points[:, None] - space.points) ** 2).sum(axis=2)
    model = KernelRidge(kernel="rbf", gamma=1 / np.quantile(distances[distances > 1e-6], 0.05))
    centred = beliefs[0] - beliefs[0].mean()
    expected = model.fit(space.points[1:], centred[1:]).predict(space.points[:1])[0]
    assert space.scores(beliefs)[1, 0, 0] == pytest.approx(4 * expected, abs=1e-3)


def test_a_fitted_estimator_places_new_items():
    _, points, truth = crossed(n=480)
    answers = simulate_answers(truth[:360], sample_queries(360, 3, 300, 0), CROWD)
    table = pd.DataFrame(points).add_prefix("x")
    fitted = CrowdClustering(3).fit(answers, features=table[:360])
    labels = fitted.predict(table.iloc[360:, ::-1])
    assert score(truth, np.r_[fitted.labels_, labels]).misplaced <= 5
    assert fitted.predict(points[400]).tolist() == [labels[40]]
    with pytest.raises(InputError, match="same 20 features"):
        fitted.predict(points[:, :3])


def test_an_item_with_misleading_features_is_a_disagreement_and_can_be_pinned():
    answers, points, _ = crossed(2500)
    points[0] = points[1]
    found = cluster(answers, 3, features=points)
    first = disagreements(answers, found).set_index("item").loc["0"]
    assert (first["people"], first["features"]) == (found.labels[3], found.labels[1])
    pinned = pin_items(answers, found, {"0": int(found.labels[2])})
    assert (pinned.labels[0], pinned.placed_by[0], pinned.confidence[0]) == (found.labels[2], "pin", 1)
    assert np.array_equal(pinned.labels[1:], found.labels[1:])


def test_unasked_neighbours_follow_pins():
    answers, points, _ = crossed()
    island = 12 + np.random.default_rng(0).normal(size=(8, 20)) / 4
    found = cluster(answers, 3, features=np.vstack([points, island]))
    other = int(found.labels[-1] + 1) % 3
    assert set(pin_items(answers, found, dict.fromkeys(["360", "361", "362"], other)).labels[360:]) == {other}


def test_ids_that_do_not_fit_are_named_and_items_without_features_keep_their_answers():
    answers, points, truth = crossed(1200)
    with pytest.raises(InputError, match="none of the items"):
        cluster(answers, 3, features=Features(points, [f"x{row}" for row in range(360)]))
    found = cluster(answers, 3, features=Features(points[:300], [f"{row}.jpg" for row in range(300)]))
    assert found.items == answers.items and set(found.placed_by[300:]) == {"answers"}
    assert score(truth, found.labels).misplaced < 6


@pytest.mark.parametrize("count", [1, 2, 6])
@pytest.mark.parametrize("k", [None, 1, 2, 9])
@pytest.mark.slow
def test_tiny_studies_give_a_result(count, k):
    truth = np.arange(8) % 2
    answers = simulate_answers(truth, sample_queries(8, 2, count, 0), CROWD)
    for points in (np.ones((8, 2)), np.c_[5.0 * truth + np.arange(8) / 9]):
        found = cluster(answers, k, features=points)
        assert np.isfinite(found.confidence[found.labels >= 0]).all() and found.k <= (k or 8)
        assert len(compare_sources(answers, found).table) == 3
        assert set(disagreements(answers, found)["item"]) <= set(answers.items)


@pytest.mark.slow
def test_chosen_questions_go_where_the_features_leave_doubt():
    scenario, wrong = Scenario(n=300, reveal=0.8, p=0.8, q=0.15), np.zeros(2)
    for seed in range(3):
        truth, features = scenario.truth, scenario.features(seed)
        answers = simulate_answers(truth, sample_queries(300, 3, 150, seed), CROWD, seed)
        chosen = next_queries(answers, 150, 3, features=features).queries
        for way, queries in enumerate((chosen, sample_queries(300, 3, 150, 9))):
            more = answers.followed_by(simulate_answers(truth, queries, CROWD, 9))
            wrong[way] += score(truth, cluster(more, 3, features=features).labels).misplaced
    assert wrong[0] < 0.7 * wrong[1]


def test_in_matching_the_texts_propose_the_pairs_that_were_left_out():
    data, features = load_sample("records"), encode(Items.from_table(sample_items("records")), "tfidf")
    truth, pairs = data.truth[list(data.answers.items)].to_numpy(), data.answers.queries
    hidden = (truth[pairs[:, 0]] == truth[pairs[:, 1]]) & (pairs.sum(axis=1) % 4 == 0)
    answers = data.answers.take(~hidden)
    batch = next_queries(answers, 60, features=features)
    assert batch.clustering.structure == "small clusters" and batch.clustering.guide.used
    missing = {frozenset(np.array(answers.items)[pair]) for pair in pairs[hidden]}
    proposed = batch.clustering.guide.candidates.head(answers.n_items // 2)[["item_a", "item_b"]].to_numpy()
    assert len(missing & set(map(frozenset, proposed))) > len(missing) / 2
    assert missing & set(map(frozenset, batch.to_frame().to_numpy()))


def test_a_sort_keeps_its_consensus_and_places_further_items():
    truth = np.arange(45) % 3
    points = 5 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(45, 3))
    sorts = Answers(tuple(map(str, range(30))), np.tile(np.arange(30), (6, 1)), np.tile(truth[:30], (6, 1)))
    sorts = replace(sorts, workers=np.arange(6), kinds=np.full(6, QuestionKind.SORT))
    found = cluster(sorts, features=points)
    assert found.method == "consensus" and score(truth, found.labels).misplaced == 0
    np.testing.assert_allclose(found.confidence[30:], found.probabilities[30:].max(axis=1), atol=1e-6)


def test_simulated_features_reveal_as_much_as_they_say():
    scenario = Scenario(n=20_000, k=4, reveal=0.6)
    guesses = scenario.features().matrix[:, :4].argmax(axis=1)
    assert np.mean(guesses == scenario.truth) == pytest.approx(0.6 + 0.4 / 4, abs=0.015)


@pytest.mark.slow
@pytest.mark.parametrize("reveal", [0.5, 0.8])
def test_a_pilot_forecasts_what_features_save(reveal):
    scenario = Scenario(n=450, reveal=reveal, model="cbm", p=0.8, q=0.15)
    pilot, later = (
        simulate_answers(scenario.truth, sample_queries(450, 3, 500, s), scenario.crowd, s) for s in (0, 1)
    )
    crowd = Crowd.from_pilot(pilot, 3, features=scenario.features())
    assert crowd.feature_error == pytest.approx((1 - reveal) * 2 / 3, abs=0.07)
    wrong = score(scenario.truth, cluster(later, 3, features=scenario.features()).labels).misplaced / 450
    forecast = Forecast(crowd, 450, 3, 3).at(500)
    assert forecast.misplaced_low <= wrong <= forecast.misplaced_high
    study = Study(450, 3, 500, target=0.15)
    assert plan(study, crowd).choice.dollars < plan(study, replace(crowd, feature_error=None)).choice.dollars


def test_real_dogs_are_not_pulled_wrong_by_the_crowd(real_data):
    folder = real_data / "crowd" / "dogs3-radio-triangles"
    answers, truth = read_answers(folder / "answers.csv"), read_truth(folder / "truth.csv")
    found = cluster(answers, 3, features=np.load(real_data / "images" / "dogs3-dinov2.npy"))
    assert (
        found.score(truth).vi < 0.25
        and "beat all the answers" in compare_sources(answers, found, truth).verdict
    )


@pytest.mark.slow
def test_likeness_does_not_spoil_matching_among_alike_candidates():
    data, features = load_sample("records"), encode(Items.from_table(sample_items("records")), "tfidf")
    both, alone = cluster(data.answers, features=features), cluster(data.answers)
    assert both.score(data.truth).ari > alone.score(data.truth).ari - 0.01


@pytest.mark.slow
def test_the_page_model_looks_at_texts_with_one_setting_and_keeps_pins_across_refits():
    ids, truth = [f"t{row}" for row in range(90)], np.arange(90) % 3
    words = [("cat fur purr", "car road wheel", "tea cup milk")[own].split() for own in truth]
    texts = [f"{own[row % 2]} {own[2]} n{row}" for row, own in enumerate(words)]
    answers = replace(simulate_answers(truth[:60], sample_queries(60, 3, 200, 0), CROWD), items=ids[:60])
    model = AnswersModel(k=3, items=Items(ids, texts))
    model.use(answers)
    assert model.result.sources is None
    model.encoder = "tfidf"
    labels = model.result.clustering.labels
    assert score(truth, labels).misplaced == 0 and len(model.result.sources.table) == 3
    model.pin("t0", int(labels[1]))
    model.seed = 1
    assert model.result.clustering.labels[0] == model.result.clustering.labels[1]


def test_right_answers_on_near_pairs_part_topics_that_the_features_mix():
    rng, truth = np.random.default_rng(0), np.arange(480) % 12
    points = 6 * rng.normal(size=(6, 8))[truth // 2] + rng.normal(size=(480, 8))
    neighbours = nearest_neighbours(points, 8, 0)[0]
    pairs = np.column_stack([np.repeat(np.arange(480), 8), neighbours.ravel()])
    answers = Answers(tuple(map(str, range(480))), pairs, truth[pairs])
    both, alone = (score(truth, cluster(answers, features=each).labels).ari for each in (points, None))
    assert both > max(alone - 0.02, 0.7)
