"""The notebooks run from top to bottom, use only public names, and are saved clean."""

import ast
import re
import shutil
from importlib import import_module
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
EXERCISES, SOLVED = (NOTEBOOKS[0].with_stem(f"6-exercises{end}") for end in ("", "-solved"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_notebooks_are_found():
    assert len(NOTEBOOKS) >= 4


@each_notebook
def test_a_notebook_is_saved_without_outputs_and_imports_only_public_names(path):
    for cell in code_cells(nbformat.read(path, 4)):
        assert not cell.outputs and cell.execution_count is None
        for node in ast.walk(ast.parse(cell.source)):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("explorer"):
                assert node.module.count(".") <= 1
                assert {alias.name for alias in node.names} <= set(import_module(node.module).__all__)


@pytest.mark.parametrize("path", sorted({*NOTEBOOKS} - {EXERCISES}), ids=lambda path: path.stem)
@pytest.mark.slow
def test_a_notebook_runs_shows_something_readable_and_leaves_no_file(path, tmp_path, monkeypatch):
    for name in ("TMPDIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(path, 4)
    folder = shutil.copytree(path.parent, tmp_path / "checkout" / "notebooks")
    before = set(folder.parent.rglob("*"))
    NotebookClient(notebook, timeout=300, startup_timeout=120).execute(cwd=folder)
    assert set(folder.parent.rglob("*")) == before
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    results = [output.data for output in outputs if output.output_type == "execute_result"]
    assert any("text/html" in result for result in results)
    assert not [result for result in results if " object at 0x" in result["text/plain"]]
    if path == SOLVED:
        assert outputs[-1].text == "6 of 6 tasks are solved.\n"


def test_the_solved_copy_differs_from_the_exercises_only_in_its_solutions():
    solution = re.compile(r"(# Your code goes here.\n).*?(\n\n\nsolved)", re.S)
    blanked = [solution.sub(r"\1    return ...\2", cell.source) for cell in nbformat.read(SOLVED, 4).cells]
    assert blanked == [cell.source for cell in nbformat.read(EXERCISES, 4).cells]


def test_the_unsolved_exercises_run_to_the_end(capsys, monkeypatch):
    monkeypatch.setattr("holoviews.extension", lambda *_, **__: None)  # there is no notebook to load it into
    exec("\n".join(cell.source for cell in code_cells(nbformat.read(EXERCISES, 4))), {})
    printed = capsys.readouterr().out
    assert printed.count("not solved yet") == 6 and "0 of 6 tasks" in printed
