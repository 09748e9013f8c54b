"""Each layout is read without options, or refused with the option that settles it."""

import re

import pytest

import rankplat as rp
from rankplat.readers import parse_ranking, read_groups
from support.ballots import tally, typed

TWO = ["a>b>c", "c>a>b"]
IGNORE = {"unranked": "ignore"}
THREE = [*TWO, "b>a>c"]

READABLE = [
    ("a,b,c\n1,2,3\n2,3,1", {}, TWO),
    ("a,b,c\n1,1,3\n1.5,1.5,3\n1,1,2", {}, ["a=b>c"] * 3),
    ("judge,a,b,c\nAnn,1,2,3\nBob,2,3,1", {}, TWO),
    ("who,a,b,c\nAnn,1,2,3\nBob,2,3,1", {}, TWO),
    ("a,b,c,who\n1,2,3,Ann\n2,3,1,Bob", {}, TWO),
    ("id,a,b,c\n1,1,2,3\n2,2,3,1", {}, TWO),
    ("voter,a,b,c\n1,1,2,3\n2,2,3,1", {}, TWO),
    ("respondent,a,b,c\n517,1,2,3\n204,2,3,1", {}, TWO),
    (",a,b,c\n0,1,2,3\n1,2,3,1", {}, TWO),
    ('"a" "b" "c"\n"1" 1 2 3\n"2" 2 3 1\n"3" 2 1 3', {}, THREE),
    ("# a b c\n1.0e+00 2.0e+00 3.0e+00\n2 3 1", {}, TWO),
    ("nurse,doctor,weight\n1,2,3\n2,3,1", {}, ["nurse>doctor>weight", "weight>nurse>doctor"]),
    ("a,b,None\n1,none,2\n-,1,?", {}, ["a>None", "b"]),
    ("a,b,c\nNA,NA,NA\n1,2,3", {}, ["", "a>b>c"]),
    ("a,b,c\n1,2,0\n-99,2,1", {"missing": [0, "-99.0"]}, ["a>b", "c>b"]),
    ("a,b,c\n1,2,Skip", {"missing": "skip"}, ["a>b"]),
    ("a,b,c\n9,7.5,-1\n50,40,60", {"cells": "scores"}, TWO),
    ("a,b,c\n0,1,2\n1,2,0", {"cells": "ranks"}, TWO),
    ("judge,7,8,9\nAnn,1,2,3\nBob,2,3,1", {}, ["7>8>9", "9>7>8"]),
    ("4,5,6\n1,2,3\n2,3,1", {"header": 1}, ["4>5>6", "6>4>5"]),
    ("2021,2020\n1,2\n2,1", {}, ["2021>2020", "2020>2021"]),
    (",97,98,99\n0,1,2,3\n7,2,3,1", {}, ["97>98>99", "99>97>98"]),
    ("year,Ann,Bob\n2019,1,2\n2020,2,3\n2021,3,1", {}, ["2019>2020>2021", "2021>2019>2020"]),
    ('"","a","b","c"\n"1",1,2,3\n"2",2,3,1\n"3",3,1,2', {}, [*TWO, "b>c>a"]),
    (",0,1,2\n0,a,b,c\n1,c,a,b", {}, TWO),
    ("a,b,c,total\n1,2,3,6\n2,3,1,6", {}, TWO),
    ("item,Ann,Bob,mean rank\na,1,2,1.5\nb,2,3,2.5\nc,3,1,2", {}, TWO),
    ("mode,range,median\n1,2,3\n2,3,1", {}, ["mode>range>median", "median>mode>range"]),
    ("voter,product,place,a\n1,1,2,3\n2,2,3,1", {}, ["product>place>a", "a>product>place"]),
    ("user,movie,stars\n1,a,5\n1,b,3\n2,a,1\n2,b,4", {}, ["a>b", "b>a"]),
    ("judge,item,value\nAnn,a,1\nAnn,b,2\nBob,a,2\nBob,b,1", {}, ["a>b", "b>a"]),
    ("x,a,b,c,y\n55,1,2,3,7\n31,2,3,1,9", {"columns": "2-4"}, TWO),
    ("x,a,b,c,y\n55,1,2,3,7\n31,2,3,1,9", {"columns": ["A", 3, "c*"]}, TWO),
    ("judge,a,b,c\nAnn,1,2,3\nBob,2,3,1\nTotal,3,5,4", {}, TWO),
    ("judge,a,b,c\n,-,-,-\nAnn,1,2,3\nBob,2,3,1\nSum,3,5,4\nMean,1.5,2.5,2", {}, TWO),
    ("| a | b | c |\n|---|---|---|\n| 1 | 2 | 3 |\n| 2 | 3 | 1 |", {}, TWO),
    ("Timestamp,Q [a],Q [b],Q [c]\n1/2/2024,1st,2nd,3rd\n1/3/2024,2nd,3rd,1st", {}, TWO),
    ("a,b\nSecond choice,First choice\nFirst choice,Second choice", {}, ["b>a", "a>b"]),
    # Judges in columns.
    ("item,A\nmode,2\nmean,3\nmedian,1", {"judges": "columns"}, ["median>mode>mean"]),
    ("item,Ann,Bob\na,1,2\nb,2,3\nc,3,1", {}, TWO),
    (",Ann,Bob\na,1,2\nb,2,3\nc,3,1", {}, TWO),
    (",rater 1,rater 2\na,1,1\nb,2,1\nc,2,2", {"cells": "ranks"}, ["a>b=c", "a=b>c"]),
    ("case,Ann,Bob\na,1,1\nb,2,1\nc,2,2", {"cells": "ranks"}, ["a>b=c", "a=b>c"]),
    ("item,bucket\n7,2\n8,1\n9,", {}, ["8>7"]),
    ("x,Ann,Bob\na,9,5\nb,8,4\nc,1,7", {"judges": "columns", "cells": "scores"}, TWO),
    # Names by position.
    ("a,b,c\nc,a,b", {}, TWO),
    ("a b c\nc a b", {}, TWO),
    ("a,b,c\nb\nc,a", IGNORE, ["a>b>c", "b", "c>a"]),
    ("Bo Li\nBo Li\nAl Ek,Bo Li", IGNORE, ["Bo Li", "Bo Li", "Al Ek>Bo Li"]),
    ("first,second,third\na,b,c\nc,a,b", {}, TWO),
    ("best,middle,worst\na,b,c\nc,a,b\nb,a,c", {}, THREE),
    ("3rd,2nd,1st,voter\nc,b,a,Ann\nb,a,c,Bob", {}, TWO),
    ("Ann,a,b,c\nBob,c,a,b\nCy,b,a,c", {}, THREE),
    ("judge,1,2,3\nAnn,a,b,c\nBob,c,a,b", {}, TWO),
    (",x,y,z\n0,a,b,c\n1,c,a,b\n2,b,a,c", {}, THREE),
    ("Choice 1,Choice 2,Choice 3\na,undervote,b\nb,b,a", {}, ["a>b", "b>a"]),
    ("a,b=c\nb,a,c\nc,b,a", {}, ["a>b=c", "b>a>c", "c>b>a"]),
    ("Ann,Bob,Cy\na,c,b\nb,a,a\nc,b,c", {}, THREE),
    ("rank,Ann,Bob,Cy\n1,a,c,b\n2,b,a,a\n3,c,b,c", {}, THREE),
    ("1,2\na,a\nb,c\nc,b", {}, ["a>b>c", "a>c>b"]),
    ("Rank 2010,Rank 2009\na,a\nb,c\nc,b", {}, ["a>b>c", "a>c>b"]),
    (
        "First Aid,Second Life\nSecond Life,First Aid",
        {},
        ["First Aid>Second Life", "Second Life>First Aid"],
    ),
    ("first,second\n7,8\n8,9", IGNORE | {"cells": "items"}, ["7>8", "8>9"]),
    ("a,A\nA,a", {"cells": "items"}, ["a>A", "A>a"]),
    # Long tables.
    ("judge,item,rank\nA,a,1\nB,c,1\nA,c,3\nA,b,2\nB,a,2\nB,b,3", {}, TWO),
    ("user_id,item_id,rating\n1,7,5\n1,8,3\n2,8,4\n2,7,4", {}, ["7>8", "7=8"]),
    ("who,what,how\nA,a,1\nA,b,2\nA,a,2\nB,b,", {"long": "who,what,how"}, ["a>b", ""]),
    ("A,a,10\nA,b,20", {"long": [1, 2, 3], "cells": "scores"}, ["b>a"]),
    ("Details,,Values\njudge,item,rank\nA,a,1\nA,b,2\nTotal,,3", {}, ["a>b"]),
    # Typed rankings.
    ("a > b = c\n\nc>a\n", {}, ["a>b=c", "c>a"]),
    ("c\na > b = c", {}, ["c", "a>b=c"]),
    ("Our poll\n# best > worst\na > b > c\n# later\nc > a > b", {}, TWO),
    ("Li, Bo > Ek, Al\nEk, Al > Li, Bo", {}, ["Li, Bo>Ek, Al", "Ek, Al>Li, Bo"]),
    ('"x > 1" > y\ny = "x > 1"', {}, ["x > 1>y", "x > 1=y"]),
    ("Ann: a > b > c\nBob: c > a > b", {}, TWO),
    ("judge,ranking\nAnn,a > b > c\nBob,c > a > b\nCy,", {}, [*TWO, ""]),
    ("id,site,answer\n1,x,a > b > c\n2,x,c > a > b", {}, TWO),
    ("a -> b -> c\nc -> a -> b", {}, TWO),
    ("Le Mans > Rome\nLe Mans\nRome\nLe Mans", {}, ["Le Mans>Rome", "Le Mans", "Rome", "Le Mans"]),
    ("ID,Name,Rank these\n1,Ann,a;b;c;\n2,Bob,c;a;b;", {}, TWO),
    ("chr1:5 > chr2:7", {}, ["chr1:5>chr2:7"]),
    ("age > 60,age <= 60\n1,2\n2,1", {}, ["age > 60>age <= 60", "age <= 60>age > 60"]),
]


@pytest.mark.parametrize(("text", "options", "rankings"), READABLE)
def test_readable(read, text, options, rankings):
    assert typed(read(text, **options)) == rankings


REFUSED = [
    ("a,b,c\n10,20,30", {}, "--cells"),
    ("a,b,c\n0.2,0.5,0.3", {}, "--cells"),
    ("a,b,c\n1,2,0\n0,1,2", {}, "--missing 0"),
    ("a,b,c\n1,2,-99", {}, "--missing"),
    ("first,second,third\n2,3,1", {}, "--cells"),
    ("rank_1,rank_2,rank_3\n2,3,1", {}, "--cells"),
    ("V1,V2,V3\n2,3,1", {}, "--cells"),
    ("judge,1,2,3\nAnn,2,3,1", {}, "--cells"),
    ("Ann,2,3,1\nBob,1,2,3", {}, "--cells"),
    ("7,8,9\n1,5,3\n2,5,1", {"cells": "scores"}, "--header"),
    ("pupil,a,b,c\n1,1,2,3\n2,2,1,3\n3,1,3,2", {}, "--columns"),
    ("wine,Ann,Bob,Cy\nx,1,1,1\ny,2,1,2\nz,2,2,3\nw,3,3,3", {}, "--judges"),
    ("wine,Ann,Bob,Cy\nx,9,8,9\ny,5,6,5\nz,2,2,3", {"cells": "scores"}, "--judges"),
    ("pupil,wine,rank\n1,1,1\n1,2,2\n1,3,3\n2,1,2\n2,2,1\n2,3,3", {}, "--long"),
    ("a,b,c,n\n1,2,3,40\n2,3,1,17", {}, "--weights"),
    ("a,b,c,n\n1,2,3,1\n2,3,1,2\n3,2,1,1\n1,3,2,3", {}, "--weights"),
    ("a,b,c,count\n1,3,3,3\n4,4,2,4\n1,1,4,2", {}, "--weights"),
    ("q,a,b,c,d\n1,1,1,2,3\n2,2,3,1,1\n3,3,2,1,1\n4,1,3,2,2", {}, "--columns"),
    ("x,a,b,c\nAnn,1,2,2\nBob,2,1,1", {}, "--judges"),
    ("a,b,c\n1,2,3\n1,2,3,1", {}, "line 3, column 4: the row is longer"),
    ("a,b,a\n1,2,3", {}, "two columns are named 'a'"),
    ("a,,c\n1,2,3", {}, "column 2 has no name"),
    ("a,b,c\nx,y,z\n1,2,3\n2,3,1", {}, "line 2, column 1"),
    ("a,b,c\n", {}, "without rankings"),
    ('a,b\n1,"2\n2,1\n', {}, "line 2: a quote"),
    ("a,b,c\n1,inf,2\n1,2,3", {}, "'inf' is not a rank"),
    ('a,b,w\n1,2,"1,200"\n2,1,950', {"weights": "w"}, "thousands"),
    ("a;b;w\n1;2;1.200\n2;1;950", {"weights": "w"}, "thousands"),
    ("a,b,w\n1,2,", {"weights": "w"}, "the weight is missing"),
    ("a,b\n1,2", {"weights": "w"}, "no column is named 'w'"),
    ("a,b\n1,2", {"columns": "2-5"}, "it has 2 columns"),
    ("a,b\n1,2", {"cells": "rank"}, "cells must be"),
    ("a,b\n1,2", {"header": 7}, "line 7"),
    ("who,what,how\nA,a,1\nA,b,2\nB,a,2\nB,b,1", {}, "--long"),
    ("judge,item,rank\nA,a,1\nA,b,2\n,a,2", {}, "line 4, column 1"),
    ("judge,item,rank\nA,a,1\nA,b,2\nB,a", {}, "line 4, column 3"),
    ("judge,item,rank,w\nA,a,1,1\nA,b,2,3", {"weights": "w"}, "line 3, column 4"),
    ("Ann,Bob\na,b\nb,c\nc,a", {}, "--judges"),
    ("a,b,c\nd,e,f\ng,h,i", {}, "--header"),
    ("x Choice 1,x Choice 2,y Choice 1,y Choice 2\na,b,c,d", {}, "--columns"),
    ("judge,item,rank\nAnn,a,1\nann,b,2\nAnn,c,3", {}, "spell them alike"),
    ("judge,a,b\nAnn,1,2\nBob,2,1\nTotal,9,4", {}, "does not add up"),
    ("Apple,pear\npear,apple", {}, "spell them alike"),
    ("Ann,a>b\nBob,b>a", {}, "not look like one name"),
    ("a>b\na>>b", {}, "line 2"),
    ("a>b\nb>a>", {}, "line 2"),
    ("a>b\n>", {}, "line 2"),
    ("a < b\nb < a", {}, "best first"),
    ("1: a>b\n2: b>a\n3: a>b", {}, "--weights 1"),
    ("a > b, c\nb > a, c", {}, "not look like one name"),
    ("a,{b,c},d\nb,a,c,d\nd,c,b,a", {}, "not look like one name"),
    ("a \u227b b ~ c\nb \u227b a \u227b c", {}, "not look like one name"),
    ("a>b * 3\nb>a * 2", {}, "not look like one name"),
    ("3 a>b>c\n2 a>c>b", {}, "begins with a number"),
    ("a,b,c\ngood,bad,good\nbad,ok,good\nok,ok,bad", {}, "ratings"),
    ("a,b,c,d,e,f\n5,4,1,5,5,4\n4,5,2,4,4,3", {}, "--cells scores"),
    ("worst,middle,best\na,b,c\nb,a,c\nc,a,b", {}, "best first"),
    ("a,b,c,count\n1,2,3,3\n2,1,3,3", {}, "--weights"),
    ("n,a,b,c\n1,1,2,3\n2,2,1,3", {}, "--weights"),
    (",a,b\nAnn,1,2\nBob,2,1", {}, "--judges"),
    ("Home Alone,Rocky,Big\na,b,c\nb,a,c\nc,b,a", {}, "--header"),
    ("who,a,b,c,d,e\nx,5,4,4,2,1\ny,4,4,5,3,1\nz,5,3,4,3,2", {"judges": "rows"}, "ratings"),
    ("a,b,c,d,e,f\n5,4,,,,\n,4,2,,,\n3,,,5,,\n,,,,4,1", {}, "may be ratings"),
    ("judge,item,rank\nA,x,1\nA,y,999\nB,x,99\nB,y,1", {}, "--missing 99 --missing 999"),
    ("Ballot,a 1st,a 2nd,b 1st,b 2nd\n1,X,,,X\n2,,X,X,", {}, "grid of marks"),
    ("a\nb\nc", {}, "one name in each row"),
]


@pytest.mark.parametrize(("text", "options", "cause"), REFUSED)
def test_refused(read, text, options, cause):
    with pytest.raises(rp.InputError, match=r"votes\.csv: .*|must be") as refusal:
        read(text, **options)
    assert re.search(re.escape(cause), str(refusal.value))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b,c,Wk\n1,2,3,4\n2,3,1,2", {}),
        ("a,b,c,Wk\n1,2,3,4\n2,3,1,2", {"columns": "1-3"}),
        ("a,b,c,Wk\n1,2,3,4\n2,3,1,2", {"columns": "*"}),
        ("judges with these ranks,a,b,c\n4,1,2,3\n2,2,3,1", {"cells": "ranks"}),
        ("count,a,b,c\n4,1,2,3\n2,2,3,1", {"weights": "count"}),
        ("a,w,b,c\n1,4,2,3\n2,2,3,1", {"weights": 2}),
        ("votes,1st,2nd,3rd\n4,a,b,c\n2,c,a,b", {}),
        ("4,a,b,c\n2,c,a,b", {"weights": 1}),
        ("4: a > b > c\n2: c > a > b", {}),
        ("a>b>c,4\nc>a>b,2", {}),
        ("ranking,count\na>b>c,4\nc>a>b,2", {}),
        ("judge,item,rank,weight\nA,a,1,4\nA,b,2,4\nA,c,3,4\nB,c,1,2\nB,a,2,2\nB,b,3,2", {}),
    ],
)
def test_weights(read, text, options):
    profile = read(text, **options)
    assert tally(profile) == {"a>b>c": 4, "c>a>b": 2}
    assert "weights from column" in profile.reading


def test_unranked_last(read):
    profile = read("a,b,c\n,1,", unranked="last")
    assert typed(profile) == ["b>a=c"]
    assert "tied last" in profile.reading


@pytest.mark.parametrize(
    "text",
    [
        "Q1,Q2_1,Q2_2,Q2_3\nAge,Rank these - a,Rank these - b,Rank these - c\n30,1,2,3\n41,2,3,1",
        "Age,Rank these,,\nResponse,a,b,c\n30,1,2,3\n41,2,3,1",
    ],
)
def test_a_survey_names_its_items_in_a_second_row(read, text):
    assert typed(read(text, columns="2-4")) == TWO


@pytest.mark.parametrize(
    "text",
    [
        "site,a,b,c\n2,1,2,3\n1,2,3,1\n2,2,1,3",
        "site,ranking\n2,a>b>c\n1,c>a>b\n2,b>a>c",
        "1st,2nd,3rd,site\na,b,c,2\nc,a,b,1\nb,a,c,2",
        "judge,site,item,rank\n"
        + "".join(
            f"{judge},{site},{item},{rank}\n"
            for judge, (site, order) in enumerate(zip("212", THREE, strict=True))
            for rank, item in enumerate(order.split(">"), 1)
        ),
    ],
)
def test_groups(saved, text):
    groups = read_groups(saved(text), "site")
    assert {label: typed(profile) for label, profile in groups.items()} == {
        "2": ["a>b>c", "b>a>c"],
        "1": ["c>a>b"],
    }
    assert groups["1"].items == groups["2"].items


def test_a_judge_without_a_group_is_refused(saved):
    with pytest.raises(rp.InputError, match=r"line 3, column 1 .*group is missing"):
        read_groups(saved("site,a,b\nx,1,2\n,2,1"), "site")


def test_one_typed_ranking():
    assert parse_ranking(' a>"x = 1" = c d ').buckets == [["a"], ["x = 1", "c d"]]
    assert parse_ranking("c > a", "abc").ranks.tolist() == [2, 0, 1]


@pytest.mark.parametrize("text", ["", ">", "a >", "a >= b", "a < b", "a > a", "a > z", '"a > b'])
def test_a_malformed_typed_ranking_is_refused(text):
    with pytest.raises(rp.InputError):
        parse_ranking(text, "abc")
