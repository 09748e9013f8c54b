"""Damages sample files at random. For a long run: python tests/support/fuzzing.py SEED COUNT"""

import gzip
import random
import sys
import tempfile
import warnings
from pathlib import Path

import rankplat as rp
from rankplat.host.registry import registry
from rankplat.readers import parse_ranking, read_groups

SAMPLES = [
    b"judge,site,a,b,c,Wk\nAnn,x,1,2,3,4\nBob,y,2,NA,1,2\nCy,x,1.5,1.5,3,1\nTotal,,4.5,3.5,7,7\n",
    b"Title\n\nitem;A;B\na;1;2,5\nb;2;2,5\nc;3;1\n",
    b"1 2 3\n2 3 1\n3 1 2\n1 3 2\n",
    b'first,second,third\na,"b, c",d\nd,a\n"b, c",undervote,a\na,d\n',
    b"judge,item,rank,weight\nA,a,1,2\nA,b,2,2\nB,b,1,1\nB,a,2,1\n",
    b'Poll\na > b = c\n"x > y" > a\nb\n',
    b"Timestamp,Q [a],Q [b]\n1/2,1st,2nd\n1/3,Second choice,First choice\n",
    b"ID,Name,Order\n1,Ann,a;b;\n2,Bob,b;a;\n",
    b"Ann,a,b,c\nBob,b,a\nCy,c,a,b\n",
    b"3: a > b\n7: b = a\n",
    b"A\tB\tC\nx\tx\ty\ny\tz\tx\nz\ty\tz\n",
    b'"gene" "p"\n"x" "0,01"\n"y" 2e-1\n"z" NA\n',
    b'ID,Q1_1,Q1_2\nId,Q - a,Q - b\n"{""ImportId""}",x,y\nR1,1,2\nR2,2,1\n',
    b"judges with these ranks,a,b\n2,1,2\n1,,1\n",
    b"item,bucket\na,1\nb,2\n",
    b"# NUMBER ALTERNATIVES: 3\n# ALTERNATIVE NAME 1: a\n# ALTERNATIVE NAME 2: b\n"
    b"# ALTERNATIVE NAME 3: c\n5: 3,{1,2}\n2: 2\n",
    b"2\n1,a\n2,b\n3,3,2\n2,{1,2}\n1,2\n",
    b'3 1 # ward\n-2\n(a) 1 2 1=3 0\n(b) 1 - 3 0\n0\n"a"\n"b c"\n"d"\n"Title"\n',
    b'3 1 [withdrawn 1] 2.5 1 2 0 1 3 0 0 "a" "b" "c" "T"',
    b'{title: "x"}\n=A:[a b]\n=B:[c]\n3:A>B=[d]\n2: A/1, B/5 # note\n',
    b"# DATA TYPE: cat\n# NUMBER ALTERNATIVES: 3\n# CATEGORY NAME 1: Yes\n2: {1,2},{},3\n",
    b"% runs\nq 1:[[a], [b, 'c']]\n[{b}, a]\n",
    b"7 Q0 a 1 2.5 x\n7 Q0 b 2 1 x\n7 Q0 b 1 3 y\n8 Q0 a 1 2 y\n",
    b"#ID\tt\na\t-inf\nb\t2.5\nc\tNA\n",
    b'"",gene,symbol,logFC,pvalue\n1,a,x,2,.5\n2,b,y,-1,.1\n3,c,z,Inf,.2\n',
    b"c\ts1\tRANKED\ta\tb\tc\nd\ts2\tRANKED\tb\ta\ne\ts3\tRANKED\ta\tc\n",
    b"left,right,winner\na,b,left\nb,c,tie\nc,a,right\n",
    b"Home,FT,Away\na,0-2,b\nb,1-1,c\nc,3-0,a\n",
    b"3\n0 2 1\n8 0 3\n9 7 0\n",
    b"method,task,case,accuracy\na,t,1,.8\nb,t,1,.7\na,u,1,.2\nb,u,1,.4\n",
    b"query,doc,A,B\nq,a,1,2\nq,b,2,1\nr,a,2,\nr,c,1,1\n",
    b"away,home,score\na,b,4-6 7-6(5) 6-2\nb,c,1-1\nc,a,3-0\n",
    b"model,task,metric,score\na,t,rmse,.8\nb,t,rmse,.7\na,u,f1,.2\nTotal,u,f1,.4\n",
    b"Model,Mean,A,B\na,2.5,2,3\nb,5.5,4,7\nc,1,1,1\n",
]
SUFFIXES = ["csv"] * 8 + ["blt", "abif", "cat", "rnk"]
PIECES = [
    *(bytes([byte]) for byte in b"\n\n\r\t \0,,,;:|\"'{}[]()/*>=<#-.e0129ax\xff\xc3\x1f"),
    *(
        b"NA",
        b"-inf",
        b"1e308",
        b"1e-320",
        b"-1",
        b"9" * 25,
        b"9" * 5000,
        b"\xef\xbb\xbf",
        b"\xff\xfe",
    ),
    *("\u00b2 \u0663 \u0130 \u0085 \u00a0 \u200b".encode().split(b" ")),
    *(b"id", b"count", b"rank", b"score", b"Mean", b"sep=", b"```", b"# ", b"choice 1"),
]
OPTIONS = {
    "cells": ["ranks", "scores", "items"],
    "judges": ["rows", "columns"],
    "long": ["1,2,3", "3,1,2"],
    "columns": ["1", "2-3", "2-", "3,1", "*", "Q1_*", "[", "\u00b2"],
    "weights": [1, 3, "Wk"],
    "missing": ["a", "0", ["1", "2"], '"'],
    "header": [0, 1, 2],
    "separator": [",", "space", "a", "\0"],
}


def damaged(rng):
    data = bytearray(rng.choice(SAMPLES))
    for _ in range(rng.choice([0, 1, 1, 2, 3, 8])):
        at = rng.randrange(len(data) + 1)
        other = rng.choice(SAMPLES)
        start = rng.randrange(len(other))
        piece = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), other[start : start + 25]])
        data[at : at + rng.choice([0, 0, 1, 1, 2, 9, 200])] = piece
    return (
        gzip.compress(data, mtime=0)[: -rng.randrange(3) or None] if rng.random() < 0.01 else data
    )


def fuzz(path, seed, count):
    """Raises for anything but a result or a refusal. Returns how many were read."""
    rng, read = random.Random(seed), 0
    layouts = sorted(spec.name for spec in registry.readers(installed=False))
    for _ in range(count):
        data = bytes(damaged(rng))
        path = path.with_suffix(f".{rng.choice(SUFFIXES)}")
        path.unlink(missing_ok=True)  # Some file systems flush a file that is rewritten.
        path.write_bytes(data)
        options = {
            name: rng.choice(values) for name, values in OPTIONS.items() if rng.random() < 0.1
        }
        if rng.random() < 0.15:
            options["layout"] = rng.choice(layouts)
        job = rng.choice([rp.read, rp.read, rp.read_lists, _two_lists, _groups, _each, _ranking])
        try:
            with warnings.catch_warnings(action="error"):
                job(path, **options)
            read += 1
        except rp.InputError:
            continue
        except Exception as error:
            error.add_note(f"{job.__name__} of {data[:400]!r} with {options}")
            raise
    return read


def _two_lists(path, **options):
    return rp.read_lists([path, path], **options)


def _groups(path, **options):
    return read_groups(path, 2, **options)


def _each(path, **options):
    return rp.read_each(path, 1, **options)


def _ranking(path, **_):
    return parse_ranking(path.read_bytes().decode(errors="surrogateescape"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(fuzz(Path(folder, "fuzzed"), *map(int, sys.argv[1:])), "inputs were read")
