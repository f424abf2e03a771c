"""A real Dask cluster on loopback, started as a user would start it."""

import json
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client

from war_experiments import duel

LOOPBACK = [
    "--host",
    "127.0.0.1",
    "--protocol",
    "tcp",
    "--dashboard-address",
    "127.0.0.1:0",
    "--no-dashboard",
]


@pytest.fixture
def cluster(tmp_path_factory):
    """The scheduler's address, and the two workers. They cannot see the test's own folder."""
    folder, started = tmp_path_factory.mktemp("cluster"), []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        started.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        while not (file := folder / "address.json").exists() or not file.read_text().endswith("}"):
            assert started[0].poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        assert address.startswith("tcp://127.0.0.1:")
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, started[1:]
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_the_cluster_gives_the_same_figures_even_when_a_worker_is_killed(cluster):
    address, workers = cluster
    settings = {"games": 1_000_000, "seed": 1}
    local = duel("lucky", workers=1, **settings)
    assert duel("lucky", workers=2, **settings) == local
    assert duel("lucky", scheduler=address, **settings) == local

    def kill_one(share):
        if share > 0.2:
            workers[0].kill()

    assert duel("lucky", scheduler=address, progress=kill_one, **settings) == local
    assert workers[0].wait() != 0


def test_users_files_and_their_failures_work_on_the_cluster(cluster, war, tmp_path):
    (tmp_path / "mine.py").write_text("def strategy(view):\n    return view.tied_rank % 4")
    (tmp_path / "exits.py").write_text("import os\ndef strategy(view):\n    os._exit(1)")
    (tmp_path / "raises.py").write_text("def strategy(view):\n    return 1 / 0")
    remote = ("--scheduler", cluster[0])
    for command in (
        "duel mine.py --until-decided",
        "tournament mine.py exits.py cycle --games 70000",
    ):
        flags = (*command.split(), "--rules", "ordered", "--seed", 1, "--json")
        assert war(*flags, *remote).stdout == war(*flags).stdout
    assert (
        "raises.py raised ZeroDivisionError" in war("duel", "raises.py", *remote, status=2).stderr
    )
    assert all(worker.poll() is None for worker in cluster[1])


def test_an_unreachable_scheduler_gets_one_line(war):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Bound, so that nothing else takes it, but not listening.
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        error = war("duel", "slot0", "--scheduler", address, status=2).stderr
    assert error.startswith(f"war: error: cannot reach a Dask scheduler at {address}")
    assert error.count("\n") == 1
