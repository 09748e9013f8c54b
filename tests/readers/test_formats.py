"""Formats other than tables: BLT, ABIF, categories, bracketed lists and TREC runs."""

import json
import random

import pytest

import rankplat as rp
from rankplat.cli import main
from support.ballots import tally, typed
from support.inputs import shared

NAMES = '"a"\n"b"\n"c"\n"Ward"\n'
WORDS = ["No", "ID", "Label", "weight", "rank", "score", "Total", "judge", "NA", "7", "Q0", "é a"]


@pytest.mark.parametrize("name", ["ballots.blt", "ballots.abif"])
def test_an_election(name):
    profile = rp.read(shared(f"inputs/{name}"))
    result = rp.solve(profile)
    assert (profile.weights.sum(), profile.unranked) == (12, "below")
    assert (result.buckets, result.cost) == ([["birch"], ["ash"], ["cedar"]], 14)


def test_bracketed_lists():
    profile = rp.read(shared("inputs/bracket-lists.txt"))
    assert (profile.ranks.shape, typed(profile)[2]) == ((4, 7), "11>33>22>44=77>55>66")
    assert rp.solve(profile).buckets[:3] == [["11"], ["22"], ["33"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 1\n-2\n3 2 1 3 0\n1 2 0\n0\n" + NAMES, {"a>c": 3, "": 1}),
        ("3 1\n[withdrawn 1]\n[tie 1 2 3]\n3 2 1 3 0\n0\n" + NAMES, {"b>c": 3}),
        ("3 1\n(x 1) 1 2 1 0\n(#2) 1 1 3 0\n0\n" + NAMES, {"b>a": 1, "a>c": 1}),
        ("3 1\n(x) 2 1 0\n(y) 1 3 0\n0\n" + NAMES, {"b>a": 1, "a>c": 1}),
        ("3 1\n(x) 6 2 1 0\n(y) 1 3 0\n0\n" + NAMES, {"b>a": 6, "c": 1}),
        ("3 1\n2 1=3 2 0\n0.5 - 3 - 1 = 2 0\n0\n" + NAMES, {"a=c>b": 2, "c>a=b": 0.5}),
        ("3 1\n1 0\n0 2 0\n1 1 1 2 0\n0\n" + NAMES, {"": 1, "b": 0, "a>b": 1}),
        ('# x\n3 1 # y\n/* "z\n*/ 2 3 0 # w\n0\n"a" # v\n"b"\n"c #1"\n"T"', {"c #1": 2}),
        ('3 1 2 1 2 0 1 3 0 0 "a" b "c" "Ward 1"', {"a>b": 2, "c": 1}),
        ("3 1\n2 1 2\n1 3\n0\n" + NAMES, {"a>b": 2, "c": 1}),
        ('2 1\n1 2 1 0\n0\n"A B" "Red"\n"C" "Blue"\nWard', {"C Blue>A B Red": 1}),
        ("{a: 1}\n=A:[a b]\n[c]: C\n2 : A > C = [d, e] # x\n1:[a b]", {"a b>c=d, e": 2, "a b": 1}),
        ('2: A/1, B/5, C/1\n1: C/3>A/2=B/2: {"site": 1}\n3:', {"B>A=C": 2, "C>A=B": 1, "": 3}),
        ("# DATA TYPE: cat\n# NUMBER ALTERNATIVES: 3\n2: {}, 3, {1, 2}", {"3>1=2": 2}),
        ("% x\nr1 := [{a}, {b, c}]\n[['c, d'], a]\n", {"a>b=c": 1, "c, d>a": 1}),
        ("[a, b, c]\n[b, [a, c]]\n", {"a>b>c": 1, "b>a=c": 1}),
        ("1 0 b 2 1.5 x\n1 0 a 1 2.5 x\n1 0 b 0 1 y\n1 0 c 1 1 y\n", {"a>b": 1, "b>c": 1}),
    ],
)
def test_variations_need_no_ending(read, text, expected):
    assert tally(read(text, "votes.txt")) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("v.blt", "3 1\n1 2 0\n1 4 0\n0\n" + NAMES, "line 3: '4' is not a candidate"),
        ("v.blt", "3 1\n1 2\n1 3 0\n0\n" + NAMES, "line 2: the ballot does not end"),
        ("v.blt", "3 1\n1 2 0\n1 3 0\n", "a 0 and the candidates' names"),
        ("v.blt", "5 1\n1 2 0\n0\n" + NAMES, "claims 5 candidates"),
        ("v.blt", "3 1\n-4\n1 2 0\n0\n" + NAMES, "no candidate 4"),
        ("v.abif", "1: A > B\n2: A/1 > B/5", "line 2: the scores contradict"),
        ("v.abif", "2: A, B", "needs a score"),
        ("v.abif", "2: A > > B", "line 1"),
        ("v.txt", "[[a], [b]]\n[[a], [b]", "line 2"),
        ("v.txt", "1 Q0 a 1 1 x\n1 Q0 b 2 2 x\n", "--cells scores .* or --cells ranks"),
        ("v.txt", "1 Q0 a 1 1 x\n1 Q0 a 1 1 x\n", "line 2: the run has this document"),
        ("v.txt", "1 Q0 a 1 1 x\n2 Q0 b 1 2 x\n", "use --each topic"),
    ],
)
def test_refusals_name_the_cause(read, name, text, cause):
    with pytest.raises(rp.InputError, match=cause):
        read(text, name)


def spelled(order, name, tie, ahead, wrap="{}"):
    return ahead.join(wrap.format(tie.join(map(name, bucket))) for bucket in order)


def as_blt(items, orders):
    lines = [f"1 {spelled(order, lambda at: str(at + 1), '=', ' ')} 0" for order in orders]
    return [f"{len(items)} 1", *lines, "0", *(f'"{name}"' for name in items), '"Title"']


def as_abif(items, orders):
    lines = [f"1:{spelled(order, 'c{}'.format, '=', '>')}" for order in orders]
    return [*(f"=c{at}:[{name}]" for at, name in enumerate(items)), *lines]


def as_cat(items, orders):
    lines = [f"1: {spelled(order, lambda at: str(at + 1), ',', ',', '{{{}}}')}" for order in orders]
    names = (f"# ALTERNATIVE NAME {at}: {name}" for at, name in enumerate(items, 1))
    return ["# DATA TYPE: cat", *names, *lines]


def as_brackets(items, orders):
    return [f"q:[{spelled(order, items.__getitem__, ', ', ', ', '[{}]')}]" for order in orders]


@pytest.mark.parametrize("write", [as_blt, as_abif, as_cat, as_brackets])
def test_a_known_profile_reads_back(read, write):
    rng = random.Random(1)
    for _ in range(100):
        items, orders = rng.sample(WORDS, rng.randint(2, 6)), []
        for _ in range(rng.randint(1, 5)):
            ranked = rng.sample(range(len(items)), rng.randint(1, len(items)))
            cuts = [0, *(at for at in range(1, len(ranked)) if rng.random() < 0.7), len(ranked)]
            orders.append([ranked[cuts[at] : cuts[at + 1]] for at in range(len(cuts) - 1)])
        named = [[sorted(items[at] for at in tie) for tie in order] for order in orders]
        text = rng.choice(["\n", "\r\n", "\n\n"]).join(write(items, orders))
        assert typed(read(text, "votes.txt")) == [spelled(o, str, "=", ">") for o in named]


def run_text(tag, *topics):
    return "".join(
        f"{topic} Q0 {name} {at} {9 - at} {tag}\n"
        for topic, names in enumerate(topics, 1)
        for at, name in enumerate(names)
    )


def test_runs_give_a_result_for_each_topic(saved, capsys):
    texts = run_text("x", "abc", "fed", "gh"), run_text("y", "abc", "fed")
    paths = [str(saved(text, f"{at}.txt")) for at, text in enumerate(texts)]
    both = str(saved("".join(texts), "both.txt"))
    expected = [("1", [["a"], ["b"], ["c"]]), ("2", [["f"], ["e"], ["d"]])]
    assert main(["topk", *paths, "--depth", "3", "--json"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert [(each["label"], each["consensus"]["buckets"]) for each in results] == expected
    assert main(["topk", *paths, "--topic", "2", "--depth", "3", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["consensus"]["buckets"] == expected[1][1]
    assert main(["solve", both, "--each", "topic", "--json"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert [(each["label"], each["buckets"]) for each in results[:2]] == expected
    with pytest.raises(rp.InputError, match="3 topics"):
        rp.topk(paths)


@pytest.mark.parametrize(
    ("encoding", "stated", "notes"),
    [
        ("utf-8", None, []),
        ("utf-8-sig", None, []),
        ("cp1252", None, ["encoding cp1252"]),
        ("utf-16", None, ["encoding utf-16le"]),
        ("mac-roman", "mac-roman", ["encoding mac-roman"]),
    ],
)
def test_any_encoding_but_utf8_is_noted(saved, encoding, stated, notes):
    path = saved("é,b\n1,2\n2,1\n".encode(encoding))
    for read in rp.read, rp.read_lists:
        parts = read(path, encoding=stated).reading.split("; ")
        assert [part for part in parts if part.startswith("encoding")] == notes
    assert rp.read(path, encoding=stated).items == ("é", "b")
