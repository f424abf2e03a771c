import os
import signal
import subprocess

import pytest

from helpers import WAR

# These need libraries that only `make test-training` or `make test-extras` installs.
collect_ignore = ["training", "extras"]

# A shell's background jobs ignore Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def war(tmp_path):
    """Run the `war` command in a new process, in an empty folder."""

    def run(*arguments, status=0, stdin="", **environment):
        done = subprocess.run(
            [*WAR, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"COLUMNS": "80"} | environment,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
