"""Contradictions among the rules that need no search. Finding none proves nothing."""

from rankplat.kernels import Rules


def contradiction(rules: Rules) -> set[int] | None:
    """The indices of constraints that cannot hold together, or None if none is found."""
    if rules.min_buckets > rules.max_buckets:
        return rules.bucket_count_sources
    if not (rules.pairs or rules.counts or rules.sizes):
        return None
    from rankplat.solving.capacity import overfull
    from rankplat.solving.distances import Distances

    distances = Distances(rules)
    if distances.cycle is not None:
        return distances.cycle
    if overfull(rules, distances):
        sources = (rule.source for rule in (*rules.pairs, *rules.counts, *rules.sizes))
        return rules.bucket_count_sources.union(sources)
    return None
