import itertools
import math

import numpy as np
import pytest

from rankplat import InputError
from rankplat.kernels.lists import NumberedLists
from support.inputs import expected_rows


def pair_with(indicators):
    """Two lists whose indicators at delta 0 are these."""
    length = len(indicators)
    first = np.arange(length)
    second = np.where(indicators, first, first + length)
    return NumberedLists(2 * length, [length, length], np.r_[first, second])


def scan_without_a_bound(stream, nu):
    """The method as it is described, with no limit on its rounds."""
    margin, width, start, rounds = math.sqrt(0.251 * math.log10(nu) / nu), nu, 1, []

    def agrees(last):
        return sum(stream[last - width : last]) / width - 0.5 > margin

    while True:
        front = start
        while front + width - 1 < len(stream) and agrees(front + width - 1):
            front += 1
        if len(rounds) > 1 and front == rounds[-1][0] and rounds[-1][1] == rounds[-2][1]:
            return min(math.ceil(front + rounds[-1][2] / 2), len(stream))
        back = front + int(1.2 * width) - 1
        while back >= width and not agrees(back):
            back -= 1
        rounds.append((front, back, width))
        if back <= int(1.2 * width):
            width = max((w for w in range(width + 1) if back - 1.2 * w > 1), default=0)
            if width <= 1:
                return 0
        start = back - int(1.2 * width) + 1


def test_the_scan_gives_the_estimates_of_toplists():
    rows = expected_rows("scan.tsv")
    assert len(rows) == 1000
    for row in rows:
        lists = pair_with([digit == "1" for digit in row["indicators"]])
        k = lists.scan(0, [int(row["nu"])], float(row["c"]))[0, 1, 0]
        assert str(k or "none") == row["k"], row


def test_the_scan_ends_by_itself_on_every_short_stream_and_on_long_ones():
    rng = np.random.default_rng(1)
    short = (list(bits) for n in range(2, 12) for bits in itertools.product((0, 1), repeat=n))
    long = ((rng.random(300) < rng.uniform(0.5, 0.9)).tolist() for _ in range(150))
    for stream in itertools.chain(short, long):
        nus = [nu for nu in (2, 3, 5, 10, 11, 40) if nu <= len(stream)]
        expected = [len(stream) if all(stream) else scan_without_a_bound(stream, nu) for nu in nus]
        assert pair_with(stream).scan(0, nus, 0.251)[0, 1].tolist() == expected, stream


def test_indicators_and_zero_counts_follow_their_definition():
    rng = np.random.default_rng(2)
    for _ in range(30):
        given = [rng.integers(0, 25, rng.integers(1, 40)).tolist() for _ in range(3)]
        lists = NumberedLists(25, list(map(len, given)), np.concatenate(given))
        kept = [list(dict.fromkeys(each)) for each in given]
        assert [lists[at].tolist() for at in range(3)] == kept
        deltas = [0, 1, 3, 9, 1000]
        zeros = lists.zero_counts(deltas)
        for (a, b), (at, delta) in itertools.product(
            itertools.permutations(range(3), 2), enumerate(deltas)
        ):
            ones = [
                x in kept[b] and abs(kept[b].index(x) - j) <= delta for j, x in enumerate(kept[a])
            ]
            assert lists.indicators(a, b, delta).tolist() == ones
            assert zeros[a, b, at] == ones.count(False)


def log_likelihood(stream, k):
    def fit(part, limit):
        rate = limit(np.mean(part), 0.5) if len(part) else 0.5
        return np.log(np.where(part, rate, 1 - rate)).sum()

    return fit(stream[:k], max) + fit(stream[k:], min)


def test_the_change_point_is_the_likeliest_step():
    rng, drop = np.random.default_rng(3), -math.log(1 - math.sqrt(0.95))
    for _ in range(100):
        step = rng.integers(0, 40)
        stream = rng.random(90) < np.where(np.arange(90) < step, rng.uniform(0.5, 1), 0.1)
        fits = np.array([log_likelihood(stream, k) for k in range(91)])
        likely = np.flatnonzero(fits >= fits.max() - drop)
        k, first, last = pair_with(stream).change_points(0)[0, 1]
        if likely[0] == 0:
            assert k == 0
        else:
            assert fits[k] == pytest.approx(fits.max())
            assert (first, last) == (likely[0], likely[-1])


def test_the_change_point_is_close_and_its_interval_covers():
    rng, rates = np.random.default_rng(4), np.where(np.arange(1000) < 100, 0.9, 0.05)
    found = np.array(
        [pair_with(rng.random(1000) < rates).change_points(0)[0, 1] for _ in range(400)]
    )
    assert np.abs(found[:, 0] - 100).mean() < 1
    assert ((found[:, 1] <= 100) & (found[:, 2] >= 100)).mean() >= 0.95


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: NumberedLists(2, [1, 1], [0, 2]),
        lambda: NumberedLists(2, [2, 1], [0, 1]),
        lambda: NumberedLists(2, [2, 0], [0, 1]),
        lambda: NumberedLists(2**40, [1, 1], [0, 1]),
        lambda: pair_with([1, 0]).indicators(0, 2, 0),
        lambda: pair_with([1, 0]).zero_counts([-1]),
        lambda: pair_with([1, 0]).scan(0, [0], 0.251),
        lambda: pair_with([1, 0]).change_points(2**31),
    ],
)
def test_bad_arrays_never_reach_c(misuse):
    with pytest.raises(InputError):
        misuse()
