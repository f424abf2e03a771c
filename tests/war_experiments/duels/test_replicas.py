"""A file's duel uses every worker, and has the result and the side effects of one worker."""

from pathlib import Path

import pytest

from download import notebook, plays
from war_agents import make_agent
from war_env import AgentError
from war_experiments import duel
from war_experiments.duels import replicas

pytestmark = pytest.mark.usefixtures("in_an_empty_folder", "small_chunks")
SETTINGS = {"rules": "ordered", "games": 896, "seed": 1}  # Seven chunks.

# A file that says which process plays it. It does not write for that, which would stop a replica.
TELLS_ITS_PROCESS = """
import os
print("loading")
def strategy(view):
    if view.last_slot is None:
        os.write(2, f"process {os.getpid()}\\n".encode())
    return view.cards % 4
"""


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    """Every replica joins the first round, however busy the machine is."""
    monkeypatch.setattr(replicas, "_SECONDS_TO_WAIT", 120)


def processes(printed):
    return len({line for line in printed.splitlines() if line.startswith("process")})


@pytest.mark.parametrize("name", ["a.py", "a.ipynb"])
def test_each_worker_plays_and_what_loading_prints_is_shown_once(name, capfd):
    Path("a.py").write_text(TELLS_ITS_PROCESS)
    Path("a.ipynb").write_text(notebook(TELLS_ITS_PROCESS))
    alone = duel(name, **SETTINGS, workers=1)
    assert processes(capfd.readouterr().err) == 1
    assert duel(name, **SETTINGS, workers=3) == alone
    printed = capfd.readouterr().err
    assert (processes(printed), printed.count("loading")) == (3, 1)


def test_two_files_both_get_replicas_and_one_chunk_needs_none(capfd):
    Path("a.py").write_text(TELLS_ITS_PROCESS)
    duel("a.py", "a.py", **SETTINGS, workers=2)
    assert processes(capfd.readouterr().err) == 4
    duel("a.py", games=100, workers=2)
    assert processes(capfd.readouterr().err) == 1


@pytest.mark.parametrize(
    "start",
    [
        "open('table', 'w').close()",
        "import subprocess, sys\nsubprocess.run([sys.executable, '-c', ''])",
        "import sqlite3\nsqlite3.connect('notes.db')",
        "import atexit",
    ],
)
def test_a_file_that_does_not_keep_to_itself_plays_in_one_process(start, capfd):
    Path("a.py").write_text(start + TELLS_ITS_PROCESS)
    duel("a.py", **SETTINGS, workers=3)
    assert processes(capfd.readouterr().err) == 1


def test_an_agent_that_was_made_earlier_plays_in_its_one_process(capfd):
    Path("a.py").write_text(TELLS_ITS_PROCESS)
    duel(make_agent("a.py"), **SETTINGS, workers=3)
    assert processes(capfd.readouterr().err) == 1


@pytest.mark.parametrize("chance", [1, 0.002, 0.0005, 0.0002])
def test_a_file_that_counts_and_now_and_then_writes_leaves_the_same_log_and_score(chance):
    Path("a.py").write_text(
        "import random\ncalls = 0\n"
        "def strategy(view):\n"
        "    global calls\n"
        "    calls += 1\n"
        f"    if random.random() < {chance}:\n"
        "        try:\n"
        "            with open('log', 'a') as log: print(calls, file=log)\n"
        "        except BaseException: pass\n"
        "    return calls // 7 % 4\n"
    )
    outcomes = []
    for workers in (1, 3):
        outcomes.append((duel("a.py", **SETTINGS, workers=workers), Path("log").read_text()))
        Path("log").unlink()
    assert outcomes[0] == outcomes[1]


def test_a_notebook_is_not_played_without_the_cell_that_writes():
    cells = "SLOT = 0", "open('table', 'w').close()\nSLOT = 3", plays("SLOT")
    Path("a.ipynb").write_text(notebook(*cells))
    assert duel("a.ipynb", **SETTINGS, workers=3).score == duel("slot3", **SETTINGS).score


def test_an_error_in_a_later_chunk_is_the_one_that_one_worker_meets():
    Path("a.py").write_text("import random\n" + plays("9 * (random.random() < 0.0003)"))
    errors, shares = [], []
    for workers in (1, 4):
        with pytest.raises(AgentError, match="not 9") as caught:
            duel("a.py", **SETTINGS, workers=workers, progress=shares.append)
        errors.append((str(caught.value), caught.value.view))
    assert errors[0] == errors[1]
    assert shares  # So the error was not in the first chunk.


def test_a_replica_that_is_slow_to_load_holds_nothing_up(monkeypatch):
    monkeypatch.setattr(replicas, "_SECONDS_TO_WAIT", 0)
    Path("a.py").write_text(
        "import os, time\nif os.path.exists('loaded'): time.sleep(3600)\n"
        "open('loaded', 'w').close()\n" + plays(0)
    )
    assert duel("a.py", **SETTINGS, workers=2).score == duel("slot0", **SETTINGS).score


@pytest.mark.parametrize(
    "saves",
    [
        "from atexit import register\nregister(save)",
        "import weakref\nweakref.finalize(save, save)",
        "class Log:\n    def __del__(self, save=save): save()\nlog = Log()",
    ],
)
def test_what_a_file_saves_as_it_exits_is_the_same_with_any_workers(saves):
    Path("a.py").write_text(
        "import os\nwars = []\n"
        "def save(wars=wars, open=os.open, write=os.write, flags=os.O_WRONLY | os.O_APPEND):\n"
        "    write(open('log', flags), b'.' * len(wars))\n"
        f"{saves}\n" + plays("wars.append(0) or 0")
    )
    logs = []
    for workers in (1, 3):
        Path("log").write_text("")
        duel("a.py", **SETTINGS, workers=workers)
        logs.append(len(Path("log").read_text()))
    assert logs[0] == logs[1] > 0


def test_a_file_with_notes_but_nothing_to_save_plays_on_every_worker(capfd):
    notes = TELLS_ITS_PROCESS.replace("view.cards % 4", "wars.append(0) or len(wars) % 4")
    Path("a.py").write_text("wars = []" + notes)
    alone = duel("a.py", **SETTINGS, workers=1)
    assert capfd.readouterr().err.count("loading") == 7
    assert duel("a.py", **SETTINGS, workers=3) == alone
    assert capfd.readouterr().err.count("loading") == 3  # The first process plays three chunks.


def test_a_function_with_notes_meets_a_files_chunks_in_order():
    def played(workers):
        wars = []
        return duel(lambda _: wars.append(0) or len(wars) % 4, "a.py", **SETTINGS, workers=workers)

    Path("a.py").write_text(plays(0))
    assert played(3) == played(1)
