"""The compiled rules, held against the stated ones on every ranking of a few items."""

import itertools

import numpy as np
import pytest

import rankplat as rp
from rankplat.kernels import Forces

ITEMS = 5
RANKINGS = np.array(
    [
        ranks
        for ranks in itertools.product(range(1, ITEMS + 1), repeat=ITEMS)
        if len(set(ranks)) == max(ranks)
    ]
)
BUCKETS = RANKINGS.max(axis=1)
SIZES = (RANKINGS[:, :, None] == np.arange(1, ITEMS + 1)).sum(axis=1)


def random_rules(seed):
    rng, rules = np.random.default_rng(seed), rp.Rules(ITEMS)
    for rules.source in range(rng.integers(1, 4)):
        kind = rng.integers(6)
        if kind < 2:
            rules.relate(*rng.permutation(3)[:2].tolist(), rp.Relation(int(rng.integers(1, 8))))
        elif kind == 2:
            rules.bucket_size(int(rng.integers(1, 3)), int(rng.integers(2, 6)))
        else:
            group = rng.permutation(ITEMS)[: rng.choice([0, 1, 1, 2, 3, ITEMS, ITEMS])].tolist()
            first = int(rng.choice([1, 1, 2, 3, -1, -2, -4]))
            last = int(rng.choice([first, first, 2, 4, -1, -2]))
            least, most = [(0, 0), (len(group), None), (1, 2), (0, 1)][rng.integers(4)]
            rules.count(group, first, last, least, most)
    return rules


def outside(values, least, most):
    return (values < least) | (values > most)


def relations(item, other):
    return 1 << (np.sign(RANKINGS[:, item] - RANKINGS[:, other]) + 1)


def in_span(items, first, last):
    first, last = (end + (BUCKETS[:, None] + 1) * (end < 0) for end in (first, last))
    return ~outside(RANKINGS[:, items], first, last)


def broken_as_stated(rules):
    """By source: which rankings break it."""
    broken = np.zeros((3, len(RANKINGS)), bool)
    for source, item, other, allowed in rules.pairs:
        broken[source] = relations(item, other) & allowed == 0
    for source, least, most in rules.sizes:
        broken[source] = (outside(SIZES, least, most) & (SIZES > 0)).any(axis=1)
    for source, first, last, least, most, members in rules.counts:
        broken[source] = outside(in_span(list(members), first, last).sum(axis=1), least, most)
    return broken


def verdicts(compiled):
    """Each limit's source, and which rankings break it."""
    for pair in compiled.pairs:
        relation = relations(pair["item"], pair["other"])
        for each in rp.Relation:
            source = pair[f"{each.name.lower()}_source"]
            assert (source == -1) == bool(pair["allowed"] & each)
            yield source, (relation == each) & (source >= 0)
    for ranges, values in ((compiled.sizes, SIZES), (compiled.domains, RANKINGS)):
        for limits, value in zip(ranges, values.T, strict=False):
            yield limits["least_source"], value < limits["least"]
            yield limits["most_source"], value > limits["most"]
    for row in compiled.rows:
        terms = compiled.terms_of(row)
        inside = in_span(terms["item"], row["first"], row["last"])
        broken = outside(inside @ terms["factor"], row["least"], row["most"])
        assert row["forces"] != Forces.IN or inside[~broken].all()
        assert row["forces"] != Forces.OUT or not inside[~broken].any()
        yield row["source"], broken


@pytest.mark.parametrize("buckets", [None, *range(1, ITEMS + 1)])
def test_the_compiled_form_refuses_the_same_rankings_and_names_a_broken_constraint(buckets):
    wanted = (buckets or BUCKETS) == BUCKETS
    for seed in range(400):
        rules = random_rules(seed)
        compiled, stated = rules.compiled(buckets), broken_as_stated(rules)
        refused = (outside(SIZES, *compiled.size) & (SIZES > 0)).any(axis=1)
        for source, broken in verdicts(compiled):
            assert stated[source, broken & wanted].all(), seed
            refused |= broken
        assert (refused == stated.any(axis=0))[wanted].all(), seed


def test_a_bucket_count_folds_pins_and_sizes_and_pairs_are_merged():
    rules = rp.Rules(4)
    rules.relate(0, 1, rp.Relation.AHEAD | rp.Relation.TIED)
    rules.relate(1, 0, rp.Relation.AHEAD | rp.Relation.BEHIND)
    rules.count([2], -1, -1, 1)
    rules.count(range(4), 1, 1, 2, 2)
    assert len(rules.compiled().rows) == 2
    compiled = rules.compiled().for_buckets(3)
    assert compiled.pairs[["item", "other", "allowed"]].tolist() == [(0, 1, rp.Relation.AHEAD)]
    assert compiled.domains["least"].tolist() == [1, 1, 3, 1]
    assert compiled.sizes["most"].tolist() == [2, 4, 4]
    assert not len(compiled.rows)
    with pytest.raises(rp.InputError, match="bucket count"):
        rules.compiled(5)
