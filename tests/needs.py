import os

import pytest


def unavailable(reason):
    """Skip a test whose program, model or data is missing. CI has them all, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
