"""The former place of `explorer.server.runner`."""

from explorer.experiments.pool import is_crowded as is_crowded
from explorer.server.runner import LONG_JOBS as LONG_JOBS
from explorer.server.runner import Schedule as Schedule
