"""A tree as a file for graph tools."""

import io
from typing import Any

import networkx

import rankplat as rp
from rankplat.tree import Tree
from rankplat.tree.words import partial_ranking
from rankplat_plugins.renderers.tree import style

MAX_FILE_NODES = 200_000


def focused_graph(tree: Tree, node: int | None, most: int, what: str) -> Any:
    """The graph of the subtree in focus, refused before it is built if it is too large."""
    ids = slice(None) if node is None else tree.subtree(node)
    depths = tree.derived["depth"][ids]
    levels = depths - depths[:1]
    count = len(levels) if tree.focus.depth is None else int((levels <= tree.focus.depth).sum())
    if count > most:
        raise rp.InputError(
            f"{what} holds {most:,} nodes, not {count:,}; write .html, or choose a part with "
            "--node and --depth (tree.focused in Python)"
        )
    return tree.to_networkx(node, tree.focus.depth)


def tree_dot(tree: Tree) -> str:
    graph = focused_graph(tree, tree.focus.node, MAX_FILE_NODES, "a DOT file")
    path, faulty = style.followed(tree)
    lines = [
        "digraph search {",
        "  rankdir=LR; ordering=out; nodesep=0.1;",
        '  node [shape=box, style=rounded, fontname="Helvetica", fontsize=10];',
    ]
    for node, facts in graph.nodes.items():
        texts = f"{node}: {facts['decision']}", style.remark(facts, style.hidden_below(graph, node))
        label = "\\n".join(map(_dot_text, texts))
        colour = style.FAULT_COLOUR if node == faulty else style.COLOURS[facts["outcome"]]
        width = ", penwidth=3" if node in path else ""
        lines.append(f'  {node} [label="{label}", color="{colour}"{width}];')
    lines += [f"  {parent} -> {child};" for parent, child in graph.edges]
    return "\n".join([*lines, "}", ""])


def _dot_text(text: str) -> str:
    # Graphviz reads backslash escapes and HTML entities in a label.
    return style.xml_text(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def tree_graphml(tree: Tree) -> bytes:
    graph = focused_graph(tree, tree.focus.node, MAX_FILE_NODES, "a GraphML file")
    graph.graph["solver"] = style.xml_text(tree.solver)
    for facts in graph.nodes.values():
        # GraphML has no lists and no nulls, and the id is the node's own.
        facts["ranking"] = partial_ranking(facts.pop("buckets"))
        for name, value in list(facts.items()):
            if value is None or name == "id":
                del facts[name]
            elif isinstance(value, str):
                facts[name] = style.xml_text(value)
    output = io.BytesIO()
    networkx.write_graphml_xml(graph, output, named_key_ids=True, infer_numeric_types=True)
    return output.getvalue()
