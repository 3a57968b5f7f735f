"""Which settings a static page works out, within a budget of states."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product
from typing import Any

import param

from explorer.core import MAX_SEED
from explorer.pages.lessons import Lesson

Settings = dict[str, Any]
Steps = dict[str, list[Any]]
"""The values that each setting can take."""

_MOST_STEPS, _MOST_DRAWS = 11, 5


def lesson_steps(lesson: Lesson, budget: int, redraws: bool) -> Steps:
    """Every option, each slider's ends, and the values that the lesson and its buttons have; then more, as fit."""
    steps = {name: _needed(lesson, name) for name in (*lesson.settings(), "seed")}
    # The main slider gets the finest steps, and a further draw is worth less than a step.
    weights = {name: 2.0 for name in lesson.settings() if isinstance(lesson.param[name], param.Number)}
    if lesson.main_setting in weights:
        weights[lesson.main_setting] = 1.0
    if redraws:
        steps["seed"], weights["seed"] = _refined(lesson, "seed", steps["seed"]), 5.0
    size = count_combined if count_combined(steps) <= budget else _count_one_at_a_time
    while weights:
        name = min(weights, key=lambda name: weights[name] * len(steps[name]))
        finer = steps | {name: _refined(lesson, name, steps[name])}
        most = _MOST_DRAWS if name == "seed" else _MOST_STEPS
        if len(steps[name]) < len(finer[name]) <= most and size(finer) <= budget:
            steps = finer
        else:
            del weights[name]
    return steps


def count_combined(steps: Steps) -> int:
    return math.prod(map(len, steps.values()))


def combined(steps: Steps) -> list[Settings]:
    return [dict(zip(steps, values, strict=True)) for values in product(*steps.values())]


def one_at_a_time(
    steps: Steps, opening: Settings, buttons: Iterable[Mapping[str, Any]] = ()
) -> list[Settings]:
    """For too many controls to combine: the opening, and each single step or button away from it."""
    changes = [*({name: value} for name, values in steps.items() for value in values), *buttons]
    return _distinct([opening, *({**opening, **change} for change in changes)])


def _count_one_at_a_time(steps: Steps) -> int:
    return 1 + sum(len(values) - 1 for values in steps.values())


def _needed(lesson: Lesson, name: str) -> list[Any]:
    setting = lesson.param[name]
    used = [getattr(lesson, name), *(sets[name] for sets in lesson.experiments.values() if name in sets)]
    if name == "seed":
        return _distinct(used)
    if isinstance(setting, param.Number):
        ends = zip(setting.bounds, setting.inclusive_bounds, (1, -1), strict=True)
        return sorted({*used, *(end if closed else end + way * _unit(setting) for end, closed, way in ends)})
    if isinstance(setting, param.Boolean):
        return [False, True]
    if isinstance(setting, param.ListSelector):
        return _distinct([*used, *([option] for option in setting.objects)])
    if isinstance(setting, param.Selector):
        return _distinct([*setting.objects, *used])
    return _distinct(used)


def _refined(lesson: Lesson, name: str, values: list[Any]) -> list[Any]:
    """With the next draw, or with a round number in the widest gap that has room for one."""
    if name == "seed":
        return _distinct([*values, (values[-1] + 1) % MAX_SEED])
    setting = lesson.param[name]
    # A range such as 1 to 1000 is even on a logarithmic scale.
    scale = math.log if values[0] > 0 and values[-1] >= 20 * values[0] else float
    for low, high in sorted(pairwise(values), key=lambda gap: scale(gap[0]) - scale(gap[1])):
        middle = math.sqrt(low * high) if scale is math.log else (low + high) / 2
        margin = (scale(high) - scale(low)) / 4
        for unit in _round_units(high - low, _unit(setting)):
            value = round(round(middle / unit) * unit, 9)
            if low < value < high and abs(scale(value) - scale(middle)) <= margin:
                return sorted([*values, int(value) if isinstance(setting, param.Integer) else float(value)])
    return values


def _unit(setting: Any) -> float:
    low, high = setting.bounds
    if isinstance(setting, param.Integer):
        return int(setting.step or 1)
    return float(setting.step or 10 ** math.floor(math.log10((high - low) / 100 or 1)))


def _round_units(largest: float, step: float) -> list[float]:
    """…, 1, 0.5, 0.1, 0.05, … where they are multiples of the slider's step, and then that step."""
    powers = range(math.ceil(math.log10(largest)), math.floor(math.log10(step)) - 1, -1)
    units = (digit * 10.0**power for power in powers for digit in (5, 1))
    return [*(unit for unit in units if math.isclose(unit / step, round(unit / step))), step]


def _distinct(values: Sequence[Any]) -> list[Any]:
    """In their order. They need not be hashable."""
    return [value for at, value in enumerate(values) if value not in values[:at]]
