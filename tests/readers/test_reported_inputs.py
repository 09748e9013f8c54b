"""Kinds of input that other tools are reported to misread, through the command."""

import json

import pytest

from rankplat.cli import main


@pytest.fixture
def solve(saved, capsys):
    def run(text, *flags):
        status = main(["solve", str(saved(text)), "--json", *flags])
        output, notes = capsys.readouterr()
        assert "Traceback" not in notes
        return (json.loads(output) if status == 0 else status), notes

    return run


def test_numbers_under_a_header_are_ranks(solve):
    result, notes = solve("a,b,c\n2,3,1\n")
    assert result["buckets"] == [["c"], ["a"], ["b"]]
    assert notes.count("\n") == 1
    assert "cells are ranks" in notes


def test_numbers_without_a_header_need_a_word_on_the_cells(solve):
    status, notes = solve("2,3,1\n2,3,1\n")
    assert status == 2
    assert "--cells" in notes
    assert solve("2,3,1\n2,3,1\n", "--cells", "ranks")[0]["buckets"] == [["3"], ["1"], ["2"]]
    assert solve("2,3,1\n2,3,1\n", "--cells", "items")[0]["buckets"] == [["2"], ["3"], ["1"]]


def test_short_ballots_count(solve):
    result, _ = solve("a>b>c>d\na>b>d\nb>c\n")
    assert (result["buckets"], result["cost"]) == ([["a"], ["b"], ["c"], ["d"]], 0)
    assert result["judges"] == 3


def test_a_repeat_keeps_its_best_place_and_is_counted(solve):
    result, notes = solve("a>b>a\n")
    assert result["buckets"] == [["a"], ["b"]]
    assert "1 repeat " in notes


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n1,2,\n",
        "a>b\nc\n",
        "# NUMBER ALTERNATIVES: 3\n# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n"
        "# ALTERNATIVE NAME 3: c\n1: 1,2\n",
    ],
)
def test_an_item_that_nobody_compared_is_listed(solve, text):
    result, _ = solve(text)
    assert (result["buckets"], result["not_compared"]) == ([["a"], ["b"]], ["c"])


def test_ties_survive(solve):
    result, _ = solve("a=b>c\nc>a=b\n")
    assert any({"a", "b"} <= set(bucket) for bucket in result["buckets"])


def test_a_cycle_has_three_optima(solve):
    text = "a>b>c\nb>c>a\nc>a>b\n"
    assert solve(text)[0]["unique"] is False
    assert len(solve(text, "--all")[0]["optima"]) == 3


def test_nan_is_a_gap(solve):
    result, _ = solve("a,b,c\nNaN,1,2\n1,2,3\n")
    assert (result["buckets"], result["cost"]) == ([["a"], ["b"], ["c"]], 0)


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("a,b,c\n1,2,3\n1,2\n", (), "line 3, column 3"),
        ("a,b,c\n1,2\n", (), "line 2, column 3"),
        ("a,b,c\n1,2,3\n1,two,3\n", (), "line 3, column 2"),
        ("a,b,c\n1,two,3\n", (), "line 2, column 2"),
        ("a,b,c\none,2,3\n", (), "line 2, column 1"),
        ("a,b,c\none,2,3\n1,2,3\n", (), "line 2, column 1"),
        ("", (), "is empty"),
        ("a\n1\n", (), "two items"),
        ("a,b\n1,2\n", ("-b", "3"), "3"),
        ("a,b,w\n1,2,0\n2,1,0\n", ("--weights", "w"), "all weights are zero"),
        ("a,b,w\n1,2,1\n2,1,-4\n", ("--weights", "w"), "line 3, column 3"),
    ],
)
def test_bad_input_gets_its_cause(solve, text, flags, cause):
    status, notes = solve(text, *flags)
    assert status == 2
    assert cause in notes.splitlines()[-1]


def test_standard_input(rankplat_command):
    done = rankplat_command("solve", "-", "--json", input="b > a = c\n")
    assert json.loads(done.stdout)["buckets"] == [["b"], ["a", "c"]]
    assert done.stderr.startswith("standard input: 1 ranking of 3 items")
