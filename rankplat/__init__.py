"""Proved rank aggregation. Start with `read` and `solve`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rankplat import kernels as kernels
from rankplat.errors import InputError as InputError
from rankplat.errors import PluginError as PluginError
from rankplat.errors import RankplatError as RankplatError
from rankplat.host.access import constraint as constraint
from rankplat.host.access import register as register
from rankplat.host.access import render as render
from rankplat.host.context import Context as Context
from rankplat.host.specs import ALL_CONSTRAINTS as ALL_CONSTRAINTS
from rankplat.host.specs import ConstraintSpec as ConstraintSpec
from rankplat.host.specs import Option as Option
from rankplat.host.specs import Options as Options
from rankplat.host.specs import RendererSpec as RendererSpec
from rankplat.host.specs import SolverSpec as SolverSpec
from rankplat.host.specs import hookimpl as hookimpl
from rankplat.kernels import Relation as Relation
from rankplat.kernels import Rules as Rules
from rankplat.model.constraint import Constraint as Constraint
from rankplat.model.problem import Problem as Problem
from rankplat.model.profile import Profile as Profile
from rankplat.model.ranking import Ranking as Ranking
from rankplat.model.result import Result as Result
from rankplat.solving import solve as solve

if TYPE_CHECKING:
    pass

__version__ = "0.1.0"

# Whole jobs load on first use, so that no command pays for the others.
_JOBS = {
    "readers": ("read", "read_lists", "example", "write"),
    "toplists": ("topk",),
    "tree": ("load_tree", "compare_trees", "explain"),
    "harness": ("compare", "load_runs"),
    "authoring": ("check_plugin", "new_plugin"),
    "stats": (
        *("sweep", "bootstrap", "groups", "judge_distances", "score_against"),
        *("kemeny_distance", "tau_x", "score_matrix", "combined_input_matrix"),
        *("to_ordering", "to_ranks", "count_bucket_orders", "bucket_orders"),
    ),
}
_JOB_OF = {name: job for job, names in _JOBS.items() for name in names}


def __getattr__(name: str) -> Any:
    if name in ("simulate", "drawing"):
        return import_module(f"rankplat.{name}")
    if name not in _JOB_OF:
        raise AttributeError(f"module 'rankplat' has no attribute {name!r}")
    return getattr(import_module(f"rankplat.{_JOB_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_JOB_OF])
