"""What a plugin declares, and the hooks that it declares it through."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import pluggy

from rankplat.errors import InputError
from rankplat.text import suggest

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from rankplat.host.context import Context
    from rankplat.model.constraint import Constraint
    from rankplat.model.problem import Problem

hookimpl = pluggy.HookimplMarker("rankplat")
_hookspec = pluggy.HookspecMarker("rankplat")

ALL_CONSTRAINTS = frozenset({"buckets", "pairs", "counts", "sizes", "check"})
Options = Mapping[str, Any]

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_TYPES: dict[type, tuple[type, str]] = {
    bool: (bool, "true or false"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "text"),
}


@dataclass(frozen=True)
class Option:
    """One setting of a solver. It has the type of its default: bool, int, float or str."""

    name: str
    default: bool | int | float | str
    help: str = ""
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()

    def parse(self, given: object) -> Any:
        """The value, from Python or as typed in a shell."""
        kind: Any = type(self.default)
        accepted, description = _TYPES[kind]
        try:
            if isinstance(given, str):
                value = _TRUTH[given.lower()] if kind is bool else kind(given)
            elif isinstance(given, accepted):
                value = kind(given)
            else:
                raise ValueError
        except (KeyError, ValueError):
            raise InputError(f"{self.name} must be {description}, not {given!r}") from None
        if self.choices and value not in self.choices:
            raise InputError(f"{self.name} cannot be {value!r}; {suggest(value, self.choices)}")
        if self.minimum is not None and not value >= self.minimum:
            raise InputError(f"{self.name} must be at least {self.minimum}, not {value}")
        if self.maximum is not None and not value <= self.maximum:
            raise InputError(f"{self.name} must be at most {self.maximum}, not {value}")
        return value


@dataclass(frozen=True)
class SolverSpec:
    """`solve(problem, options, context)` reports rankings to the context, or returns one."""

    name: str
    solve: Callable[[Problem, Options, Context], ArrayLike | None]
    summary: str = ""
    options: tuple[Option, ...] = ()
    #: The kinds of constraint that it honours, out of ALL_CONSTRAINTS.
    constraints: Collection[str] = ()
    #: Whether it ends with a proof unless a limit stops it.
    exact: bool = False
    all_optima: bool = False
    tracing: bool = False
    #: Seconds, where the caller sets no limit.
    time_limit: float | None = None

    def settle(self, given: Options | None) -> dict[str, Any]:
        """The defaults, overridden by checked values."""
        table = {option.name: option for option in self.options}
        values = {name: option.default for name, option in table.items()}
        for name, value in (given or {}).items():
            if name not in table:
                raise InputError(f"{self.name} has no option {name!r}; {suggest(name, table)}")
            values[name] = table[name].parse(value)
        return values

    def lacks(self, problem: Problem, all_optima: bool = False, tracing: bool = False) -> str:
        """What it would have to do for this run and cannot, or ''."""
        if missing := problem.constraint_kinds.difference(self.constraints):
            plain = problem.unconstrained()
            refused = (
                str(constraint)
                for constraint in problem.constraints
                if plain.constrained(constraint).constraint_kinds & missing
            )
            return f"honour {' or '.join(refused)}"
        if all_optima and not self.all_optima:
            return "list all optima"
        return "record its search tree" if tracing and not self.tracing else ""


@dataclass(frozen=True)
class ConstraintSpec:
    """`make(*values)` builds the constraint; in a shell, `--NAME` takes one word an argument."""

    name: str
    make: Callable[..., Constraint]
    summary: str = ""
    #: How help names each argument. From a shell they arrive as text.
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class RendererSpec:
    """`render(view, format)` turns any object whose `view_kind` is `view` into one of `formats`."""

    name: str
    view: str
    #: File suffixes without the dot, the default first. "txt" is fit for a terminal.
    formats: tuple[str, ...]
    render: Callable[[Any, str], str | bytes]
    summary: str = ""


class Hooks:
    @_hookspec
    def rankplat_solvers(self) -> Iterable[SolverSpec]:
        """The solvers that this plugin adds."""
        raise NotImplementedError

    @_hookspec
    def rankplat_constraints(self) -> Iterable[ConstraintSpec]:
        """The constraints that this plugin adds."""
        raise NotImplementedError

    @_hookspec
    def rankplat_renderers(self) -> Iterable[RendererSpec]:
        """The renderers that this plugin adds."""
        raise NotImplementedError
