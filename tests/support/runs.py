"""Helpers for tests of the harness."""

import time


def results(rows):
    """What must not depend on where, when or in what order the runs were made."""
    keys = "instance", "constraints", "solver", "seed", "solver_seed", "status", "cost", "ranks"
    return sorted([row[key] for key in keys] for row in rows)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
