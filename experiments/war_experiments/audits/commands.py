"""A user's training command, with its placeholders filled in for each trial."""

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from war_agents.user_code.descendants import Descendants
from war_agents.user_code.imports import module_file
from war_agents.user_code.process_group import ProcessGroup
from war_agents.user_code.program import Program
from war_env.support.checks import InputError
from war_experiments.audits.envs.ledger import Assignment
from war_experiments.audits.planning import Plan
from war_experiments.audits.trainings import Exit, Process
from war_experiments.audits.workspace import Workspace

_LAST_LINES, _LAST_BYTES = 12, 4_000
_SECONDS_FOR_LAST_LINES = 2
_WORKER_CRASH = re.compile(r"^Process .*:\s+Traceback", re.MULTILINE)
"""How `multiprocessing` reports a crash, after which the parent may still exit with 0."""


class Command:
    """A training command, which is run without a shell."""

    def __init__(self, command: str | Sequence[str | os.PathLike[str]]) -> None:
        words = _split(command) if isinstance(command, str) else command
        self.words = [os.fspath(word) for word in words]
        self.name = shlex.join(self.words)
        self.replaces_envs = "{env}" not in self.name and "{module}" not in self.name
        if not self.words:
            raise InputError("the command is empty")
        if shutil.which(self.words[0]) is None:
            hint = ", so put python before it" if self.words[0].endswith(".py") else ""
            raise InputError(f"{self.words[0]} is not a program that can be run{hint}")

    def scripts(self) -> list[Path]:
        return [file for file, _ in self._programs()]

    def version(self) -> list[str]:
        """Digests of the command's scripts, and of the modules that they import."""
        return [program.digest + program.helpers_digest() for _, program in self._programs()]

    def _programs(self) -> Iterator[tuple[Path, Program]]:
        for before, word in zip(["", *self.words], self.words, strict=False):
            if before == "-m" and (file := module_file(word)):
                yield file, Program.of_module(word, word, "")
            elif word.endswith(".py") and os.path.isfile(word):
                yield Path(word), Program.of_file(word, Path(word), Path(word).read_bytes(), "")

    def launch(self, plan: Plan, workspace: Workspace, cleanup: contextlib.ExitStack) -> Process:
        # No colon, as in `module:Env-v0`: scripts put the id into folder names.
        env_id, module = f"WarAudit-{plan.name}-v0", f"war_audit_{plan.name}_v0"
        workspace.assign(Assignment(plan.trial, env_id, module, self.replaces_envs))
        program, *arguments = (
            word.replace("{env}", env_id)
            .replace("{module}", module)
            .replace("{seed}", str(plan.seed))
            for word in self.words
        )
        # Resolve the program here, because Windows does not search PATH first.
        program = workspace.path_of(os.path.abspath(shutil.which(program) or program))
        # A plot window would block, and buffered output would be lost if the process is killed.
        variables = {**os.environ, "MPLBACKEND": "Agg", "PYTHONUNBUFFERED": "1"}
        descendants = Descendants()
        process = ProcessGroup(
            [program, *(_in_workspace(word, workspace) for word in arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd=workspace.copy.working_folder if workspace.copy else None,
            env=variables | workspace.variables | descendants.variables,
        )
        cleanup.callback(process.kill)
        cleanup.callback(descendants.kill)
        descendants.adopt(process.pid)
        assert process.stdout
        printed = _LastLines(process.stdout)

        def wait(seconds: float) -> Exit | None:
            status = process.exit_status(seconds)
            if status is None:
                return None
            if status == 0:
                has_lost_a_worker = _WORKER_CRASH.search(printed.tail())
                return Exit("a worker process of the script crashed" if has_lost_a_worker else "")
            if crashes := workspace.reader.notes("crash"):
                return Exit(f"the script raised {crashes[0]['error']}", crashes[0]["line"])
            return Exit(f"the command exited with status {status}")

        return Process(wait, printed.text)

    def why_it_cannot_run(self) -> str:
        """For a command that took no step in a decoy."""
        if self.replaces_envs:
            return (
                "it took no step in an env from gymnasium.make, make_vec, gym.make or "
                "pettingzoo.make, which is where a decoy can take the env's place"
            )
        if "{env}" in self.name:
            return "it took no step in the env: pass {env} to gymnasium.make"
        return "it took no step in the env: import {module}, and call its env() or parallel_env()"


def _split(command: str) -> list[str]:
    """On Windows, a backslash separates folders and escapes nothing."""
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def _in_workspace(word: str, workspace: Workspace) -> str:
    """Redirect the absolute paths in one argument from the user's folders to the working copy."""
    # A path may be embedded, as in --out=/full/path or `sh -c`. Folder names may hold spaces.
    folders = map(re.escape, (os.getcwd(), os.environ.get("PWD") or os.getcwd()))
    full_path = rf"""(?<![^\s=:,"'])({"|".join(folders)}|(?=/))[^\s:,"']*(?<![/\\])"""
    if os.path.isabs(word) and os.path.exists(word):
        full_path = r".*[^/\\]"
    return re.sub(full_path, lambda found: workspace.path_of(found[0]), word)


class _LastLines:
    """Reads a pipe to its end, and keeps only the last lines."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._last = b""
        self._reader = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._reader.start()

    def tail(self) -> str:
        self._reader.join(_SECONDS_FOR_LAST_LINES)
        return self._last.decode(errors="replace")

    def text(self) -> str:
        lines = self.tail().splitlines()
        return "\n".join([line.rstrip() for line in lines if line.strip()][-_LAST_LINES:])

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while more := os.read(pipe.fileno(), 1 << 16):
                self._last = (self._last + more)[-_LAST_BYTES:]
                if len(more) < _LAST_BYTES:  # Let lines gather, and do not wake for each one.
                    time.sleep(0.01)
