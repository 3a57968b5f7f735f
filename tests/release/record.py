"""Record what a release offers and stores. With its clone installed: python tests/release/record.py FOLDER"""

import inspect
import json
import re
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import click
import param

import explorer

PLAIN = (bool, int, float, str, type(None))


def arguments(function):
    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        return repr(value) if isinstance(value, PLAIN) else "optional"

    found = inspect.signature(function).parameters.values()
    return [f"{each.name} {each.kind.name} {default(each.default)}" for each in found]


@cache
def manual():
    """The words that the installed release's user manual sets as code."""
    root = Path(explorer.__file__).parents[1]
    pages = [root / "README.md", *(page for page in root.glob("docs/*.md") if page.stem != "code-map")]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    return set(re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`[^`]+`", text, re.S))))


def members(cls):
    """The attributes of a class that the manual names, with the arguments of those that are methods."""
    ours = [base for base in cls.__mro__ if base.__module__.startswith("explorer")]
    names = sorted({name for base in ours for name in vars(base)} & manual())
    found = {name: getattr(cls, name, None) for name in names}
    methods = {name for name, each in found.items() if inspect.isfunction(each) or inspect.ismethod(each)}
    return {name: arguments(each) if name in methods else None for name, each in found.items()}


def describe(value):
    if not callable(value):
        return {"holds": list(value)}
    if not inspect.isclass(value):
        return {"arguments": arguments(value)}
    return {"arguments": arguments(value.__init__), "members": members(value)}


def public_names():
    api = (Path(explorer.__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
    modules = map(import_module, re.findall(r"^## `(.*)`$", api, re.M))
    return {f"{m.__name__}:{name}": describe(getattr(m, name)) for m in modules for name in m.__all__}


def flags():
    from explorer.cli import commands

    def spelled(parameter):
        if isinstance(parameter, click.Argument):
            return [f"argument nargs={parameter.nargs}"]
        return [
            f"{flag} flag={parameter.is_flag} multiple={parameter.multiple}"
            for flag in parameter.opts + parameter.secondary_opts
        ]

    return {
        name: [flag for parameter in command.params for flag in spelled(parameter)]
        for name, command in commands.commands.items()
    }


def url_parameters():
    """For each page and lesson, the values of each parameter that a link must still be able to set."""
    from explorer.pages.lessons.catalogue import built_in
    from explorer.pages.shell import PAGES

    def values(parameter):
        if isinstance(parameter, param.Selector):
            return [choice for choice in parameter.objects if choice != "upload"]
        if isinstance(parameter, param.Number):
            return [bound for bound in parameter.bounds or () if bound is not None]
        return [True, False] if isinstance(parameter, param.Boolean) else []

    links = [{"page": slug} for slug in PAGES] + [{"page": "lessons", "lesson": name} for name in built_in()]
    models = {" ".join(link.values()): PAGES[link["page"]].model_for(link) for link in links}
    return {
        page: {
            name: {"default": repr(default), "values": values(model.param[name])}
            for name, default in model.shareable().items()
            if name in manual()
        }
        for page, model in models.items()
    }


def stored_studies(folder):
    """Write a studies.sqlite with every kind of row, and return what it holds."""
    from explorer.collect.participation import Participation
    from explorer.collect.records import Item, Setup
    from explorer.collect.store import Store
    from explorer.datasets.study_items import make_shape_items

    store = Store(folder)
    people = Participation(store)
    texts = [Item(f"00{number}", text) for number, text in enumerate(["café", "=1+1", "<b>чай</b>", "茶"])]
    studies = []
    for setup, items in (
        (Setup("Shapes", k=2, seed=3), make_shape_items(6, 2)),
        (Setup("Drinks", "Alike?", "pairs", adaptive=True), texts),
    ):
        study = store.create(setup, items)
        tokens = [people.join(study.join_code) for _ in range(2)]
        for token in tokens:
            for step in range(4):
                turn = people.turn(token)
                answer = ("llm" if step % 2 else "lmj")[: len(turn.items)] if step else None
                people.answer(token, turn.id, answer, seconds=1.5 + step)
        store.pause(study.id, paused=items is texts)
        studies.append(study_contents(store, study.id) | {"tokens": tokens})
    store.database.close()
    return studies


def study_contents(store, key):
    from hashlib import sha256

    study, collected = store.study(key), store.collected(key)
    setup = ("title", "question", "kind", "adaptive", "k", "source", "seed")
    return {
        **{name: getattr(study, name) for name in ("id", "paused", "created", "join_code", "secret")},
        "setup": {name: getattr(study.setup, name) for name in setup},
        "items": [[i.name, i.text, i.label, sha256(i.image or b"").hexdigest()] for i in store.items(key)],
        "answers": collected.answers.to_frame().to_numpy().tolist(),
        "times": collected.times.tolist(),
        "people": collected.people,
        "skipped": collected.skipped,
    }


if __name__ == "__main__":
    target = Path(sys.argv[1])
    records = {"names": public_names(), "flags": flags(), "urls": url_parameters()}
    for kind, record in (records | {"studies": stored_studies(target)}).items():
        entries = record if isinstance(record, dict) else {study["id"]: study for study in record}
        lines = (f"{json.dumps(key)}: {json.dumps(entry)}" for key, entry in entries.items())
        (target / f"{kind}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
