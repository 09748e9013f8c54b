"""Random combinations of constraints: the ones that `rankplat check-plugin` draws."""

from rankplat.authoring.random_constraints import Near, NearWithPruning, random_constraints

__all__ = ["Near", "NearWithPruning", "random_constraints"]
