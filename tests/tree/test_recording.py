import gc
import itertools
import pickle

import networkx
import numpy as np
import pytest

import rankplat as rp
from rankplat.tree import Outcome, bound_curve, summarize
from support import oracle
from support.trees import NAMES, constrained_problems, lies_under, noisy, tree_of

pytestmark = pytest.mark.usefixtures("python_solver")
SOLVERS = ["bb", "dolls", "python"]


@pytest.mark.parametrize("solver", SOLVERS)
def test_tracing_changes_neither_the_answer_nor_the_node_count(solver):
    larger = [rp.Problem.from_profile(noisy(10)).constrained(rp.constraint("buckets", "3-4"))]
    for problem in [*constrained_problems(15), *larger * (solver != "python")]:
        plain, *traced = (
            rp.solve(problem, solver=solver, threads=1, trace=t) for t in (False, True, 9)
        )
        assert plain.tree is None
        for result in traced:
            assert (result.ranking, result.status) == (plain.ranking, plain.status)
            assert result.nodes == plain.nodes
            assert result.tree.steps == result.nodes or solver == "dolls"


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_feasible_ranking_is_a_leaf_or_lies_under_exactly_one_cut(solver):
    covered = 0
    for problem in constrained_problems(40, seed=1):
        tree, everything = tree_of(problem, solver=solver), oracle.bucket_orders(len(problem))
        feasible = everything[[problem.broken_by(ranks) is None for ranks in everything]]
        roots = [root for root in tree.roots if root.final]
        for root in roots:
            rankings = feasible[feasible.max(axis=1) == root.labels] if root.labels else feasible
            costs = oracle.costs_of(problem.ahead, problem.tie, rankings)
            ends = np.zeros(len(rankings), int)
            for node in tree.describe(tree.subtree(root.node)):
                under = lies_under(tree, node, rankings)
                assert (costs[under] >= tree.nodes["bound"][node.id]).all()
                assert node.outcome != "cut by constraint" or not under.any()
                ends += under & (node.outcome != "branched")
            assert (ends == 1).all()
            covered += len(rankings)
        labels = {root.labels for root in roots}
        # A bucket count may be ruled out by a bound alone, and then it holds nothing better.
        for ranks in feasible if 0 not in labels else []:
            assert ranks.max() in labels or problem.costs.cost(ranks) >= tree.best_cost
    assert covered > 500


@pytest.mark.parametrize("solver", SOLVERS)
def test_penalties_are_those_of_the_partial_rankings(solver):
    tree = tree_of(noisy(6), 3, solver=solver)
    for node in range(0, len(tree), 3):
        assert tree[node].penalty == tree.costs.penalty(tree.ranking(node).ranks)


@pytest.mark.parametrize("solver", ["bb", "dolls"])
@pytest.mark.parametrize("cap", [1, 60, 500])
def test_totals_past_the_cap_match_the_full_tree(solver, cap):
    profile = noisy(11 if solver == "bb" else 20)
    full, capped = (tree_of(profile, "3-4", solver=solver, trace=each) for each in (True, cap))
    capped.check()
    assert len(capped) <= max(cap, len(capped.roots)) < len(full) == capped.steps
    same = capped.nodes["step"]
    for field in ("bound", "item", "place", "outcome", "incumbent"):
        assert (capped.nodes[field] == full.nodes[field][same]).all()
    assert (capped.sizes == full.sizes[same]).all()
    whole, part = summarize(full), summarize(capped)
    assert (part.by_depth == whole.by_depth).all()
    assert part.reasons == whole.reasons
    assert [(each.step, each.cost) for each in part.incumbents] == [
        (each.step, each.cost) for each in whole.incumbents
    ]
    assert f"{capped.not_stored:,} nodes came past the cap" in repr(part)


def test_a_tree_that_just_fits_the_cap_is_stored_whole():
    steps = tree_of(noisy(20), 4, solver="dolls").steps
    assert tree_of(noisy(20), 4, solver="dolls", trace=steps).not_stored == 0


def test_earlier_searches_do_not_starve_the_last():
    def restart(problem, options, context):
        for _ in range(6):
            root = context.tree.root()
            for _ in range(300):
                context.tree.cut(root, 0, 0, 10**6)

    rp.register(rp.SolverSpec("restart", restart, tracing=True))
    tree = tree_of(noisy(4), solver="restart", trace=200)
    stored = [len(tree.subtree(root.node)) for root in tree.roots]
    assert [root.size for root in tree.roots] == [301] * 6
    assert (sum(stored), [root.final for root in tree.roots]) == (200, [False] * 5 + [True])
    assert stored[-1] > 140


def test_the_last_doll_is_not_starved():
    tree = tree_of(noisy(30), 4, solver="dolls", trace=2000)
    (last,) = (root for root in tree.roots if root.final)
    assert tree.steps - last.size > 2000
    assert len(tree.subtree(last.node)) >= min(last.size, 1400)


@pytest.mark.parametrize("offer_first", [True, False])
def test_python_leaves_that_improve_are_new_incumbents(offer_first):
    result = rp.solve(noisy(5), solver="python", options={"offer_first": offer_first}, trace=True)
    leaves = result.tree.nodes[result.tree.nodes["outcome"] == Outcome.NEW_INCUMBENT]
    costs = [gain.cost for gain in result.history[:-1]]
    assert len(costs) > 2
    assert leaves["bound"].tolist() == costs
    assert leaves["incumbent"][1:].tolist() == costs[:-1]
    assert [result.tree[each.node].bound for each in summarize(result).incumbents] == costs


@pytest.mark.parametrize("cap", [True, 300])
@pytest.mark.parametrize("work", [20_000, None])
def test_the_bound_curve_rises_and_never_passes_the_optimum_unproved(cap, work):
    optimum = rp.solve(noisy(11), 4).cost
    result = rp.solve(noisy(11), 4, solver="bb", trace=cap, work_limit=work)
    steps, bounds = bound_curve(result.tree, result.tree.roots[0])
    assert (np.diff(steps) > 0).all()
    assert (np.diff(bounds) > 0).all()
    assert bounds[0] == result.problem.costs.floor
    assert bounds[-1] == result.lower_bound <= optimum


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (lambda tree: tree.cut(5, 0, 0, 1), "5 is not an id"),
        (lambda tree: tree.cut(-7, 0, 0, 1), "-7 is not an id"),
        (lambda tree: tree.cut(tree.root(), "ash", 0, 1), "an item index"),
        (lambda tree: tree.cut(tree.root(), 0, 10**6, 1), "an item index"),
        (lambda tree: tree.cut(tree.root(), 0, 0, None), "a bound"),
        (lambda tree: tree.cut(tree.root(), 0, 0, float("nan")), "a bound"),
        (lambda tree: tree.cut(tree.root(), 0, 0, 1, by=3), "neither a constraint"),
        (lambda tree: tree.cut(tree.root(), 9, 0, 1), "cannot give item 9"),
        (lambda tree: tree.cut(tree.root(), 0, 1, 1), "item 0 place 1"),
        (lambda tree: tree.cut(tree.root(labels=2), 0, 0, 1), "item 0 place 0"),
        (lambda tree: tree.cut(tree.branch(tree.root(), 0, 0, 1), 0, 0, 1), "node 2 cannot"),
        (lambda tree: tree.root(labels=9), "0 to 4 labels"),
    ],
)
def test_a_wrong_call_is_laid_at_the_plugins_door(record, message):
    rp.register(rp.SolverSpec("wrong", lambda _, __, context: record(context.tree), tracing=True))
    with pytest.raises(rp.PluginError, match=message):
        rp.solve(noisy(4), solver="wrong", trace=True)


def test_bounds_may_be_fractions_numpy_numbers_or_infinite():
    def record(problem, options, context):
        root = context.tree.root(2.5, labels=3)
        for label, bound in enumerate([np.int64(2**60 + 1), np.float32(3.5), float("inf")], 1):
            context.tree.cut(root, np.int32(0), label, bound)

    rp.register(rp.SolverSpec("numbers", record, tracing=True))
    assert [node.bound for node in tree_of(noisy(4), solver="numbers")] == [3, 2**60 + 1, 4, None]


@pytest.mark.parametrize("trace", [0, -1, 1.5, "tree.trace", 10**12])
def test_a_bad_cap_is_refused(trace):
    with pytest.raises(rp.InputError, match="trace"):
        rp.solve(noisy(4), trace=trace)


def test_a_solver_that_cannot_trace_is_refused():
    with pytest.raises(rp.InputError, match=r"cannot record its search tree; these can: .*bb"):
        rp.solve(noisy(4), solver="borda", trace=True)


def test_auto_proves_the_same_cost_when_traced():
    for problem in constrained_problems(15):
        plain, traced = (rp.solve(problem, trace=trace) for trace in (False, True))
        assert (traced.status, traced.cost) == (plain.status, plain.cost)


def test_the_arrays_outlive_the_run_and_can_be_pickled():
    result = rp.solve(noisy(10), 4, solver="bb", trace=True)
    nodes, copy = result.tree.nodes, pickle.loads(pickle.dumps(result.tree))
    del result
    gc.collect()
    tree_of(noisy(10, seed=1), 4, solver="bb")
    assert (nodes == copy.nodes).all()


@pytest.mark.parametrize("solver", ["bb", "dolls"])
def test_the_graph_agrees_with_the_arrays(solver):
    tree = tree_of(noisy(7, names=NAMES), 3, solver=solver)
    graph = tree.to_networkx()
    assert len(graph) == len(tree)
    assert networkx.is_branching(graph)
    for node in range(0, len(tree), 7):
        assert graph.nodes[node] == tree[node]._asdict()
        assert len(networkx.descendants(graph, node)) + 1 == tree[node].size
        assert networkx.shortest_path(graph, tree.path(node)[0], node) == tree.path(node)
        assert list(graph[node]) == tree.children(node)
    top = summarize(tree).heaviest[-1].id
    assert set(tree.to_networkx(top)) == {top, *networkx.descendants(graph, top)}
    assert set(tree.to_networkx(top, depth=1)) == {top, *graph[top]}
    assert tree.to_networkx(top).nodes[top]["buckets"] == tree[top].buckets


@pytest.mark.parametrize("node", [-1, 10**9, "3", 1.0])
def test_an_unknown_node_is_refused(node):
    with pytest.raises(rp.InputError, match="there is no node"):
        tree_of(noisy(4), solver="bb").to_networkx(node)


def test_the_last_of_many_dolls_keeps_some_of_its_nodes():
    for items in itertools.count(600, 300):
        profile = rp.simulate.ratings(items, 3000)
        tree = tree_of(profile, 3, solver="dolls", work_limit=items * 200_000, trace=20_000)
        if tree.not_stored > 10 * len(tree):
            break
    assert all(len(tree.subtree(root.node)) > 1 for root in tree.roots if root.size > 1)
