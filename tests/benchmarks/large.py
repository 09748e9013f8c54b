"""The gap that `auto` leaves on the PrefLib files of over 1,000 items, and its peak memory.

python tests/benchmarks/large.py --buckets 5 any
"""

import argparse
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import rankplat as rp

FILES = (
    "00046-00000003.soi",
    "00011-00000004.soi",
    "00011-00000010.soi",
    "00044-00000013.soi",
    "00047-00000001.soi",
    "00011-00000047.soi",
    "00011-00000047.toc",
    "00047-00000355.soi",
    "00041-00000001.soi",
)


def measure(path, buckets, time_limit):
    count = None if buckets == "any" else int(buckets)
    result = rp.solve(rp.read(path), count, time_limit=time_limit, progress=False)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(
        f"{path.name:<20}{len(result.problem):>6} items  cost {result.cost:>11}"
        f"  bound {result.lower_bound:>11}  gap {result.gap:6.2%}"
        f"  {megabytes:5.0f} MB  {time.process_time():4.1f} s of processor time",
        flush=True,
    )
    return result.gap


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data/preflib"))
    parser.add_argument("--files", nargs="+", default=FILES)
    parser.add_argument("--buckets", nargs="+", default=["5", "any"])
    parser.add_argument("--time-limit", type=float, default=10)
    arguments = parser.parse_args()
    # A process for each case, so that the peak memory is its own.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for buckets in arguments.buckets:
            gaps = [
                pool.submit(measure, arguments.data / name, buckets, arguments.time_limit).result()
                for name in arguments.files
            ]
            print(f"Median gap with {buckets} buckets: {statistics.median(gaps):.2%}", flush=True)


if __name__ == "__main__":
    main()
