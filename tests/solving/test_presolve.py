import numpy as np
import pytest

import rankplat as rp
from rankplat.kernels import Search
from rankplat.solving.presolve import contradiction
from support import oracle
from support.constraints import random_constraints
from support.inputs import random_problem

c = rp.constraint


def flat(items):
    return rp.Problem(np.zeros((items, items)), np.zeros((items, items)))


def chain(first, last, name="before"):
    return [c(name, item, item + 1) for item in range(first, last)]


def random_rules(rng, items):
    """Also rules that no built-in constraint makes: any span, any set of relations."""
    rules = rp.Rules(items)
    for rules.source in range(rng.integers(1, 5)):
        least, most = sorted(rng.integers(0, items + 1, 2).tolist())
        match rng.choice(4, p=[0.15, 0.1, 0.3, 0.45]):
            case 0:
                rules.bucket_count(least, max(most, 1))
            case 1:
                rules.bucket_size(least // 2, max(most, 1))
            case 2:
                rules.relate(
                    *rng.choice(items, 2, replace=False), rp.Relation(int(rng.integers(1, 7)))
                )
            case 3:
                group = rng.choice(items, rng.integers(1, items + 1), replace=False)
                first, last = rng.choice([1, 1, 2, 3, 6, -1, -1, -2, -3], 2)
                least, most = sorted(rng.integers(0, len(group) + 1, 2).tolist())
                rules.count(group, first, first if rng.random() < 0.3 else last, least, most)
    return rules


def test_a_contradiction_is_never_found_in_feasible_rules():
    found = infeasible = 0
    for seed in range(1200):
        rng = np.random.default_rng(seed)
        items = int(rng.integers(2, 5))
        rules = random_rules(rng, items)
        search = Search(flat(items).costs, rules)
        feasible = any(search.offer(ranks) for ranks in oracle.bucket_orders(items))
        assert not (feasible and contradiction(rules) is not None), seed
        infeasible += not feasible
        found += contradiction(rules) is not None
    assert found > 0.9 * infeasible > 100


OBVIOUS = {
    "cycle": [*chain(1, 300), c("before", 300, 1)],
    "cycle through ties": [*chain(1, 300, "tied"), c("before", 300, 1)],
    "before and tied": [c("before", 7, 8), c("tied", 8, 7)],
    "chain too long": [c("buckets", 5), *chain(1, 6)],
    "two pins": [c("pin", 1, 2), c("pin", 1, 3)],
    "ahead of the best": [c("pin", 1, 1), c("before", 2, 1)],
    "behind the last": [c("pin", 1, -1), c("before", 1, 2)],
    "pin past the end": [c("buckets", 5), c("pin", 1, 6)],
    "tie too large": [c("max-size", 3), *chain(1, 4, "tied")],
    "strict and tied": [rp.model.forbidden.Strict(), c("tied", 1, 2)],
    "pins too many": [c("max-size", 2), *(c("pin", item, 7) for item in (1, 2, 3))],
    "sizes too small": [c("sizes", [2, 198, 200]), c("min-size", 3)],
    "rest too large": [c("best", 30), c("max-size", 300)],
    "quota too large": [c("quota", [1, 2], 1, "3-")],
    "quota without room": [c("sizes", [2, 398]), c("quota", [1, 2, 3, 4], 1, "3-")],
    "quotas nested": [c("quota", [1, 2, 3], 1, "2-"), c("quota", [1, 2, 3, 4], 2, "0-1")],
    "quotas crowded": [c("max-size", 3), c("quota", "1,2,3", 1, 2), c("quota", "4,5,6", 1, 2)],
    "quota and pins": [c("quota", [1, 2, 3], 2, "0-1"), c("pin", 1, 1), c("pin", 2, 2)],
}


@pytest.mark.parametrize("name", OBVIOUS)
def test_obvious_conflicts_are_proved_and_named_without_a_search(name, monkeypatch):
    monkeypatch.setattr("rankplat.solving.conflict._SECONDS", 600)
    bystanders = [c("before", 390, 391), c("tied", 392, 393)][: 1 if "strict" in name else 2]
    result = rp.solve(flat(400), constraints=bystanders + OBVIOUS[name], solver="bb", work_limit=1)
    assert (result.status, result.nodes) == ("infeasible", 0)
    assert result.conflict == tuple(map(str, OBVIOUS[name]))


def test_conflicts_are_infeasible_and_have_no_spare_member(monkeypatch):
    monkeypatch.setattr("rankplat.solving.conflict._SECONDS", 600)
    conflicts = 0
    for seed in range(120):
        rng = np.random.default_rng(seed)
        plain = random_problem(rng, 4)
        drawn = random_constraints(rng, plain) + random_constraints(rng, plain)
        by_text = {str(each): each for each in drawn}
        result = rp.solve(plain, constraints=by_text.values(), solver="bb")
        assert bool(result.conflict) == (result.status == "infeasible")
        named = [by_text[text] for text in result.conflict]
        if named:
            conflicts += 1
            assert oracle.optima(plain.constrained(*named))[0] is None
        for spare in named:
            rest = plain.constrained(*(each for each in named if each is not spare))
            assert oracle.optima(rest)[0] is not None, (seed, result.conflict)
    assert conflicts > 30


def test_a_conflict_with_a_python_check_is_named():
    class Apart(rp.Constraint):
        name = "apart"

        def check(self, ranking):
            return ranking.bucket_of(1) != ranking.bucket_of(2)

    result = rp.solve(flat(4), 2, constraints=[Apart(), c("before", 3, 4), c("tied", 1, 2)])
    assert result.status == "infeasible"
    assert {"apart", "tied 1 2"} <= set(result.conflict)
