"""A real Dask cluster on loopback, started as a user would start it."""

import json
import os
import socket
import subprocess
import sys
import threading
import warnings

import numpy as np
import psutil
import pytest
from distributed import Client

from helpers import is_running, wait_until
from war_agents import PolicyAgent
from war_experiments import duel, no_edge, tournament

pytestmark = pytest.mark.extras

LOOPBACK = [
    "--host",
    "127.0.0.1",
    "--protocol",
    "tcp",
    "--dashboard-address",
    "127.0.0.1:0",
    "--no-dashboard",
]


class Cluster:
    """Its workers cannot see the test's own folder."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *arguments, **environment):
        command, variables = (
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK],
            os.environ | environment,
        )
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=variables, stderr=subprocess.DEVNULL)
        )

    def start_scheduler(self):
        self.start("scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = self.folder / "address.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        assert self.address.startswith("tcp://127.0.0.1:")

    def add_workers(self, count=1, *flags, **environment):
        for _ in range(count):
            self.start(
                "worker", self.address, "--nthreads", "1", "--no-nanny", *flags, **environment
            )
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(
                sum(worker.poll() is None for worker in self.workers), timeout=120
            )

    @property
    def workers(self):
        return self.processes[1:]


@pytest.fixture
def cluster(tmp_path_factory):
    """With one worker."""
    started = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        started.start_scheduler()
        started.add_workers()
        yield started
    finally:
        for process in started.processes:
            process.kill()
            process.wait()


@pytest.mark.sample
def test_the_cluster_gives_the_same_figures_even_when_a_worker_is_killed(cluster):
    cluster.add_workers()
    address, workers = cluster.address, cluster.workers
    settings = {"games": 1_000_000, "seed": 1}
    local = duel("lucky", workers=1, **settings)
    assert duel("lucky", workers=2, **settings) == local
    assert duel("lucky", scheduler=address, **settings) == local

    def kill_one(share):
        if share > 0.2:
            workers[0].kill()

    assert duel("lucky", scheduler=address, progress=kill_one, **settings) == local
    assert workers[0].wait() != 0


@pytest.mark.sample
def test_users_files_and_their_failures_work_on_the_cluster(cluster, war, tmp_path):
    (tmp_path / "mine.py").write_text("def strategy(view):\n    return view.tied_rank % 4")
    (tmp_path / "exits.py").write_text("import os\ndef strategy(view):\n    os._exit(1)")
    (tmp_path / "raises.py").write_text("def strategy(view):\n    return 1 / 0")
    remote = ("--scheduler", cluster.address)
    for command in (
        "duel mine.py --until-decided",
        "tournament mine.py exits.py cycle --games 70000",
        "no-edge --until-decided --margin 0.05",
    ):
        flags = (*command.split(), "--rules", "ordered", "--seed", 1, "--json")
        assert war(*flags, *remote).stdout == war(*flags).stdout
    assert (
        "raises.py raised ZeroDivisionError" in war("duel", "raises.py", *remote, status=2).stderr
    )
    assert all(worker.poll() is None for worker in cluster.workers)


def test_an_unreachable_scheduler_gets_one_line(war):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Bound, so that nothing else takes it, but not listening.
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        error = war("duel", "slot0", "--scheduler", address, status=2).stderr
    assert error.startswith(f"war: error: cannot reach a Dask scheduler at {address}")
    assert error.count("\n") == 1


def test_the_main_job_connects_once(cluster):
    def clients_so_far(dask_scheduler):
        return sum(event["action"] == "add-client" for _, event in dask_scheduler.get_events("all"))

    with Client(cluster.address) as client:
        before = client.run_on_scheduler(clients_so_far)
        no_edge("declare", games=2, scheduler=cluster.address)
        assert client.run_on_scheduler(clients_so_far) == before + 1


def test_an_edited_helper_gives_the_new_score_or_a_refusal(cluster, war, tmp_path):
    flags = ("--rules", "ordered", "--games", 4000, "--seed", 1, "--scheduler", cluster.address)
    for folder in (tmp_path, cluster.folder):
        (folder / "mine.py").write_text("from helper import SLOT\nstrategy = lambda view: SLOT")
        (folder / "helper.py").write_text("SLOT = 0")
    war("duel", "mine:strategy", *flags)  # The worker imports it, and keeps it.
    for slot in (0, 2):
        (tmp_path / "helper.py").write_text(f"SLOT = {slot}")
        wanted = duel(f"slot{slot}", "random", "ordered", 4000, 1).score
        assert json.loads(war("duel", "mine.py", *flags, "--json").stdout)["score"] == wanted
    assert "is not the same on a worker" in war("duel", "mine:strategy", *flags, status=2).stderr
    ranked = war("tournament", "mine:strategy", "slot0", "--against", "random", *flags).stdout
    assert ranked.count("is not the same on a worker") == 1


def test_a_worker_with_another_version_is_refused_when_it_joins(cluster, tmp_path):
    (info := tmp_path / "war_env-0.0.1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: war-env\nVersion: 0.0.1\n")

    def join_once(share):
        if len(cluster.workers) == 1:
            cluster.add_workers(PYTHONPATH=str(tmp_path))

    with pytest.raises(ConnectionError, match=r"needs war-env .*, but has 0\.0\.1"):
        duel("slot0", games=1_000_000, scheduler=cluster.address, progress=join_once)


def test_a_function_is_not_sent_to_another_python(cluster):
    """The worker only claims to be another Python, since a test cannot count on having one."""
    (cluster.folder / "other.py").write_text(
        "import platform\nplatform.python_version = lambda: '3.99.0'"
    )
    cluster.add_workers(1, "--preload", "other.py")
    with pytest.raises(ConnectionError, match=r"needs Python 3\.\d+\.\d+, but has 3\.99\.0"):
        duel(lambda view: 0, games=2, scheduler=cluster.address)
    assert duel("slot0", games=2, scheduler=cluster.address).games == 2


def test_a_cluster_without_workers_says_so_waits_and_keeps_the_checkpoint(
    cluster, tmp_path, monkeypatch
):
    settings = {
        "games": 600_000,
        "seed": 1,
        "scheduler": cluster.address,
        "checkpoint": tmp_path / "c",
    }

    def kill(share):
        cluster.workers[0].kill()
        cluster.workers[0].wait()

    monkeypatch.setattr("war_experiments.duels.long_runs.cluster.SECONDS_WITHOUT_WORKERS", 2)
    with (
        pytest.warns(UserWarning, match="waiting 2 s for one"),
        pytest.raises(ConnectionError, match="has no workers"),
    ):
        duel("slot0", **settings, progress=kill)
    monkeypatch.undo()
    assert json.loads((tmp_path / "c").read_text())["duels"]["0-1"]["matches"] >= 1

    # A worker that comes in time takes over the jobs of one that died.
    def swap_once(share):
        if len(cluster.workers) == 2:
            cluster.workers[1].kill()
            cluster.start("worker", cluster.address, "--nthreads", "1", "--no-nanny")

    cluster.add_workers()
    with warnings.catch_warnings(action="ignore"):
        assert duel("slot0", **settings, progress=swap_once) == duel("slot0", games=600_000, seed=1)


def test_an_agent_that_cannot_be_pickled_gets_one_line_and_a_large_one_is_sent_once(cluster):
    lock, weights = threading.Lock(), np.zeros(1_500_000, int)
    with pytest.raises(ValueError, match=r"^agent <lambda> cannot be pickled: [^\n]*lock[^\n]*$"):
        duel(lambda view: int(lock.locked()), scheduler=cluster.address)

    arrivals = cluster.folder / "arrivals"

    class Large:
        def __reduce__(self):
            return arrived, (weights,)

        def __call__(self, seen):
            return weights[: len(seen)]

    def arrived(slots):
        if os.getcwd() == str(arrivals.parent):
            with arrivals.open("a") as file:
                file.write(".")
        return lambda seen: slots[: len(seen)]

    with warnings.catch_warnings(action="error", category=UserWarning):
        found = duel(PolicyAgent(Large()), games=300_000, seed=1, scheduler=cluster.address)
    assert found.score == duel("slot0", games=300_000, seed=1).score
    assert arrivals.read_text() == "."


def test_no_agents_process_stays_on_a_worker(cluster):
    tournament(["slot0", lambda view: 1], games=70_000, scheduler=cluster.address)
    worker = psutil.Process(cluster.workers[0].pid)
    wait_until(lambda: not any(is_running(child.pid) for child in worker.children(recursive=True)))
