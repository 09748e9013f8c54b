import logging
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import rankplat as rp
from rankplat.errors import RankplatError
from rankplat.harness import run
from support.runs import results, wait_until

distributed = pytest.importorskip("distributed")

WORKER = """
import asyncio, sys
from distributed import Worker
from distributed.comm import inproc

inproc.global_manager._ip = "127.0.0.1"

async def serve():
    settings = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    async with Worker(sys.argv[1], nthreads=1, **settings) as worker:
        await worker.finished()

asyncio.run(serve())
"""
SCHEDULER = """
import asyncio
from distributed import Scheduler
from distributed.comm import inproc

inproc.global_manager._ip = "127.0.0.1"

async def serve():
    settings = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    async with Scheduler(port=0, **settings) as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()

asyncio.run(serve())
"""
NOTEBOOK = """
def solve(problem, options, context):
    return problem.costs.cut_order(context.rng.permutation(len(problem)), BUCKETS, BUCKETS)
"""


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    """A scheduler's address, and its two workers by process number."""
    # Left to itself, Dask finds its own address by routing a socket to the internet.
    monkeypatch.setattr("distributed.comm.inproc.global_manager._ip", "127.0.0.1")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_port": 0}
    settings["scheduler_kwargs"] = {"dashboard": False}
    with distributed.LocalCluster(n_workers=0, **settings) as local:
        command = [sys.executable, "-c", WORKER, local.scheduler_address]
        workers = [subprocess.Popen(command, cwd=tmp_path) for _ in range(2)]
        try:
            wait_until(lambda: len(local.scheduler.workers) == 2)
            yield local.scheduler_address, {worker.pid: worker for worker in workers}
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_lost_scheduler_is_one_error_and_no_logged_traceback(caplog, monkeypatch):
    monkeypatch.setattr("distributed.comm.inproc.global_manager._ip", "127.0.0.1")
    monkeypatch.setattr(logging.getLogger("distributed"), "propagate", True)
    command = [sys.executable, "-c", SCHEDULER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as scheduler:
        try:
            executor = run.Cluster(scheduler.stdout.readline().strip(), None, {})
        finally:
            scheduler.kill()
    with closing(executor), pytest.raises(RankplatError, match="lost the scheduler"):
        wait_until(executor.capacity)
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []


def test_a_cluster_that_loses_a_worker_matches_local_runs(
    cluster, profiles, write_plugin, tmp_path, monkeypatch
):
    address, workers = cluster
    gate = tmp_path / "gate"
    # The first run to take the gate says which Dask worker it is on, and hangs.
    body = f"""try: os.rename({str(gate)!r}, f"{gate}.{{os.getppid()}}"); time.sleep(99)
        except OSError: pass"""
    plugin = write_plugin("gated", body)
    rp.register(plugin)
    notebook = {"__name__": "__main__", "BUCKETS": 3}
    exec(NOTEBOOK, notebook)
    rp.register(rp.SolverSpec("cell", notebook["solve"], constraints={"buckets"}))
    settings = {"solvers": "gated,cell", "seeds": 3, "time_limit": 100}
    local = rp.compare(profiles, 3, workers=1, **settings)

    def connect_without_the_file(*arguments, connect=run.Cluster):
        os.remove(plugin)
        return connect(*arguments)

    monkeypatch.setattr(run, "Cluster", connect_without_the_file)
    gate.touch()
    with ThreadPoolExecutor(1) as thread:
        remote = thread.submit(rp.compare, profiles, 3, scheduler=address, **settings)
        wait_until(lambda: not gate.exists() or remote.done())
        (taken,) = tmp_path.glob("gate.*")
        workers[int(taken.suffix[1:])].kill()
        assert results(remote.result().runs) == results(local.runs)
    assert {row["status"] for row in local.runs} == {"feasible"}
