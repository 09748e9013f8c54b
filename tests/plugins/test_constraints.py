import numpy as np
import pytest

import rankplat as rp

c = rp.constraint
RANKING = rp.Ranking.from_buckets([["a", "b"], ["c"], ["d", "e", "f"]])
MEANINGS = [
    (("buckets", 3), ("buckets", 2)),
    (("buckets", "2-3"), ("buckets", range(1, 3))),
    (("buckets", "3-"), ("buckets", (4, None))),
    (("min-size", 1), ("min-size", 2)),
    (("max-size", 3), ("max-size", 2)),
    (("sizes", "2,1,3"), ("sizes", [3, 1, 2])),
    (("best", 3), ("best", 2)),
    (("before", "b", "c"), ("before", "a", "b")),
    (("tied", "d", "f"), ("tied", "c", "d")),
    (("pin", "c", 2), ("pin", "c", 1)),
    (("pin", "a", -3), ("pin", "a", -1)),
    (("quota", "a,c,d", 2, "2-"), ("quota", "a,c,d", 1, "2-")),
    (("quota", "a,c,d", 9, 3), ("quota", {"a", "c", "d"}, 2, (None, 1))),
]


@pytest.mark.parametrize(("met", "broken"), MEANINGS)
def test_meaning(met, broken):
    assert c(*met).check(RANKING)
    assert not c(*broken).check(RANKING)


@pytest.mark.parametrize("values", [broken for _, broken in MEANINGS], ids=lambda values: values[0])
def test_rules_say_exactly_what_the_check_says(values):
    rp.check_plugin(c(*values)).assert_passed()
    assert not rp.Problem(np.ones((6, 6)), items="abcdef").constrained(c(*values)).checked_in_python


@pytest.mark.parametrize(
    ("made", "text"),
    [
        (c("pin", "New York", np.int64(2)), "pin New York 2"),
        (c("pin", 7, 2.0), "pin 7 2"),
        (c("sizes", np.array([2, 3])), "sizes 2,3"),
        (c("sizes", "2, 3"), "sizes 2,3"),
        (c("buckets", (2, 4)), "buckets 2-4"),
        (c("quota", ["a, b", "c"], top=2, count=(1, None)), 'quota "a, b",c 2 1-'),
        (c("quota", '"a, b", c', "2", "0-1"), 'quota "a, b",c 2 0-1'),
    ],
)
def test_values_from_python_and_from_a_shell(made, text):
    assert str(made) == text


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (("min-size", 0), "1 or more"),
        (("max-size", 2.5), "whole number"),
        (("max-size", True), "whole number"),
        (("min-size", "9" * 5000), "whole number"),
        (("buckets", "5-3"), "range"),
        (("buckets", -2), "range"),
        (("buckets", ()), "range"),
        (("buckets", 5), "more than the 4 items"),
        (("sizes", "1,x"), "whole number"),
        (("sizes", "1,2"), "add up to 3, but must hold the 4 items"),
        (("best", 4), "leaves none"),
        (("before", "a", "a"), "two different items"),
        (("tied", "a", "z"), "no item is named 'z'"),
        (("pin", "a", 0), "no bucket 0"),
        (("pin", "a"), "takes A N; it was given 1 value"),
        (("quota", "", 1, 1), "one item or more"),
        (("quota", 'a,"b', 1, 1), "cannot split"),
        (("quota", "a,b", 1, "2-1"), "range"),
        (("pins", "a", 1), "no constraint is named"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_values_are_named(values, message):
    with pytest.raises(rp.InputError, match=message):
        rp.solve(rp.Profile([[1, 2, 3, 4]], "abcd"), constraints=[c(*values)])


def test_a_misspelt_keyword_is_named():
    with pytest.raises(rp.InputError, match="bucket"):
        c("pin", "a", place=1)


def test_best_k_with_one_more_bucket_is_a_strict_top_k():
    profile = rp.Profile([[1, 1, 2, 3, 4]], "abcde")
    assert rp.solve(profile, constraints=[c("best", 3)]).ranking.sizes.tolist() == [2, 1, 2]
    assert rp.solve(profile, 4, constraints=[c("best", 3)]).ranking.sizes.tolist() == [1, 1, 1, 2]
