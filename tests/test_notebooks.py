"""The notebooks run from top to bottom, use only public names, and are saved clean."""

import ast
from importlib import import_module
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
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


@each_notebook
@pytest.mark.slow
def test_a_notebook_runs_and_every_cell_shows_something_readable(path, tmp_path, monkeypatch):
    for name in ("TMPDIR", "IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=300, startup_timeout=120).execute(cwd=tmp_path)
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    results = [output.data for output in outputs if output.output_type == "execute_result"]
    assert any("text/html" in result for result in results)
    assert not [result for result in results if " object at 0x" in result["text/plain"]]
