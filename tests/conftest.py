import os
import signal
import subprocess
from pathlib import Path

import pytest

import forked
from helpers import WAR
from war_env.precompile import compile_all

# These need libraries that only their own target installs, or take minutes.
OTHER_SUITES = {"training": "test-training", "extras": "test-extras", "auditing": "test-audit"}
collect_ignore = list(OTHER_SUITES)

# A shell's background jobs ignore Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_terminal_summary(terminalreporter, config):
    """Say which suites a run of all of tests/ has left out."""
    if Path(__file__).parent in [Path(argument).resolve() for argument in config.args]:
        left_out = (f"tests/{folder} (make {target})" for folder, target in OTHER_SUITES.items())
        terminalreporter.write_line(f"Not run here: {', '.join(left_out)}")


def pytest_sessionstart():
    """With a full cache, every test runs compiled code, and none meets a notice of compiling."""
    compile_all()


@pytest.fixture
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_chunks(monkeypatch):
    """A chunk has 128 games, so that a short duel is shared among workers, and can be stopped."""
    monkeypatch.setattr("war_experiments.duels.chunks._LARGEST", 64)


@pytest.fixture
def war(tmp_path):
    """Run the `war` command in a new process, in an empty folder. A `status` of None is any."""

    def run(*arguments, status=0, stdin="", **environment):
        words, variables = list(map(str, arguments)), os.environ | {"COLUMNS": "80"} | environment
        if forked.AVAILABLE and not environment:
            done = forked.run_war(words, tmp_path, variables, stdin)
        else:  # Python and Numba read some variables only as they start.
            done = subprocess.run(
                [*WAR, *words],
                cwd=tmp_path,
                env=variables,
                input=stdin,
                capture_output=True,
                text=True,
                check=False,
            )
        assert status in (None, done.returncode), done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
