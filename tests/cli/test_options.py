"""What several commands share: the encoding, and choices that come from the library's tables."""

from pathlib import Path

import pytest

from explorer.crowd.methods import CROWD_METHODS
from explorer.files.tasks.platforms import PLATFORMS
from explorer.perception import METHODS

FILES = {
    "answers.csv": "item_a,item_b,answer\nщи,борщ,1\nщи,чай,0\nборщ,квас,0\nчай,квас,1\n",
    "items.csv": "item,label\nщи,суп\nборщ,суп\nчай,питьё\nквас,питьё\n",
    "features.csv": "item,x\nщи,0\nборщ,1\nчай,8\nквас,9\n",
    "seeds.csv": "group,item\nсуп,щи\nпитьё,чай\n",
}


@pytest.mark.parametrize(
    "command",
    [
        "crowd answers.csv --k 2 --method spectral --items items.csv --truth items.csv",
        "next answers.csv --k 2 --count 2 --items items.csv",
        "perceive features.csv seeds.csv --truth items.csv",
        "plan items.csv --k 2 --budget 1 --tasks batch",
    ],
)
def test_commands_take_an_encoding(run, command):
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="cp1251")
    status, _, err = run(*command.split(), "--encoding", "cp1251")
    assert status == 0 and "'щи'" in err and "Windows-1252" not in err
    status, out, err = run(*command.split(), "--encoding", "ascii")
    assert status == 2 and "--encoding cp1251" in err
    status, out, err = run(*command.split(), "--encoding", "klingon")
    assert (status, out) == (2, "") and "Unknown encoding 'klingon'" in err


@pytest.mark.parametrize(
    ("command", "table"),
    [("crowd", CROWD_METHODS), ("sweep", CROWD_METHODS), ("next", PLATFORMS), ("plan", PLATFORMS)],
)
def test_help_lists_a_new_row_of_a_table(run, monkeypatch, command, table):
    monkeypatch.setitem(table, "brandnew", None)
    assert "brandnew" in run(command, "--help").out


def test_help_lists_the_perception_methods(run):
    text = "".join(run("perceive", "--help").out.split())
    assert all(method in text for method in METHODS)
