import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfTransformer

from explorer.analysis.arrangement import arrange
from explorer.core import InputError
from explorer.data.words import count_terms, terms
from explorer.experiments import compare_methods, held_out_seeds
from explorer.files import Upload, read_hints
from explorer.files.writing import table_bytes
from explorer.perception import METHODS, Features, next_items, perceive

TOPICS = {
    "cards": "card arrival post waiting delivery letter",
    "fees": "fee charge cost price expensive amount",
    "weather": "rain cloud storm wind snow fog",
}


def texts(topics=TOPICS, each=20):
    rng, truth = np.random.default_rng(0), np.repeat(list(topics), each)
    return Features.from_texts(
        [" ".join(rng.choice(topics[t].split(), 3, replace=False)) for t in truth]
    ), truth


def embedded(seed, k=12, n=720, noise=1.5):
    rng, truth = np.random.default_rng(seed), np.arange(n) % k
    latent = rng.normal(size=(k, 24))[truth] + noise * rng.normal(size=(n, 24))
    return Features(latent @ rng.normal(size=(24, 120))), truth


def seeded(truth, rows):
    return pd.DataFrame({"group": truth[rows], "item": rows})


def group_of_each(found):
    return np.where(
        found.members.any(axis=1), found.groups["group"].to_numpy()[found.members.argmax(axis=1)], ""
    )


@pytest.mark.parametrize(
    "content",
    [
        "group,words\ncards,card arrival\nfees,fee charge\nweather,rain",
        "Group;Item;Words\ncards;;card arrival\nfees;20;\nweather;;rain",
        "group,text,words\ncards,Where is my card?,post\nfees,What does it cost?,\nweather,,storm",
        "group,text\ncards,Where is my card?\nfees,Such a fee!\nweather,Rain again",
    ],
)
def test_groups_given_in_words(content):
    (features, truth), hints = texts(), read_hints(Upload("s.csv", content))
    found = perceive(features, hints)
    said = " ".join([content, *(features.texts[row] for row in found.seeded.nonzero()[0])])
    shares_a_word = [not set(terms(text)).isdisjoint(terms(said)) for text in features.texts]
    assert (group_of_each(found) == np.where(shares_a_word, truth, "")).all()
    assert read_hints(Upload("s.csv", table_bytes(found.seeds.table))).table.equals(found.seeds.table)
    scores = compare_methods(features, hints, pd.DataFrame({"group": truth, "item": features.items}))
    assert scores["f"].notna().all() and held_out_seeds(features, hints)["held_out"].sum() == 0


def test_other_texts_get_the_items_tfidf():
    features, _ = texts()
    expected = TfidfTransformer().fit_transform(count_terms(features.texts)[0]).toarray()
    np.testing.assert_allclose(features.vectors_of(features.texts).toarray(), expected)


@pytest.mark.parametrize("groups", [["card", "fee"], ["card"]])
def test_with_words_alone_a_text_that_shares_none_stays_out(groups):
    features, _ = texts()
    found = perceive(features, pd.DataFrame({"group": groups, "words": groups}))
    shares = np.array([[word in text.split() for word in groups] for text in features.texts])
    assert np.array_equal(found.members, shares)
    assert f"no word with any group: {np.sum(~shares.any(axis=1))} texts" in " ".join(found.notes)


def test_words_alone_are_as_sure_as_they_are_right(real_data):
    tickets, excess = pd.read_csv(real_data / "texts/banking77.csv"), []
    for count in (5, 10, 20, 40):
        names = np.random.default_rng(0).choice(tickets["label"].unique(), count, replace=False)
        table = tickets[tickets["label"].isin(names)]
        found = perceive(table[["item", "text"]], pd.DataFrame({"group": names, "words": names}))
        placed = found.to_frame(confidence=True).query("group != ''").merge(table)
        excess.append(placed["confidence"].mean() - (placed["group"] == placed["label"]).mean())
    assert max(excess) < 0.1 and abs(np.mean(excess)) < 0.1


def test_word_counts_read_a_long_text_to_its_end():
    features = Features.from_texts(["Dear help desk. " * 10_000 + end for end in ("refund", "password")])
    assert features.vectors_of(["password"]) @ features.matrix[1].toarray() > 0


def test_words_that_no_text_has_are_named():
    features, _ = texts()
    found = perceive(
        features, pd.DataFrame({"group": ["a", "b", "c"], "words": ["card parcel", "fee", "zebra"]})
    )
    assert "'parcel', 'zebra'" in found.notes[0] and not found.members[:, 2].any()
    assert any("Left empty" in note for note in found.notes)
    with pytest.raises(InputError, match="Nothing is known"):
        perceive(features, pd.DataFrame({"group": ["a"], "words": ["zebra"]}))


@pytest.mark.parametrize("method", METHODS)
def test_words_alone_cannot_describe_numbers(method):
    hints = pd.DataFrame({"group": ["a", "b"], "item": ["0", ""], "words": ["low", "high"]})
    with pytest.raises(InputError, match="Only words describe 'b'"):
        perceive([[0], [1], [8], [9]], hints, method)


@pytest.mark.parametrize("width", [8, 120])
def test_one_group_an_item_unless_the_seeds_overlap(width):
    features, truth = embedded(0)
    features, seeds = Features(features.matrix[:, :width]), seeded(truth, np.arange(24))
    both = pd.concat([seeds, pd.DataFrame({"group": [1], "item": [0]})])

    def most(hints, **options):
        return perceive(features, hints, **options).members[24:].sum(axis=1).max()

    assert most(seeds) == most(both, overlap=False) == 1 < min(most(both), most(seeds, overlap=True))


@pytest.mark.parametrize(("width", "noise"), [(120, 1.0), (120, 1.5), (40, 1.0), (40, 1.5)])
def test_confidences_match_how_often_items_are_right(width, noise):
    sure, right = [], []
    for seed in range(3):
        features, truth = embedded(seed, noise=noise)
        found = perceive(Features(features.matrix[:, :width]), seeded(truth, np.arange(36)))
        sure += found.confidence[36:].max(axis=1).tolist()
        right += (found.scores[36:].argmax(axis=1) == truth[36:]).tolist()
    assert abs(np.mean(sure) - np.mean(right)) < 0.08
    assert np.mean(right, where=np.array(sure) > np.median(sure)) > np.mean(right)


def test_far_items_join_no_group_and_are_offered_as_a_new_one():
    square = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
    features = Features(np.vstack([square, square + np.array([10, 0]), square + 500]))
    found = perceive(features, pd.DataFrame({"group": list("AABB"), "item": [0, 1, 4, 5]}))
    assert group_of_each(found).tolist() == [*"AAAABBBB", "", "", "", ""] and found.far[8:].all()
    assert arrange(features, found, "").labels[8:].tolist() == [2] * 4
    assert found.to_frame(confidence=True).query("group == ''")["item"].tolist() == ["8", "9", "10", "11"]


def test_a_missed_topic_is_offered_with_its_words():
    features, truth = texts()
    found = perceive(features, seeded(truth, [0, 1, 20, 21]))
    words = arrange(features, found, "").suggested[0].split(", ")
    assert set(words) <= set(TOPICS["weather"].split()) and len(words) > 1
    assert found.far[40:].all() and not found.far[:40].any()


def test_the_questions_are_about_items_that_are_often_wrong():
    features, truth = embedded(0)
    found = perceive(features, seeded(truth, np.arange(24)))
    asked, wrong = np.array(next_items(features, found, 30), int), found.scores.argmax(axis=1) != truth
    assert len(set(asked)) == 30 and asked.min() >= 24 and wrong[asked].mean() > 2 * wrong.mean()
    with pytest.raises(InputError, match="Only the default"):
        next_items(features, perceive(features, found.seeds, "okm*"))


def test_links_name_their_groups():
    points, header = [[0], [1], [2], [8], [9], [10], [20], [21]], "item_a,item_b,link,group\n"
    links = read_hints(Upload("l.csv", header + "3,4,must,g1\n0,1,must,low\n6,7,must,low\n0,3,cannot,"))
    assert group_of_each(perceive(points, links, k=2)).tolist() == [*["low"] * 3, *["g1"] * 3, "low", "low"]
    with pytest.raises(InputError, match="name 2 groups"):
        perceive(points, links, k=1)
    with pytest.raises(InputError, match="join the groups 'a' and 'b'"):
        read_hints(Upload("l.csv", header + "0,1,must,a\n1,2,must,b"))


def test_seeds_from_chained_numeric_links_can_be_read_again():
    links = read_hints(Upload("l.csv", "item_a,item_b,link,x,y\n0,1,must,1,0\n1,2,must,0,1\n3,4,must,2,2"))
    seeds = perceive([[0], [1], [2], [8], [9]], links, k=2).seeds
    assert read_hints(Upload("s.csv", table_bytes(seeds.table))).vectors[1].tolist() == [1, 1]


def test_real_bank_questions(real_data):
    truth = pd.read_csv(real_data / "texts/banking77.csv")["label"].to_numpy()
    groups = seeded(truth, np.arange(len(truth)))
    found = perceive(np.load(real_data / "texts/banking77-minilm.npy"), groups.groupby("group").head(2))
    assert found.score(groups)["f"][0] > 0.73


def test_with_groups_for_few_of_the_topics_the_surest_members_are_of_those_topics():
    shares = []
    for seed in range(3):
        features, truth = embedded(seed, k=24, noise=1)
        found = perceive(features, seeded(truth, [0, 24, 1, 25]))
        ranked = np.argsort(-np.where(found.members & ~found.seeded, found.scores, -np.inf), axis=0)
        shares.append(np.mean(truth[ranked[:10]] == [0, 1]))
    assert np.mean(shares) > 0.9


def test_groups_for_few_of_the_topics_leave_the_others_out_and_groups_for_all_lose_nothing():
    features, truth = embedded(0, k=24, noise=0.5)
    few, every = seeded(truth, [0, 24, 1, 25]), seeded(truth, np.arange(48))
    assert (perceive(features, few, leave_out=True).members == (truth[:, None] == [0, 1])).all()
    assert (perceive(features, every, leave_out=True).members == perceive(features, every).members).all()
