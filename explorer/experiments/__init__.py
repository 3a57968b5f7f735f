"""Simulated studies."""

from explorer.experiments.perception import compare_methods, held_out_seeds
from explorer.experiments.planning import CROWD_PRESETS, Crowd, Plan, Study, plan
from explorer.experiments.scenario import Scenario
from explorer.experiments.sweeps import summarise_sweep, sweep
from explorer.experiments.trial import Trial

__all__ = [
    "CROWD_PRESETS",
    "Crowd",
    "Plan",
    "Scenario",
    "Study",
    "Trial",
    "compare_methods",
    "held_out_seeds",
    "plan",
    "summarise_sweep",
    "sweep",
]
