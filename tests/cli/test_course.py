import json
import re
from pathlib import Path

import pytest
from markupsafe import Markup

from explorer.models import CompareModel
from explorer.pages.course import compare_page
from explorer.pages.lessons.catalogue import built_in

QUICK = ("course", "--out", "site", "--only", "query-worth", "--states", 12)
OWN = """import param
from explorer import InputError
from explorer.models import CompareModel
from explorer.pages.lessons import Finding, Lesson

class Own(Lesson):
    title, question, choices = "A </script> <b>title", "is it?", {"yes": "Yes", "no": "No"}
    full_page, random = ("compare", CompareModel), False
    x = param.Integer(1, bounds=(0, 2))

    def teach(self, progress):
        BODY
        return Finding(f"x is </script>{self.x}", "yes", "So it is.")
"""


def states(page):
    """Each state's settings and parts, read as the page's script reads them."""
    data = json.loads(re.search(r'id="states">(.*?)</script>', page.decode(), re.S)[1])
    for state in data["states"]:
        settings = {name: data["steps"][name][at] for name, at in state["at"].items()}
        yield (
            settings,
            {name: "".join(data["pieces"][at] for at in ats) for name, ats in state["parts"].items()},
        )


def files(folder="site"):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


@pytest.fixture
def own_lesson(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("lessons")
    monkeypatch.setenv("EXPLORER_LESSONS", str(folder))
    return lambda body, name="own": (folder / f"{name}.py").write_text(OWN.replace("BODY", body))


def test_each_state_is_the_apps_and_every_link_is_to_a_page(run, own_lesson):
    own_lesson("pass", "index#1")
    assert run(*QUICK, "--only", "index#1").status == 0
    site = files()
    assert site.keys() == {"index.html", "lesson-query-worth.html", "lesson-index#1.html"}
    links = {link for page in site.values() for link in re.findall(r'(?:href|src)="(.*?)"', page.decode())}
    assert links == {"data:,", "index.html", "lesson-query-worth.html", "lesson-index%231.html"}
    stored = list(states(site["lesson-query-worth.html"]))
    assert len(stored) > 5
    for settings, parts in stored:
        found = built_in()["query-worth"](
            **{name: json.loads(text) for name, text in settings.items()}
        ).result
        assert [key for key, html in parts.items() if "holds" in html] == [f"verdict:{found.answer}"]
        assert found.headline in parts["verdict:one"] and found.headline not in parts["verdict:"]
    stories = [Markup(parts["story"]).striptags() for _, parts in states(site["lesson-index#1.html"])]
    assert sorted(stories) == [f"x is </script>{x}" for x in range(3)]
    assert b"<b>title" not in b"".join(site.values())


def test_compare_has_the_apps_numbers(monkeypatch):
    few = {"model": ["tbm", "one-coin"], "p": [0.7], "q": [0.25], "zeta": [0.3], "r": [0.1], "k": [3]}
    monkeypatch.setattr(compare_page, "STEPS", few)
    (crowd, first), (coin, second) = states(compare_page.compare_page(None, lambda *_: None))
    assert crowd.keys() - coin.keys() == {"p", "q"} and coin.keys() - crowd.keys() == {"zeta"}
    assert CompareModel().result.headline in first["story"]
    assert CompareModel(model="one-coin").result.headline in second["story"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (
            "1 / self.x",
            "own: The lesson “A </script> <b>title” fails at x = 0, seed = 0. ZeroDivisionError at line 12",
        ),
        ("raise SystemExit(3)", "SystemExit at line 12"),
        ("raise InputError('Never.')", "fails at x = 1, seed = 0. Never."),
        ("return Finding('', 'maybe', '')", "'maybe' is none of its choices"),
        ("def (", "own.py was left out. SyntaxError"),
    ],
)
def test_a_failing_lesson_is_named_and_nothing_is_written(run, own_lesson, body, cause):
    own_lesson(body)
    outcome = run("course", "--out", "site")
    assert outcome.status == 2 and cause in outcome.err
    assert files(".") == {}


def test_settings_that_a_lesson_refuses_show_its_message(run, own_lesson):
    own_lesson("if not self.x: raise InputError('Not zero.')")
    assert run("course", "--out", "site", "--only", "own").status == 0
    refused = [
        at["x"] for at, parts in states(files()["lesson-own.html"]) if "Not zero." in parts.get("verdict", "")
    ]
    assert refused == ["0"]


def test_only_its_own_unchanged_pages_are_replaced_or_removed(run, own_lesson):
    own_lesson("pass")
    own = ("course", "--out", "site", "--only", "own")
    run(*QUICK)
    mine = {"notes.html": b"mine", "week-1.html": files()["lesson-query-worth.html"]}
    for name, content in mine.items():
        Path("site", name).write_bytes(content)
    assert "Removed" in run(*own).err
    assert files().keys() == {"index.html", "lesson-own.html", *mine} and mine.items() <= files().items()

    Path("site/index.html").write_bytes(files()["index.html"].replace(b"All lessons", b"Week 1"))
    before, outcome = files(), run(*QUICK)
    assert outcome.status == 2 and "index.html was not written by this command, or was changed" in outcome.err
    assert files() == before


def test_a_full_disk_leaves_the_earlier_site(run, own_lesson, monkeypatch):
    own_lesson("pass")
    run("course", "--out", "site", "--only", "own")
    before, write = files(), Path.write_bytes

    def until_the_index(path, content):
        if path.name == "index.html":
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", until_the_index)
    own_lesson("self.x = 0")
    for folder in ("site", "new"):
        assert "No space left" in run("course", "--out", folder, "--only", "own").err
    assert files() == before and [path.name for path in Path().iterdir()] == ["site"]


def test_a_bad_place_or_name_is_refused_before_any_work(run):
    Path("file").touch()
    for arguments, cause in (
        (["file"], "is a file"),
        (["no/site"], "does not exist"),
        (["site", "--only", "nope"], "query-worth"),
    ):
        outcome = run("course", "--out", *arguments)
        assert outcome.status == 2 and cause in outcome.err
