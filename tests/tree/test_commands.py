import json

import pytest

import rankplat as rp
from rankplat.cli import main
from support.trees import trap, tree_of

SOLVE = "solve votes.csv -b 3 --solver bb"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "votes.csv").write_text("ash,birch,cedar,elm,fir\n1,2,1,3,2\n")

    def run(command, *words):
        return main([*command.split(), *words]), *capsys.readouterr()

    return run


def test_a_trace_is_written_summarised_drawn_and_compared(run, tmp_path):
    nodes = json.loads(run(f"{SOLVE} --json --trace a.trace")[1])["nodes"]
    assert (
        f"4 nodes and totals for {nodes - 4} more" in run(f"{SOLVE} --trace b --trace-nodes 4")[2]
    )
    assert json.loads(run("tree a.trace --json")[1])["nodes"] == nodes
    assert f"optimal, cost 0, {nodes} nodes" in run("tree a.trace")[1]
    assert "Node 2: " in run("tree a.trace --node 2")[1]
    assert json.loads(run("tree a.trace --explain best --json")[1])["verdict"] == "leaf"
    assert run("tree a.trace --render dot --depth 1")[1].count("->") == 1
    assert [each["nodes"] for each in json.loads(run("tree a.trace b --json")[1])["trees"]] == [
        nodes
    ] * 2
    for suffix, sign in [
        ("html", "<canvas"),
        ("svg", "<svg"),
        ("dot", "digraph"),
        ("graphml", "<graphml"),
    ]:
        assert run(f"tree a.trace -o a.{suffix}")[:2] == (0, "")
        assert sign in (tmp_path / f"a.{suffix}").read_text(encoding="utf-8")


@pytest.mark.usefixtures("python_solver")
def test_a_refuted_solver_leaves_a_trace_that_explains_it(run):
    status, _, errors = run(
        "solve votes.csv --solver python --set claim=9 --trace a", "--set", "fault=bound too high"
    )
    assert (status, "wrote the search tree so far to a" in errors) == (2, True)
    assert "its bound 1000 exceeds 0" in run("tree a --explain", trap()[1])[1]


@pytest.mark.parametrize("name", ["best.csv", "best.toc"])
def test_another_solver_s_answer_is_explained_from_its_file(run, name):
    run(f"{SOLVE} --trace a.trace")
    other = json.loads(run(f"solve votes.csv -b 2 --json -o {name}")[1])
    found = json.loads(run(f"tree a.trace --json --explain {name}")[1])
    assert (found["ranking"], found["cost"]) == (other["buckets"], other["cost"])


@pytest.mark.parametrize("name", ["best.csv", "best.toc"])
def test_the_answer_is_written_as_data(run, name):
    assert run(f"{SOLVE} -o {name}")[0] == 0
    assert rp.solve(rp.read(name)).buckets == [["ash", "cedar"], ["birch", "fir"], ["elm"]]


def test_the_answer_is_drawn(run, tmp_path):
    assert run(f"{SOLVE} -o best.svg")[0] == 0
    assert "cedar" in (tmp_path / "best.svg").read_text(encoding="utf-8")


def test_no_ranking_writes_no_answer(run, tmp_path):
    status, _, errors = run(f"{SOLVE} --before ash elm --before elm ash -o best.csv")
    assert (status, "best.csv was not written" in errors) == (1, True)
    assert not (tmp_path / "best.csv").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{SOLVE} --trace votes.csv", "is an input"),
        (f"{SOLVE} -o votes.csv", "is an input"),
        (f"{SOLVE} -o no/a.csv", "does not exist"),
        (f"{SOLVE} -o a.docx", ".csv"),
        (f"{SOLVE} -o a.csv --trace ./a.csv", "different files"),
        (f"{SOLVE} --trace-nodes 5", "needs --trace"),
        ("tree votes.csv", "not a rankplat trace"),
        ("tree a.trace -o a.trace", "is an input"),
        ("tree a.trace -o a.docx", ".html"),
        ("tree a.trace --node 9999", "no node 9999"),
        ("tree a.trace --depth 2", "limits a drawing"),
        ("tree a.trace --depth -1 -o a.svg", "0 or more"),
        ("tree a.trace --explain ash>elm", "leaves out"),
        ("tree a.trace a.trace --explain best", "one trace"),
    ],
)
def test_bad_usage_gets_one_line_and_writes_nothing(run, tmp_path, command, message):
    tree_of(trap()[0], solver="bb").save("a.trace")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, output, errors = run(command)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
