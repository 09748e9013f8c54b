"""The constraints that a Problem's own costs state: no ties, and relations that cost inf."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from rankplat.kernels import Relation, Rules
from rankplat.model.constraint import Constraint
from rankplat.model.ranking import Ranking

if TYPE_CHECKING:
    from rankplat.model.problem import Problem


class Strict(Constraint):
    name = "strict"

    def check(self, ranking: Ranking) -> bool:
        return len(ranking) == len(ranking.items)

    def reduce(self, problem: "Problem", rules: Rules) -> bool:
        rules.bucket_count(len(problem))
        return True


class Forbidden(Constraint):
    name = "the relations forbidden by inf"

    def __init__(self, ahead: NDArray[np.bool_], tie: NDArray[np.bool_]) -> None:
        self._ahead, self._tie = ahead, tie

    def check(self, ranking: Ranking) -> bool:
        ranks = ranking.ranks
        ahead, tied = ranks[:, None] < ranks, ranks[:, None] == ranks
        return not (self._ahead[ahead].any() or self._tie[tied].any())

    def reduce(self, problem: "Problem", rules: Rules) -> bool:
        ahead, tied, behind = map(int, Relation)
        refused = self._ahead * ahead + self._tie * tied + self._ahead.T * behind
        for item, other in np.argwhere(np.triu(refused)).tolist():
            rules.relate(item, other, ~Relation(int(refused[item, other])))
        return True


def forbidding(infinite: NDArray[np.bool_]) -> list[Constraint]:
    """`infinite` marks entries of `ahead` and `tie`."""
    ahead, tie = infinite
    found: list[Constraint] = []
    if np.count_nonzero(tie) == tie.size - len(tie):
        found, tie = [Strict()], np.zeros_like(tie)
    return [*found, Forbidden(ahead, tie)] if ahead.any() or tie.any() else found
