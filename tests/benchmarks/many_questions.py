"""`solve --each` as a whole command, and the rules for unranked items on many short ballots.

python tests/benchmarks/many_questions.py
"""

import json
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np

import rankplat as rp

QUERIES, ITEMS, BALLOTS = 1000, 100, 100_000


def write_queries(path, noise):
    """5 to 10 judges a query see its own items' normal scores through normal noise."""
    rng, lines = np.random.default_rng(0), ["query,judge,item,rank\n"]
    for query in range(QUERIES):
        seen = rng.normal(size=ITEMS) + noise * rng.normal(size=(rng.integers(5, 11), ITEMS))
        for judge, order in enumerate(seen.argsort(axis=1)):
            lines += (
                f"q{query},run{judge},d{query}-{item},{rank}\n"
                for rank, item in enumerate(order, 1)
            )
    path.write_text("".join(lines))


def commands(path):
    print(f"{'noise':>6}{'flags':>8}{'seconds':>9}{'optimal':>9}")
    for noise in 0.3, 1:
        write_queries(path, noise)
        for flags in [], ["-b", "5"]:
            words = ["-m", "rankplat", "solve", path, "--each", "query", "--json", *flags]
            started = time.perf_counter()
            run = subprocess.run([sys.executable, *words], capture_output=True, check=True)
            seconds = time.perf_counter() - started
            optimal = sum(each["status"] == "optimal" for each in json.loads(run.stdout)["results"])
            print(f"{noise:>6}{' '.join(flags):>8}{seconds:>9.2f}{optimal:>9}", flush=True)


def short_ballots():
    ranks = np.random.default_rng(0).random((BALLOTS, 19)).argsort(axis=1).astype(float)
    ranks[ranks >= 3] = np.nan
    for unranked in "ignore", "below", "last":
        profile = rp.Profile(ranks, unranked=unranked)
        jobs = {
            "costs": lambda p=profile: rp.Problem.from_profile(p),
            "distances": lambda p=profile: p.distances(np.arange(1, 20)),
        }
        for name, job in jobs.items():
            print(f"{unranked:<8}{name:<10}{min(timeit.repeat(job, number=1)) * 1000:>6.1f} ms")


if __name__ == "__main__":
    short_ballots()
    with tempfile.TemporaryDirectory() as folder:
        commands(Path(folder, "queries.csv"))
