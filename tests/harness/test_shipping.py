import linecache
import subprocess
import sys

import pytest

import rankplat as rp
from rankplat.host.registry import registry
from rankplat.isolation.bundles import pack_solvers
from rankplat.isolation.digests import Contents
from rankplat.kernels import compiled
from support.plugins import own_registry

__all__ = ["own_registry"]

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


def notebook(source=CELL, cell="<cell 1>", keeps_text=True):
    """IPython leaves each cell's text in `linecache`; `exec` and the plain prompt keep none."""
    linecache.cache.pop(cell, None)
    if keeps_text:
        linecache.cache[cell] = len(source), None, source.splitlines(keepends=True), cell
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

    assert digest(notebook()) == digest(notebook("\n\n" + CELL, "<cell 9>"))
    assert digest(notebook()) != digest(notebook(CELL.replace(old, new)))
    bare = digest(notebook(keeps_text=False))
    assert bare == digest(notebook(keeps_text=False))
    assert bare != digest(notebook(CELL.replace(old, new), keeps_text=False))


def test_a_digest_is_of_the_text_and_of_the_globals_that_are_read():
    def digest(source, name="solve"):
        return Contents(notebook(source)[name]).digest

    source = "def solve(context):\n    return context.rng  # any\n"
    assert digest(source) != digest(source.replace("any", "other"))
    assert digest(source) == digest(source + "rng = 1")
    twins = "first, second = lambda: 1, lambda: 2"
    assert digest(twins, "first") != digest(twins, "second")


def test_a_helper_module_travels_with_its_plugin(tmp_path, write_plugin, monkeypatch):
    plugin = write_plugin("helped")
    helper = plugin.with_name("helped_tools.py")
    helper.write_text("def tool(): return 1")
    plugin.write_text("from helped_tools import tool\n" + plugin.read_text())
    monkeypatch.syspath_prepend(plugin.parent)
    rp.register(plugin)
    before = pack_solvers([])["helped"]
    helper.write_text("def tool(): return 2")
    assert pack_solvers([])["helped"].fingerprint != before.fingerprint
    registry._forget(str(plugin))
    del sys.modules["helped_tools"]
    before.unpack(tmp_path / "elsewhere", set())
    assert sys.modules.pop("helped_tools").tool() == 1


def test_what_cannot_travel_is_refused_before_any_run(profiles):
    names = notebook(CELL + "\nimport threading\nhelper = threading.Lock()")
    with pytest.raises(rp.InputError, match="the solver cell cannot be sent"):
        rp.compare(profiles, solvers=rp.SolverSpec("cell", names["solve"]))


def test_plugin_files_of_one_name_are_kept_apart(tmp_path, profiles, own_registry):
    constraints = []
    for folder, item in [("old", "3"), ("new", "4")]:
        path = tmp_path / folder / "mine.py"
        path.parent.mkdir()
        spec = f"rp.register(rp.ConstraintSpec({folder!r}, Leads))"
        path.write_text(CELL.replace('"2"', repr(item)).replace("leads", folder) + spec)
        rp.register(path)
        constraints.append([rp.constraint(folder)])
    old, new = rp.compare(profiles["draw 0"], 2, solvers="bb", constraints=constraints).runs
    assert (old["status"], old["ranks"][2], new["status"], new["ranks"][3]) == ("optimal", 1) * 2


IN_C = """
#include <rankplat_solver.h>
RP_SOLVER(solve, host) { host->offer(host->search, (int32_t[]){FIRST, 1, 2, 2, 2, 2, 2}); }
"""


@pytest.mark.parametrize("from_file", [True, False])
def test_a_rebuilt_c_library_is_run_again(tmp_path, profiles, from_file):
    source, library = tmp_path / "fixed.c", tmp_path / "fixed.so"
    source.write_text(IN_C)
    plugin = f"""
import rankplat as rp
from rankplat.kernels import compiled
from support.plugins import own_registry

__all__ = ["own_registry"]
library = compiled.Solver({str(library)!r})
def solve(problem, options, context):
    if len(problem) == 7:
        library.run(context.search)
@rp.hookimpl
def rankplat_solvers():
    return [rp.SolverSpec("fixed", solve)]
"""
    (tmp_path / "fixed.py").write_text(plugin)
    for first in 1, 2:
        flags = "-shared", "-fPIC", f"-I{compiled.include_dir()}", f"-DFIRST={first}"
        subprocess.run(["cc", *flags, source, "-o", library], check=True)
        rp.register(
            tmp_path / "fixed.py" if from_file else notebook(plugin)["rankplat_solvers"]()[0]
        )
        (row,) = rp.compare(profiles["draw 0"], solvers="fixed", out=tmp_path, report=False).runs
        assert row["ranks"][0] == first
