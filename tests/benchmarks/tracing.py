"""What tracing costs, in CPU time on one thread, and what a million-node trace takes."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import rankplat as rp

REPEATS = 7
CASES = [
    ("bb", 12, 4, 10**9),
    ("bb", 22, 5, 10**7),
    ("bb", 22, 5, 2 * 10**8),
    ("dolls", 22, 4, 10**9),
    ("dolls", 40, 4, 10**7),
    ("dolls", 60, 5, 2 * 10**8),
]


def timed(function, *arguments, **keywords):
    start = time.process_time()
    value = function(*arguments, **keywords)
    return time.process_time() - start, value


def noise(items):
    return rp.Problem.from_profile(rp.Profile(np.random.default_rng(items).random((9, items))))


def overhead():
    print("solver  items  buckets        nodes  untraced ms  traced ms  ratio")
    for solver, items, buckets, work in CASES:
        problem, settings = noise(items), {"solver": solver, "work_limit": work, "threads": 1}
        times = {False: [], True: []}
        for trace in [False, True] * REPEATS:
            seconds, result = timed(rp.solve, problem, buckets, trace=trace, **settings)
            times[trace].append(1000 * seconds)
        plain, traced = map(statistics.median, times.values())
        print(
            f"{solver:6} {items:6} {buckets:8} {result.nodes:12,} "
            f"{plain:12.2f} {traced:10.2f} {traced / plain:6.2f}"
        )


def million(folder):
    trace, page = folder / "million.trace", folder / "million.html"
    tree = rp.solve(noise(22), 5, solver="bb", work_limit=2 * 10**7, trace=True).tree
    saving, _ = timed(tree.save, trace)
    loading, tree = timed(rp.load_tree, trace)
    explaining, _ = timed(rp.explain, tree)
    drawing, _ = timed(rp.render, tree, page)
    print(
        f"\n{len(tree):,} nodes: {trace.stat().st_size / len(tree):.1f} bytes a node in the file,"
    )
    print(f"saved in {saving:.2f} s, loaded in {loading:.2f} s, explained in {explaining:.3f} s;")
    print(f"a page of {page.stat().st_size / 1e6:.1f} MB in {drawing:.2f} s")


if __name__ == "__main__":
    overhead()
    with tempfile.TemporaryDirectory() as name:
        million(Path(name))
