"""However a tournament is stopped, every student has a row, and nothing is lost or left behind."""

import csv
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from download import plays, write_files, zipped
from helpers import WAR, posix_only, wait_until

pytestmark = [
    posix_only,
    pytest.mark.usefixtures("in_an_empty_folder"),
]
COMMAND = [*WAR, "tournament", "class.zip", "--games", "10", "--out", "out", "--against", "random"]
ONE_BY_ONE = [*COMMAND, "--workers", "1"]  # So that Ann's duel is over when Bo's begins.
STOPPED = "the run was stopped first"


@pytest.fixture
def variables(tmp_path):
    Path("temporary").mkdir()
    yield os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    assert list(Path("temporary").iterdir()) == []


def hand_in(in_play=True):
    loop = f"while True: open({str(Path('stuck').absolute())!r}, 'w').close()"
    stuck = f"def strategy(view):\n    {loop}" if in_play else loop
    Path("class.zip").write_bytes(zipped({"ann.py": plays(0), "bo.py": stuck, "cy.py": plays(0)}))


def written_rows():
    rows = csv.DictReader(Path("out/tournament.csv").read_text().splitlines())
    return [(row["name"], row["games"], row["error"]) for row in rows]


@pytest.mark.parametrize("how", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_run_keeps_its_finished_rows_and_leaves_no_students_code(variables, how):
    hand_in()
    with subprocess.Popen([*ONE_BY_ONE, "--json"], env=variables, stdout=subprocess.PIPE) as run:
        wait_until(Path("stuck").exists)
        assert list(Path("temporary").rglob("bo.py"))
        run.send_signal(getattr(signal, how))
        printed = json.loads(run.communicate()[0])
    assert run.returncode == 130
    assert [row["games"] for row in printed["rows"]] == [10, 0, 0]
    assert written_rows() == [("ann", "10", ""), ("bo", "0", STOPPED), ("cy", "0", STOPPED)]
    assert len(list(Path("out/notes").iterdir())) == 3


def test_a_run_that_is_stopped_while_two_workers_play_leaves_no_students_code(variables):
    hand_in()
    with subprocess.Popen([*COMMAND, "--workers", "2"], env=variables) as run:
        wait_until(Path("stuck").exists)
        run.send_signal(signal.SIGINT)
    assert run.returncode == 130
    assert written_rows()[1:] == [("bo", "0", STOPPED), ("cy", "0", STOPPED)]


def test_a_terminal_that_is_really_closed_ends_the_run_as_ctrl_c_does(variables):
    import pexpect

    hand_in()
    terminal = pexpect.spawn(ONE_BY_ONE[0], ONE_BY_ONE[1:], env=variables)
    terminal.expect("Playing")
    wait_until(Path("stuck").exists)
    terminal.ptyproc.fileobj.close()
    assert terminal.wait() == 130
    assert written_rows() == [("ann", "10", ""), ("bo", "0", STOPPED), ("cy", "0", STOPPED)]


def test_a_run_that_is_stopped_as_it_loads_has_all_rows_and_keeps_the_earlier_marks(variables):
    hand_in(in_play=False)
    write_files("out", {"tournament.csv": "name,mark\nann,A\n"})
    with subprocess.Popen(COMMAND, env=variables, stderr=subprocess.PIPE, text=True) as run:
        wait_until(Path("stuck").exists)
        run.send_signal(signal.SIGINT)
        told = run.communicate()[1]
    assert written_rows() == [(name, "0", STOPPED) for name in ("ann", "bo", "cy")]
    (earlier,) = Path("out").glob("earlier-results/*/tournament.csv")
    assert (earlier.read_text(), str(earlier.parent) in told) == ("name,mark\nann,A\n", True)
