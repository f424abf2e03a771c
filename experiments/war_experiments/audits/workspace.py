"""Where one training works, and the environment variables that let it import its env."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

from war_agents.user_code import copy_on_write
from war_agents.user_code.folders import Snapshot
from war_experiments.audits.envs import ledger, startup

_MODULE = f"""\
from {startup.PACKAGE}.pettingzoo_env import env, parallel_env

raw_env = env
"""


class Workspace:
    """Temporary folders, which `cleanup` removes. Without a `snapshot`, training is in place."""

    def __init__(self, snapshot: Snapshot | None, cleanup: contextlib.ExitStack) -> None:
        temporary = tempfile.TemporaryDirectory("", "war-audit-", ignore_cleanup_errors=True)
        folder = Path(cleanup.enter_context(temporary))
        self.copy = cleanup.enter_context(snapshot.working_copy()) if snapshot else None
        self._ledger, self._imports = folder / "ledger", folder / "imports"
        self._ledger.mkdir()
        self.reader = ledger.Reader(self._ledger)
        source = Path(ledger.__file__).parent
        shutil.copytree(source, self._imports / startup.PACKAGE, ignore=lambda *_: ["__pycache__"])
        shutil.copy(startup.__file__, self._imports / "sitecustomize.py")
        shutil.copy(copy_on_write.__file__, self._imports / f"{startup.COPY_ON_WRITE}.py")
        path = [str(self._imports), os.environ.get("PYTHONPATH", "")]
        self.variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, path)),
            ledger.FOLDER: str(self._ledger),
            # Trainings run in parallel, so each gets one thread.
            "OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", "1"),
        }
        """Environment variables for the training's process."""
        if copy := self.copy:
            self.variables |= {
                startup.COPY: str(copy.root),
                "PWD": str(copy.working_folder),
                "TMPDIR": str(copy.temporary),
                # `uv run` would install the copy into the user's environment.
                "UV_NO_SYNC": "1",
            }

    def path_of(self, path: str) -> str:
        """Map a path of the user's to the working copy, if it was copied."""
        moved = self.copy.path_of(path) if self.copy and path else Path(path)
        return path if moved == Path(path) else str(moved)

    def assign(self, assignment: ledger.Assignment) -> None:
        """Call this before the training's process starts."""
        ledger.assign(self._ledger, assignment)
        if assignment.module:
            (self._imports / f"{assignment.module}.py").write_text(_MODULE)
