"""Finished work is kept whatever happens to the output, and our own faults are not the user's."""

import gc
import itertools
import json
import os
import shlex
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest

from helpers import WAR, posix_only
from war_env import Rules
from war_env.support import files
from war_experiments import duel
from war_experiments.teaching.one_game import watching
from war_experiments.teaching.one_game.narration import narrate

COMMAND = shlex.join(WAR)


def shell(line, folder):
    return subprocess.run(["sh", "-c", line], cwd=folder, capture_output=True, text=True)


@pytest.mark.slow
def test_files_are_written_though_the_reader_has_gone(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = [
        *WAR,
        "tournament",
        *["slot0"] * 30,
        "--against",
        "random",
        "--games",
        "2",
        "--out",
        "p",
    ]
    done = subprocess.run(command, cwd=tmp_path, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert done.stderr.startswith("war: wrote tournament.csv")
    assert done.stderr.count("\n") == 1
    assert len((tmp_path / "p/tournament.csv").read_text().splitlines()) == 31


@posix_only
def test_the_score_is_printed_though_no_checkpoint_can_be_written(tmp_path):
    done = shell(
        f"ulimit -f 0; {COMMAND} duel slot0 --games 100 --seed 1 --checkpoint c --json", tmp_path
    )
    assert json.loads(done.stdout)["score"] == duel("slot0", games=100, seed=1).score
    assert (done.returncode, done.stderr) == (
        0,
        "war: warning: cannot save checkpoint c: File too large\n",
    )
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "key"),
    [
        ("tournament slot0 slot1 --games 2 --out p", "rows"),
        ("study luck --games 10", "findings"),
        ("watch --save p.html", "winner"),
    ],
)
@posix_only
def test_a_result_is_printed_though_its_files_cannot_be_written(tmp_path, command, key):
    # One block, since an old SciPy cannot be imported without a temporary file.
    done = shell(f"ulimit -f 1; {COMMAND} {command} --seed 1 --json", tmp_path)
    assert json.loads(done.stdout)[key] is not None
    assert done.returncode == 2
    assert done.stderr.endswith(": File too large\n")


@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&-"])
@posix_only
def test_a_closed_stream_is_no_error(tmp_path, closed):
    done = shell(f"{COMMAND} duel slot0 random --games 2 {closed}", tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_file_that_another_program_holds_is_written_beside_it(tmp_path, monkeypatch):
    """Simulates Windows, which cannot replace an open file."""
    (target := tmp_path / "t.csv").write_text("old")
    replace = Path.replace

    def held(draft, to):
        if to == target:
            raise PermissionError
        return replace(draft, to)

    monkeypatch.setattr(Path, "replace", held)
    with pytest.raises(PermissionError, match=r"written as t-2\.csv"):
        files.write_atomically(target, "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "t.csv": "old",
        "t-2.csv": "new",
    }


def test_an_internal_error_shows_its_traceback():
    code = (
        "from war_experiments import cli; from war_experiments.duels import plan; import sys\n"
        "plan.Plan.make = lambda *_: int('a fault of ours')\n"
        "sys.argv[1:] = ['duel', 'slot0']; cli.main()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Traceback")


@pytest.mark.slow
@pytest.mark.parametrize("war_flip", ["mixed", "last"])
def test_watching_a_longer_game_takes_no_more_memory(monkeypatch, war_flip):
    monkeypatch.setattr(watching, "_MAX_POSITIONS", 100)

    rules = Rules(ranks=52, suits=2, players=8, pickup="seat_order", war_flip=war_flip)
    lines = narrate(watching.Recording(rules, [], seed=2))

    def held_after(count):
        assert len(list(itertools.islice(lines, count))) == count
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    early, late = held_after(200), held_after(500)
    tracemalloc.stop()
    assert late < early + 50_000


def test_a_cycle_is_still_found_after_many_positions(monkeypatch):
    rules, hands = Rules(pickup="seat_order"), [[14, 2], [2, 14]]
    period = watching.Recording(rules, [], hands=hands).play_all().period
    monkeypatch.setattr(watching, "_MAX_POSITIONS", 0)
    assert watching.Recording(rules, [], hands=hands).play_all().period == period == 2


@posix_only
def test_a_name_with_escapes_or_stray_bytes_is_spelt_out_in_a_replay(war, tmp_path):
    (tmp_path / (name := os.fsdecode(b"\x1b[2J\xff.py"))).write_text("strategy = lambda view: 0")
    war("watch", name, "--ranks", 3, "--save", "x.html")
    page = (tmp_path / "x.html").read_text("utf-8")
    assert "\x1b" not in page
    assert "\\x1b[2J\\udcff.py v random" in page
