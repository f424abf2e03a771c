import os
import signal
import subprocess

import pytest

import forked
from helpers import WAR

# These need libraries that only `make test-training` or `make test-extras` installs,
# or take minutes, as those of `make test-audit` do.
collect_ignore = ["training", "extras", "auditing"]

# A shell's background jobs ignore Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def war(tmp_path):
    """Run the `war` command in a new process, in an empty folder."""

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
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
