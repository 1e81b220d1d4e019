"""No module imports itself by way of others. `lint-imports` holds the layers; this holds what lies inside each."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import symbolic


def imported(node):
    """Also inside functions, but not what is named only in annotations."""
    if isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from imported(child)


def check_order(sources):
    graph = {
        module: {name if name in sources else name.rpartition(".")[0] for name in imported(ast.parse(source))}
        for module, source in sources.items()
    }
    TopologicalSorter(graph).prepare()


def test_there_is_no_import_cycle():
    root = Path(symbolic.__file__).parents[1]
    files = {".".join(path.relative_to(root).with_suffix("").parts): path for path in root.glob("symbolic/**/*.py")}
    check_order({name.removesuffix(".__init__"): path.read_text(encoding="utf-8") for name, path in files.items()})


def test_a_cycle_through_a_function_is_found():
    with pytest.raises(CycleError):
        check_order({"p.a": "from p import b", "p.b": "def late():\n    from p.a import thing"})
