"""Time, memory and disk have limits. They touch only their cause, with any number of workers."""

import sys
from pathlib import Path

import pytest

from download import notebook, plays, write_files
from helpers import is_running, stop_after, wait_until
from war_agents.user_code import limits
from war_experiments import tournament
from war_experiments.tournaments.notes import note_for

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

# Each of a duel's chunks takes it a little over 0.5 s, and no more on a slow machine.
THINKS = """
import time
import numpy as np

class strategy:
    observation_level, step_unit = "table", "war"

    def start(self, rules, num_games, rng):
        time.sleep(0.5 if num_games == 2048 else 0)
        return lambda seen, ids, first: np.zeros(len(ids), int)
"""
FOUR_CHUNKS = {"games": 4 * 65_536, "seed": 1}
# The loops here end far past the limit, so that a broken limit does not take the machine with it.
ALLOCATES = "import time\nkept = [b'x' * 10**7 for _ in range(300)]\ntime.sleep(600)"


def errors(files, **more):
    write_files("class", files | {"al.py": plays(0), "zoe.py": plays(0)})
    played = tournament(["class"], "random", games=200, **more)
    notes = {row.name: " ".join(note_for(played, row).split()) for row in played.standings}
    return {row.name: notes[row.name] for row in played.standings if row.error}


@pytest.mark.parametrize("workers", [1, 2, 4])
def test_the_time_limit_is_for_a_whole_duel_however_many_workers_share_it(workers):
    Path("a.py").write_text(THINKS)
    (row,) = tournament(["a.py"], "random", **FOUR_CHUNKS, time_limit=1.6, workers=workers).rows()
    assert row["error"] == "agent a.py did not finish its duel within 1.6 s"


def test_a_later_chunk_gets_only_what_is_left_of_the_time_limit(tmp_path):
    sleeps = f"if num_games == 2048: time.sleep(3); open({str(tmp_path / 'log')!r}, 'a').write('x')"
    Path("a.py").write_text(THINKS.replace("time.sleep(0.5 if num_games == 2048 else 0)", sleeps))
    (row,) = tournament(["a.py"], "random", **FOUR_CHUNKS, time_limit=4.5, workers=1).rows()
    assert (row["verdict"], Path("log").read_text()) == ("error", "x")


def test_the_time_that_was_taken_before_a_resume_still_counts():
    Path("a.py").write_text(THINKS)
    settings = {**FOUR_CHUNKS, "workers": 1, "checkpoint": "c.json"}
    with pytest.raises(KeyboardInterrupt):
        tournament(["a.py"], "random", **settings, progress=stop_after(0.5))
    assert tournament(["a.py"], "random", **settings, time_limit=1.6).standings[0].score is None
    assert tournament(["a.py"], "random", **settings, time_limit=60).standings[0].score


@pytest.mark.parametrize(
    "code",
    [
        ALLOCATES,
        "def strategy(view):\n    " + ALLOCATES.replace("\n", "\n    "),
        f"import subprocess, sys\nsubprocess.run([sys.executable, '-c', {ALLOCATES!r}])",
    ],
    ids=["at load", "in play", "in a process of its own"],
)
def test_a_hand_in_that_allocates_without_end_gets_a_row_that_names_the_limit(code):
    found = errors({"bo.py": code}, memory_limit=0.5)
    assert list(found) == ["bo"]
    assert "used more than 0.5 GB of memory" in found["bo"]
    assert "--memory-limit" in found["bo"]


@pytest.mark.slow
def test_memory_has_a_limit_by_default():
    assert "used more than 2 GB of memory" in errors({"bo.py": ALLOCATES})["bo"]


def test_a_cell_that_allocates_without_end_is_passed_over():
    write_files("class", {"bo.ipynb": notebook(ALLOCATES, plays(1))})
    (bo,) = tournament(["class"], "random", games=2, memory_limit=0.5).standings
    assert bo.passed_over == ("cell 1 used more than 0.5 GB of memory, and was left out",)


@pytest.mark.parametrize(
    "code",
    [
        "log = open('log.txt', 'a')\nfor _ in range(9999): log.write('x' * 10**5)",
        "def strategy(view):\n    for _ in range(9999): open('log.txt', 'a').write('x' * 10**5)",
        "for n in range(9999): open(f'{n}.txt', 'w').write('x' * 10**5)",
        "import tempfile\nfor _ in range(9999): open(tempfile.mktemp(), 'w').write('x' * 10**5)",
    ],
    ids=["at load", "in play", "many files", "temporary files"],
)
def test_a_hand_in_that_writes_without_end_affects_only_its_author(monkeypatch, code):
    monkeypatch.setattr(limits, "MAX_BYTES_WRITTEN", 20_000_000)
    found = errors({"bo.py": code})
    assert list(found) == ["bo"]
    assert "wrote more than 20 MB of files" in found["bo"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_what_a_hand_in_starts_ends_with_it_even_in_a_session_of_its_own(tmp_path):
    code = (
        "import subprocess\n"
        "helper = subprocess.Popen(['sleep', '600'], start_new_session=True)\n"
        f"open({str(tmp_path)!r} + f'/{{helper.pid}}.pid', 'w')\n"
    )
    assert errors({"bo.py": code + plays(1)}) == {}
    helpers = [int(note.stem) for note in tmp_path.glob("*.pid")]
    assert len(helpers) == 2
    wait_until(lambda: not any(map(is_running, helpers)), 10)


@pytest.mark.parametrize("limit", [0, -1, float("nan"), "2"])
def test_a_memory_limit_that_is_no_size_is_refused(limit):
    with pytest.raises(ValueError, match="memory_limit must be a number of gigabytes above 0"):
        tournament(["slot0", "slot1"], memory_limit=limit)
