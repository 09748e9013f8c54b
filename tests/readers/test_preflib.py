import gzip

import pytest

import rankplat as rp
from support.ballots import tally

CURRENT = """# DATA TYPE: toi
# NUMBER ALTERNATIVES: 3
# NUMBER VOTERS: 7
# ALTERNATIVE NAME 1: a: one
# ALTERNATIVE NAME 2: b, two
# ALTERNATIVE NAME 3: c
5: 3, {1, 2}
2: 2
"""
LEGACY = "3\n1,a: one \n2,b, two \n3,c \n7,7,2\n5,3,{1,2}\n2,2\n"


@pytest.mark.parametrize("name", ["x.toi", "x.txt"])
@pytest.mark.parametrize("text", [CURRENT, LEGACY])
def test_both_layouts_are_known_by_their_content(read, text, name):
    for content in text, gzip.compress(text.replace("\n", "\r\n\r\n").encode("utf-8-sig")):
        assert tally(read(content, name)) == {"c>a: one=b, two": 5, "b, two": 2}


def test_namesakes_stay_apart(read):
    assert read(CURRENT.replace("a: one", "c"), "x.toi").items == ("c (1)", "b, two", "c (3)")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2: 2\n", "", "claims 7 voters"),
        ("2: 2", "2: 4", "line 8: the header has no alternative 4"),
        ("2: 2", "2: 0", "line 8: the header has no alternative 0"),
        ("2: 2", "-2: 2", "line 8, column 1"),
        ("2: 2", "2: 2,", "line 8, column 6"),
        ("2: 2", "2: 99999999999", "line 8, column 4"),
        ("{1, 2}", "{1, 2", "line 7, column 12"),
        ("{1, 2}", "{1, {2}}", "line 7, column 11"),
        ("toi", "toc", "line 8: the order leaves out"),
        ("toi", "wmd", "type 'wmd'"),
        ("ALTERNATIVES: 3", "ALTERNATIVES: 4", "claims 4 alternatives"),
        ("NAME 3", "NAME 9", "without gaps"),
    ],
)
def test_faults_are_named(read, old, new, cause):
    with pytest.raises(rp.InputError, match=cause):
        read(CURRENT.replace(old, new), "x.toi")


def test_options_for_tables_are_not_silently_ignored(read):
    with pytest.raises(rp.InputError, match="--columns does not apply"):
        read(CURRENT, "x.toi", columns="1-2")
