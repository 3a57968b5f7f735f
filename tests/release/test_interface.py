"""A program or a link that follows the manual of a release still works. record.py made the folders here."""

import inspect
import json
from importlib import import_module
from pathlib import Path

import pytest

from explorer.pages.shell import PAGES
from explorer.pages.url import apply_query
from tests.release import record

HERE = Path(__file__).parent


def recorded(kind):
    cases = [
        pytest.param(key, entry, id=f"{path.parent.name} {key}")
        for path in sorted(HERE.glob(f"*/{kind}.json"))
        for key, entry in json.loads(path.read_text(encoding="utf-8")).items()
    ]
    return pytest.mark.parametrize(("key", "released"), cases)


def assert_takes(function, released):
    """Every call that fitted the released arguments still binds to the same names, with the same defaults."""
    before, now = ([text.split(" ", 2) for text in each] for each in (released, record.arguments(function)))
    for position, (name, kind, default) in enumerate(before):
        if kind.startswith("VAR_"):
            assert kind in [each[1] for each in now]
            continue
        (current,) = [now[position]] if kind == "POSITIONAL_ONLY" else [e for e in now if e[0] == name]
        if kind != "KEYWORD_ONLY":
            assert now[position] is current and current[1] in (kind, "POSITIONAL_OR_KEYWORD"), name
        assert default in ("required", current[2]), name
    required = [name for name, kind, default in now if default == "required" and not kind.startswith("VAR_")]
    assert set(required) <= {name for name, *_ in before}


@recorded("names")
def test_public_names_keep_their_places_and_arguments(key, released):
    package, name = key.split(":")
    value = getattr(import_module(package), name)
    assert name in import_module(package).__all__
    if "holds" in released:
        assert set(released["holds"]) <= set(value)
        return
    assert_takes(value.__init__ if inspect.isclass(value) else value, released["arguments"])
    for member, arguments in released.get("members", {}).items():
        assert hasattr(value, member), member
        if (name, member) in (("LPE", "fit"), ("NPE", "fit")):
            # P and y have changed places. Both take perception vectors; see CHANGELOG.md.
            arguments = [{"P": "y", "y": "P"}.get(text[0], text[0]) + text[1:] for text in arguments]
        if arguments is not None:
            assert_takes(getattr(value, member), arguments)


@recorded("flags")
def test_commands_keep_their_flags(key, released):
    assert set(released) <= set(record.flags()[key])


@recorded("urls")
def test_links_keep_their_parameters_and_defaults(key, released):
    link = dict(zip(("page", "lesson"), key.split(), strict=False))
    for name, parameter in released.items():
        assert repr(PAGES[link["page"]].model_for(link).shareable()[name]) == parameter["default"], name
        for value in parameter["values"]:
            text = str(int(value) if isinstance(value, bool) else value)
            assert apply_query(PAGES[link["page"]].model_for(link), {name: text}) == []
