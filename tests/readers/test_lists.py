import pytest

import rankplat as rp

GENES = [f"g{number}" for number in range(12)]


def test_a_list_in_each_column_keeps_its_repeats(saved):
    lists = rp.read_lists(saved("A,B\nx,y\ny,x\nx,\nz,z"))
    assert lists == {"A": ["x", "y", "x", "z"], "B": ["y", "x", "z"]}
    assert "2 lists (A, B) of 3 to 4 objects" in lists.reading


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x,x\ny,z\nz,y", {"list 1": "xyz", "list 2": "xzy"}),
        ("A,B\nx,x\ny,z\nz,y\nv,w\nw,v", {"A": "xyzvw", "B": "xzywv"}),
        ("rank,A,B\n1,x,y\n2,y,x", {"A": "xy", "B": "yx"}),
        ("A,B\n70,81\n81,70\n95,95", {"A": ["70", "81", "95"], "B": ["81", "70", "95"]}),
        ("gene,A,B\nx,1,3\ny,2,1\nz,3,2", {"A": "xyz", "B": "yzx"}),
        ("study,gene,rank\nA,x,2\nA,y,1\nB,x,1\nB,y,2", {"A": "yx", "B": "xy"}),
        ("x,y,z,v\nx,z,y,v", {"list 1": "xyzv", "list 2": "xzyv"}),
        ("x > y\ny > x", {"list 1": "xy", "list 2": "yx"}),
        ("New York\nLos Angeles\nRome", {"votes": ["New York", "Los Angeles", "Rome"]}),
        ("dish 1\ndish 2\ndish 3", {"votes": ["dish 1", "dish 2", "dish 3"]}),
        ("Gene Symbol\nx\ny", {"votes": "xy"}),
        ("x 0,01\ny 0,02\nz 0,5", {"votes": "xyz"}),
        ("gene,rank\nx,2\ny,1\nz,NA", {"votes": "yx"}),
        ("Details,Values\ngene,p\nx,.1\ny,.2\nTotal,.3", {"votes": "xy"}),
        ("gene,p,Remarks\nx,.1,seen\ny,.2,seen", {"votes": "xy"}),
        ('"","x"\n"1","y"\n"2","z"', {"votes": "yz"}),
        ("entrez,p\n70,0.1\n12,0.2", {"votes": ["70", "12"]}),
    ],
)
def test_layouts(saved, text, expected):
    assert rp.read_lists(saved(text)) == {name: list(names) for name, names in expected.items()}


def test_a_list_in_each_file(saved):
    paths = [saved("gene\tabout\tp\nx\tone\t.1\ny\ttwo\t.2", "a.tsv"), saved("y\nx", "b.txt")]
    assert rp.read_lists(paths) == {"a": ["x", "y"], "b": ["y", "x"]}


def test_files_of_one_name_stay_apart(saved):
    assert len(rp.read_lists([saved("x\ny")] * 2)) == 2


def test_unsorted_numbers_are_not_taken_for_an_order(saved):
    path = saved("gene,value\nv,.5\nw,.1\nx,.9\ny,.2\nz,.3")
    with pytest.raises(rp.InputError, match="--cells"):
        rp.read_lists(path)
    assert rp.read_lists(path, cells="ranks")["votes"] == list("wyzvx")
    assert rp.read_lists(path, cells="scores")["votes"] == list("xvzyw")
    assert rp.read_lists(path, cells="items")["votes"] == list("vwxyz")


def test_tied_or_flat_numbers_do_not_vouch_for_an_alphabetical_table(saved):
    padj = [0.01 if at in (3, 9) else 1 for at in range(12)]
    rows = [f"{at + 1},{gene},7,{padj[at]}" for at, gene in enumerate(GENES)]
    path = saved("\n".join([",gene,samples,padj", *rows]))
    assert rp.read_lists(path)["votes"][:3] == ["g3", "g9", "g0"]
    assert rp.read_lists(path, columns="2,4", cells="ranks")["votes"][:3] == ["g3", "g9", "g0"]


def test_falling_p_values_are_not_taken_as_best_first(saved):
    assert rp.read_lists(saved("gene,adj.P.Val\nx,.9\ny,.5\nz,.01"))["votes"] == list("zyx")
    assert rp.read_lists(saved("gene,-log10 p\nx,9\ny,5\nz,1"))["votes"] == list("xyz")


def test_a_list_pasted_on_one_line(saved):
    paths = [saved("x, y, z", "a.txt"), saved("y, x", "b.txt")]
    assert rp.read_lists(paths) == {"a": list("xyz"), "b": list("yx")}


def test_a_title_that_may_be_an_object_is_asked_about(saved):
    paths = [saved("\n".join([name, *GENES]), f"{name}.txt") for name in ("Oslo", "Lima")]
    with pytest.raises(rp.InputError, match=r"Oslo\.txt: .*--header"):
        rp.read_lists(paths)
    assert rp.read_lists(paths, header=1) == {"Oslo": GENES, "Lima": GENES}


def test_a_matrix_of_numbers_alone_is_asked_about(saved):
    with pytest.raises(rp.InputError, match="--cells"):
        rp.read_lists(saved("1,2\n2,3\n3,1"))


def test_the_examples_say_that_they_are_simulated():
    sizes = {"triage": (30, 25), "supervisor": (1, 25), "ratings": (20, 6)}
    for name, shape in sizes.items():
        assert rp.example(name).ranks.shape == shape
        assert "simulated" in rp.example(name).reading
    assert rp.example("supervisor").items == rp.example("triage").items
    assert rp.solve(rp.example("ratings"), buckets=3).buckets[-1] == ["stew"]
    assert "simulated" in rp.example("genes").reading
    with pytest.raises(rp.InputError, match="choose from triage"):
        rp.example("tirage")
