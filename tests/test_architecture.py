"""Imports point only down the floors, and built-in plugins use only what outsiders can."""

import ast
from importlib.util import resolve_name

import pytest

from support.inputs import ROOT

# From the ground up. The parts of a floor know nothing of each other, except on the ground.
FLOORS = [
    {"errors", "limits", "machine", "text", "files", "progress", "drawing"},
    {"kernels"},
    {"model"},
    {"host", "readers", "simulate"},
    {"solving"},
    {"harness", "stats", "toplists", "tree", "authoring"},
    {"__init__"},
    {"cli"},
    {"__main__"},
]
FLOOR_OF = {part: floor for floor, parts in enumerate(FLOORS) for part in parts}
NOT_FOR_PLUGINS = {"host", "cli", "solving"}


def modules(folder, package):
    for path in sorted((folder / package).rglob("*.py")):
        yield ".".join(path.relative_to(folder).with_suffix("").parts), path.read_text()


def imported(module, source):
    """Every dotted name that the module imports, or reaches through `import rankplat`."""
    nodes, aliases = list(ast.walk(ast.parse(source))), set()
    for node in nodes:
        if isinstance(node, ast.Import):
            aliases |= {each.asname or each.name for each in node.names if each.name == "rankplat"}
            yield from (each.name for each in node.names if each.name != "rankplat")
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            yield from (f"{base}.{each.name}" for each in node.names)
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in aliases:
            yield f"rankplat.{node.attr}"


def private(name):
    return name.startswith("_") and not name.endswith("__")


def upward_imports(module, source):
    """A package's own facts, such as its version or its folder, are open to every floor."""
    own = module.split(".")[1]
    for name in imported(module, source):
        top, part, *rest = *name.split("."), ""
        touches_c = top == "cffi" or (part == "kernels" and any(map(private, rest)))
        if (top == "rankplat_plugins" and part) or (touches_c and own != "kernels"):
            yield name
        elif top == "rankplat" and part != own and not part.endswith("__"):
            floor = FLOOR_OF.get(part, FLOOR_OF["__init__"])
            if floor > FLOOR_OF[own] or floor == FLOOR_OF[own] > 0:
                yield name


def private_uses(module, source):
    for name in imported(module, source):
        top, *rest = name.split(".")
        if top == "cffi" or (
            top == "rankplat" and (rest[0] in NOT_FOR_PLUGINS or any(map(private, rest)))
        ):
            yield name
    named_tuple_methods = {"_asdict", "_replace", "_fields", "_make"}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute) and private(node.attr):
            own = getattr(node.value, "id", None) in ("self", "cls")
            if not own and node.attr not in named_tuple_methods:
                yield ast.unparse(node)


def faults(find, folder, package):
    return [f"{name}: {use}" for name, text in modules(folder, package) for use in find(name, text)]


def test_imports_point_only_down():
    assert faults(upward_imports, ROOT, "rankplat") == []


def test_built_in_plugins_use_only_public_names():
    assert faults(private_uses, ROOT / "plugins", "rankplat_plugins") == []


@pytest.mark.parametrize(
    ("find", "module", "source"),
    [
        (upward_imports, "rankplat.model.x", "def f():\n from rankplat.host import specs"),
        (upward_imports, "rankplat.stats.x", "from ..harness import compare"),
        (upward_imports, "rankplat.stats.x", "import rankplat as rp\nrp.solve"),
        (upward_imports, "rankplat.model.x", "from rankplat.kernels._bridge import lib"),
        (upward_imports, "rankplat.stats.x", "from rankplat_plugins.solvers import bb"),
        (private_uses, "rankplat_plugins.x", "from rankplat.host.registry import registry"),
        (private_uses, "rankplat_plugins.x", "from rankplat.kernels import _bridge"),
        (private_uses, "rankplat_plugins.x", "context.search._call(f)"),
    ],
)
def test_these_tests_see_a_breach(find, module, source):
    assert list(find(module, source))
