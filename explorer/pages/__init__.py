"""One Viewer a page. Each renders on the server and in a notebook."""

from explorer.pages.answers import AnswersPage
from explorer.pages.collect import CollectPage
from explorer.pages.compare import ComparePage
from explorer.pages.curves import CurvesPage
from explorer.pages.lessons.page import LessonsPage
from explorer.pages.perception import PerceptionPage
from explorer.pages.plan import PlanPage
from explorer.pages.recovery import RecoveryPage
from explorer.pages.sorts import SortsPage

__all__ = [
    "AnswersPage",
    "CollectPage",
    "ComparePage",
    "CurvesPage",
    "LessonsPage",
    "PerceptionPage",
    "PlanPage",
    "RecoveryPage",
    "SortsPage",
]
