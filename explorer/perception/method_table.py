"""The table of perception methods. `perceive`, the command, the page's menu and the comparison read it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from explorer.core import check_choice, check_dense_size
from explorer.data.own_methods import Method, method_name
from explorer.perception.own_method import group_by_function
from explorer.perception.problem import Assignment, GroupingProblem
from explorer.perception.twins import alike_for_twins


@dataclass(frozen=True)
class PerceptionMethod:
    """One row of the table.

    Parameters
    ----------
    name, label : str
        What programs and links call the method, and what people read.
    function : str or callable
        A text is "module:function" inside `explorer.perception`, which is imported when first used.
    space : {"plain", "augmented", "lpe", "npe"}, optional
        The points that it needs; see `GroupingProblem`. With a space, the function takes that `Space` and an
        (items, groups) mask of seeds, and returns a mask of members. Without one, it takes the whole
        `GroupingProblem` and returns an `Assignment`.
    settings : tuple of str
        Those that have an effect: fields of `Settings`, "leave_out", "overlap" and "pool". Only a method with "pool"
        gets the seeds of several users at once.
    dense : bool
        Whether it needs an items × items matrix, which limits the number of items.
    needs_two_groups : bool
        If so, a user's only group gets every item.
    compared : bool
        Whether the comparison of methods has a row for it.
    """

    name: str
    label: str
    function: str | Callable[[GroupingProblem], Assignment]
    space: str | None = None
    settings: tuple[str, ...] = ()
    dense: bool = False
    needs_two_groups: bool = True
    compared: bool = True

    def solve(self, problem: GroupingProblem) -> Assignment:
        """The method's groups, with every seed in its own."""
        if self.needs_two_groups and problem.seeded.shape[1] == 1:
            return Assignment(np.ones_like(problem.seeded))
        function: Any = self.function
        if isinstance(function, str):
            function = resolve_name(f"explorer.perception.{function}")
        if self.space:
            found = Assignment(function(getattr(problem, self.space), problem.seeded) | problem.seeded)
        else:
            found = function(problem)
        return alike_for_twins(replace(found, members=found.members | problem.given), problem)

    def check_size(self, n_items: int) -> None:
        if self.dense:
            check_dense_size(n_items, f"Unlike the default method, {self.name}")


def _with_embeddings(name: str, function: str, dense: bool = False) -> list[PerceptionMethod]:
    """Three rows of the paper's Table 1: a baseline on its own, after LPE and after NPE."""
    label, of_lpe = name.upper(), ("beta", "gamma")
    return [
        PerceptionMethod(name, label, function, "augmented", dense=dense),
        PerceptionMethod(f"lpe+{name}", f"LPE+{label}", function, "lpe", of_lpe, dense),
        PerceptionMethod(
            f"npe+{name}", f"NPE+{label}", function, "npe", (*of_lpe, "kernel", "kernel_width"), True
        ),
    ]


_PAPER = [
    *_with_embeddings("okm*", "baselines.okm:seeded_okm"),
    *_with_embeddings("sec*", "baselines.sec:seeded_sec", dense=True),
    *_with_embeddings("ccskl*", "baselines.ccskl:seeded_ccskl", dense=True),
    *_with_embeddings("moc*", "baselines.moc:seeded_moc"),
]
_ROWS = [
    PerceptionMethod(
        "default",
        "Default",
        "default:group_by_default",
        settings=("pool", "leave_out", "overlap"),
        needs_two_groups=False,
    ),
    PerceptionMethod("okm", "OKM (no seeds)", "baselines.okm:unseeded_okm", compared=False),
    *_PAPER,
    PerceptionMethod(
        "label-spreading", "Label spreading", "baselines.spreading:spread_labels", "plain", dense=True
    ),
    PerceptionMethod("everything", "Everything everywhere", "baselines.everything:all_in_every_group"),
]

PERCEPTION_METHODS = {method.name: method for method in _ROWS}
METHODS = tuple(PERCEPTION_METHODS)
"""The names that `perceive` takes as `method`."""
TABLE_1 = tuple(method.name for method in _PAPER)
"""The rows of the paper's Table 1, in its order."""
_SPELLINGS = {name.rstrip("*"): name for name in TABLE_1 if name != "okm*"} | {"seeded-okm": "okm*"}


def find_method(method: Method) -> PerceptionMethod:
    """A user's function gets a row of its own.

    In a name, case is ignored, and so is a missing star, but "okm" is the unseeded one.
    """
    if callable(method):
        name = method_name(method)
        return PerceptionMethod(name, name, partial(group_by_function, method), needs_two_groups=False)
    plain = "".join(str(method).lower().split()).replace("_", "-")
    return PERCEPTION_METHODS[check_choice("The method", _SPELLINGS.get(plain, plain), METHODS)]
