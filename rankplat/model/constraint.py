"""What a constraint is."""

import abc
from typing import TYPE_CHECKING, ClassVar

from rankplat.kernels import Rules
from rankplat.model.ranking import Ranking

if TYPE_CHECKING:
    from rankplat.model.problem import Problem


class Constraint(abc.ABC):
    """A condition on the answer. Only `check` is required; the other methods make it faster."""

    name: ClassVar[str] = "constraint"

    @abc.abstractmethod
    def check(self, ranking: Ranking) -> bool:
        """Whether a complete ranking is allowed. The host tests every answer with this."""

    def check_partial(self, ranking: Ranking) -> bool:
        """False only if no way of adding the unplaced items can be allowed.

        The placed items keep their order and their ties, but new buckets may open anywhere.
        """
        return True

    def reduce(self, problem: "Problem", rules: Rules) -> bool:
        """Adds rules that follow from this constraint, and returns whether they say all of it.

        If they do, the searches stay in C. If not, they also call `check` and `check_partial`.
        """
        return False

    def __str__(self) -> str:
        """How messages and traces name it: the name, then the values that it was given."""
        values = (value for key, value in vars(self).items() if not key.startswith("_"))
        return " ".join([self.name, *map(str, values)])
