"""A user's training command, with its placeholders filled in for each trial."""

import contextlib
import math
import os
import re
import shlex
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from war_agents.user_code.descendants import Descendants
from war_agents.user_code.imports import module_file
from war_agents.user_code.process_group import ProcessGroup
from war_agents.user_code.program import Program
from war_env.support.checks import InputError
from war_env.support.seeds import derive
from war_experiments.audits.envs.trial_specs import FOR_ONE_AGENT, FOR_TWO_AGENTS
from war_experiments.audits.records import Training, deals_in
from war_experiments.audits.trainings import Start, spaced_seeds
from war_experiments.audits.workspace import PACKAGE, Workspace

_LAST_LINES, _LAST_BYTES = 12, 4_000
_SECONDS_FOR_LAST_LINES = 2
_MIN_EPISODES = 100


class Command:
    """A training command, which is run without a shell."""

    def __init__(self, command: str | Sequence[str | os.PathLike[str]]) -> None:
        words = _split(command) if isinstance(command, str) else command
        self.words = [os.fspath(word) for word in words]
        self.name = re.sub(r"'(\{\w+\})'", r"\1", shlex.join(self.words))  # {env} needs no quotes.
        self.is_multi_agent = "{module}" in self.name
        if ("{env}" in self.name) == self.is_multi_agent:
            raise InputError(
                "a command needs either {env}, where it takes a Gymnasium id, or {module}, where "
                "it takes the name of a PettingZoo module"
            )
        if shutil.which(self.words[0]) is None:
            hint = ", so put python before it" if self.words[0].endswith(".py") else ""
            raise InputError(f"{self.words[0]} is not a program that can be run{hint}")

    def starts(self, seed: int, timeout: float) -> dict[str, Start]:
        trials = FOR_TWO_AGENTS if self.is_multi_agent else FOR_ONE_AGENT
        seeds = spaced_seeds(np.random.default_rng(derive(seed, "audit")), len(trials))
        return {
            trial.name: partial(self._start, trial.name, trial_seed, timeout)
            for trial, trial_seed in zip(trials, seeds, strict=True)
        }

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

    def _start(
        self,
        trial_name: str,
        seed: int,
        timeout: float,
        workspace: Workspace,
        cleanup: contextlib.ExitStack,
    ) -> Callable[[], Training]:
        env_id, module = f"WarAudit-{trial_name}-v0", f"war_audit_{trial_name}_v0"
        if self.is_multi_agent:
            workspace.add_module(module, trial_name)
        else:
            env_class = f"{PACKAGE}.single_agent:TrialEnv"
            workspace.register(id=env_id, entry_point=env_class, kwargs={"trial_name": trial_name})
        program, *arguments = (
            word.replace("{env}", env_id).replace("{module}", module).replace("{seed}", str(seed))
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
        kill_all = cleanup.enter_context(contextlib.ExitStack())
        kill_all.callback(process.kill)
        kill_all.callback(descendants.kill)
        descendants.adopt(process.pid)
        assert process.stdout
        printed = _LastLines(process.stdout)

        def wait_for_end() -> Training:
            status = process.exit_status(None if math.isinf(timeout) else timeout)
            kill_all.close()
            problem = ""
            if status is None:
                problem = f"the command had not ended after {timeout:g} s, and was stopped"
            elif status != 0:
                problem = f"the command exited with status {status}"
            return Training(workspace.entries(), None, problem, status is None, printed.text())

        return wait_for_end

    def raise_if_nothing_to_judge(self, trainings: Mapping[str, Training], planned: int) -> None:
        """Raise as soon as the trainings so far show that there is nothing to judge."""
        ended = list(trainings.values())
        if any(len(deals_in(training.entries)) >= _MIN_EPISODES for training in ended):
            return
        last = ended[-1]
        crashed = [training for training in ended if training.crashed]
        if len(crashed) == planned:
            raise _error(f"{last.problem} in every trial", last)
        if len(crashed) == len(ended) or any(len(deals_in(t.entries)) for t in ended):
            return
        if len(last.entries):
            missing = "took a step in the env"
        elif self.is_multi_agent:
            missing = "made the env: import {module}, and call its env() or parallel_env()"
        else:
            missing = "made the env: pass {env} to gymnasium.make"
        raise _error(f"{last.problem or 'the command ended'}, and never {missing}", last)


def _error(message: str, training: Training) -> InputError:
    error = InputError(message)
    if training.output:
        error.add_note(training.output)
    return error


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

    def text(self) -> str:
        self._reader.join(_SECONDS_FOR_LAST_LINES)
        lines = self._last.decode(errors="replace").splitlines()
        return "\n".join([line.rstrip() for line in lines if line.strip()][-_LAST_LINES:])

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while more := os.read(pipe.fileno(), 1 << 16):
                self._last = (self._last + more)[-_LAST_BYTES:]
