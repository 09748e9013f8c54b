"""How many buckets there are."""

import re

import rankplat as rp


class Buckets(rp.Constraint):
    name = "buckets"

    def __init__(self, count: object) -> None:
        text = "-".join(map(str, count)) if isinstance(count, tuple | list) else str(count)
        match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", text)
        if match is None or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise rp.InputError(
                f"the bucket count must be 1 or more, or a range such as 3-5, not {count!r}"
            )
        self.least, self.most = int(match[1]), int(match[2] or match[1])

    def check(self, ranking: rp.Ranking) -> bool:
        return self.least <= len(ranking) <= self.most

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        if self.least > len(problem):
            compared = " that judges compared" if problem.not_compared else ""
            raise rp.InputError(
                f"{self.least} buckets are more than the {len(problem)} items{compared} can fill"
            )
        rules.bucket_count(self.least, self.most)
        return True

    def __str__(self) -> str:
        return f"buckets {self.least}" + (f"-{self.most}" if self.most > self.least else "")


@rp.hookimpl
def rankplat_constraints() -> list[rp.ConstraintSpec]:
    return [rp.ConstraintSpec("buckets", Buckets, "N buckets, or a range N-M", ("N",))]
