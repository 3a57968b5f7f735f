"""The manual's examples run, its links resolve, and its lists of names and commands are complete."""

import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

from explorer.cli import commands, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = (
    "data crowd analysis perception encoders files experiments datasets metrics models projects "
    "pages pages.lessons plots"
)
PACKAGES = ["explorer", *(f"explorer.{name}" for name in PUBLIC.split())]
NOT_RUN = ("serve", "reproduce", "course")  # one never ends and the others take minutes; tests/cli has all
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def text(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return [code for kind, code in FENCE.findall(text(page)) if kind == language]


def prose(page):
    return FENCE.sub("", text(page))


def command_lines(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    split = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("cluster-explorer ")]
    return [arguments for arguments in split if arguments[0] not in NOT_RUN]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def each_page(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.stem)


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """A clone's samples, and the files that the examples call the reader's own."""
    samples = shutil.copytree(ROOT / "assets" / "samples", tmp_path / "assets" / "samples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EXPLORER_DATA_DIR", str(tmp_path / "data"))
    pd.read_csv(samples / "truth.csv")[["item"]].to_csv("items.csv", index=False)
    shutil.copy(samples / "triangles.csv", "results1.csv")
    shutil.copy(samples / "pairs.csv", "results2.csv")
    Path("results.csv").write_text("probe1,reference1,verdict1\na,b,same\nb,c,different\n")


@each_page(page for page in PAGES if blocks(page, "python"))
def test_python_examples_run(page, readers_folder):
    names = {"__name__": "example"}  # a later block may use what an earlier one imported
    for number, code in enumerate(blocks(page, "python"), 1):
        exec(compile(code, f"{page.name}, example {number}", "exec"), names)


@pytest.mark.slow
@each_page(page for page in PAGES if command_lines(page))
def test_command_examples_succeed(page, readers_folder, capfd):
    for arguments in command_lines(page):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        printed = capfd.readouterr()
        assert stop.value.code == 0, (arguments, printed.err)
        if "--out" in arguments:
            assert Path(arguments[arguments.index("--out") + 1]).stat().st_size


@each_page([*PAGES, ROOT / "CONTRIBUTING.md"])
def test_relative_links_resolve(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page_of_the_manual():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text(PAGES[0])] == []


def test_the_api_page_lists_exactly_the_public_names():
    _, *sections = re.split(r"^## `(.*)`$", text(ROOT / "docs" / "api.md"), flags=re.M)
    listed = {
        package: sorted(re.findall(r"^\| `(\w+)` \|", body, re.M))
        for package, body in zip(sections[::2], sections[1::2], strict=True)
    }
    listed["explorer"] = sorted(re.findall(r"`ex\.(\w+)`", sections[1]))
    public = {package: set(import_module(package).__all__) for package in PACKAGES}
    public["explorer"] -= set(PUBLIC.split())
    assert listed == {package: sorted(names) for package, names in public.items()}


def test_every_command_has_a_section():
    assert anchors(ROOT / "docs" / "commands.md") == {"commands", *commands.commands}
