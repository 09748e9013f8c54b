"""Which buckets named items stand in."""

import rankplat as rp
from rankplat.text import quoted
from rankplat_plugins.constraints._values import several, span, span_text, whole_number


class Pin(rp.Constraint):
    name = "pin"

    def __init__(self, item: object, bucket: object) -> None:
        self.item, self.bucket = str(item), whole_number(bucket, "the bucket of a pin", None)
        if self.bucket == 0:
            raise rp.InputError("there is no bucket 0; the best is 1 and the last is -1")

    def check(self, ranking: rp.Ranking) -> bool:
        bucket = ranking.bucket_of(self.item)
        return self.bucket in (bucket, bucket - len(ranking) - 1)

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        rules.bucket_count(abs(self.bucket))
        rules.count([problem.index(self.item)], self.bucket, self.bucket, 1, 1)
        return True


class Quota(rp.Constraint):
    name = "quota"

    def __init__(self, group: object, top: object, count: object) -> None:
        names = list(dict.fromkeys(map(str, several(group))))
        if not names:
            raise rp.InputError("a quota needs a group of one item or more")
        # A set's order changes from run to run.
        self.group = sorted(names) if isinstance(group, set | frozenset) else names
        self.top = whole_number(top, "a quota's number of top buckets")
        self.least, self.most = span(count, "a quota's count", 0)

    def check(self, ranking: rp.Ranking) -> bool:
        count = sum(0 < ranking.bucket_of(name) <= self.top for name in self.group)
        return self.least <= count and (self.most is None or count <= self.most)

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        rules.count(map(problem.index, self.group), 1, self.top, self.least, self.most)
        return True

    def __str__(self) -> str:
        names = ",".join(map(quoted, self.group))
        return f"quota {names} {self.top} {span_text(self.least, self.most)}"


@rp.hookimpl
def rankplat_constraints() -> list[rp.ConstraintSpec]:
    return [
        rp.ConstraintSpec("pin", Pin, "item A is in bucket N; 1 is best, -1 last", ("A", "N")),
        rp.ConstraintSpec(
            "quota",
            Quota,
            "the top T buckets hold N of the group; N- is at least N, 0-N at most",
            ("A,B,..", "T", "N"),
        ),
    ]
