"""A page that has a say in where and when its model's job runs."""

from collections.abc import Callable
from typing import Any

from explorer.models.base import Job
from explorer.pages.page import Page
from explorer.server.runner import LatestWins


class ScheduledPage(Page):
    def compute(self) -> None:
        if not isinstance(self._runner, _WrappingRunner):
            self._runner = _WrappingRunner(self._scheduled, self._on_update, None, self.slots)
        super().compute()

    def _scheduled(self, job: Job) -> Job:
        """What to run in place of the model's job."""
        raise NotImplementedError


class _WrappingRunner(LatestWins):
    def __init__(self, wrap: Callable[[Job], Job], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._wrap = wrap

    def submit(self, job: Job) -> None:
        super().submit(self._wrap(job))
