"""The former name of `explorer.experiments.pool`."""

from explorer.experiments.pool import _pool as _pool
from explorer.experiments.pool import on_another_core as on_another_core
from explorer.experiments.pool import run_tasks as run_tasks
from explorer.experiments.pool import warm_up_workers as warm_up_workers
