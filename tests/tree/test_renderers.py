import io
import shutil
import subprocess
from xml.etree import ElementTree

import networkx
import pytest

import rankplat as rp
from rankplat.tree import summarize
from support.trees import noisy, trap, tree_of

AWKWARD = ['<b>&amp;"x"', "back\\N", "\x1b[31m\x00", "</script>", "$\u732b$"]
SVG_TEXT = "{http://www.w3.org/2000/svg}text"


@pytest.fixture
def awkward():
    constraints = [rp.constraint("before", *AWKWARD[2:4])]
    return tree_of(noisy(5, names=AWKWARD), 3, constraints=constraints, solver="bb")


def texts_of(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).iter(SVG_TEXT)]


def test_the_summary_counts_what_the_nodes_say(awkward):
    summary = summarize(awkward)
    reasons = [node.reason for node in awkward]
    assert summary.reasons == {name: reasons.count(name) for name in reasons if name}
    assert len(summary.reasons) == 3
    for depth, row in enumerate(summary.by_depth):
        assert row.sum() == sum(node.depth == depth for node in awkward)
    assert summarize(awkward, 2).nodes == awkward[2].size
    assert "\x1b" not in rp.render(awkward) + repr(rp.explain(awkward)) + repr(
        summarize(awkward, 5)
    )


def test_svg_has_a_row_for_each_node_and_keeps_names_as_text(awkward):
    texts = texts_of(rp.render(awkward, format="svg"))
    assert len(texts) == len(awkward) + 1
    assert all(any(name in text for text in texts) for name in (AWKWARD[0], AWKWARD[3]))


def test_graphviz_reads_the_dot_file_and_keeps_names_as_text(awkward):
    if shutil.which("dot") is None:
        pytest.skip("needs Graphviz")
    source = rp.render(awkward, format="dot").encode()
    drawn = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True).stdout
    assert drawn.count(b'class="edge"') == len(awkward) - 1
    assert all(any(name in text for text in texts_of(drawn)) for name in AWKWARD[:2])


def test_graphml_holds_the_graph(awkward):
    graph = networkx.read_graphml(io.BytesIO(rp.render(awkward, format="graphml")), int)
    assert set(graph.edges) == set(awkward.to_networkx().edges)
    assert [graph.nodes[node.id]["bound"] for node in awkward] == [node.bound for node in awkward]
    assert graph.nodes[1].keys() == {*awkward[1]._fields, "ranking"} - {"id", "buckets"} - {
        name for name, value in awkward[1]._asdict().items() if value is None
    }
    assert AWKWARD[0] in graph.nodes[rp.explain(awkward).node.id]["ranking"]


def test_a_large_tree_is_refused_by_svg_until_a_part_is_chosen():
    tree = tree_of(noisy(11), 4, solver="bb")
    with pytest.raises(rp.InputError, match="--node and --depth"):
        rp.render(tree, format="svg")
    texts = texts_of(rp.render(tree.focused(node=1, depth=1), format="svg"))
    assert len(texts) == 5
    assert f"{tree[2].size - 1:,} more nodes" in texts[2]


@pytest.mark.usefixtures("python_solver")
def test_a_picture_flags_the_fault_of_the_ranking_in_focus():
    profile, optimum = trap()
    tree = tree_of(profile, solver="python", options={"fault": "bound too high"})
    found = rp.explain(tree, optimum)
    svg = rp.render(tree.focused(ranking=found.ranking), format="svg")
    assert f"(node {found.faulty.id}): FAULT" in svg


@pytest.mark.parametrize("file_format", ["txt", "html", "svg", "dot", "graphml"])
def test_an_empty_tree_renders(file_format, own_registry, tmp_path):
    rp.register(rp.SolverSpec("none", lambda *_: [1, 2, 3], tracing=True))
    tree_of(noisy(3), solver="none").save(tmp_path / "a.trace")
    tree = rp.load_tree(tmp_path / "a.trace")
    assert rp.explain(tree).verdict == "not searched"
    assert "none" in str(rp.render(tree, format=file_format)) or file_format == "dot"


def test_a_comparison_shows_depths_reasons_and_incumbents():
    trees = [tree_of(noisy(9), 3, solver=solver) for solver in ("bb", "dolls")]
    comparison = rp.compare_trees(*trees)
    assert comparison.names == ("bb", "dolls")
    assert comparison.by_depth.sum(axis=0).tolist() == [tree.steps for tree in trees]
    assert comparison.reasons["bound"] == tuple(summarize(tree).reasons["bound"] for tree in trees)
    last = repr(comparison).splitlines()[-1].split()
    assert (last[0], last.count("step")) == (str(trees[0].best_cost), 2)
    texts = texts_of(rp.render(comparison, format="svg"))
    assert f"bb: {trees[0].steps:,} nodes, optimal" in texts
    assert not any("$" in text for text in texts)


def test_trees_of_different_problems_are_not_compared():
    tree = tree_of(noisy(5), solver="bb")
    for other, message in [(noisy(6), "items differ"), (noisy(5, seed=1), "costs differ")]:
        with pytest.raises(rp.InputError, match=message):
            rp.compare_trees(tree, tree_of(other, solver="bb"))
