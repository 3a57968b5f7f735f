import pytest

from explorer.collect.participation import Participation
from explorer.collect.records import Item, Setup
from explorer.collect.store import Store


@pytest.fixture
def begin(tmp_path):
    """Starts a study of texts whose first letter is their kind."""
    store = Store(tmp_path)

    def begin(n=12, labelled=True, **setup):
        items = [Item(f"id{i}", "abc"[i % 3] + str(i), label="abc"[i % 3] * labelled) for i in range(n)]
        return store, store.create(Setup(**setup), items), Participation(store)

    yield begin
    store.database.close()
