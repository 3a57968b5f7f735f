"""The scores behind the perception paper's Table 1 and Figure 3, on any data with a truth."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from explorer.core import Progress, check_dense_size, no_progress, progress_between
from explorer.data import Features, Seeds
from explorer.datasets import PerceptionData, make_digit_users
from explorer.datasets.digits import DIGIT_KINDS
from explorer.experiments.perception import SEED_SETS, compare_methods, over_seed_sets
from explorer.perception.methods import perceive

OVER_SEED_SETS = ("okm*", "lpe+okm*", "npe+okm*")
OVER_USERS = ("okm", *OVER_SEED_SETS)


def bundled_users(seed: int) -> list[PerceptionData]:
    """The digits of the `perception` page, named apart from any folder of digits."""
    sets = (make_digit_users(kind, seed=seed) for kind in DIGIT_KINDS)
    return [replace(data, name=f"bundled-{data.name}") for data in sets]


def check_comparable(features: Features, seeds: Seeds, truth: pd.DataFrame) -> None:
    """Raise at once what the comparison would raise."""
    check_dense_size(len(features), "The comparison of methods")
    perceive(features, seeds, "everything").score(truth)


def comparisons(
    sets: Sequence[PerceptionData], seed: int = 0, progress: Progress = no_progress
) -> pd.DataFrame:
    """Table 1 as `data,method,user,recall,precision,f`."""

    def compare(data: PerceptionData, part: Progress) -> pd.DataFrame:
        return compare_methods(data.features, data.seeds, data.truth, seed=seed, progress=part)

    return _on_each(sets, compare, progress)


def spreads(sets: Sequence[PerceptionData], seed: int = 0, progress: Progress = no_progress) -> pd.DataFrame:
    """Figure 3 as `data,over,method,user,seed_set,f`: (a) over "users", and (b) over "seed sets" of the first one."""

    def spread(data: PerceptionData, part: Progress) -> pd.DataFrame:
        given, tables = (data.features, data.seeds), []
        for method in OVER_USERS:
            part(0.0, f"Scoring {method}")
            found = perceive(*given, method, seed=seed)
            tables.append(found.score(data.truth).assign(over="users", method=method))
        user = tables[0]["user"].iloc[0]
        draws = over_seed_sets(*given, data.truth, user, OVER_SEED_SETS, SEED_SETS, seed, part)
        tables.append(deque(draws, maxlen=1)[0].assign(over="seed sets", user=user))
        return pd.concat(tables)[["over", "method", "user", "seed_set", "f"]].astype({"seed_set": "Int64"})

    return _on_each(sets, spread, progress)


def _on_each(
    sets: Sequence[PerceptionData],
    score: Callable[[PerceptionData, Progress], pd.DataFrame],
    progress: Progress,
) -> pd.DataFrame:
    tables = [
        score(data, progress_between(progress, place / len(sets), (place + 1) / len(sets)))
        for place, data in enumerate(sets)
    ]
    return pd.concat(tables, keys=[data.name for data in sets], names=["data"]).reset_index("data")
