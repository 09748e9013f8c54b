from support.plugins import own_registry
from support.trees import python_solver

__all__ = ["own_registry", "python_solver"]
