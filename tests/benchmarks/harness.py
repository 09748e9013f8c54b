"""What the harness costs a run, and what a second worker gains."""

import tempfile
import time

import rankplat as rp

TINY_RUNS = 10_000
LONG_RUNS = 16
LONG_TICKS = 1_000_000_000


def timed(instances, **settings):
    """The whole call, with the start of the workers and the log, and the solvers' own share."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        comparison = rp.compare(instances, 3, out=folder, **settings)
        elapsed = time.perf_counter() - started
    assert not comparison.failures
    return elapsed, sum(row["seconds"] for row in comparison.runs)


def main():
    tiny = [rp.simulate.mallows(5, 7, seed=seed) for seed in range(TINY_RUNS // 10)]
    print(f"{TINY_RUNS:,} tiny runs on one worker (goal: at most 2 ms of overhead a run)")
    elapsed, solving = timed(tiny, solvers="bb", seeds=10, workers=1)
    overhead = 1000 * (elapsed - solving) / TINY_RUNS
    print(f"  {elapsed:.2f} s with the report, {solving:.2f} s of it solving: {overhead:.2f} ms")
    # Too hard for bb, so every run does the same amount of work.
    hard = rp.simulate.mallows(80, 15, dispersion=1)
    settings = {"solvers": "bb", "seeds": LONG_RUNS, "work_limit": LONG_TICKS, "report": False}
    one, two = (timed(hard, workers=workers, **settings)[0] for workers in (1, 2))
    print(f"{LONG_RUNS} longer runs (goal: two workers are 1.8 times as fast)")
    print(f"  one worker {one:.2f} s, two {two:.2f} s: {one / two:.2f} times")


if __name__ == "__main__":
    main()
