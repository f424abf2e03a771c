"""Agents' processes: fresh for each duel, quiet, and gone when the run is."""

import contextlib
import json
import os
import signal
import subprocess

import pytest

from helpers import WAR, is_running, posix_only, wait_until
from war_agents import make_agent
from war_agents.user_code.limits import Limits
from war_experiments import tournament
from war_experiments.tournaments.isolation import IsolatedLineup

NOTES_ITS_PROCESS = """
import os, pathlib
def strategy(view):
    if not (note := pathlib.Path(os.environ["NOTES"], f"{os.getpid()}.pid")).exists():
        note.touch()
    return 0
"""


@pytest.fixture(autouse=True)
def folder_for_notes(tmp_path, monkeypatch):
    """An agent works in a copy of its folder, so it needs the full path of the real one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTES", str(tmp_path))


def noted(folder):
    return [int(note.stem) for note in folder.glob("*.pid")]


def test_each_duel_has_a_fresh_process_and_none_is_left(tmp_path):
    (agent := tmp_path / "a.py").write_text(NOTES_ITS_PROCESS)
    tournament([agent, "slot0", "slot1", "slot2"], games=4, workers=1)
    assert len(noted(tmp_path)) == 3
    wait_until(lambda: not any(map(is_running, noted(tmp_path))))


@pytest.mark.slow
@posix_only
def test_a_tournament_runs_without_fork(tmp_path):
    """As on macOS and Windows. Every process is made to believe that it runs there."""
    (tmp_path / "sitecustomize.py").write_text("import os\ndel os.fork")
    (tmp_path / "a.py").write_text(NOTES_ITS_PROCESS + "assert not hasattr(os, 'fork')")
    (tmp_path / "exits.py").write_text("import os\nstrategy = lambda view: os._exit(7)")
    command = [
        *WAR,
        *["tournament", "a.py", "exits.py", "slot3", "--games", "200", "--seed", "1", "--json"],
    ]
    variables = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    }
    rows = json.loads(subprocess.check_output(command, cwd=tmp_path, env=variables))["rows"]
    assert [row["error"] for row in rows[:2]] == ["agent exits.py exited with status 7", None]
    forked = tournament({"a.py": "slot0", "slot3": "slot3"}, games=200, seed=1)
    assert rows[1]["score"] == forked.rows()[0]["score"]
    assert not any(map(is_running, noted(tmp_path)))


@pytest.mark.parametrize("how", ["SIGTERM", "SIGHUP", "SIGKILL"])
@posix_only
def test_a_stuck_agent_ends_with_the_run(tmp_path, how):
    # Its note is made inside `sum`, after which no thread of its own can run.
    (tmp_path / "a.py").write_text(
        "import itertools, os\n"
        "note = map(os.open, [os.environ['NOTES'] + f'/{os.getpid()}.pid'], [os.O_CREAT])\n"
        "strategy = lambda view: sum(itertools.chain(note, range(10**13)))"
    )
    command = [*WAR, "tournament", "a.py", "random", "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path) as run:
        try:
            wait_until(lambda: noted(tmp_path))
            run.send_signal(getattr(signal, how))
            wait_until(lambda: not any(map(is_running, noted(tmp_path))))
        finally:
            run.kill()
            for pid in filter(is_running, noted(tmp_path)):
                os.kill(pid, signal.SIGKILL)


def test_what_an_agent_writes_is_dropped_and_a_long_error_is_shortened(war, tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import os, warnings\nos.write(2, b'\\x1b[2JNOISE')\nwarnings.warn('NOISE')\n"
        "strategy = lambda view: 0"
    )
    (tmp_path / "long.py").write_text("def strategy(view):\n    raise KeyError('x' * 5000)")
    done = war("tournament", "noisy.py", "long.py", "--against", "random", "--games", 4)
    assert "NOISE" not in done.stdout + done.stderr
    assert 200 < done.stdout.count("x") < 400
    assert "(long.py, line 2)" in " ".join(done.stdout.split())


def test_processes_that_were_ended_under_a_worker_are_not_used_again(tmp_path):
    (tmp_path / "a.py").write_text("strategy = lambda view: 0")
    agents = [make_agent("a.py")]
    with contextlib.closing(IsolatedLineup(agents, Limits(), in_place=True)) as lineup:
        with lineup.seated([0], seed=1):
            lineup.end_duel()
        with lineup.seated([0], seed=1) as (agent,):
            assert agent.observation_level == "table"
