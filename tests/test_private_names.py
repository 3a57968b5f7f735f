"""The app uses Panel and the libraries under it through their public interfaces, and replaces nothing in them."""

import ast
import re
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LIBRARIES = ("panel", "bokeh", "param", "tornado", "panel_material_ui")
EXEMPT = ROOT / "explorer/server/private_api.py"
# Public despite the underscore: four in Panel's manual for authors of components, IPython's display hook, os._exit.
DOCUMENTED = {"_esm", "_stylesheets", "_send_msg", "_handle_msg", "_repr_html_", "_exit"}


def is_private(name):
    return bool(re.fullmatch(r"_[A-Za-z]\w*", name)) and name not in DOCUMENTED


@cache
def private_names_of_libraries():
    folders = [Path(find_spec(library).origin).parent for library in LIBRARIES]
    sources = (path for folder in folders for path in folder.rglob("*.py") if "tests" not in path.parts)
    definition = re.compile(r"(?:def |class |\.)(_\w+)|^ *+(_\w+) *[:=]", re.MULTILINE)
    found = (definition.findall(path.read_text(encoding="utf-8")) for path in sources)
    return {name for pairs in found for pair in pairs for name in pair if is_private(name)}


@cache
def parsed(module):
    return ast.parse(Path(import_module(module).__file__).read_text(encoding="utf-8"))


@cache
def inherited_names(cls):
    """What a class gets from the libraries: the attributes of their classes, and those that their methods set."""
    names = set()
    for base in cls.__mro__:
        if base.__module__.partition(".")[0] in LIBRARIES:
            names |= vars(base).keys()
            for node in ast.walk(parsed(base.__module__)):
                if isinstance(node, ast.ClassDef) and node.name == base.__name__:
                    names |= {name for name, _ in own_names(node)}
    return names


def is_own(node):
    """Whether an expression is `self`, `cls`, `super()` or `type(self)`."""
    return ast.unparse(node) in ("self", "cls", "super()", "type(self)")


def own_names(class_node):
    for statement in class_node.body:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
            yield statement.name, statement.lineno
        for target in getattr(statement, "targets", [getattr(statement, "target", None)]):
            if isinstance(target, ast.Name):
                yield target.id, target.lineno
    for node in ast.walk(class_node):
        if isinstance(node, ast.Attribute) and is_own(node.value):
            yield node.attr, node.lineno


def imported_from_libraries(tree):
    """The dotted name behind each local name that an import of a library binds."""
    names = {}
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            dotted = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
            if dotted.partition(".")[0] in LIBRARIES:
                names[alias.asname or alias.name.partition(".")[0]] = dotted
    return names


def private_uses(tree, namespace):
    """`namespace()` gives the globals of the module, in which the bases of its classes are looked up."""
    imported = imported_from_libraries(tree)
    for dotted in imported.values():
        if any(map(is_private, dotted.split("."))):
            yield dotted
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    defined_here = {name for node in classes for name, _ in own_names(node)}
    for node in ast.walk(tree):
        match node:
            case (
                ast.Attribute(value=owner, attr=name)
                | ast.Call(
                    func=ast.Name(id="getattr" | "setattr" | "hasattr" | "delattr"),
                    args=[owner, ast.Constant(value=str(name)), *_],
                )
            ) if is_private(name) and not is_own(owner):
                of_library = ast.unparse(owner).partition(".")[0] in imported
                if of_library or name in private_names_of_libraries() - defined_here:
                    yield f"{name}, line {node.lineno}"
    for node in classes:
        bases = [eval(ast.unparse(base), namespace()) for base in node.bases]
        inherited = {name for base in bases if isinstance(base, type) for name in inherited_names(base)}
        yield from (
            f"{name}, line {line}" for name, line in own_names(node) if is_private(name) and name in inherited
        )


def patches(tree):
    """Assignments to anything in a library but its settings, and searches of the heap."""
    imported = imported_from_libraries(tree)
    for node in ast.walk(tree):
        match node:
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del(), value=owner)
                | ast.Call(func=ast.Name(id="setattr") | ast.Attribute(attr="__setattr__"), args=[owner, *_])
            ):
                path = ast.unparse(owner).split(".")
                if path[0] in imported and path[-1] != "config":
                    yield f"{ast.unparse(node)}, line {node.lineno}"
            case ast.Attribute(attr="get_objects" | "get_referrers"):
                yield f"{ast.unparse(node)}, line {node.lineno}"


def test_no_private_name_is_used_and_nothing_is_replaced():
    found = []
    for path in sorted([*ROOT.glob("explorer/**/*.py"), *ROOT.glob("apps/*.py")]):
        tree, place = ast.parse(path.read_text(encoding="utf-8")), path.relative_to(ROOT)
        module = ".".join(place.with_suffix("").parts).removesuffix(".__init__")
        uses = [] if path == EXEMPT else private_uses(tree, lambda name=module: vars(import_module(name)))
        found += [f"{place}: {use}" for use in [*uses, *patches(tree)]]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    "code",
    [
        "from panel.io.document import _WRITE_BLOCK",
        "pn.state._connected",
        "getattr(pn.state, '_gone_in_this_version', None)",
        "def count(pane): return len(pane._models)",
        "class Pane(pn.pane.HTML):\n def _transform_object(self, text): pass",
        "class Quick(pn.custom.JSComponent):\n _debounce = 1",
        "class Shown(pn.Row):\n def is_shown(self): return bool(self._models)",
        "pn.io.document.hold = None",
        "setattr(pn.Row, 'select', None)",
        "import gc; gc.get_objects()",
    ],
)
def test_the_check_sees(code):
    tree = ast.parse(f"import panel as pn\n{code}")
    assert [*private_uses(tree, lambda: {"pn": import_module("panel")}), *patches(tree)]
