"""What a budget buys: the designs E, T_E and T_B of the paper's §3."""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core import InputError, check_choice, check_probability
from explorer.crowd.answer_models import AnswerModel
from explorer.crowd.population import Population

DESIGNS = ("E", "T_E", "T_B")
COST_RULES = ("entropy", "time", "1.5")
RULE_OF_THUMB = 1.5
DOGS3_SECONDS = (8.4, 11.7)
"""The paper's mean times for an edge and a triangle on Dogs3."""


@dataclass(frozen=True)
class Design:
    """`count` distinct random queries of `size` items, and what the model predicts for them.

    `r` is the paper's r or r_T, which counts repeats and can pass 1. `seen` is the expected share of
    distinct pairs. `p` and `q` are the effective densities. `edge_error` is the chance that an entry of
    the zero-filled adjacency matrix is wrong (§2.3), with `seen` in place of r.
    """

    name: str
    size: int
    count: int
    r: float
    seen: float
    p: float
    q: float
    edge_error: float


def triangle_cost(
    model: AnswerModel,
    population: Population,
    rule: str = "entropy",
    seconds: tuple[float, float] = DOGS3_SECONDS,
) -> float:
    """The price of a triangle in edge queries: H_Δ / H_E, t_Δ / t_E from `seconds`, or 1.5.

    Where answers are certain and so have no entropy, the 1.5 rule stands in.
    """
    if check_choice("The cost rule", rule, COST_RULES) == "time":
        if not all(0 < time < math.inf for time in seconds):
            raise InputError(f"The seconds for an edge and a triangle must be above 0, not {seconds}.")
        return seconds[1] / seconds[0]
    if rule == "entropy":
        edge, triangle = model.entropy(2, population), model.entropy(3, population)
        if min(edge, triangle) > 1e-12:
            return triangle / edge
    return RULE_OF_THUMB


def edge_budget(r: float, n: int) -> int:
    """E = ⌈r · C(n, 2)⌉."""
    return math.ceil(round(check_probability("r", r) * math.comb(n, 2), 4))


def make_designs(model: AnswerModel, population: Population, r: float, cost: float) -> dict[str, Design]:
    """E edges; T_E = ⌈E/3⌉ triangles, as many pairs; T_B = ⌊E/cost⌋ triangles, the same budget."""
    edges = edge_budget(r, population.n)
    queries = {"E": (2, edges), "T_E": (3, math.ceil(edges / 3)), "T_B": (3, int(round(edges / cost, 6)))}
    return {name: _design(name, size, count, model, population) for name, (size, count) in queries.items()}


def edge_error_probability(r: float, p: float, q: float, same_share: float) -> float:
    """The chance that an entry of the zero-filled adjacency matrix differs from the truth (§2.3)."""
    missed = (1 - r * p) * same_share if same_share > 0 else 0.0
    return missed + (r * q * (1 - same_share) if same_share < 1 else 0.0)


def _design(name: str, size: int, count: int, model: AnswerModel, population: Population) -> Design:
    n = population.n
    possible = math.comb(n, size)
    count = min(count, possible)
    r = count * math.comb(size, 2) / population.n_pairs
    # A pair lies in n - 2 triangles, and stays unseen if none of them is drawn.
    seen = r if size == 2 else 1 - float(np.maximum(0, 1 - count / (possible - np.arange(n - 2.0))).prod())
    p, q = model.effective_densities(size, population)
    return Design(name, size, count, r, seen, p, q, edge_error_probability(seen, p, q, population.same_share))
