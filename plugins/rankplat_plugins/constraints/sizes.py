"""How many items the buckets hold."""

import numpy as np

import rankplat as rp
from rankplat.model.frames import as_list, row_labels
from rankplat.model.labels import aligned
from rankplat_plugins.constraints._values import item_count, several, whole_number


class MinSize(rp.Constraint):
    name = "min-size"

    def __init__(self, size: object) -> None:
        self.size = whole_number(size, self.name)

    def check(self, ranking: rp.Ranking) -> bool:
        return bool(ranking.sizes.min() >= self.size)

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        rules.bucket_size(least=self.size)
        return True


class MaxSize(rp.Constraint):
    name = "max-size"

    def __init__(self, size: object) -> None:
        self.size = whole_number(size, self.name)

    def check(self, ranking: rp.Ranking) -> bool:
        return bool(ranking.sizes.max() <= self.size)

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        rules.bucket_size(most=self.size)
        return True


class Sizes(rp.Constraint):
    name = "sizes"

    def __init__(self, sizes: object) -> None:
        if (labels := row_labels(sizes)) is not None:
            buckets = tuple(range(1, len(labels) + 1))
            sizes = aligned(np.array(as_list(sizes)), labels, buckets, "the sizes", "bucket")
        self.sizes = [whole_number(size, "each of the sizes") for size in several(sizes)]

    def check(self, ranking: rp.Ranking) -> bool:
        return bool(ranking.sizes.tolist() == self.sizes)

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        if sum(self.sizes) != len(problem):
            raise rp.InputError(
                f"the sizes add up to {sum(self.sizes)}, but must hold {item_count(problem)}"
            )
        rules.bucket_count(len(self.sizes), len(self.sizes))
        everything = frozenset(range(len(problem)))
        for bucket, size in enumerate(self.sizes, 1):
            rules.count(everything, bucket, bucket, size, size)
        return True

    def __str__(self) -> str:
        return f"sizes {','.join(map(str, self.sizes))}"


class Best(rp.Constraint):
    name = "best"

    def __init__(self, k: object) -> None:
        self.k = whole_number(k, self.name)

    def check(self, ranking: rp.Ranking) -> bool:
        return bool(ranking.sizes[:-1].sum() == self.k)

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        rest = len(problem) - self.k
        if rest < 1:
            raise rp.InputError(f"{self} leaves none of {item_count(problem)} for the last bucket")
        rules.bucket_count(2, self.k + 1)
        rules.count(range(len(problem)), -1, -1, rest, rest)
        return True


@rp.hookimpl
def rankplat_constraints() -> list[rp.ConstraintSpec]:
    return [
        rp.ConstraintSpec("min-size", MinSize, "every bucket holds at least N items", ("N",)),
        rp.ConstraintSpec("max-size", MaxSize, "every bucket holds at most N items", ("N",)),
        rp.ConstraintSpec("sizes", Sizes, "the size of each bucket, best first", ("N,N,..",)),
        rp.ConstraintSpec("best", Best, "rank the best K; tie the rest in the last bucket", ("K",)),
    ]
