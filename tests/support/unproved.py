"""A solver for tests of unproved answers, which must not depend on a real one staying weak."""

import numpy as np
import pytest

import rankplat as rp


def guess(problem, options, context):
    return np.arange(len(problem)) % problem.min_buckets + 1


@pytest.fixture
def guesser(own_registry):
    """Registers a solver that meets the bucket count and gives no bound."""
    rp.register(rp.SolverSpec("guesser", guess, constraints={"buckets"}))
