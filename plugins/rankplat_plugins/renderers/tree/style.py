"""What every drawing of a tree shares."""

from typing import Any

from rankplat.text import counted, number, printable
from rankplat.tree import Outcome, Tree, explain
from rankplat.tree.words import bound

COLOURS = dict(
    zip(map(str, Outcome), ("#4c6a92", "#d9603b", "#8e5bb5", "#8fb98b", "#12914f"), strict=True)
)
FAULT_COLOUR = "#d40f3c"
PATH_COLOUR = "#e0a100"


def xml_text(text: str) -> str:
    """Text without the characters that XML cannot hold."""
    return printable(text).replace("\ufffe", "\\ufffe").replace("\uffff", "\\uffff")


def remark(node: dict[str, Any], hidden: int) -> str:
    """A node's numbers and fate. `hidden` nodes below it are not drawn."""
    if node["outcome"] in ("leaf", "new incumbent"):
        return f"{node['outcome']}, cost {number(node['bound'])}"
    if node["outcome"] == "cut by constraint":
        return f"cut by {node['reason']}"
    claim = f"bound {bound(node['bound'])}"
    if node["outcome"] == "cut by bound":
        return f"cut: {claim}, incumbent {number(node['incumbent'])}"
    return f"{claim}, {counted(hidden, 'more node')}" if hidden else claim


def hidden_below(graph: Any, node: int) -> int:
    drawn = sum(graph.nodes[child]["size"] for child in graph[node])
    return int(graph.nodes[node]["size"] - 1 - drawn)


def followed(tree: Tree) -> tuple[set[int], int | None]:
    """The nodes above the ranking in focus, and the faulty one among them."""
    if tree.focus.ranking is None:
        return set(), None
    found = explain(tree, tree.focus.ranking)
    return {node.id for node in found.path}, None if found.faulty is None else found.faulty.id
