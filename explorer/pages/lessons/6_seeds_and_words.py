"""Seeds that show only a corner of a group, and what words can do about it."""

import pandas as pd

from explorer.core import Progress
from explorer.data import Items
from explorer.datasets import make_digit_users, make_users
from explorer.models import PerceptionModel
from explorer.pages.lessons import Finding, Lesson, bars, borrowed, formula
from explorer.perception import Seeds, perceive
from explorer.plots.galleries import item_tile
from explorer.plots.tables import tag

GAIN = 0.01
MEMBERS_SHOWN = 11


class SeedsAndWords(Lesson):
    title = "Misleading seeds, and words"
    question = f"what raises the mean F-score of those users by more than {GAIN}?"
    choices = {"own": "A user's own words", "pooled": "Only words shared with others", "none": "Neither"}
    full_page = ("perception", PerceptionModel)
    fixed = {"user": "user02"}
    experiments = {"Groups that overlap": {"dataset": "tags"}}
    most_states = 8

    dataset = borrowed(
        PerceptionModel,
        "dataset",
        objects={"Digits, by number": "classes", "Digits, by shape": "tags"},
    )

    def teach(self, progress: Progress) -> Finding:
        data, user = make_digit_users(self.dataset, seed=self.seed), self.fixed["user"]
        assert data.tags is not None and data.images is not None
        features, seeds, truth = data.features, data.seeds, data.truth
        misled = seeds.users[1::2]
        size = 2 if self.dataset == "tags" else 1
        fair, _ = make_users(features, data.tags, tags_per_group=size, biased=0, seed=self.seed)
        runs = {
            "Random seeds, no words": (Seeds(fair.table.drop(columns="words")), "default", False),
            "Look-alike seeds, no words": (Seeds(seeds.table.drop(columns="words")), "default", False),
            "… with the user's own words": (seeds, "default", False),
            "… with words shared by all users": (seeds, "default", True),
            "Everything in every group": (seeds, "everything", False),
        }
        scores: dict[str, pd.DataFrame] = {}
        for name, (hints, method, pool) in runs.items():
            progress(len(scores) / len(runs), "Grouping")
            scores[name] = (
                perceive(features, hints, method, pool=pool, seed=self.seed).score(truth).set_index("user")
            )
        means = {name: table.loc[misled, "f"].mean() for name, table in scores.items()}
        random, plain, own, pooled, _ = means.values()
        by_own, by_pooled = round(own - plain, 3), round(pooled - plain, 3)  # judged as they are shown
        recall, precision, f = scores["… with words shared by all users"].loc[user]

        gallery = [tag("h3", f"The groups of {user}: two framed seeds, then other members")]
        for group, members in truth[truth["user"] == user].groupby("group")["item"]:
            given = list(seeds.table["item"][(seeds.table["user"] == user) & (seeds.table["group"] == group)])
            shown = [*given, *members[~members.isin(given)][:MEMBERS_SHOWN]]
            items = Items.from_pixels(shown, data.images[features.positions(shown, "The group")], ink=True)
            tiles = (item_tile(items, item, "seed" if item in given else "") for item in shown)
            gallery.append(tag("div", tag("span", f"“{group}”", class_="name"), *tiles, class_="tiles"))
        return Finding(
            story=f"{len(seeds.users)} users sort {len(features)} handwritten digits into groups of their own. "
            "For each group they give two examples, the seeds, and its name in words. "
            f"{len(misled)} of them pick seeds that look "
            "alike, and so show only a corner of the group. The default method fills in the rest.",
            answer="own" if by_own > GAIN else "pooled" if by_pooled > GAIN else "none",
            headline=f"Own words change F by {by_own:+z.3f}, shared words by {by_pooled:+z.3f}.",
            numbers=means | {f"F of {user}": f},
            preview=tag("div", *gallery),
            picture=tag(
                "div",
                *gallery,
                tag("h3", f"Mean F of the {len(misled)} users"),
                bars(means.items(), ".3f", label="Mean F"),
            ),
            working=[
                f"F joins precision P and recall R. For {user}, with shared words:",
                formula(
                    "2PR / (P + R) = 2 × {:.2f} × {:.2f} / {:.2f} = <b>{:.2f}</b>",
                    precision,
                    recall,
                    precision + recall,
                    f,
                ),
                "Look-alike seeds in place of random ones change the mean F by",
                formula("{:.3f} − {:.3f} ≈ {:+z.3f}", plain, random, plain - random),
                "The method does not know what a word means. Words that no two groups share act just as group numbers "
                "do. They can help by linking seeds: another user's seeds with the same word show more of the group.",
                ("" if by_pooled > GAIN else "In this draw, shared words bring no clear gain. ")
                + f"With only {len(misled)} users the effect varies: try another draw.",
            ],
        )
