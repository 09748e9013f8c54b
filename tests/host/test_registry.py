import pytest

import rankplat as rp
from rankplat.host.listing import plugins
from support.plugins import install, own_registry, solver_source  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_registry")
PROFILE = rp.Profile([[1, 2, 3]], "abc")


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


def answer(solver):
    return rp.solve(PROFILE, solver=solver).ranks.tolist()


def broken():
    return {each["name"]: each["cause"] for each in plugins()["broken"]}


def test_a_spec_registered_again_replaces_itself():
    for ranks in ([1, 1, 2], [1, 2, 2]):
        rp.register(rp.SolverSpec("mine", lambda *_, ranks=ranks: ranks))
        assert answer("mine") == ranks
    assert broken() == {}


def test_a_file_is_read_afresh_each_time(tmp_path):
    for ranks in ([1, 1, 2], [1, 2, 2]):
        (tmp_path / "mine.py").write_text(solver_source("mine", f"return {ranks}"))
        rp.register(tmp_path / "mine.py")
        assert answer("mine") == ranks


def test_a_file_may_register_as_a_notebook_does(tmp_path):
    source = "import rankplat as rp\nrp.register(rp.SolverSpec('mine', lambda *_: [1, 1, 2]))"
    (tmp_path / "mine.py").write_text(source)
    rp.register(tmp_path / "mine.py")
    assert answer("mine") == [1, 1, 2]


def test_an_entry_point_is_loaded_only_when_asked_for(site):
    install(site, "mine", solver_source("mine"))
    install(site, "another", f"open({str(site / 'loaded')!r}, 'w').close()")
    assert (answer("mine"), answer("bb")) == ([1, 1, 1], [1, 2, 3])
    assert not (site / "loaded").exists()


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\nimport not_there", r"ModuleNotFoundError.*outside_bad.py, line 2"),
        ("def (", r"SyntaxError.*line 1"),
        ("raise SystemExit(3)", "SystemExit"),
        ("x = 1", "adds nothing"),
        (solver_source("bad").replace("[rp.SolverSpec('bad', solve)]", "[1]"), "SolverSpecs"),
        (solver_source("bad").replace("options, context", "context"), "problem, options, context"),
        (solver_source("bad").replace("solve)", "solve, constraints='pins')"), "a set out of"),
        (solver_source("bad").replace("rankplat_solvers", "rankplat_solver"), "unknown hook"),
    ],
)
def test_a_broken_plugin_stops_no_other(site, source, cause):
    install(site, "bad", source)
    install(site, "good", solver_source("other"))
    assert answer("other") == [1, 1, 1]
    assert list(broken()) == ["bad (outside_bad)"]
    with pytest.raises(rp.PluginError, match=cause):
        answer("bad")


def test_a_misspelt_hook_beside_a_right_one_is_reported(tmp_path):
    misspelt = "@rp.hookimpl\ndef rankplat_renderer(): return []"
    (tmp_path / "mine.py").write_text(solver_source("mine") + misspelt)
    with pytest.raises(rp.PluginError, match="unknown hook 'rankplat_renderer'"):
        rp.register(tmp_path / "mine.py")
    rp.register(rp.SolverSpec("other", lambda *_: [1, 1, 2]))
    assert answer("other") == [1, 1, 2]


def test_a_supplier_may_register_a_solver_when_it_is_asked_for(own_registry):  # noqa: F811
    spec = rp.SolverSpec("late", lambda *_: [1, 1, 2])
    own_registry.solver_suppliers.append(lambda name: name == "late" and rp.register(spec))
    assert answer("late") == [1, 1, 2]
    assert own_registry.origin(spec).kind == "call"


def test_a_built_in_keeps_its_name(site):
    install(site, "bb", solver_source("bb"))
    assert "taken by rankplat_plugins.solvers.bb" in broken()["bb (outside_bb)"]
    assert answer("bb") == [1, 2, 3]
    with pytest.raises(rp.PluginError, match="is taken"):
        rp.register(rp.SolverSpec("auto", lambda *_: None))


@pytest.mark.parametrize("listed_first", [False, True])
def test_one_name_goes_to_one_plugin_in_any_order_of_use(site, listed_first):
    install(site, "early", solver_source("twin", "return [1, 1, 2]"))
    install(site, "twin", solver_source("twin", "return [1, 2, 2]"))
    install(site, "twin", solver_source("twin", "return [2, 2, 1]"), distribution="younger")
    if listed_first:
        plugins()
    assert answer("twin") == [1, 2, 2]
    assert set(broken()) == {"early (outside_early)", "twin (outside_younger)"}


def test_python_users_keep_the_traceback(tmp_path):
    (tmp_path / "mine.py").write_text(solver_source("mine", "1 / 0"))
    rp.register(tmp_path / "mine.py")
    with pytest.raises(ZeroDivisionError):
        answer("mine")
    (tmp_path / "mine.py").write_text("[][0]")
    with pytest.raises(rp.PluginError) as raised:
        rp.register(tmp_path / "mine.py")
    assert isinstance(raised.value.__cause__, IndexError)


def test_a_solver_is_refused_with_the_names_of_those_that_can():
    rp.register(rp.SolverSpec("mine", lambda *_: None, constraints={"buckets"}))
    with pytest.raises(rp.InputError, match=r"mine cannot honour tied a b; these can: auto, bb"):
        rp.solve(PROFILE, 2, constraints=[rp.constraint("tied", "a", "b")], solver="mine")


def test_a_renderer_must_give_text_or_bytes(tmp_path):
    rp.register(rp.RendererSpec("empty", "consensus", ("xyz",), lambda *_: None))
    with pytest.raises(rp.PluginError, match="NoneType"):
        rp.render(rp.solve(PROFILE), tmp_path / "out.xyz")
    assert not list(tmp_path.iterdir())
