"""Layouts that people really have give the right result, or advice that leads to it."""

import csv
import json
import re
import shlex

import pytest

from rankplat.cli import main
from support.inputs import shared

# For each file: the best buckets, other keys of the result, and the options that its owner means.
RIGHT = {
    "battles.csv": ("cedar birch ash", {"judges": 7}, ""),
    "match-results.csv": ("cedar birch ash", {}, ""),
    "pair-counts.csv": ("3 2 1", {"judges": 60}, ""),
    "pair-matrix.txt": ("3 2 1 4", {}, ""),
    "bracket-lists.txt": ("11 22 33", {"judges": 4}, ""),
    "long-two-tasks.csv": ("cedar birch ash", {"judges": 6}, "--long case+task,method,score"),
    "benchmark-long.csv": ("birch ash cedar", {"judges": 3}, ""),
    "headerless-long.csv": ("ash birch cedar dogwood", {"judges": 3}, "--long 2,3,4"),
    "long-with-99.csv": ("", {"cost": 0}, "--missing 99"),
    "leaderboard.csv": ("ash birch cedar dogwood", {"judges": 4}, ""),
    "numeric-model-name.csv": ("ash birch cedar 7 dogwood", {"judges": 3}, ""),
    "unmarked-ratings.csv": ("soup,tart", {}, "--cells scores"),
    "short-ballots.csv": ("ash birch dogwood cedar elm fir gum hazel", {"cost": 1010}, ""),
    "top-three-poll.csv": ("ash birch cedar dogwood", {"cost": 8}, "--unranked below"),
    "ballots.blt": ("birch ash cedar", {"judges": 12, "cost": 14}, ""),
    "ballots.abif": ("birch ash cedar", {"judges": 12, "cost": 14}, ""),
    "overvote-bar.csv": ("ash,birch cedar", {"cost": 5}, ""),
    "form-two-questions.csv": ("ash birch cedar", {}, "--columns 'Chair [*]'"),
    "ranked-words.csv": ("ash cedar birch dogwood", {}, ""),
    "spaces-in-one-cell.csv": ("ash birch cedar dogwood", {}, "--layout typed --columns priority"),
    "item-named-no.csv": ("No Yes Abstain", {}, ""),
    "item-named-weight.csv": ("price", {"judges": 4}, "--columns price,weight,battery,screen"),
    "first-ballot-unlike.csv": ("Alien", {"judges": 5}, "--unranked below --header 0"),
    "header-repeated.csv": ("a b", {"judges": 3}, ""),
}
# Where the file cannot say, the other answers to the same question are offered too.
OTHER_ANSWERS = {
    "long-with-99.csv": ["--cells ranks"],
    "unmarked-ratings.csv": ["--cells ranks"],
    "top-three-poll.csv": ["--unranked ignore"],
    "form-two-questions.csv": ["--columns 'Clerk [*]'"],
    "item-named-weight.csv": ["--columns price,battery,screen", "--weights weight"],
    "first-ballot-unlike.csv": ["--unranked ignore --header 0", "--header 1"],
}
CAUSES = {
    "tagged-votes.cvotes": "does not look like one name",
    "marks-grid.csv": "grid of marks",
    "best-worst.csv": "shares no name with the other columns",
}


def index():
    with open(shared("inputs/index.tsv"), newline="") as stream:
        rows = csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {row["files"]: row for row in rows if row["command"].startswith("solve")}


@pytest.fixture
def solve(capsys):
    def run(name, flags):
        status = main(["solve", str(shared(f"inputs/{name}")), "--json", *flags])
        output, notes = capsys.readouterr()
        return json.loads(output) if status == 0 else notes.strip()

    return run


def advice(refusal):
    offers = refusal.partition("; use ")[2]
    return [each.strip() for each in re.findall(r"(--.*?)(?: \(.*?\))?(?: or (?=--)|$)", offers)]


def test_every_row_is_covered():
    assert index().keys() == RIGHT.keys() | CAUSES.keys()


@pytest.mark.parametrize("name", RIGHT)
def test_read_or_advised_rightly(solve, name):
    row, (order, facts, meant) = index()[name], RIGHT[name]
    flags = shlex.split(row["command"])[1:]
    result = solve(name, flags)
    if meant:
        assert row["need"] == "ask"
        kept = "--cells ranks " * (flags == ["--cells", "ranks"])
        offers = [kept + each for each in (meant, *OTHER_ANSWERS.get(name, ()))]
        assert advice(result) == offers
        result, *others = (solve(name, shlex.split(each)) for each in offers)
        assert all(isinstance(each, dict) for each in others)
    buckets = [",".join(bucket) for bucket in result["buckets"]]
    assert buckets[: len(order.split())] == order.split()
    assert {key: result[key] for key in facts} == facts


@pytest.mark.parametrize("name", CAUSES)
def test_refused_with_the_cause_and_no_false_advice(solve, name):
    refusal = solve(name, [])
    assert CAUSES[name] in refusal
    assert "--" not in refusal
