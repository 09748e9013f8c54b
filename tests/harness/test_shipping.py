import sys

import pytest

import rankplat as rp
from rankplat.harness.identity import Contents
from rankplat.harness.shipping import pack_solver
from rankplat.host.registry import registry

CELL = """
import numpy as np
import rankplat as rp

SETTINGS = {"first": {"1", "2"}, "table": np.arange(3)}

class Leads(rp.Constraint):
    name = "leads"

    def check(self, ranking):
        return all(ranking.bucket_of(item) == 1 for item in SETTINGS["first"])

def helper(items):
    return [1, 1] + [2] * (items - 2)

def solve(problem, options, context):
    return helper(len(problem))
"""


def notebook(source=CELL, cell="cell 1"):
    names = {"__name__": "__main__"}
    exec(compile(source, cell, "exec"), names)
    return names


def test_a_notebook_s_solver_and_constraint_reach_the_workers(profiles):
    names = notebook()
    spec = rp.SolverSpec("cell", names["solve"], constraints=rp.ALL_CONSTRAINTS)
    own, exact = rp.compare(
        profiles["draw 0"], 2, solvers=[spec, "bb"], constraints=[names["Leads"]()]
    ).runs
    assert own["ranks"] == [1, 1, 2, 2, 2, 2, 2]
    assert (exact["status"], exact["ranks"][:2]) == ("optimal", [1, 1])


@pytest.mark.parametrize(
    ("old", "new"), [("[2] *", "[3] *"), ('"2"}', '"3"}'), ("arange(3)", "arange(4)"), ("==", ">")]
)
def test_a_notebook_s_digest_follows_its_code_and_not_its_cells(old, new):
    def digest(names):
        return Contents([names["solve"], names["Leads"]()]).digest

    assert digest(notebook()) == digest(notebook("\n\n" + CELL, "cell 9"))
    assert digest(notebook()) != digest(notebook(CELL.replace(old, new)))


def test_a_helper_module_travels_with_its_plugin(tmp_path, write_plugin, monkeypatch):
    plugin = write_plugin("helped")
    helper = plugin.with_name("helped_tools.py")
    helper.write_text("def tool(): return 1")
    plugin.write_text("from helped_tools import tool\n" + plugin.read_text())
    monkeypatch.syspath_prepend(plugin.parent)
    rp.register(plugin)
    before = pack_solver(registry.solver("helped"))
    helper.write_text("def tool(): return 2")
    assert pack_solver(registry.solver("helped")).fingerprint != before.fingerprint
    registry._forget(str(plugin))
    del sys.modules["helped_tools"]
    before.unpack(tmp_path / "elsewhere", set())
    assert sys.modules.pop("helped_tools").tool() == 1


def test_what_cannot_travel_is_refused_before_any_run(profiles):
    names = notebook(CELL + "\nimport threading\nhelper = threading.Lock()")
    with pytest.raises(rp.InputError, match="the solver cell cannot be sent"):
        rp.compare(profiles, solvers=rp.SolverSpec("cell", names["solve"]))
