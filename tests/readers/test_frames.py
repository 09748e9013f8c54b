"""A DataFrame goes through the readers, whereas arrays and Profiles hold ranks."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import rankplat as rp
from support.ballots import typed

ACCURACIES = {"ash": [0.91, 0.83, 0.75], "elm": [0.52, 0.61, 0.43]}


@pytest.mark.parametrize("library", [pd, pl])
def test_accuracies_are_not_taken_for_ranks(library):
    frame = library.DataFrame(ACCURACIES)
    for job in rp.solve, rp.read, rp.bootstrap, rp.judge_distances:
        with pytest.raises(rp.Ambiguous, match=r"rankplat.read\(frame, cells='scores'\)"):
            job(frame)
    assert rp.solve(rp.read(frame, cells="scores")).buckets == [["ash"], ["elm"]]
    assert rp.solve(rp.Profile(frame)).buckets == [["elm"], ["ash"]]
    assert rp.solve(frame.to_numpy()).buckets == [["2"], ["1"]]


def test_the_index_may_name_the_items():
    frame = pd.DataFrame(ACCURACIES, index=["iris", "wine", "cars"]).T.rename_axis("model")
    profile = rp.read(frame, cells="scores", reverse="cars")
    assert profile.judge_names == ["iris", "wine", "cars"]
    assert typed(profile) == ["ash>elm", "ash>elm", "elm>ash"]


@pytest.mark.parametrize(
    "columns",
    [
        {"model_a": ["ash", "elm"], "model_b": ["elm", "ash"], "winner": ["model_a", "model_b"]},
        {"task": [1, 1, 2, 2], "method": ["ash", "elm"] * 2, "f1": [0.9, 0.1, 0.5, 0.4]},
        {"1st choice": ["ash", "ash"], "2nd choice": ["elm", None]},
        {"voter": ["Ann", "Bob"], "ash": [1, 1], "elm": [2, 2]},
        {"elm": [1, 1], "ash": [0, 0]},
    ],
)
def test_solve_takes_the_layouts(columns):
    assert rp.solve(pd.DataFrame(columns)).buckets == [["ash"], ["elm"]]


def test_frames_of_ranks_stay_ranks():
    rng = np.random.default_rng(0)
    for judges, items in (1, 4), (2, 2), (3, 3), (4, 4), (9, 3), (30, 12):
        for index in None, [f"x{row}" for row in range(judges)], range(5, 5 + judges):
            ranks = rng.random((judges, items)).argsort(axis=1) + 1.0
            ranks[1:][rng.random((judges - 1, items)) < 0.1] = np.nan
            frame = pd.DataFrame(ranks, index=index)
            assert rp.solve(frame).cost == rp.solve(ranks).cost
