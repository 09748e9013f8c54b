"""Contradictions among the rules that need no search. Finding none proves nothing."""

from typing import NamedTuple

from rankplat.kernels import Rules


class Contradiction(NamedTuple):
    #: The indices of constraints that cannot hold together.
    sources: set[int]
    #: Whether the argument used every one of them.
    all_used: bool


def contradiction(rules: Rules) -> Contradiction | None:
    if rules.min_buckets > rules.max_buckets:
        return Contradiction(rules.bucket_count_sources, True)
    if not (rules.pairs or rules.counts or rules.sizes):
        return None
    for rule in rules.counts:
        if rule.least > min(rule.most, len(rule.members)):
            return Contradiction({rule.source}, True)
    from rankplat.solving.capacity import overfull
    from rankplat.solving.distances import Distances

    distances = Distances(rules)
    if distances.cycle is not None:
        return Contradiction(distances.cycle, True)
    if overfull(rules, distances):
        sources = (
            rule.source for kind in (rules.pairs, rules.counts, rules.sizes) for rule in kind
        )
        return Contradiction(rules.bucket_count_sources.union(sources), False)
    return None
