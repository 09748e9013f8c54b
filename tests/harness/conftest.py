import pytest

from rankplat import simulate
from rankplat.host.registry import registry


@pytest.fixture(autouse=True)
def forget_plugins():
    """Other tests must not meet the solvers that these register."""
    before = {registry.origin(spec).name for spec in registry.solvers()}
    yield
    for origin in {registry.origin(spec).name for spec in registry.solvers()} - before:
        registry._forget(origin)


@pytest.fixture
def profiles():
    return {f"draw {seed}": simulate.mallows(7, 9, seed=seed) for seed in range(3)}


@pytest.fixture
def write_plugin(tmp_path):
    """Writes a plugin file whose solver runs `body`, and then returns a ranking from its seed."""

    def write(name, body="pass"):
        path = tmp_path / "plugins" / f"{name}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"""
import os, pathlib, time
import rankplat as rp

def solve(problem, options, context):
    if len(problem) == 7:
        {body}
    order = context.rng.permutation(len(problem))
    return problem.costs.cut_order(order, problem.min_buckets, problem.max_buckets)

@rp.hookimpl
def rankplat_solvers():
    options = (rp.Option("size", 1),)
    return [rp.SolverSpec({name!r}, solve, options=options, constraints={{"buckets"}})]
""")
        return path

    return write
