"""Lists as people keep them are read right or refused, and no advice leads astray."""

import random

import pytest

import rankplat as rp
from support.inputs import shared

G = [f"G{number}" for number in range(1, 7)]
WORDS = ["No", "ID", "Label", "weight", "rank", "score", "gene", "study", "first", "TP53", "MYC"]


def inputs(names, **options):
    return rp.read_lists([shared(f"inputs/{name}") for name in names.split()], **options)


def outcomes(paths):
    """The lists, or those of each reading that a refusal advises."""
    try:
        return [rp.read_lists(paths)]
    except rp.Ambiguous as doubt:
        readings = ({k: v for k, v in each.items() if k != "means"} for each in doubt.readings)
        return [rp.read_lists(paths, **options) for options in readings]


def test_trec_runs():
    assert inputs("trec-run-a.txt trec-run-b.txt") == {
        "sysA": [f"doc{letter}" for letter in "ABCDEF"],
        "sysB": [f"doc{letter}" for letter in "ABCFED"],
    }


def test_rnk_files_go_by_their_values():
    genes = [f"G{number:02}" for number in range(1, 13)]
    assert [*inputs("rnk-falling.rnk rnk-rising.rnk").values()] == [genes, genes]


@pytest.mark.parametrize("options", [{}, {"cells": "scores"}])
def test_infinite_scores(options):
    first, second = inputs("infinite-a.rnk infinite-b.rnk", **options).values()
    assert (first[:4], {*first[4:]}, second) == (G[:4], {"G5", "G6"}, G)


@pytest.mark.parametrize("options", [{}, {"cells": "ranks", "columns": "pvalue"}])
def test_tables_of_differential_expression(options):
    assert [*inputs("de-table-a.csv de-table-b.csv", **options).values()] == [G, G]


def test_lists_in_rows():
    lists = inputs("lists-in-rows.csv")
    assert [*lists] == ["study1", "study2", "study3"]
    assert lists["study3"] == ["G2", "G1", "G3", "G4", "X3", "Y3"]


def test_a_list_without_an_order_is_named(saved):
    with pytest.raises(rp.InputError, match=r"line 3: the list 'study3' .* delete that line"):
        inputs("labelled-rows.txt")
    mended = "\n".join(shared("inputs/labelled-rows.txt").read_text().splitlines()[:2])
    assert rp.read_lists(saved(mended)) == {"study1": G, "study2": [*G[:3], "G5", "G4"]}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.rnk", "# by t\n#gene\tt\n12\t-1\n70\tInf\n5\tNA\n9\t2\n", ["70", "9", "12"]),
        ("a.rnk", "x y\t1\nz\t3\n", ["z", "x y"]),
        ("a.txt", "x\tinf\ny\t2\nz\t-inf\n", ["x", "y", "z"]),
        ("a.csv", "gene,logFC,P.Value\nx,-3,.2\ny,2,.1\nz,-1,.3\n", ["x", "y", "z"]),
        ("a.csv", "gene,baseMean,pvalue\nx,30,.2\ny,20,.1\nz,10,.3\n", ["y", "x", "z"]),
        ("a.csv", "gene,padj,pvalue\nx,1,.6\ny,.1,.01\nz,1,.3\nv,NA,NA\n", ["y", "z", "x"]),
    ],
)
def test_one_list(saved, name, text, expected):
    assert rp.read_lists(saved(text, name)) == {"a": expected}


def test_rising_scores_are_asked_about(saved):
    found = outcomes(saved("ID\tt\nx\t-2.5\ny\t0.5\nz\t3\n", "a.txt"))
    assert [lists["a"] for lists in found] == [list("zyx"), list("xyz"), list("xyz")]


def test_the_objects_are_named_as_in_the_other_files(saved):
    both = saved("id,symbol,pvalue\nE1,x,.1\nE2,y,.2\n", "a.csv")
    probes = saved("probe,name,pvalue\nP1,y,.1\nP2,x,.2\n", "b.csv")
    assert rp.read_lists([both, probes]) == {"a": ["x", "y"], "b": ["y", "x"]}


def test_advice_suits_every_file(saved):
    first = saved("gene,u,t\nx,1.5,2\ny,9,-7\nz,3,4\n", "a.csv")
    second = saved("gene,t\nx,2\ny,-7\nz,4\n", "b.csv")
    found = outcomes([first, second])
    assert {"a": list("zxy"), "b": list("zxy")} in found
    assert all(lists["a"] == lists["b"] for lists in found)


def in_columns(lists, rng):
    rows = [[*lists], *zip(*lists.values(), strict=True)]
    extra = rng.choice([[], [["rank", *range(1, len(rows))]], [["", *range(1, len(rows))]]])
    return {"all.csv": [[*(each[at] for each in extra), *row] for at, row in enumerate(rows)]}


def in_rows(lists, rng):
    header = [["", *(f"V{at + 1}" for at in range(len(lists["study1"])))]] * rng.randrange(2)
    tag = ["RANKED"] * (not header and rng.randrange(2))
    return {"all.csv": header + [[name, *tag, *objects] for name, objects in lists.items()]}


def shuffled(objects, rng):
    return rng.sample([*enumerate(objects, 1)], len(objects))


def as_results(lists, rng):
    header = ["gene", "baseMean", "pvalue"]
    return {
        f"{name}.csv": [header]
        + [[each, rng.random() * 99, at / 100] for at, each in shuffled(objects, rng)]
        for name, objects in lists.items()
    }


def as_rnk(lists, rng):
    return {
        f"{name}.rnk": [[each, 3.5 - at] for at, each in shuffled(objects, rng)]
        for name, objects in lists.items()
    }


def as_runs(lists, rng):
    return {
        f"{name}.txt": [[7, "Q0", each, at, -at, name] for at, each in shuffled(objects, rng)]
        for name, objects in lists.items()
    }


@pytest.mark.parametrize("write", [in_columns, in_rows, as_results, as_rnk, as_runs])
def test_known_lists_read_back_or_are_refused(saved, write):
    rng, read = random.Random(1), 0
    for _ in range(150):
        objects = rng.sample(WORDS, rng.randint(4, 10))
        lists = {
            f"study{number}": sorted(objects, key=lambda o: objects.index(o) + rng.gauss(0, 1.5))
            for number in range(1, rng.randint(3, 6))
        }
        paths = [
            saved("\n".join("\t".join(map(str, row)) for row in rows), name)
            for name, rows in write(lists, rng).items()
        ]
        found = outcomes(paths)
        assert lists in found or not found, [path.read_text() for path in paths]
        read += found == [lists]
    assert read > 100


def test_labels_that_repeat_each_other_are_no_objects(saved):
    rows = ["1,North,North,x,y,z", "2,South,South,y,x,z", "3,North,North,x,z,y"]
    lists = rp.read_lists(saved("\n".join(["id,precinct,site,Rank 1,Rank 2,Rank 3", *rows])))
    assert lists == {"1": list("xyz"), "2": list("yxz"), "3": list("xzy")}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("study,1,2,3,4\ns,a,b,c,d\nt,b,a,d,c\n", {}, {"s": "abcd", "t": "badc"}),
        ("study,g1,g2,g3\ns,a,b,x\nt,a,b,y\nu,b,a,z", {}, {"s": "abx", "t": "aby", "u": "baz"}),
        (",V1,V2,V3\ns,7,8,9\nt,8,7,9\n", {"cells": "items"}, {"s": "789", "t": "879"}),
        ("V2,V1,study,note\nb,a,s,x\na,b,t,x\nc,a,u,y", {}, {"s": "ab", "t": "ba", "u": "ac"}),
        ("k,s,RANKED,a,b\nk,t,RANKED,c,d\n", {}, {"s": "ab", "t": "cd"}),
        ("study,gene,rank\ns,a,2\ns,b,1\nt,c,1\nt,d,2\n", {}, {"s": "ba", "t": "cd"}),
    ],
)
def test_labels_are_not_one_list(saved, text, options, expected):
    lists = rp.read_lists(saved(text), **options)
    assert {name: "".join(objects) for name, objects in lists.items()} == expected
