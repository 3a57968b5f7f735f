"""What every layer passes around: the items, their features, people's answers and their hints."""

from explorer.data.answers import Answers, QuestionKind
from explorer.data.constraints import Constraints
from explorer.data.features import Features
from explorer.data.items import Items
from explorer.data.seeds import Seeds

__all__ = ["Answers", "Constraints", "Features", "Items", "QuestionKind", "Seeds"]
