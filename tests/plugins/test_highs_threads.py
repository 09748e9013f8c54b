"""`cuts` and a user's own HiGHS models share a process."""

import subprocess
import sys

PROGRAM = """
import highspy, numpy as np, rankplat as rp

def own_model():
    model = highspy.Highs()
    model.setOptionValue("output_flag", False)
    model.setOptionValue("threads", 3)
    model.addVar(1, 2)
    model.changeColCost(0, 1)
    assert model.run() == highspy.HighsStatus.kOk
    assert model.getObjectiveValue() == 1

def cuts():
    statuses, run = [], highspy.Highs.run
    highspy.Highs.run = lambda model: statuses.append(run(model))
    ranks = np.random.default_rng(0).random((5, 14))
    result = rp.solve(ranks, solver="cuts", options={"lp": "highs"})
    highspy.Highs.run = run
    assert statuses and highspy.HighsStatus.kError not in statuses
    assert (result.status, result.cost) == ("optimal", rp.solve(ranks, solver="subsets").cost)

cuts(), own_model(), cuts(), own_model()
"""


def test_each_works_after_the_other():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
