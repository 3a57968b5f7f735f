from pathlib import Path

import pytest

from explorer.core import InputError
from explorer.projects import Project
from explorer.projects.keeper import add_project
from explorer.projects.store import Shelf


def test_the_hosts_files_are_kept_when_visitors_have_filled_the_server(tmp_path, monkeypatch):
    dogs = Project.open(Path(__file__).parents[1] / "release/62c74de/dogs.zip")
    visitor, host = Shelf("visitor", tmp_path), Shelf("host", tmp_path, is_host=lambda: True)
    begun = visitor.create()
    monkeypatch.setenv("EXPLORER_PROJECTS_MB", "0")
    with pytest.raises(InputError, match="used up"):
        visitor.write(begun, dogs.contents())
    kept = host.load(add_project(host, dogs)).project
    assert kept.batches.keys() == dogs.batches.keys() != set()
    for key, batch in dogs.batches.items():
        assert kept.batches[key].answers.to_frame().equals(batch.answers.to_frame())
    assert visitor.warnings(visitor.entries()) and not host.warnings(host.entries())
