import pytest

from explorer.collect.store import Store
from tests.browser.harness import Visitor, chromium, find_chromium, serving
from tests.needs import unavailable


@pytest.fixture(scope="session", autouse=True)
def chromium_is_installed():
    if not find_chromium():
        unavailable("no Chromium on PATH or in EXPLORER_CHROMIUM")


# Playwright keeps an event loop running while it is open, which other tests must not meet.
@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with serving(env={"EXPLORER_DATA_DIR": str(folder)}) as process:
        process.store = Store(folder)
        yield process


@pytest.fixture
def visit(browser, server):
    """Makes visitors. None of them may see a script error or an outside request, nor the server a traceback."""
    visitors, earlier = [], len(server.log())

    def make(url=server.url, **options):
        visitors.append(Visitor(browser, url, **options))
        return visitors[-1]

    yield make
    problems = [problem for visitor in visitors for problem in visitor.problems]
    for visitor in visitors:
        visitor.context.close()
    assert problems == []
    assert "Traceback" not in server.log()[earlier:]


@pytest.fixture
def visitor(visit):
    return visit()
