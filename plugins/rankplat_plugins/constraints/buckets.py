"""How many buckets there are."""

import rankplat as rp
from rankplat_plugins.constraints._values import item_count, span, span_text


class Buckets(rp.Constraint):
    name = "buckets"

    def __init__(self, count: object) -> None:
        self.least, self.most = span(count, "the bucket count", 1)

    def check(self, ranking: rp.Ranking) -> bool:
        buckets = len(ranking)
        return self.least <= buckets <= (self.most or buckets)

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        if self.least > len(problem):
            raise rp.InputError(
                f"{self.least} buckets are more than {item_count(problem)} can fill"
            )
        rules.bucket_count(self.least, self.most)
        return True

    def __str__(self) -> str:
        return f"buckets {span_text(self.least, self.most)}"


@rp.hookimpl
def rankplat_constraints() -> list[rp.ConstraintSpec]:
    return [rp.ConstraintSpec("buckets", Buckets, "N buckets, or a range N-M", ("N",))]
