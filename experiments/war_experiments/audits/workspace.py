"""Where one training works, and the environment variables that let it import its env."""

import contextlib
import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_agents.user_code import copy_on_write
from war_agents.user_code.folders import Snapshot
from war_experiments.audits.envs import ledger, startup

PACKAGE = "war_audit_envs"
"""The name under which a training's processes import `envs`."""

_MODULE = """\
from {package}.multi_agent import AECTrialEnv, ParallelTrialEnv


def env(*arguments, **keywords):
    return AECTrialEnv({trial_name!r}, **keywords)


def parallel_env(*arguments, **keywords):
    return ParallelTrialEnv({trial_name!r}, **keywords)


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
        source = Path(ledger.__file__).parent
        shutil.copytree(source, self._imports / PACKAGE, ignore=lambda *_: ["__pycache__"])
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

    def register(self, **keywords: Any) -> None:
        """Have each of the training's processes call `gymnasium.register(**keywords)`."""
        self.variables[startup.REGISTRATION] = json.dumps(keywords)

    def add_module(self, name: str, trial_name: str) -> None:
        """Let the training import a module like PettingZoo's own."""
        source = _MODULE.format(package=PACKAGE, trial_name=trial_name)
        (self._imports / f"{name}.py").write_text(source)

    def ledger_size(self) -> int:
        """In bytes. It grows steadily with the training's steps."""
        return sum(file.stat().st_size for file in self._ledger.iterdir())

    def entries(self) -> NDArray[np.void]:
        return ledger.Reader(self._ledger).take()
