"""TREC runs: lines of topic, Q0, document, rank, score and the run's tag."""

import re

import numpy as np

import rankplat as rp
from rankplat.kernels.parsing import best_mentions, split_cells
from rankplat.readers.lists import Lists, lists_of
from rankplat.readers.table import Table
from rankplat.readers.votes import numbered

_FIELDS = ["topic", "Q0", "document", "rank", "score", "run"]
_TOPIC = "topic", "query", "qid", "1"


def recognise(file: rp.InputFile) -> bool:
    """Some systems write 0 or 1 for Q0. Their tag must then be a word, to tell it from a matrix."""
    rest = rb"[ \t]+\S+[ \t]+\d+[ \t]+[-+.\d]\S*[ \t]+"
    line = rb"\S+[ \t]+(?:Q\d%b\S+|[01]%b[A-Z]\S*)[ \t]*+(?:\n\s*+|\Z)" % (rest, rest)
    return bool(re.match(rb"(?i)\s*+(?:#.*\s*+)*+(?:%b){1,2}+(?:%b|\Z)" % (line, line), file.utf8))


def _runs(file: rp.InputFile) -> rp.Votes:
    """A ranking for each topic and tag. The score counts, as in trec_eval; the rank breaks ties."""
    text = re.sub(rb"(?m)^#.*", b"", file.utf8) if b"#" in file.utf8 else file.utf8
    table = Table(split_cells(text, b" "), file.options)
    if (wrong := table.lengths != len(_FIELDS)).any():
        raise rp.InputError(f"line {table.lines[wrong.argmax()]}: expected {', '.join(_FIELDS)}")
    table.titles = _FIELDS
    topics, _, documents, _, _, tags = table.cells.T
    ranks, scores = table.numbers([3, 4], "a number").T
    table.require(4, ~np.isnan(scores), "the score")
    judges = topics.astype(np.int64) * len(table.words) + tags
    by_score = np.lexsort((ranks, -scores, judges))
    within = np.diff(judges[by_score]) == 0
    steps = np.diff(ranks[by_score])[within]
    if file.options.cells is None and (steps < 0).sum() > (steps >= 0).sum():
        raise rp.Ambiguous(
            "the ranks run against the scores",
            {"cells": "scores", "means": "the largest score is best"},
            {"cells": "ranks", "means": "the first rank is best"},
        )
    order = np.lexsort((ranks, judges)) if file.options.cells == "ranks" else by_score
    starts = np.flatnonzero(np.concatenate(([True], ~within, [True])))
    items, entries = numbered(table.words, documents[order])
    votes = rp.Votes(items, starts, entries, np.arange(order.size), ["TREC runs"], unranked="below")
    if not (single := best_mentions(starts, entries, votes.values)).all():
        line = table.lines[order[single.argmin()]]
        raise rp.InputError(f"line {line}: the run has this document already; give each run a tag")
    firsts = order[starts[:-1]]
    votes.names, votes.groups, votes.words = table.texts(tags[firsts]), topics[firsts], table.words
    return votes


def read(file: rp.InputFile) -> rp.Votes:
    votes, each = _runs(file), file.options.each
    if each is None and np.unique(np.asarray(votes.groups)).size > 1:
        raise rp.Ambiguous("holds several topics", {"each": "topic"})
    if each is not None and str(each).lower() not in _TOPIC:
        raise rp.InputError("TREC runs are split by topic; use --each topic")
    return votes


def read_lists(file: rp.InputFile) -> Lists:
    votes, lists = _runs(file), Lists()
    assert votes.words is not None and votes.groups is not None  # noqa: PT018
    topics = votes.words.texts(votes.groups)
    for topic, (tag, documents) in zip(topics, lists_of(votes), strict=True):
        lists.topics.setdefault(topic, Lists())[tag] = documents
    file.notes += votes.notes
    return lists


@rp.hookimpl
def rankplat_readers() -> list[rp.ReaderSpec]:
    return [
        rp.ReaderSpec("trec", recognise, read, "TREC runs", ("cells", "each")),
        rp.ReaderSpec("trec-lists", recognise, read_lists, "TREC runs", ("cells",), gives="lists"),
    ]
