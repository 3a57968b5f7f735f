"""Groups that follow one person's reasons, from a few examples and a few words each."""

from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.seeds import Seeds
from explorer.perception.classifier import PerceptionClassifier
from explorer.perception.grouping import Grouping
from explorer.perception.lpe import LPE
from explorer.perception.method_table import METHODS
from explorer.perception.methods import perceive
from explorer.perception.npe import NPE
from explorer.perception.problem import Settings
from explorer.perception.questions import next_items

__all__ = [
    "LPE",
    "METHODS",
    "NPE",
    "Constraints",
    "Features",
    "Grouping",
    "PerceptionClassifier",
    "Seeds",
    "Settings",
    "next_items",
    "perceive",
]
