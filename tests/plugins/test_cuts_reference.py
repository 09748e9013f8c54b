"""`cuts` on the published optima."""

import pytest

import rankplat as rp
from support.inputs import expected_rows, shared
from support.matrices import lolib_problem, obop_problem

WORK = 10**9


def proved_cost(data, buckets="any"):
    count = None if buckets == "any" else int(buckets)
    result = rp.solve(data, count, solver="cuts", work_limit=WORK, progress=False)
    assert result.status == "optimal"
    return result.cost


def test_linear_ordering_optima():
    rows = [row for row in expected_rows("lolib.tsv") if row["status"] == "optimal"]
    assert len(rows) == 50
    for row in rows:
        problem, total = lolib_problem(shared(f"data/{row['file']}"))
        assert total - proved_cost(problem) == int(row["value"]), row


def test_optimal_bucket_orders_with_a_free_or_large_count():
    rows = expected_rows("obop.tsv")
    rows = [row for row in rows if row["buckets"] == "any" or int(row["buckets"]) > 8]
    assert len(rows) == 58
    for row in rows:
        cost = proved_cost(obop_problem(shared(f"data/{row['file']}")), row["buckets"])
        assert cost == pytest.approx(float(row["cost"]), abs=1e-4), row


def test_kemeny_optima_with_a_free_count():
    rows = [row for row in expected_rows("optima.tsv") if row["buckets"] == "any"]
    assert rows
    for row in rows:
        profile = rp.read(shared(f"data/{row['file']}"))
        assert proved_cost(profile) == int(row["cost"]), row
        if row["optima"]:
            result = rp.solve(profile, solver="cuts", all_optima=True)
            assert len(result.optima) == int(row["optima"]), row
