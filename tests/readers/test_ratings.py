"""Ratings are never read as ranks where the sheet gives a hint, and bucket codes need no option."""

import numpy as np
import pandas as pd
import pytest

import rankplat as rp
from support.inputs import shared

ROWS = "1,2,3,3\n2,1,3,4\n"
PLAIN = "a,b,c,d\n" + ROWS


def codes(shares):
    cells = np.random.default_rng(0).choice(len(shares), (20, 60), p=shares) + 1
    return pd.DataFrame(cells).add_prefix("dish ")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (PLAIN, "wine_scores.csv"),
        (PLAIN, "MovieRatings.csv"),
        ("Stars given by our diners\n" + PLAIN, "x.csv"),
        ("Ranking, where 3 = best\n" + PLAIN, "x.csv"),
        ("# higher is better\n" + PLAIN, "x.csv"),
        ("a_score,b_score,c_score,d_score\n" + ROWS, "x.csv"),
        ("Please rate [a],Please rate [b],Please rate [c],Please rate [d]\n" + ROWS, "x.csv"),
        ("Rating,a,b,c\nAnn,1,2,3\nBob,2,1,3", "x.csv"),
        ("judge,item,value\nAnn,a,1\nAnn,b,2\nBob,a,2\nBob,b,1", "ratings.csv"),
    ],
)
def test_words_that_speak_of_ratings(read, text, name):
    with pytest.raises(rp.InputError, match=r"suggests ratings.*--cells scores"):
        read(text, name)
    scores, ranks = (read(text, name, cells=cells).ranks[0] for cells in ("scores", "ranks"))
    assert scores[0] > scores[1]
    assert ranks[0] < ranks[1]


def test_the_name_of_a_sheet(tmp_path):
    codes([0.2] * 5).to_excel(tmp_path / "x.xlsx", sheet_name="Ratings", index=False)
    with pytest.raises(rp.InputError, match="'Ratings' suggests"):
        rp.read(tmp_path / "x.xlsx")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (PLAIN, "star_wars.csv"),
        (PLAIN, "ranked_by_score.csv"),
        ("The 10 best films (1 = best)\n" + PLAIN, "x.csv"),
        ("test scores,essay,credit rating,interview\n" + ROWS, "x.csv"),
    ],
)
def test_words_that_do_not(read, text, name):
    assert read(text, name).ranks[0].tolist() == [1, 2, 3, 3]


def test_a_crowd_at_the_top_of_the_scale(read):
    stars = codes([0.07, 0.08, 0.15, 0.3, 0.4])
    long = stars.rename_axis("judge").reset_index().melt("judge", var_name="item")
    for table in stars, long:
        with pytest.raises(rp.InputError, match="may be ratings or bucket numbers"):
            read(table.to_csv(index=False))
    assert np.array_equal(read(stars.to_csv(index=False), "tiers.csv").ranks, stars)


@pytest.mark.parametrize("name", ["b5_low", "b5_moderate", "b5_high", "b7_low", "b7_high"])
def test_bucket_codes_need_no_option_unless_transposed(read, name):
    table = pd.read_csv(shared(f"data/simulated/n50_{name}.csv"))
    table.index = [f"x{number}" for number in table.index]
    assert np.array_equal(read(table.to_csv()).ranks, table)
    if "high" not in name:
        with pytest.raises(rp.InputError, match="--judges"):
            read(table.T.to_csv(), cells="ranks")
        assert np.array_equal(read(table.T.to_csv(), judges="columns").ranks, table)
