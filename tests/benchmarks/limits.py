"""How long solves take under a time limit of 1 s, and their peak memory.

    python tests/benchmarks/limits.py [WORD ...]

Runs the cases whose names hold every word, each in a process of its own. The time is that of the
whole call of `rankplat.solve`, from the judges' rankings to the checked result.

At 12,000 items most of it goes on filling 2.3 GB of pair costs. A virtual machine that hands idle
memory back to its host can take seconds to supply that much, so each case first touches as much.
"""

import multiprocessing
import resource
import sys
import time

import numpy as np

import rankplat as rp

LIMIT = 1.0
ALLOWED = 1.5
RUN = {"time_limit": LIMIT, "threads": 1, "progress": False}
SOLVERS = ("auto", "ils", "cuts", "dolls", "bb", "quick", "decor", "borda", "mc1", "mc2", "mc3")


def noisy(items):
    """Five judges who see the items in about the order of their numbers."""
    noise = np.random.default_rng(0).normal(0, items / 5, (5, items))
    return rp.Profile(np.arange(items) + noise, items=map(str, range(items)))


def indifferent(items):
    """Two opposite judges, so that every ranking is optimal."""
    order = np.arange(items)
    return rp.Profile([order, order[::-1]], items=map(str, order))


def drawn(kind, count, items):
    """Constraints that five equal buckets in the order of the items' numbers would meet."""
    rng = np.random.default_rng(1)
    size = items // 5
    for _ in range(count):
        upper, lower = np.sort(rng.choice(5, 2, replace=False))
        first, second = rng.choice(size, 2, replace=False)
        item = upper * size + first
        if kind == "before":
            yield rp.constraint("before", item, lower * size + second)
        elif kind == "tied":
            yield rp.constraint("tied", item, upper * size + second)
        elif kind == "pin":
            yield rp.constraint("pin", item, upper + 1)
        else:
            yield rp.constraint("quota", [item, *rng.choice(items, 9)], upper + 1, "1-")


def cases():
    """Name -> judges, items, the kind and number of constraints, and keywords for `solve`."""
    for solver in SOLVERS:
        for buckets in (None, 5, 500):
            settings = {"solver": solver, "buckets": buckets}
            yield f"{solver} 12000 items, buckets {buckets}", (noisy, 12_000, "", 0, settings)
    for kind in ("before", "tied", "pin", "quota"):
        for items, count in ((1000, 25_000), (12_000, 5000)):
            for solver in ("auto", "ils", "dolls", "bb"):
                for buckets in (None, 5):
                    name = f"{solver} {items} items, buckets {buckets}, {count} x {kind}"
                    yield name, (noisy, items, kind, count, {"solver": solver, "buckets": buckets})
        for items, count in ((100, 1000), (1000, 5000)):
            name = f"all optima, {items} items, {count} x {kind}"
            yield name, (indifferent, items, kind, count, {"all_optima": True})
    for buckets in (None, 50):
        settings = {"solver": "cuts", "buckets": buckets}
        yield f"cuts 1000 items, buckets {buckets}", (noisy, 1000, "", 0, settings)
    for items in (1000, 12_000):
        yield f"all optima, {items} items", (indifferent, items, "", 0, {"all_optima": True})


def measure(name):
    judges, items, kind, count, settings = dict(cases())[name]
    profile, constraints = judges(items), list(drawn(kind, count, items))
    np.ones((2, items, items))
    started, processor = time.perf_counter(), time.process_time()
    try:
        result = rp.solve(profile, constraints=constraints, **RUN, **settings)
        outcome = result.status + (f", {len(result.optima)} optima" if result.optima else "")
    except rp.InputError:
        outcome = "refused"
    seconds, processor = time.perf_counter() - started, time.process_time() - processor
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    over = "  OVER" if seconds > ALLOWED * LIMIT else ""
    return f"{name:54}{seconds:6.2f} s {processor:6.2f} s CPU {gigabytes:5.1f} GB  {outcome}{over}"


def main(words):
    names = [name for name, _ in cases() if all(word in name for word in words)]
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        for line in pool.imap(measure, names):
            print(line, flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
