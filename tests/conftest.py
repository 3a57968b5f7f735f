import gc
import os
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.needs import unavailable


def pytest_collection_finish():
    """The libraries and the tests themselves stay to the end, so no collection needs to go through them."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def real_data():
    """The folder of real answers and perception cases, which the project may not redistribute."""
    folder = os.environ.get("EXPLORER_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        unavailable("real data: set EXPLORER_TEST_DATA to the folder that holds crowd/ and perception/")
    return Path(folder)


@pytest.fixture(autouse=True)
def pretrained_models(request):
    """Tests marked `encoders` need the extra, and get a cache of vectors of their own."""
    if request.node.get_closest_marker("encoders"):
        if not find_spec("sentence_transformers"):
            unavailable('real models: pip install -e ".[encoders]"')
        folder = request.getfixturevalue("tmp_path") / ".cache"
        request.getfixturevalue("monkeypatch").setenv("EXPLORER_CACHE_DIR", str(folder))
