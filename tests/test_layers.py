"""What an import really loads. The order of the layers is checked by `lint-imports`."""

import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import pytest

INTERFACE = {"panel", "bokeh", "holoviews"}


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("explorer.crowd, explorer.files, explorer.metrics", {*INTERFACE, "cvxpy", "numba", "torch"}),
        ("explorer.models, explorer.experiments, explorer.datasets", INTERFACE),
        ("explorer", {*INTERFACE, "numpy", "pandas"}),
        ("explorer.cli", {*INTERFACE, "cvxpy", "numpy", "pandas"}),
    ],
)
def test_imports_stay_light(modules, unwanted):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not unwanted & set(loaded.split())


def test_no_imports_go_in_a_circle():
    """Imports inside functions, and those for type checking, count too."""
    graph = grimp.build_graph("explorer", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
