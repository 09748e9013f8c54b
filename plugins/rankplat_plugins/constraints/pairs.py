"""How two items stand to each other."""

import rankplat as rp


class _Pair(rp.Constraint):
    relation: rp.Relation

    def __init__(self, item: object, other: object) -> None:
        self.item, self.other = str(item), str(other)
        if self.item == self.other:
            raise rp.InputError(f"{self.name} needs two different items, not {self.item!r} twice")

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        rules.relate(problem.index(self.item), problem.index(self.other), self.relation)
        return True


class Before(_Pair):
    name, relation = "before", rp.Relation.AHEAD

    def check(self, ranking: rp.Ranking) -> bool:
        return ranking.bucket_of(self.item) < ranking.bucket_of(self.other)


class Tied(_Pair):
    name, relation = "tied", rp.Relation.TIED

    def check(self, ranking: rp.Ranking) -> bool:
        return ranking.bucket_of(self.item) == ranking.bucket_of(self.other)


@rp.hookimpl
def rankplat_constraints() -> list[rp.ConstraintSpec]:
    return [
        rp.ConstraintSpec("before", Before, "item A is in a better bucket than B", ("A", "B")),
        rp.ConstraintSpec("tied", Tied, "items A and B share a bucket", ("A", "B")),
    ]
