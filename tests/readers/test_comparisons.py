"""Logs of pairs, square matrices and benchmarks, in the spellings that people use."""

import numpy as np
import pytest

import rankplat as rp
from support.ballots import tally, typed
from support.inputs import shared
from support.matrices import lolib_problem

GAMES = [
    ("ash", "elm", 0),
    ("elm", "fir", 1),
    ("fir", "ash", 1),
    ("ash", "fir", 2),
    ("elm", "ash", 0),
]
RESULTS = ["ash>elm", "fir>elm", "ash>fir", "ash=fir", "elm>ash"]
LOGS = [
    ("model_a,model_b,winner", "{a},{b},{}", ["model_a", "model_b", "tie (bothbad)"]),
    (
        "question_id,model_a,model_b,winner,judge,turn,anony,language,tstamp",
        "q{n},{a},{b},{},arena_user_{n},1,True,English,168235{n}.25",
        ["model_a", "model_b", "tie"],
    ),
    (
        "id,model_a,model_b,prompt,response_a,response_b,winner_model_a,winner_model_b,winner_tie",
        "7{n},{a},{b},why {n},so {n},no {n},{}",
        ["1,0,0", "0,1,0", "0,0,1"],
    ),
    ("left,right,winner", "{a},{b},{}", ["Left", "Right", "both bad"]),
    ("worker,left,right,label", "w{n},{a},{b},{}", ["{a}", "{b}", "tie"]),
    ("winner,p,q", "{},{a},{b}", ["{a}", "{b}", "draw"]),
    ("Player 1,Player 2,Winner", "{a},{b},{}", ["1", "2", "0"]),
    ("Player 1,Player 2,Winner", "{a},{b},{}", ["Player 1", "Player 2", "Draw"]),
    ("system1,system2,preference", "{a},{b},{}", ["A", "B", "Tie"]),
    ("Option A,Option B,Choice", "{a},{b},{}", ["Option A", "Option B", "Neither"]),
    ("item_a,item_b,judgment", "{a},{b},{}", ["A>B", "B>A", "A=B"]),
    ("a,b,result", "{a},{b},{}", ["1", "0", "0.5"]),
    ("first,second,winner", "{a},{b},{}", ["first", "second", "tie"]),
    ("White,Black,Result,WhiteElo,BlackElo", "{a},{b},{},210{n},220{n}", ["1-0", "0-1", "1/2-1/2"]),
    ("date,team,opponent,result", "2020-01-0{n},{a},{b},{}", ["W", "L", "D"]),
    (
        "Round,Date,Team 1,FT,HT,Team 2",
        "{n},Sat Aug {n},{a},{},0-0,{b}",
        ["2-1", "0\u20133", "1-1"],
    ),
    ("Date,Home,Score,Away", "1/{n}/20,{a},{},{b}", ["10:9", "1 - 2", "0:0"]),
    (
        "date,home_team,away_team,home_score,away_score,tournament,neutral",
        "2020-01-0{n},{a},{b},{},Friendly,FALSE",
        ["2,1", "0,3", "1,1"],
    ),
    ("Div,HomeTeam,AwayTeam,FTHG,FTAG,FTR", "E0,{a},{b},{}", ["2,1,H", "0,3,A", "1,1,D"]),
    ("HomeTeam,AwayTeam,FTR", "{a},{b},{}", ["H", "A", "D"]),
    ("away,home,away_pts,home_pts", "{b},{a},{}", ["90,101", "99,98", "80,80"]),
    ("team1,score1,team2,score2", "{a},{}", ["3,{b},1", "0,{b},1", "2,{b},2"]),
    ("winner,loser,draw", "{}", ["{a},{b},0", "{b},{a},0", "{a},{b},1"]),
    ("model_a,model_b,loser", "{a},{b},{}", ["{b}", "{a}", "tie"]),
    ("left,right,better", "{a},{b},{}", ["left", "right", "same"]),
    ("left,right,judgment", "{a},{b},{}", ["left", "right", "same"]),
    ("team1,team2,Losing team", "{a},{b},{}", ["{b}", "{a}", "draw"]),
    ("team,opponent,result", "{a},{b},{}", ["W 2-1", "3-1 L", "1-1 D"]),
    ("left,right,worse", "{a},{b},{}", ["right", "left", "same"]),
    ("left,right,Least preferred", "{a},{b},{}", ["{b}", "{a}", "neither"]),
    ("team,opponent,result", "{a},{b},{}", ["Won", "Lost", "Draw"]),
    ("team,opponent,winner/loser", "{a},{b},{}", ["W", "L", "D"]),
    ("home,away,result", "{a},{b},{}", ["home won", "away won", "draw"]),
    ("player1,player2,score", "{a},{b},{}", ["4-6 7-6(5) 6-2", "6-4 2-6 1-6", "1-1 (0-1)"]),
    (None, "{a},{b},{}", ["{a}", "{b}", "tie"]),
]


def log(header, row, outcomes):
    rows = [
        row.replace("{}", outcomes[outcome]).format(a=a, b=b, n=n)
        for n, (a, b, outcome) in enumerate(GAMES, 1)
    ]
    return "\n".join([header] * bool(header) + rows)


@pytest.mark.parametrize(("header", "row", "outcomes"), LOGS, ids=[str(each[0]) for each in LOGS])
def test_logs_need_no_option(read, header, row, outcomes):
    assert typed(read(log(header, row, outcomes))) == RESULTS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("loser,winner\nelm,ash\nfir,elm", {"ash>elm": 1, "elm>fir": 1}),
        ("winner_id,winner_name,loser_id,loser_name\n7,ash,8,elm", {"ash>elm": 1}),
        ("winner,loser\n7,8\n9,7", {"7>8": 1, "9>7": 1}),
        ("winner,loser,count\nash,elm,3\nelm,ash,2", {"ash>elm": 3, "elm>ash": 2}),
        ("a,b,winner\n11,12,12\n12,13,12", {"12>11": 1, "12>13": 1}),
        (
            "player1,player2,win1,win2\nash,elm,3,0\nelm,fir,1,2",
            {"ash>elm": 3, "elm>fir": 1, "fir>elm": 2},
        ),
        ("home,away,away_win\nash,elm,1\nelm,fir,0", {"elm>ash": 1, "elm>fir": 1}),
        ("home,away,score\nash,elm,2-1\nelm,fir,", {"ash>elm": 1}),
        ("left,right,winner\nA,B,A\nB,A,A\nC,B,B", {"A>B": 2, "B>C": 1}),
        (",ash,elm\nash,,3\nelm,5,", {"ash>elm": 3, "elm>ash": 5}),
        ("team,ash,elm,fir\nfir,0,7,X\nash,X,4,0\nelm,0,X,0", {"fir>elm": 7, "ash>elm": 4}),
        ("No,Team,ASH,ELM,Total,\n1,ash,,3,3,\n2,elm,5,,5,", {"ash>elm": 3, "elm>ash": 5}),
        ("0 5 0\n2 0 7\n0 0 0", {"1>2": 5, "2>1": 2, "2>3": 7}),
    ],
)
def test_winners_and_counts(read, text, expected):
    assert tally(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("a,b,winner\nash,elm,1\nelm,fir,0", [["ash>elm", "fir>elm"], ["elm>ash", "elm>fir"]]),
        (
            "ash,elm,2,0\nelm,fir,1,4\nfir,ash,0,0",
            [["ash>elm", "fir>elm", "ash=fir"], ["elm>ash", "elm>fir", "ash=fir"]],
        ),
        ("a,b,winner\nash,elm,a\nelm,fir,b\nash,fir,void", [["ash>elm", "fir>elm"]]),
    ],
)
def test_an_outcome_that_is_unclear_is_asked_about(read, text, answers):
    with pytest.raises(rp.Ambiguous) as doubt:
        read(text)
    options = [{k: v for k, v in each.items() if k != "means"} for each in doubt.value.readings]
    assert [typed(read(text, **each)) for each in options] == answers


def test_sides_without_an_outcome_are_no_places(read):
    with pytest.raises(rp.InputError, match="who won"):
        read("home,away\nash,elm\nelm,ash\nash,fir\nfir,elm")


def test_lolib_files_give_the_linear_ordering_problem():
    for name in "N-be75eec", "N-t59b11xx_150", "N-usa79":
        path = shared(f"data/lolib/{name}")
        assert np.array_equal(rp.read(path).costs.lead, lolib_problem(path)[0].costs.lead)


def test_a_matrix_of_costs(read):
    text = "A title\n3\n0 1 1 5\n0 1 5 5 0"
    assert str(rp.solve(read(text)).ranking) == "3 > 2 > 1"
    assert str(rp.solve(read(text, cells="ranks")).ranking) == "1 > 2 > 3"
    with pytest.raises(rp.InputError, match="9 numbers, not 8"):
        read(text[:-2])


WIDE = "Model,MMLU,GSM8K,latency,Average\nash,70.5%,50.5,30,50.33\n"
WIDE += "elm,60.5%,40.5,20,40.33\nfir,50.5%,45.5,50,48.67"


def test_a_wide_benchmark(read):
    with pytest.raises(
        rp.Ambiguous, match=r"use --cells scores --reverse latency \(largest is best\)$"
    ):
        read(WIDE)
    profile = read(WIDE, reverse="latency")
    assert profile.judge_names == ["MMLU", "GSM8K", "latency"]
    assert typed(profile) == ["ash>elm>fir", "ash>fir>elm", "elm>ash>fir"]


def test_tasks_in_rows_over_a_row_of_mean_ranks(read):
    text = "Dataset,ash,elm,fir\niris,.9,.8,.7\nwine,.5,.7,.6"
    text += "\ncars,.4,.3,.1\nAverage rank,1.67,1.67,2.67"
    assert typed(read(text, cells="scores")) == ["ash>elm>fir", "elm>fir>ash", "ash>elm>fir"]


def long_table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def test_seeds_are_judges_of_their_own(read):
    rows = [
        (task, model, seed, 0.5 + 0.1 * ((model == "ash") != (seed == 1)), 0.01)
        for task in ("iris", "wine")
        for model in ("ash", "elm")
        for seed in (0, 1)
    ]
    profile = read(long_table("dataset,model,seed,test_accuracy,std", rows))
    assert profile.judge_names == ["iris+0", "iris+1", "wine+0", "wine+1"]
    assert typed(profile) == ["ash>elm", "elm>ash"] * 2
    assert (
        typed(read(long_table("dataset,model,seed,rmse,std", rows))) == ["elm>ash", "ash>elm"] * 2
    )
    with pytest.raises(rp.Ambiguous, match=r"column 3 \('replica'\); use --long dataset\+replica,"):
        read(long_table("dataset,model,replica,accuracy,std", rows))


def test_metrics_may_run_either_way(read):
    rows = [
        (model, task, metric, value)
        for task in ("iris", "wine")
        for metric in ("accuracy", "rmse")
        for model, value in (("ash", 0.75), ("elm", 0.25))
    ]
    text = long_table("model,task,metric,value", rows)
    with pytest.raises(rp.Ambiguous, match="use --cells scores --reverse rmse"):
        read(text)
    assert typed(read(text, reverse="rmse")) == ["ash>elm", "elm>ash"] * 2


def test_each_question_has_its_own_items(saved):
    rows = [
        (f"q{query}", system, f"d{query}-{(place + shift) % 3}", place + 1)
        for query in range(5000)
        for shift, system in enumerate(("bm25", "dense"))
        for place in range(3)
    ]
    questions = rp.read_each(saved(long_table("query,system,doc,rank", rows)), each="query")
    assert len(questions) == 5000
    assert typed(questions["q7"]) == ["d7-0>d7-1>d7-2", "d7-1>d7-2>d7-0"]


def test_a_score_after_away_and_home_may_be_in_either_order(read):
    text = "away,home,score\nelm,ash,2-1\nfir,elm,0-3"
    with pytest.raises(rp.Ambiguous, match="for which side the first number"):
        read(text)
    assert typed(read(text, pairs="away,home,score")) == ["elm>ash", "elm>fir"]
    assert typed(read(text, pairs="home,away,score")) == ["ash>elm", "fir>elm"]


def test_sets_that_decide_nothing_name_no_winner(read):
    with pytest.raises(rp.Ambiguous, match="names neither side"):
        read("player1,player2,score\nash,elm,6-2 6-1\nelm,fir,6-0 6-0\nfir,ash,6-2 3-1 ret.")


def test_a_metric_that_is_no_judge_still_says_which_end_is_best(saved):
    rows = [f"{m},{d},rmse,{v}" for d in ("iris", "wine") for m, v in (("ash", 0.1), ("elm", 0.2))]
    path = saved("\n".join(["model,dataset,metric,score", *rows]))
    with pytest.raises(rp.Ambiguous) as refusal:
        rp.read(path)
    assert [each["reverse"] for each in refusal.value.readings] == [["rmse"]]
    assert tally(rp.read(path, reverse="rmse")) == {"ash>elm": 2}
    rows += [row.replace("rmse", "accuracy") for row in rows]
    path = saved("\n".join(["model,dataset,metric,score", *rows]), "both.csv")
    with pytest.raises(rp.Ambiguous, match="--reverse rmse"):
        rp.read_each(path, "metric")
    questions = rp.read_each(path, "metric", reverse="rmse")
    assert [tally(each) for each in questions.values()] == [{"ash>elm": 2}, {"elm>ash": 2}]


def test_a_total_among_the_scores_of_a_long_table_is_asked_about(read):
    text = "judge,item,score\nA,a,7.5\nA,b,2\nA,Total,9.5\nB,a,5\nB,b,1\nB,Total,6"
    with pytest.raises(rp.Ambiguous, match="'Total' may be a summary and no item"):
        read(text)
    assert tally(read(text, missing="total")) == {"a>b": 2}
    assert tally(read(text, judges="rows")) == {"Total>a>b": 2}


def test_each_question_may_have_its_items_in_rows_and_its_judges_in_columns(saved):
    text = "query,doc,bm25,dense\nq1,a,9.5,.2\nq1,b,3,.7\nq2,b,8,.9\nq2,c,4,.1\nq1,c,1,\n"
    path = saved(text)
    with pytest.raises(rp.Ambiguous, match="--cells scores --judges columns --each query"):
        rp.read_each(path, "query")
    options = {"judges": "columns", "cells": "scores"}
    questions = rp.read_each(path, "query", **options)
    assert [typed(each) for each in questions.values()] == [["a>b>c", "b>a"], ["b>c", "b>c"]]
    assert questions["q2"].items == ("b", "c")
    with pytest.raises(rp.InputError, match=r"line 7.*'b' has a row already"):
        rp.read_each(saved(text + "q2,b,1,.5", "twice.csv"), "query", **options)


@pytest.mark.parametrize("measure", ["error", "rank"])
def test_the_advice_for_two_errors_lets_the_smaller_win(read, measure):
    text = log(f"model_a,model_b,{measure}_a,{measure}_b", "{a},{b},{}", ["1,2", "3,1", "1,1"])
    with pytest.raises(rp.Ambiguous) as refusal:
        read(text)
    (reading,) = refusal.value.readings
    assert typed(read(text, pairs=reading["pairs"], cells=reading["cells"])) == RESULTS


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("query,judge,item,value", "q{q},A,d{q}-{n},{a}\nq{q},B,d{q}-{n},{b}", {}),
        ("query,doc,A,B", "q{q},d{q}-{n},{a},{b}", {"judges": "columns"}),
    ],
)
def test_a_rank_is_a_place_among_the_items_of_its_own_question(saved, header, row, options):
    points = np.random.default_rng(0).permutation(np.arange(1, 31)).reshape(10, 3)
    rows = [row.format(q=q, n=n, a=each, b=31 - each) for (q, n), each in np.ndenumerate(points)]
    with pytest.raises(rp.Ambiguous, match="30 is not a rank among 3 items"):
        rp.read_each(saved("\n".join([header, *rows])), "query", **options)


def test_a_slip_in_a_side_is_shown_and_not_called_a_gap(read):
    with pytest.raises(rp.InputError, match=r"'elm' names neither side, 'ash' or 'ELM'$"):
        read("a,b,winner\nash,ELM,elm\nelm,fir,elm\nfir,ash,ash")


def test_a_brier_score_is_not_taken_for_larger_is_better(read):
    with pytest.raises(rp.Ambiguous, match="--cells ranks"):
        read("model,dataset,Brier score\nash,iris,.1\nelm,iris,.2\nash,wine,.1\nelm,wine,.3")
