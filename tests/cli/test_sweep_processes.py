"""Sweeps in real processes, and on a real Dask scheduler, while processes are killed."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from glasswork.studies.workers import Failure, run_locally, run_on_cluster

TABLE = Path(__file__).parents[2] / "examples" / "depth" / "living-things.csv"
TRIALS = 24
GRID = """
command = "depth predict"
seeds = 12
settings = { table = "table.csv", steps = 1000, hidden = 8 }
grid = { rate = [0.1, 0.2] }
"""
DASK_WORKER = """
import asyncio, sys, distributed
async def work():
    options = dict(host="127.0.0.1", nthreads=1, dashboard=False, dashboard_address="127.0.0.1:0")
    async with distributed.Worker(sys.argv[1], **options) as worker:
        await worker.finished()
asyncio.run(work())
"""


@pytest.fixture(scope="module")
def start():
    """Start Python processes, none of which outlives these tests."""
    started = []

    def python(*arguments, cwd):
        threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        command, environment = [sys.executable, *arguments], os.environ | threads
        started.append(subprocess.Popen(command, cwd=cwd, env=environment, stdout=subprocess.PIPE))
        return started[-1]

    yield python
    for process in started:
        process.kill()
        process.wait()


def sweep(start, home, *options):
    home.mkdir(exist_ok=True)
    shutil.copy(TABLE, home / "table.csv")
    (home / "grid.toml").write_text(GRID)
    return start("-m", "glasswork", "sweep", "grid.toml", "--json", *options, cwd=home)


def finish(process):
    out, _ = process.communicate(timeout=300)
    assert process.returncode == 0
    return json.loads(out)


def journal(home):
    path = home / "grid.sweep" / "trials.jsonl"
    return path.read_text().split("\n")[:-1] if path.exists() else []


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def table(home):
    return (home / "grid.sweep" / "trials.csv").read_bytes()


@pytest.fixture(scope="module")
def local_table(start, tmp_path_factory):
    home = tmp_path_factory.mktemp("local")
    assert len(finish(sweep(start, home, "--workers=2"))["trials"]) == TRIALS
    return table(home)


def test_a_cluster_that_loses_a_worker_gives_the_local_table(start, local_table, tmp_path):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 0, "processes": True}
    with LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster:
        address, home = cluster.scheduler_address, tmp_path / "home"
        workers = [start("-c", DASK_WORKER, address, cwd=tmp_path) for _ in range(2)]
        wait_until(lambda: len(cluster.scheduler.workers) == 2)
        running = sweep(start, home, "--scheduler", address)
        wait_until(lambda: any(w.processing for w in list(cluster.scheduler.workers.values())))
        (home / "table.csv").unlink()  # Workers must not need the file.
        wait_until(lambda: len(journal(home)) >= 3)
        workers[0].kill()
        assert len(journal(home)) < TRIALS
        assert finish(running)["ran"] == TRIALS
        assert len(cluster.scheduler.workers) == 1
        setting = "__import__('os').environ['XLA_PYTHON_CLIENT_PREALLOCATE']"
        assert [*run_on_cluster(eval, [setting], address, print)] == [(setting, "false")]
        workers[1].kill()
    assert table(home) == local_table


def test_a_killed_sweep_resumes(start, local_table, tmp_path, cli):
    running = sweep(start, tmp_path, "--workers=1")
    wait_until(lambda: len(journal(tmp_path)) >= 3)
    running.send_signal(signal.SIGSTOP)
    assert "another sweep is running" in cli("sweep", tmp_path / "grid.toml").err
    children = psutil.Process(running.pid).children()
    running.kill()
    running.wait()
    saved = journal(tmp_path)
    assert 3 <= len(saved) < TRIALS
    assert f"not run yet  {TRIALS - len(saved)}\n" in cli("show", tmp_path / "grid.sweep").out
    wait_until(lambda: all(map(has_ended, children)))

    assert finish(sweep(start, tmp_path, "--workers=1"))["ran"] == TRIALS - len(saved)
    lines = journal(tmp_path)
    assert lines[: len(saved)] == saved
    assert len(lines) == len({json.loads(line)["key"] for line in lines}) == TRIALS
    assert table(tmp_path) == local_table


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_job_that_raises_or_dies_stops_no_other():
    jobs = ["1 + 1", "1 / 0", "__import__('os')._exit(3)", "2 + 2"]
    assert [outcome for _, outcome in run_locally(eval, jobs, workers=1)] == [
        2,
        Failure("ZeroDivisionError: division by zero"),
        Failure("its process died with code 3; is memory short?"),
        4,
    ]


def test_an_absent_scheduler_is_bad_input(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("glasswork.studies.workers._CONNECT_SECONDS", 0.2)
    shutil.copy(TABLE, tmp_path / "table.csv")
    (tmp_path / "grid.toml").write_text(GRID)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        outcome = cli("sweep", tmp_path / "grid.toml", "--scheduler", address)
    assert outcome.status == 2 and "no Dask scheduler answers" in outcome.err
