"""Every feature on a small and a large generated input, through Python and through the shell.

python tests/benchmarks/features.py [TEXT]   times the features whose name has that text
"""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np

import rankplat as rp

COMMAND = Path(sys.executable).with_name("rankplat")
SIZES = {"small": (20, 30, 500), "large": (200, 300, 20_000)}  # items, judges, genes
LIMIT = 5


def write_inputs(items, judges, genes):
    rng = np.random.default_rng(items)
    names = [f"i{index}" for index in range(items)]
    for file in ("ranks.csv", "others.csv"):
        noisy = np.arange(items) + rng.normal(0, items / 2, (judges, items))
        rp.write(rp.Profile(noisy, names), file)
    rp.write(rp.read("ranks.csv"), "ranks.soc")
    effects = 8 * np.exp(-np.arange(genes) / 40) + rng.normal(0, 1, (3, genes))
    rows = (",".join(f"g{gene}" for gene in row) for row in np.argsort(-effects).T)
    Path("genes.csv").write_text("\n".join(["A,B,C", *rows]))
    rp.solve(rp.read("ranks.csv"), 6, solver="dolls", trace=True).tree.save("saved.trace")


def solving(words, buckets=None, *constraint, **keywords):
    constraints = [rp.constraint(*constraint)] if constraint else []

    def call():
        profile = rp.read("ranks.csv")
        return rp.solve(profile, buckets, constraints=constraints, time_limit=limit, **keywords)

    # A heuristic would use all of a time limit, so it runs at its usual effort.
    limit = None if keywords.get("solver") in ("ils", "quick", "decor") else LIMIT
    return call, f"solve ranks.csv {words}" + (f" --time-limit {limit}" if limit else "")


def features(items):
    """Each feature's call in Python, reading included, and its command."""
    read, fifth = rp.read, items // 5
    sizes = [fifth // 2, fifth, fifth + fifth // 2, 2 * fifth]
    listed = {
        "read CSV": (lambda: read("ranks.csv"), None),
        "read PrefLib": (lambda: read("ranks.soc"), None),
        "auto -b 5": solving("-b 5", 5),
        "auto, free count": solving(""),
        "auto --strict": solving("--strict", strict=True),
        "auto -b 5 --all": solving("-b 5 --all", 5, all_optima=True),
        "cuts, free count": solving("--solver cuts", solver="cuts"),
    }
    for name in ["dolls", "ils", "quick", "decor", "borda", "mc3", "bb", "subsets"]:
        if items <= 20 or name not in ("bb", "subsets"):
            listed[f"{name} -b 5"] = solving(f"-b 5 --solver {name}", 5, solver=name)
    listed |= {
        "--min-size": solving(f"-b 5 --min-size {fifth - 1}", 5, "min-size", fifth - 1),
        "--max-size": solving(f"-b 5 --max-size {fifth + 2}", 5, "max-size", fifth + 2),
        "--sizes": solving(f"--sizes {','.join(map(str, sizes))}", None, "sizes", sizes),
        "--before": solving("-b 5 --before i15 i1", 5, "before", "i15", "i1"),
        "--tied": solving("-b 5 --tied i15 i1", 5, "tied", "i15", "i1"),
        "--pin": solving("-b 5 --pin i1 3", 5, "pin", "i1", 3),
        "--quota": solving("-b 5 --quota i0,i1,i2 1 1", 5, "quota", "i0,i1,i2", 1, 1),
        "--best": solving("--best 5", None, "best", 5),
        "--trace": solving("-b 5 --trace run.trace", 5, trace=True),
        "consensus figure": (
            lambda: rp.render(rp.solve(read("ranks.csv"), 5), "out.png"),
            "solve ranks.csv -b 5 -o out.png",
        ),
        "topk": (lambda: rp.topk("genes.csv"), "topk genes.csv"),
        "sweep 2-6": (lambda: rp.sweep(read("ranks.csv"), "2-6"), "sweep ranks.csv -b 2-6"),
        "bootstrap, 200": (
            lambda: rp.bootstrap(read("ranks.csv"), 4, samples=200),
            "bootstrap ranks.csv -b 4 --samples 200",
        ),
        "groups, 200": (
            lambda: rp.groups([read("ranks.csv"), read("others.csv")], 4, replications=200),
            "groups ranks.csv others.csv -b 4 --replications 200",
        ),
        "compare, 12 runs": (
            lambda: rp.compare(["ranks.csv"], [3, 4], solvers=["dolls", "quick"], seeds=3, out="a"),
            "compare ranks.csv -b 3,4 --solvers dolls,quick --seeds 3 -o b",
        ),
    }
    for suffix in ("png", "html"):
        listed[f"map as {suffix}"] = (
            lambda file=f"map.{suffix}": rp.topk("genes.csv").render(file),
            f"topk genes.csv -o map.{suffix}",
        )
    listed["tree as html"] = (
        lambda: rp.render(rp.load_tree("saved.trace"), "tree.html"),
        "tree saved.trace -o tree.html",
    )
    return listed


def timed(call, *arguments, **keywords):
    started = time.perf_counter()
    answer = call(*arguments, **keywords)
    mark = "*" if getattr(answer, "stopped_by", None) == "time" else ""
    return f"{1000 * (time.perf_counter() - started):,.1f}{mark}"


def measure(size, wanted):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs(*size)
        for name, (call, words) in features(size[0]).items():
            if wanted in name:
                python, shell = timed(call), ""
                if words:
                    line = [COMMAND, *words.split()]
                    shell = timed(subprocess.run, line, capture_output=True, check=True)
                yield name, (python, shell)


def main():
    wanted = "".join(sys.argv[1:])
    # The first pass only loads what each feature imports.
    _, small, large = (dict(measure(SIZES[size], wanted)) for size in ("small", "small", "large"))
    print("Milliseconds; * reached the time limit")
    print("| Feature | Small: Python | Shell | Large: Python | Shell |\n|---|---|---|---|---|")
    for name in small:
        print("|", " | ".join([name, *small[name], *large.get(name, ("", ""))]), "|")


if __name__ == "__main__":
    main()
