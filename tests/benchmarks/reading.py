"""CPU time and peak memory of `rp.read`, for each layout, as the ballots grow tenfold."""

import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np

import rankplat as rp

ITEMS = 10
BALLOTS = 10_000, 100_000, 1_000_000
NAMES = [f"item{letter}" for letter in "abcdefghij"]
SMALL = Path(__file__).resolve().parents[3] / "shared/data/consrank/USAranks.csv"


def joined(words, orders, mark, prefix=""):
    return "".join(
        f"{prefix}{mark.join(row)}\n" for row in np.array(words, object)[orders].tolist()
    )


def files(orders):
    """Each layout's text. The long table has only each judge's first three places."""
    numbers = [str(number) for number in range(1, ITEMS + 1)]
    yield "rank matrix", ",".join(NAMES) + "\n" + joined(numbers, orders, ",")
    yield "PrefLib", f"# NUMBER ALTERNATIVES: {ITEMS}\n" + joined(numbers, orders, ",", "1: ")
    yield "names by place", joined(NAMES, orders, ",")
    yield "typed", joined(NAMES, orders, " > ")
    rows = (
        f"voter{judge},{NAMES[item]},{rank}\n"
        for judge, order in enumerate(orders[:, :3].tolist())
        for rank, item in enumerate(order, 1)
    )
    yield "long", "judge,item,rank\n" + "".join(rows)
    winners = "model_a", "model_b", "tie"
    battles = (f"{NAMES[a]},{NAMES[b]},{winners[c % 3]}\n" for a, b, c in orders[:, :3].tolist())
    yield "battles", "model_a,model_b,winner\n" + "".join(battles)


def seconds(path, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        rp.read(path)
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes(path):
    tracemalloc.start()
    rp.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    rng = np.random.default_rng(0)
    print(f"{'layout':16}{'ballots':>10}{'file MB':>9}{'ms':>9}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ballots.txt")
        for ballots in BALLOTS:
            for layout, text in files(rng.random((ballots, ITEMS)).argsort(axis=1)):
                path.write_text(text)
                cost = f"{seconds(path, 2) * 1e3:9.1f}{peak_megabytes(path):9.1f}"
                print(f"{layout:16}{ballots:10,}{len(text) / 1e6:9.1f}{cost}", flush=True)
    if SMALL.exists():
        print(f"{SMALL.name}: {seconds(SMALL, 50) * 1e3:.2f} ms")


if __name__ == "__main__":
    main()
