"""Make the simulated record-matching sample: `python assets/samples/make_records.py [FOLDER]`.

Shops list the same products in their own words. Listings that share a brand and a kind are the candidate pairs,
and three workers judge each. They err most where two products differ in one detail, or a listing leaves one out.
"""

import itertools
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from explorer.crowd import Answers
from explorer.files import write_answers, write_table

BRANDS = ("Alderby", "Brisko", "Corvane", "Dunmoor", "Elvio", "Fennick", "Galdor", "Hollin")
KINDS = {
    ("electric kettle", "kettle"): ("1.0 l", "1.5 l", "1.7 l"),
    ("frying pan", "skillet"): ("20 cm", "24 cm", "28 cm"),
    ("desk lamp", "LED lamp"): ("5 W", "8 W", "12 W"),
    ("backpack", "rucksack"): ("18 l", "25 l", "32 l"),
    ("USB-C cable", "charging cable"): ("0.5 m", "1 m", "2 m"),
}
COLOURS = ("black", "white", "grey")
WORDINGS = (
    "{brand} {kind}, {size}, {colour}",
    "{kind} {size} ({colour}) by {brand}",
    "{brand} {size} {colour} {kind}, new",
    "{brand} {kind} {size}",
)
PRODUCTS_A_KIND, N_WORKERS, VOTES = 4, 20, 3


def listings(rng: np.random.Generator) -> pd.DataFrame:
    rows = []
    for brand, (names, sizes) in itertools.product(BRANDS, KINDS.items()):
        for size, colour in rng.permutation(list(itertools.product(sizes, COLOURS)))[:PRODUCTS_A_KIND]:
            block = f"{brand} {names[0]}"
            for wording in rng.permutation(WORDINGS)[: rng.choice([1, 2, 3], p=[0.6, 0.3, 0.1])]:
                text = wording.format(brand=brand, kind=rng.choice(names), size=size, colour=colour)
                rows.append((text, f"{block} {size} {colour}", block, size, "colour" not in wording))
    table = pd.DataFrame(rows, columns=["text", "label", "block", "size", "vague"])
    table = table.iloc[rng.permutation(len(table))]
    return table.set_axis(pd.Index([f"listing{n:03}" for n in range(1, len(table) + 1)], name="item"))


def judge(rng: np.random.Generator, table: pd.DataFrame) -> Answers:
    block, label, size, vague = (table[name].to_numpy() for name in ("block", "label", "size", "vague"))
    first, second = np.nonzero(np.triu(block[:, None] == block, 1))
    same, hard = label[first] == label[second], (size[first] == size[second]) & (vague[first] | vague[second])
    workers = np.concatenate([rng.choice(N_WORKERS, VOTES, replace=False) for _ in first])
    carelessness = 0.02 + 0.25 * np.linspace(0, 1, N_WORKERS) ** 4
    wrong = rng.random(len(workers)) < carelessness[workers] + 0.2 * hard.repeat(VOTES)
    groups = np.c_[np.zeros(len(workers), int), same.repeat(VOTES) == wrong]
    names = tuple(f"simulated_{number:02}" for number in range(1, N_WORKERS + 1))
    return Answers(tuple(table.index), np.c_[first, second].repeat(VOTES, axis=0), groups, workers, names)


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    table = listings(rng)
    write_table(table[["text"]], folder / "records-items.csv")
    write_table(table[["label"]], folder / "records-truth.csv")
    write_answers(judge(rng, table), folder / "records.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
