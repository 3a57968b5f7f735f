"""The numbers and formulas that the two papers print, misprints included, to set beside ours."""

import pandas as pd

from explorer.crowd.answer_models import TRIANGLE_ANSWERS, confusion_matrix
from explorer.perception.method_table import TABLE_1

CROWD_PAPER = "Vinayak and Hassibi, “Crowdsourced Clustering: Querying Edges vs Triangles”, NeurIPS 2016"
PERCEPTION_PAPER = (
    "Cheng, Lin, Gong, Liu and Wu, “Learning User Perceived Clusters with Feature-Level Supervision”, "
    "NeurIPS 2016"
)

ANSWERS = pd.DataFrame(
    [
        ("dogs3", "E", 300, 8630, 0.0773, 0.252),
        ("dogs3", "T_E", 150, 8644, 0.0774, 0.1966),
        ("dogs3", "T_B", 320, 17626, 0.1579, 0.20),
        ("birds5", "E", 300, 8319, 0.1427, 0.1482),
        ("birds5", "T_E", 155, 8600, 0.1474, 0.1096),
        ("birds5", "T_B", 285, 14773, 0.2534, 0.114),
    ],
    columns=["data", "design", "workers", "distinct_pairs", "seen", "error"],
).set_index(["data", "design"])
"""The crowd paper's Table 3."""

CROWD_METHODS = ("kmeans", "spectral", "convex")
CROWD_SCORES: dict[str, dict[str, tuple[tuple[float, float, int], ...]]] = {
    "dogs3": {
        "E": ((0.8374, 0.0121, 2), (0.6972, 0, 3), (0.5176, 0, 3)),
        "T_E": ((0.6675, 0.0246, 3), (0.5690, 0, 3), (0.4605, 0, 3)),
        "T_B": ((0.3268, 0, 3), (0.3470, 0, 3), (0.2279, 0, 3)),
    },
    "birds5": {
        "E": ((1.4504, 0.0338, 2), (1.2936, 0.0040, 4), (1.0392, 0, 4)),
        "T_E": ((1.1793, 0.0254, 3), (1.1299, 0, 4), (0.9105, 0, 4)),
        "T_B": ((0.7989, 0, 4), (0.8713, 0, 4), (0.9135, 0, 4)),
    },
}
"""Its Tables 4 and 5: VI, its spread and the K found, for each of CROWD_METHODS."""

SCORES = ["recall", "precision", "f"]
PERCEPTION_SCORES = pd.DataFrame(
    [
        (0.461, 0.523, 0.490, 0.575, 0.358, 0.441, 0.889, 0.713, 0.792),
        (0.679, 0.566, 0.625, 0.611, 0.356, 0.450, 0.925, 0.809, 0.863),
        (0.782, 0.694, 0.735, 0.771, 0.664, 0.713, 0.920, 0.856, 0.887),
        (0.476, 0.526, 0.500, 0.547, 0.394, 0.458, 0.927, 0.693, 0.793),
        (0.754, 0.646, 0.696, 0.739, 0.371, 0.494, 0.951, 0.898, 0.925),
        (0.769, 0.727, 0.748, 0.714, 0.780, 0.745, 0.937, 0.915, 0.926),
        (0.429, 0.441, 0.435, 0.404, 0.353, 0.377, 0.890, 0.667, 0.762),
        (0.654, 0.527, 0.584, 0.489, 0.361, 0.415, 0.913, 0.759, 0.834),
        (0.642, 0.545, 0.589, 0.627, 0.449, 0.525, 0.899, 0.766, 0.827),
        (0.655, 0.576, 0.614, 0.555, 0.383, 0.453, 0.849, 0.752, 0.798),
        (0.610, 0.621, 0.615, 0.646, 0.393, 0.489, 0.901, 0.856, 0.878),
        (0.667, 0.685, 0.676, 0.767, 0.568, 0.655, 0.895, 0.925, 0.910),
    ],
    index=list(TABLE_1),
    columns=pd.MultiIndex.from_product([["Mturk", "Song", "Citation"], SCORES]),
)
"""The perception paper's Table 1."""
NPE_GAIN = (0.35, 0.63)
"""The rise in F that it reports on Mturk and Song, MOC* on Mturk aside."""
POOR_F = 0.5
FEWER_POOR = {"users": {"lpe+okm*": 0.84, "npe+okm*": 1.0}, "seed sets": {"lpe+okm*": 0.94, "npe+okm*": 1.0}}
"""What it reads from its Figure 3: the fall in the number of scores of at most POOR_F, against OKM*."""


def confusion_beside_printed(model: str, p: float, q: float) -> pd.DataFrame:
    """The crowd paper's Table 1 ("tbm") or 2 ("cbm"): `answer,truth,formula,paper,ours`, a row a cell."""
    ours, columns = confusion_matrix(model, p=p, q=q), _printed_columns(model, p, q)
    rows = [
        (answer, truth, *cell, ours[row, TRIANGLE_ANSWERS.index(truth)])
        for truth, cells in columns.items()
        for row, (answer, cell) in enumerate(zip(TRIANGLE_ANSWERS, cells, strict=True))
    ]
    return pd.DataFrame(rows, columns=["answer", "truth", "formula", "paper", "ours"])


def _printed_columns(model: str, p: float, q: float) -> dict[str, list[tuple[str, float]]]:
    one_of_three = ("p(1−p)²", p * (1 - p) ** 2)
    wrong_pair = ("(1−p)q(1−q)", (1 - p) * q * (1 - q))
    false_pair = ("q(1−q)²", q * (1 - q) ** 2)
    columns = {
        "lll": [("p³", p**3), *[one_of_three] * 3, ("(1−p)³", (1 - p) ** 3)],
        "llm": [
            ("pq²", p * q**2),
            ("p(1−q)²", p * (1 - q) ** 2),
            *[wrong_pair] * 2,
            ("(1−p)(1−q)²", (1 - p) * (1 - q) ** 2),
        ],
        "lmj": [("q³", q**3), *[false_pair] * 3, ("(1−q)³", (1 - q) ** 3)],
    }
    if model == "tbm":
        columns["lll"][0] = "p³ + 3p²(1−p)", p**3 + 3 * p**2 * (1 - p)
        columns["llm"][1] = (
            "p(1−q)² + (1−p)q² + 2pq(1−q)",
            p * (1 - q) ** 2 + (1 - p) * q**2 + 2 * p * q * (1 - q),
        )
        columns["lmj"][4] = "(1−q)³ + 3q²(1−q)", (1 - q) ** 3 + 3 * q**2 * (1 - q)
        return columns
    z = {
        "lll": 3 * p**3 - 3 * p**2 + 1,
        "llm": 3 * p * q**2 - 2 * p * q - q**2 + 1,
        "lmj": 3 * q**3 - 3 * q**2 + 1,
    }
    divided = {
        truth: [(f"{formula} / z({truth})", value / z[truth]) for formula, value in cells]
        for truth, cells in columns.items()
    }
    divided["lmj"][1] = false_pair  # printed without its division
    return divided
