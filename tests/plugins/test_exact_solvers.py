import itertools

import numpy as np
import pytest

import rankplat as rp
from rankplat.kernels import simd_paths, use_simd
from rankplat.kernels.exact import SUBSETS_MAX_ITEMS
from rankplat.limits import MAX_OPTIMA
from support import oracle
from support.inputs import expected_rows, random_problem, shared

EXACT = ["auto", "bb", "dolls", "subsets"]


def noisy(seed, items, judges=7, noise=0.6, weight=1):
    rng = np.random.default_rng(seed)
    scores = np.arange(items) + rng.normal(0, noise * items, (judges, items))
    return rp.Profile(scores, weights=rng.integers(1, weight + 1, judges))


def outcome(result):
    return result.ranks.tolist(), result.status, result.lower_bound, result.nodes, result.work


@pytest.mark.parametrize("solver", EXACT)
def test_optima_match_enumeration(solver):
    rng = np.random.default_rng(11)
    for _ in range(120):
        items = int(rng.integers(2, 7))
        problem, buckets = random_problem(rng, items), int(rng.integers(0, items + 1)) or None
        one = rp.solve(problem, buckets, solver=solver)
        listed = rp.solve(problem, buckets, solver=solver, all_optima=True)
        cost, optima = oracle.optima(one.problem)
        assert (one.status, one.cost, one.lower_bound) == ("optimal", cost, cost)
        assert tuple(one.ranks.tolist()) in optima
        assert one.unique in ((None, False) if len(optima) > 1 else (None,))
        assert sorted(tuple(each.ranks.tolist()) for each in listed.optima) == sorted(optima)
        assert listed.optima_complete
        assert listed.unique == (len(optima) == 1)


@pytest.mark.parametrize("solver", EXACT)
def test_bounds_hold_wherever_the_search_is_stopped(solver):
    rng = np.random.default_rng(12)
    unproved = 0
    for _ in range(25):
        problem, buckets = random_problem(rng, 13), int(rng.integers(2, 8))
        optimum = rp.solve(problem, buckets, solver="subsets").cost
        whole = rp.solve(problem, buckets, solver=solver, work_limit=10**6).work
        for work in (1, 1 + whole // 30, 1 + whole // 5, 1 + whole // 2):
            result = rp.solve(problem, buckets, solver=solver, work_limit=work)
            assert result.lower_bound <= optimum <= result.cost
            assert all(gain.lower_bound <= optimum for gain in result.history)
            assert len(result.buckets) == buckets
            assert (result.status == "optimal") == (result.stopped_by is None)
            unproved += result.status == "feasible"
    assert unproved


@pytest.mark.parametrize("weight", [1, 10**4, 10**10], ids=["16-bit", "32-bit", "64-bit"])
def test_dolls_agree_with_subsets_past_enumeration(weight):
    rules = [[], [("min-size", 2)], [("max-size", 4)], [("before", 9, 2), ("tied", 1, 14)]]
    rules += [[("pin", 12, 2), ("quota", [1, 2, 3, 4], 2, (0, 1))], [("best", 7)], [("tied", 1, 9)]]
    for seed in range(21):
        profile, buckets = noisy(seed, 17, noise=2, weight=weight), 5 + seed % 4
        constraints = [rp.constraint(*rule) for rule in rules[seed // 3]]
        ours, theirs = (
            rp.solve(profile, buckets, constraints=constraints, solver=name)
            for name in ("dolls", "subsets")
        )
        assert (ours.status, ours.cost) == ("optimal", theirs.cost)


@pytest.mark.parametrize("weight", [1, 10**4, 10**10], ids=["16-bit", "32-bit", "64-bit"])
def test_dolls_search_alike_on_every_simd_path_and_thread_count(weight):
    # The first size that takes long enough for the search to be shared out.
    for items in itertools.count(70, 30):
        profile, outcomes = noisy(5, items, weight=weight), []
        if rp.solve(profile, 7, solver="dolls", work_limit=10**7).stopped_by:
            break
    for path, threads in [*((path, 1) for path in simd_paths()), (simd_paths()[-1], 3)]:
        with use_simd(path):
            result = rp.solve(profile, 7, solver="dolls", threads=threads, work_limit=6 * 10**7)
        outcomes.append(outcome(result))
    assert outcomes == [outcomes[0]] * len(outcomes)


def test_a_short_dolls_search_bounds_the_optimum_closely():
    profile = rp.read(shared("data/preflib/00050-00000001.soc"))
    result = rp.solve(profile, 5, solver="dolls", work_limit=8 * 10**7)
    floor, optimum = result.problem.costs.floor, 230478
    assert (floor + optimum) / 2 < result.lower_bound <= optimum


def test_dolls_refuse_tables_past_their_memory():
    with pytest.raises(rp.InputError, match="more than 1 MB"):
        rp.solve(noisy(0, 400), 5, solver="dolls", options={"memory": 1})


@pytest.mark.parametrize("solver", EXACT)
def test_the_list_of_optima_stops_at_its_cap(solver):
    indifferent = rp.Problem(np.ones((9, 9)), np.ones((9, 9)))
    result = rp.solve(indifferent, 4, solver=solver, all_optima=True)
    assert (result.status, len(set(result.optima))) == ("optimal", MAX_OPTIMA)
    assert result.optima_capped
    assert not result.optima_complete
    assert "more optima than the 10,000" in str(result)


def test_auto_proves_a_pin_with_any_number_of_buckets():
    pin = rp.constraint("pin", 20, 1)
    result = rp.solve(noisy(1, 40, noise=0.2), constraints=[pin], work_limit=10**9)
    assert (result.status, result.ranking.bucket_of(20)) == ("optimal", 1)


def test_auto_finds_a_good_ranking_under_many_pair_rules():
    profile = noisy(2, 120)
    rules = [rp.constraint("before", item + 60, item) for item in range(1, 16)]
    auto, ils = (
        rp.solve(profile, 4, constraints=rules, solver=name, work_limit=work)
        for name, work in (("auto", 4 * 10**8), ("ils", 10**8))
    )
    assert auto.cost <= ils.cost * 1.005


def test_auto_returns_when_it_has_a_proof_but_cannot_list_the_optima():
    result = rp.solve([range(1001)], all_optima=True, work_limit=10**9)
    assert (result.status, result.cost) == ("optimal", 0)


def test_auto_proves_the_reference_optima():
    profiles, checked = {}, 0
    for row in expected_rows("optima.tsv"):
        small = int(row["items"]) <= 15
        if row["tier"] == "open" or (row["buckets"] == "any" and not small):
            continue
        if row["file"] not in profiles:
            profiles[row["file"]] = rp.read(shared(f"data/{row['file']}"))
        buckets = None if row["buckets"] == "any" else int(row["buckets"])
        result = rp.solve(profiles[row["file"]], buckets, all_optima=small, work_limit=10**10)
        assert (result.status, result.cost) == ("optimal", int(row["cost"])), row
        assert result.tau_x == pytest.approx(float(row["tau_x"]), abs=1e-6), row
        assert not small or len(result.optima) == int(row["optima"]), row
        checked += 1
    assert checked > 250


@pytest.mark.parametrize("items", range(2, SUBSETS_MAX_ITEMS + 1))
def test_subsets_agrees_with_cuts_at_every_size(items):
    ranks = np.random.default_rng(items).integers(5, size=(5, items)) + np.arange(items) // 4
    subsets, cuts = (rp.solve(ranks, solver=name) for name in ("subsets", "cuts"))
    assert (subsets.status, subsets.cost) == ("optimal", cuts.cost)
