"""Random rankings, saved in each layout, come back the same or are refused."""

import contextlib

import numpy as np
import pytest

import rankplat as rp
from rankplat.readers import vocabulary
from support.ballots import typed

TRIALS = 60
SEED = 4
FRUIT = ["apple", "fig", "sour cherry", "kiwi", "lime", "pear", "plum", "quince"]
PEOPLE = ["Ann", "Bob", "Cy", "Dee", "Eve", "Flo", "Gus", "Hal", "Ida"]


def random_orders(rng, whole):
    items = FRUIT[: rng.integers(2, 9)]
    noise = rng.choice([0.3, 2, 50])
    orders = []
    for _ in range(rng.integers(2, 10)):
        order = np.argsort(np.arange(len(items)) + rng.normal(0, noise, len(items)))
        orders.append([items[at] for at in order[: None if whole else rng.integers(2, 9)]])
    return items, orders


def rank_rows(items, orders):
    return [[order.index(item) + 1 if item in order else "" for item in items] for order in orders]


def labelled(rows, names):
    return [[name, *row] for name, row in zip(names, rows, strict=False)]


def padded(rows):
    return [row + [""] * (max(map(len, rows)) - len(row)) for row in rows]


def transposed(rows):
    return list(map(list, zip(*padded(rows), strict=True)))


def places(orders):
    return [f"choice {place + 1}" for place in range(max(map(len, orders)))]


LAYOUTS = {
    "matrix": lambda items, orders: [items, *rank_rows(items, orders)],
    "named judges": lambda items, orders: [
        ["", *items],
        *labelled(rank_rows(items, orders), PEOPLE),
    ],
    "numbered judges": lambda items, orders: [
        ["voter", *items],
        *labelled(rank_rows(items, orders), range(1, 99)),
    ],
    "items in rows": lambda items, orders: [
        ["", *PEOPLE[: len(orders)]],
        *labelled(transposed(rank_rows(items, orders)), items),
    ],
    "bare names": lambda _, orders: orders,
    "titled names": lambda _, orders: [places(orders), *orders],
    "labelled names": lambda _, orders: labelled(orders, PEOPLE),
    "names in columns": lambda _, orders: transposed(labelled(orders, PEOPLE)),
    "typed": lambda _, orders: [[" > ".join(order)] for order in orders],
    "long": lambda _, orders: [
        ["judge", "item", "rank"],
        *(
            [judge, item, order.index(item) + 1]
            for judge, order in enumerate(orders)
            for item in order
        ),
    ],
}


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_same_or_refused(read, layout, whole):
    rng, refusals, misread = np.random.default_rng(3), 0, []
    for trial in range(TRIALS):
        items, orders = random_orders(rng, whole)
        text = "\n".join(",".join(map(str, row)) for row in LAYOUTS[layout](items, orders))
        try:
            if typed(read(text, f"{trial}.csv", unranked="ignore")) != list(map(">".join, orders)):
                misread.append(text)
        except rp.InputError:
            refusals += 1
    assert not misread
    assert refusals < TRIALS / 2


WORDS = sorted({*" ".join(vocabulary.WORDS.values()).split(), *vocabulary.SUMMARIES} - {"wk"})
WORDS += ["No", "ID", "Label", "winner", "loser", "left", "right", "home", "tie", "first", "best"]
EXTRAS = {
    None: None,
    "comment": lambda rng, row: rng.choice(["fine", "too long", "no idea"]),
    "age": lambda rng, row: rng.integers(20, 80),
    "id": lambda rng, row: row + 1,
    "Timestamp": lambda rng, row: f"2021-03-0{row % 9 + 1}",
}


def battles(_, orders):
    rows = [[*sorted(order[:2]), order[0]] for order in orders]
    return [["left", "right", "winner"], *rows]


TITLED = {name: LAYOUTS[name] for name in LAYOUTS if "names" not in name or "titled" in name} | {
    "judges by title": lambda items, orders: [
        ["judge", *items],
        *labelled(rank_rows(items, orders), PEOPLE),
    ],
    "items by title": lambda items, orders: transposed(
        [["item", *items], *labelled(rank_rows(items, orders), PEOPLE)]
    ),
    "typed": lambda _, orders: [["ranking"], *([" > ".join(order)] for order in orders)],
    "battles": battles,
}


@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize("layout", [*TITLED, "bare names", "names in columns"])
def test_items_named_like_titles_beside_an_extra_column(read, layout, extra):
    rng, refusals, misread = np.random.default_rng(SEED), 0, []
    for trial in range(TRIALS):
        items = list({word.lower(): word for word in map(str, rng.choice(WORDS, 7))}.values())
        items = items[: rng.integers(3, 8)]
        length = len(items) - (trial % 4 == 0)
        orders = [rng.permutation(items).tolist()[:length] for _ in range(rng.integers(4, 10))]
        rows = padded((LAYOUTS | TITLED)[layout](items, orders))
        if extra is not None and layout != "bare names" and extra not in map(str.lower, items):
            at = rng.choice([0, len(rows[0])]) if rows[0][0] else len(rows[0])
            for number, row in enumerate(rows):
                row.insert(at, EXTRAS[extra](rng, number - 1) if number else extra)
        text = "\n".join(",".join(map(str, row)) for row in rows)
        expected = [">".join(order[: 2 if layout == "battles" else None]) for order in orders]
        try:
            if sorted(typed(read(text, f"{trial}.csv", unranked="ignore"))) != sorted(expected):
                misread.append(text)
        except rp.InputError:
            refusals += 1
    assert not misread
    assert refusals < TRIALS / 2 or extra is not None


@pytest.mark.parametrize("cells", ["ranks", "scores"])
@pytest.mark.parametrize("corner", [None, "judge", "item"])
def test_tied_items_named_like_titles(read, corner, cells):
    rng, misread = np.random.default_rng(SEED), []
    for trial in range(3 * TRIALS):
        items = list({word.lower(): word for word in map(str, rng.choice(WORDS, 5))}.values())
        levels = rng.integers(1, 5, (rng.integers(4, 10), len(items)))
        known = rp.Profile(levels if cells == "ranks" else -levels, items)
        rows = [items, *(known.ranks.astype(int) if cells == "ranks" else levels).tolist()]
        if corner is not None:
            rows = labelled(rows, [corner, *PEOPLE])
        rows = transposed(rows) if corner == "item" else rows
        text = "\n".join(",".join(map(str, row)) for row in rows)
        with contextlib.suppress(rp.InputError):
            if typed(read(text, f"{trial}.csv", cells=cells)) != typed(known):
                misread.append(text)
    assert not misread


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c,d,rank\n1,4,4,2,2\n4,1,1,3,2\n3,3,3,3,4\n4,3,2,1,1",
        "judge,member,model,juror\nAnn,2,2,2\nBob,3,1,4\nCy,3,3,3\nDee,2,4,1",
    ],
)
def test_a_title_drops_no_column_that_the_values_do_not_set_apart(read, text):
    with pytest.raises(rp.Ambiguous, match="may not be"):
        read(text, cells="scores")
