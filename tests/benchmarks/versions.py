"""`auto` beside the `auto` of another installation, on the cases of one benchmark."""

import json
import statistics
import subprocess
import sys
import time

import rankplat as rp

REPEATS = 5
REPEATED_SECONDS = 0.1


def serve(instances, arguments):
    """Solves the case that each line of standard input numbers."""
    for line in sys.stdin:
        case = instances[int(line)]
        buckets = None if case.buckets == "any" else case.buckets
        settings = {"constraints": case.constraints or (), "time_limit": arguments.time_limit}
        started = time.perf_counter()
        result = rp.solve(case.data, buckets, progress=False, **settings)
        seconds = time.perf_counter() - started if result.proved else arguments.time_limit
        print(json.dumps([seconds, result.proved, result.cost]), flush=True)


def compare(instances, arguments):
    """The two take turns, and a short case counts with its median time."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    servers = [
        subprocess.Popen([python, *sys.argv, "--serve"], **pipes)
        for python in (arguments.against, sys.executable)
    ]

    def ask(server, index):
        print(index, file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())

    rows = {}
    for index, case in enumerate(instances):
        rounds = []
        while len(rounds) < REPEATS and not (rounds and max(rounds[-1])[0] > REPEATED_SECONDS):
            rounds.append([ask(server, index) for server in servers])
        rows[case.name] = [statistics.median_low(runs) for runs in zip(*rounds, strict=True)]
    for server in servers:
        server.communicate()
    proofs = [sum(row[side][1] for row in rows.values()) for side in (0, 1)]
    ratios = {name: ours[0] / theirs[0] for name, (theirs, ours) in rows.items()}
    print(f"Of {len(rows)} cases the other proved {proofs[0]}, and this one {proofs[1]}.")
    print(f"This takes {statistics.geometric_mean(ratios.values()):.3f} times as long. At worst:")
    for name in sorted(ratios, key=ratios.get, reverse=True)[:6]:
        theirs, ours = rows[name]
        print(f"  {name:<44}{1000 * theirs[0]:10.2f} ms{1000 * ours[0]:10.2f} ms")
