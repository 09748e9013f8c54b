"""The parsers against plain references on random text, and the readers on damaged files."""

import csv
import io
import random
import re

import numpy as np
import pytest

import rankplat as rp
from rankplat.kernels.parsing import best_mentions, parse_orders, split_cells
from support.fuzzing import fuzz


def noise(rng, alphabet, most):
    return "".join(rng.choices(alphabet, k=rng.randrange(most)))


def rows_of(split):
    texts = split.words.texts(split.cells)
    return [texts[start:end] for start, end in zip(split.starts, split.starts[1:], strict=False)]


def test_cells_are_those_that_the_csv_module_wrote():
    rng = random.Random(1)
    for _ in range(400):
        rows = [[noise(rng, 'abé,;" \n\t', 6) for _ in range(rng.randint(1, 60))] for _ in range(9)]
        mark, text = rng.choice(",;\t"), io.StringIO()
        csv.writer(text, delimiter=mark, lineterminator="\n").writerows(rows)
        split = split_cells(text.getvalue().encode(), mark.encode())
        trimmed = [[cell.strip() for cell in row] for row in rows]
        assert rows_of(split) == [row for row in trimmed if any(row)]
        assert len(split.words) == len({""}.union(*trimmed))


def test_blanks_split_as_python_splits():
    rng = random.Random(2)
    for _ in range(2000):
        lines = noise(rng, "ab, \t\n", 30).split("\n")
        split = split_cells("\n".join(lines).encode(), b" ")
        assert rows_of(split) == [line.split() for line in lines if line.strip()]
        assert split.lines.tolist() == [at for at, line in enumerate(lines, 1) if line.strip()]


def test_any_bytes_give_cells_or_an_open_quote():
    rng, refusals = random.Random(3), set()
    for _ in range(5000):
        text = noise(rng, 'a,"" \t\n\0', 14).encode()
        try:
            split = split_cells(text, noise(rng, 'a," \t\n\0', 3).encode())
        except rp.InputError as error:
            refusals.add(str(error).partition(": ")[2])
        else:
            assert split.cells.max(initial=0) < len(split.words)
    assert refusals == {"a quote opens and is never closed"}


def test_numbers_are_those_of_float():
    rng = random.Random(4)
    words = [noise(rng, "0123456789" * 2 + "+-.,eE", rng.choice([5, 30])) for _ in range(20_000)]
    words += [repr(rng.random() * 10.0 ** rng.randint(-320, 300)) for _ in range(3000)]
    split = split_cells("\n".join(words).encode(), b"")
    for word, value in zip(filter(None, words), split.words.values[split.cells], strict=True):
        try:
            expected = float(word.replace(",", "."))
        except ValueError:
            expected = np.nan
        assert value == expected if np.isfinite(expected) else np.isnan(value), word


def test_orders_follow_their_grammar():
    rng, accepted = random.Random(5), 0
    bucket = r"(?:\d+|\{(?:\d+(?:,\d+)*)?\})"
    for _ in range(6000):
        line = "3:" + noise(rng, ["1", "2,", "3,", ",", "{", "{4,", "5}", "},", ":"], 6)
        if not re.fullmatch(rf"\d+:(?:{bucket}(?:,{bucket})*)?", line):
            with pytest.raises(rp.InputError, match="line 1"):
                parse_orders(line.encode())
            continue
        buckets = enumerate(re.findall(bucket, line[2:]), 1)
        expected = [(int(item), at) for at, text in buckets for item in re.findall(r"\d+", text)]
        orders = parse_orders(line.encode())
        assert list(zip(orders.entries, orders.levels, strict=True)) == expected
        accepted += 1
    assert accepted > 500


def test_the_best_mention_is_kept():
    rng = np.random.default_rng(6)
    entries, values = rng.integers(0, 5, (2, 50, 8))
    best = best_mentions(np.arange(51) * 8, entries, values).reshape(50, 8)
    for items, ranks, kept in zip(entries, values, best, strict=True):
        expected = [(item, ranks[items == item].min()) for item in sorted(set(items))]
        assert sorted(zip(items[kept], ranks[kept], strict=True)) == expected


def test_damaged_files_are_read_or_refused(tmp_path):
    assert 300 < fuzz(tmp_path / "fuzzed", seed=7, count=2000) < 1700


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"judges with these ranks\n2\n1,,1\n", "names no items"),
        (b"\xef\xbb\xbf", "is empty"),
        (b"2\n1,a\n2,b\n1,3\x1f,1\n1,1\n", "claims 3 voters"),
    ],
)
def test_what_fuzzing_found(read, caplog, content, cause):
    with pytest.raises(rp.InputError, match=cause):
        read(content)
    assert not caplog.records
