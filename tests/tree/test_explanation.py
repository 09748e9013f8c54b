import numpy as np
import pytest

import rankplat as rp
from support import oracle
from support.constraints import Near
from support.trees import NAMES, constrained_problems, lies_under, noisy, trap, tree_of

pytestmark = pytest.mark.usefixtures("python_solver")


@pytest.mark.parametrize("solver", ["bb", "dolls", "python"])
def test_sound_solvers_are_never_blamed_and_paths_end_above_the_ranking(solver):
    rng, verdicts = np.random.default_rng(0), set()
    for problem in constrained_problems(30, seed=2):
        tree = tree_of(problem, solver=solver)
        for ranks in [*rng.choice(oracle.bucket_orders(len(problem)), 8), tree.best]:
            if ranks is None:
                continue
            found = rp.explain(tree, ranks)
            verdicts.add(found.verdict)
            assert found.fault is None
            assert found.cost == oracle.costs_of(problem.ahead, problem.tie, ranks)[0]
            assert (found.breaks is None) == (problem.broken_by(ranks) is None)
            assert all(lies_under(tree, node, ranks[None]) for node in found.path[1:])
            assert found.node is None or found.node.outcome != "branched"
    assert {"cut by bound", "cut by constraint"} <= verdicts


@pytest.mark.parametrize("fault", ["bound too high", "cut too early", "wrongly refused", "skipped"])
def test_the_faulty_node_is_named(fault, tmp_path):
    profile, optimum = trap()
    tree_of(profile, solver="python", options={"fault": fault}).save(tmp_path / "a.trace")
    found = rp.explain(tmp_path / "a.trace", optimum)
    expected = [["ash"], ["birch"]] if fault == "skipped" else [["ash", "cedar"], ["birch"]]
    assert (found.fault, found.faulty.buckets) == (fault, expected)
    assert found.cost == 0 < found.best_cost
    assert f"FAULT at node {found.faulty.id}: " in repr(found)
    if fault == "bound too high":
        assert "its bound 1000 exceeds 0" in repr(found)


def test_a_refuted_run_hands_over_its_tree():
    with pytest.raises(rp.PluginError, match="claimed a lower bound of 9") as caught:
        rp.solve(trap()[0], solver="python", options={"claim": 9}, trace=True)
    assert (caught.value.tree.status, caught.value.tree.best_cost) == ("refuted", 0)


def test_an_optimum_that_one_move_improves_is_not_called_optimal(tmp_path):
    def boast(problem, options, context):
        context.report([2, 1])
        context.report_exhausted()

    rp.register(rp.SolverSpec("boast", boast, tracing=True))
    with pytest.raises(rp.PluginError, match="one move") as caught:
        rp.solve([[1, 2]], solver="boast", trace=True)
    caught.value.tree.save(tmp_path / "a.trace")
    assert rp.load_tree(tmp_path / "a.trace").status == "refuted"


def test_the_first_bad_bound_is_blamed_even_if_it_cut_nothing():
    def overclaim(problem, options, context):
        first = context.tree.branch(context.tree.root(), 0, 0, 99)
        context.tree.leaf(first, 1, 2, 0)
        return [1, 2]

    rp.register(rp.SolverSpec("overclaim", overclaim, tracing=True))
    tree = tree_of([[1, 2]], solver="overclaim")
    found = rp.explain(tree)
    assert (found.verdict, found.node.id, found.faulty.id) == ("leaf", 2, 1)
    assert "FAULT at node 1" in rp.render(tree)


def test_a_ranking_may_be_given_in_any_form():
    profile, text = trap()
    result = rp.solve(profile, solver="bb", trace=True)
    buckets = [["ash", "cedar"], ["fir", "birch"], "elm"]
    forms = [None, text, buckets, [10, 20, 10, 30, 20], rp.Ranking.from_buckets(buckets), result]
    assert {rp.explain(result, form).ranking for form in forms} == {result.ranking}


@pytest.mark.parametrize(
    ("ranking", "message"),
    [
        ("ash > birch", "leaves out cedar, elm, fir"),
        ("ash > oak", "oak"),
        ("ash > ash", "twice"),
        ([1, 2], "5 item names for 2"),
        (object(), "ranks must be"),
    ],
)
def test_a_bad_ranking_is_refused(ranking, message):
    with pytest.raises(rp.InputError, match=message):
        rp.explain(tree_of(trap()[0], solver="bb"), ranking)


def test_the_cap_and_a_limit_are_told_from_faults():
    profile = noisy(13, seed=3)
    optimum = rp.solve(profile, 4)
    capped = rp.explain(tree_of(profile, 4, solver="bb", trace=5), optimum)
    stopped = rp.explain(tree_of(profile, 4, solver="bb", work_limit=500), optimum)
    assert (capped.verdict, capped.fault) == ("not stored", None)
    assert (stopped.verdict, stopped.fault) == ("not reached", None)


def test_fractional_costs_are_shown_in_the_inputs_units():
    result = rp.solve(
        rp.Profile([[1, 2, 3], [3, 2, 1]], weights=[1, 0.25]), solver="bb", trace=True
    )
    found = rp.explain(result)
    assert found.cost == found.node.bound == result.cost == 1.5


def test_a_file_says_which_constraints_it_cannot_test(tmp_path):
    profile, apart = noisy(5, names=NAMES[:5]), "ash > cedar > elm > fir > birch"
    tree = tree_of(profile, constraints=[Near("ash", "birch")], solver="bb")
    tree.save(tmp_path / "a.trace")
    live, loaded = rp.explain(tree, apart), rp.explain(tmp_path / "a.trace", apart)
    assert (live.breaks, live.untested) == (tree.constraints[0], ())
    assert (loaded.breaks, loaded.untested, loaded.fault) == (None, tree.constraints, None)


def test_a_search_can_be_chosen_if_it_covers_the_ranking():
    tree = tree_of(noisy(12), 3, solver="dolls")
    assert rp.explain(tree, root=tree.roots[-1].node).path[0].id == tree.roots[-1].node
    assert rp.explain(tree, range(12)).verdict == "not searched"
    with pytest.raises(rp.InputError, match="starts no search that covers"):
        rp.explain(tree, root=tree.roots[0].node)


def test_an_untraced_result_is_refused():
    with pytest.raises(rp.InputError, match="trace=True"):
        rp.explain(rp.solve(noisy(4)))
