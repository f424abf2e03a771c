import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

import forked
from helpers import WAR
from war_env.precompile import compile_all

# The marks of whole files that take minutes, or import libraries that only their target installs.
SUITES = ("audit", "extras", "training")

# A shell's background jobs ignore Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def suites_left_out(config):
    return [suite for suite in SUITES if not re.search(f"(?<!not ){suite}", config.option.markexpr)]


def pytest_ignore_collect(collection_path, config):
    """Import a suite's files only if `-m` names the suite. A file that is named is always run."""
    if collection_path.match("test_*.py"):
        source = collection_path.read_text("utf-8")
        return any(f"pytest.mark.{suite}" in source for suite in suites_left_out(config)) or None
    return None


def pytest_terminal_summary(terminalreporter, config):
    if all(Path(argument).is_dir() for argument in config.args):
        targets = ", ".join(f"make test-{suite}" for suite in suites_left_out(config))
        terminalreporter.write_line(f"Not run here: {targets}")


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
