"""The group test with far more groups than it is meant for."""

import tracemalloc

import numpy as np
import pytest

import rankplat as rp
from rankplat.cli import main
from rankplat.stats import group_input


def judges(count):
    return rp.Profile(np.random.default_rng(0).random((count, 9)))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (np.arange(2200) // 2, "1,100 groups are more than the 1,000"),
        (np.arange(300), "300 of the 300 groups have one judge each"),
        (np.arange(300) % 290, "280 of the 290 groups have one judge each"),
    ],
)
def test_a_careless_label_is_refused(labels, cause):
    with pytest.raises(rp.InputError, match=cause):
        rp.groups(judges(len(labels)), 2, by=labels, replications=1)


def test_the_shell_refuses_as_it_reads(tmp_path, capsys):
    path = tmp_path / "a.csv"
    path.write_text("judge,a,b\n" + "".join(f"j{row},1,2\n" for row in range(1001)))
    assert main(["groups", str(path), "--by", "judge", "--replications", "1"]) == 2
    assert "a.csv: 1,001 groups are more" in capsys.readouterr().err


def test_memory_does_not_grow_as_groups_times_judges():
    data, labels = judges(6000), np.arange(6000) % 300
    rp.groups(judges(4), 2, by=list("aabb"), replications=1)  # imports are not counted
    tracemalloc.start()
    try:
        rp.groups(data, 2, by=labels, replications=1)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 300 * 6000 * 8


def test_copying_a_groups_rankings_changes_no_answer(monkeypatch):
    data = judges(60).with_weights(np.arange(1, 61) / 4)

    def answer():
        test = rp.groups(data, 3, by=np.arange(60) % 6, replications=5)
        return test.null.tolist(), test.table()

    weighted_anew = answer()
    monkeypatch.setattr(group_input, "_KINDS_WORTH_A_COPY", 0)
    assert answer() == weighted_anew
