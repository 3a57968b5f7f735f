"""The Param objects behind the pages. They work without a page: set inputs, read `result`."""

from explorer.models.answers import AnswersModel
from explorer.models.collect import CollectModel
from explorer.models.compare import CompareModel
from explorer.models.curves import CurvesModel
from explorer.models.perception import PerceptionModel
from explorer.models.plan import PlanModel
from explorer.models.recovery import RecoveryModel
from explorer.models.sorts import SortsModel

__all__ = [
    "AnswersModel",
    "CollectModel",
    "CompareModel",
    "CurvesModel",
    "PerceptionModel",
    "PlanModel",
    "RecoveryModel",
    "SortsModel",
]
