"""Studies of up to 60 items, without K."""

import pandas as pd

from benchmarks.crowd.peers import peer_scores
from benchmarks.crowd.report import beside_peers, measured, show_fits
from benchmarks.crowd.sets import data, half_of
from explorer.data import Answers
from tests.crowd.random_studies import random_study

SEEDS = range(5300, 5600)
"""No test uses these, and no constant was chosen on them."""


def random_shapes():
    studies = [random_study(seed) for seed in SEEDS]
    fits = pd.DataFrame({"shape": each.shape, **beside_peers(each.answers, each.truth)} for each in studies)
    show_fits("Small random studies", fits, "shape")
    print("Mean ARI:", fits[["ARI", "linkage", "components", "Leiden"]].mean().round(3).to_dict())
    behind = fits["ARI"] < fits["linkage"] - 0.2
    print(f"More than 0.2 below linkage: {behind.mean():.1%}, seeds {[SEEDS[i] for i in fits.index[behind]]}")
    clean = fits[[each.noise == 0 and each.share_asked == 1 for each in studies]]
    print(f"Complete and free of noise: {(clean['misplaced'] == 0).sum()} of {len(clean)} are exact")


def senses():
    ratings, truths = (
        pd.read_csv(data(f"crowd/senses/{name}.csv"), dtype=str) for name in ("studies", "truths")
    )
    fits = []
    for seed, (study, rows) in enumerate(ratings.groupby("study")):
        groups = [[0, int(answer == "0")] for answer in rows["answer"]]
        answers = Answers.from_groupings(
            rows[["item_a", "item_b"]].to_numpy().tolist(), groups, rows["worker"]
        )
        truth = pd.factorize(
            truths[truths["study"] == study].set_index("item")["label"][list(answers.items)]
        )[0]
        for share, some in (("all", (answers, truth)), ("half", half_of(answers, truth, seed))):
            fits.append({"answers": share, **measured(*some), **peer_scores(*some, "misplaced")})
    show_fits("Senses of 40 words; the peers' figures are misplaced items", fits, "answers")
    totals = (
        pd.DataFrame(fits)
        .groupby("answers")[["misplaced", "expected", "linkage", "components", "Leiden"]]
        .sum()
    )
    print(f"In all:\n{totals.round().to_string()}")
