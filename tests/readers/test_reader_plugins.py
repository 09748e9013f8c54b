"""Readers from outside the project, and the choice among readers."""

import json
import os

import pytest

import rankplat as rp

# Its files are also a table of names between bars, to the built-in readers.
BARS = """
import rankplat as rp

def recognise(file):
    return file.text.startswith("worst|first")

def read(file):
    return rp.Votes.of_orders(line.split("|")[::-1] for line in file.text.splitlines()[1:])

@rp.hookimpl
def rankplat_readers():
    return [rp.ReaderSpec("bars", recognise, read, "worst first")]
"""
VOTES = "worst|first\nash|elm\nash|elm\n"


def test_a_reader_in_a_file(saved, rankplat_command):
    plugin = "--plugin", saved(BARS, "bars.py")
    done = rankplat_command("solve", saved(VOTES), "--json", *plugin)
    assert json.loads(done.stdout)["buckets"] == [["elm"], ["ash"]]
    listing = json.loads(rankplat_command("plugins", "--json", *plugin).stdout)
    assert {"bars", "matrix", "preflib"} <= {each["name"] for each in listing["readers"]}


def test_two_claims_are_refused_with_the_layout_of_each(saved, rankplat_command):
    rival = saved(BARS.replace('"bars"', '"rival"').replace("[::-1]", ""), "rival.py")
    words = "solve", saved(VOTES), "--plugin", saved(BARS, "bars.py"), "--plugin", rival
    assert "--layout bars (worst first) or --layout rival" in rankplat_command(*words).stderr
    done = rankplat_command(*words, "--layout", "rival", "--json")
    assert json.loads(done.stdout)["buckets"] == [["ash"], ["elm"]]


@pytest.mark.parametrize("name", ["votes.bars", "votes.csv"])
def test_an_installed_reader_is_found(saved, rankplat_command, tmp_path, name):
    saved(BARS, "bars.py")
    (tmp_path / "bars-1.dist-info").mkdir()
    saved("Name: bars\nVersion: 1\n", "bars-1.dist-info/METADATA")
    saved("[rankplat]\nbars = bars\n", "bars-1.dist-info/entry_points.txt")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = rankplat_command("solve", saved(VOTES, name), "--json", env=environment)
    assert json.loads(done.stdout)["buckets"] == [["elm"], ["ash"]]


def test_a_plain_table_does_not_search_the_environment(read, monkeypatch):
    monkeypatch.delattr("importlib.metadata.entry_points")
    assert read("a,b\n1,2").items == ("a", "b")


def test_no_layout_is_a_fallback(read):
    with pytest.raises(rp.InputError, match="fits no layout"):
        read("city,size\nRome,large\nOslo,small\nBern,small", reverse="x")
    with pytest.raises(rp.InputError, match="no reader is named 'wide'"):
        read("a,b\n1,2", layout="wide")
