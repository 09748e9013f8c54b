import itertools
import math

import pytest

import rankplat as rp
from support import oracle

TABLE_1 = {
    1: ([1], 1),
    2: ([1, 2], 3),
    3: ([1, 6, 6], 13),
    4: ([1, 14, 36, 24], 75),
    5: ([1, 30, 150, 240, 120], 541),
}


@pytest.mark.parametrize("items", TABLE_1)
def test_table_1_of_the_paper(items):
    by_buckets, total = TABLE_1[items]
    for buckets, count in enumerate([*by_buckets, 0], 1):
        assert rp.count_bucket_orders(items, buckets) == count
        assert [len(each) for each in rp.bucket_orders(items, buckets)] == [buckets] * count
    assert rp.count_bucket_orders(items) == total
    listed = sorted(ranking.ranks.tolist() for ranking in rp.bucket_orders(items))
    assert listed == oracle.bucket_orders(items).tolist()


def test_large_counts_are_exact():
    assert rp.count_bucket_orders(60, 60) == math.factorial(60)
    assert rp.count_bucket_orders(60, 2) == 2**60 - 2
    assert rp.count_bucket_orders(60) == sum(rp.count_bucket_orders(60, b) for b in range(1, 61))


def test_listing_is_lazy_and_takes_names():
    assert len(list(itertools.islice(rp.bucket_orders(3000, 1500), 3))) == 3
    assert list(map(str, rp.bucket_orders(["x", "y"]))) == ["x = y", "x > y", "y > x"]


@pytest.mark.parametrize("arguments", [(0,), (2.5,), (10**9,), (3, 0), (None,), ([],), ("aa",)])
@pytest.mark.parametrize("function", ["count_bucket_orders", "bucket_orders"])
def test_bad_counts_are_refused_at_once(function, arguments):
    with pytest.raises(rp.InputError):
        getattr(rp, function)(*arguments)
