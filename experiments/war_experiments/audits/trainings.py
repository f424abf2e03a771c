"""Running trainings side by side, and stopping each when the audit has seen enough."""

import contextlib
import dataclasses
import math
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from typing import NamedTuple, TypeAlias

import numpy as np

from war_agents.user_code.folders import Snapshot
from war_env.support.threads import Heartbeat, map_on_threads
from war_experiments.audits.choices import Entries, first_steps, look_times, steps_in, training_loop
from war_experiments.audits.envs import ledger
from war_experiments.audits.planning import Plan
from war_experiments.audits.records import Ending, Env, Evidence, Training
from war_experiments.audits.workspace import Workspace

_SECONDS_BETWEEN_READS = 0.1


class Exit(NamedTuple):
    """How a process ended by itself. `problem` is empty if all went well."""

    problem: str = ""
    line: str = ""
    evidence: Evidence | None = None


class Process(NamedTuple):
    wait: Callable[[float], Exit | None]
    """Waits for at most so many seconds. None if it is still running."""
    last_lines: Callable[[], str] = str
    """Called once it has ended or was stopped."""


Launch: TypeAlias = Callable[[Plan, Workspace, contextlib.ExitStack], Process]
"""Starts the user's code, and puts what stops it on the stack."""


class Watcher:
    """Follows one training's ledger. Where it stops a training depends on the steps alone."""

    def __init__(self, plan: Plan, reader: ledger.Reader) -> None:
        self.plan, self.steps, self._reader = plan, 0, reader
        self._entries = np.zeros(0, ledger.ENTRY)
        self._looks = list(look_times(plan.steps)) if plan.steps else []

    def stopped(self) -> Training | None:
        """The training up to the first look at which it has settled or used up its steps."""
        if len(more := self._reader.take()):
            self._entries = np.concatenate([self._entries, more])
            self.steps += steps_in(more)
        if not self._looks or self.steps < self._looks[0]:
            return None
        entries = training_loop(self._entries)
        while self._looks and self._looks[0] <= steps_in(entries):
            so_far = first_steps(entries, self._looks.pop(0))
            training = Training(self.plan, so_far, Ending.SETTLED, self._env(so_far))
            if self.plan.decoys and training.has_settled:
                return training
            if self.plan.decoys and training.has_stalled:
                return dataclasses.replace(training, ending=Ending.STALLED)
            if not self._looks:
                return dataclasses.replace(training, ending=Ending.BUDGET)
        return None

    def ended(self, ending: Ending, problem: str = "", line: str = "") -> Training:
        if stopped := self.stopped():
            return stopped
        for note in self._reader.notes("trained"):  # A pipeline is evaluated after that.
            self._entries = self._entries[self._entries["time"] <= note["time"]]
        entries = training_loop(self._entries)
        training = Training(self.plan, entries, ending, self._env(entries))
        if self.plan.decoys and training.has_settled:  # What went wrong after that is no matter.
            return dataclasses.replace(training, ending=Ending.SETTLED)
        return dataclasses.replace(training, problem=problem, line=line)

    def _env(self, entries: Entries) -> Env | None:
        """The env that the training loop stepped first."""
        for note in self._reader.notes("env"):
            if len(entries) and note["env"] == int(entries["env"][0]):
                return Env(note["interface"], note["capacity"], note["spaces"])
        return None


@dataclasses.dataclass(frozen=True)
class Trainer:
    """Runs the user's code, each time in a process and a working copy of its own."""

    launch: Launch
    snapshot: Snapshot | None
    workers: int
    timeout: float = math.inf

    def run(
        self, plans: Sequence[Plan], report: Callable[[list[int]], None]
    ) -> Generator[Training, None, None]:
        """Yield each training as it ends. No process outlives the generator, even after an error.

        Args:
            report: Gets the steps of the running trainings, several times a second.
        """
        lock, is_closed = threading.Lock(), threading.Event()
        running: dict[Watcher, contextlib.ExitStack] = {}

        def train(plan: Plan, heartbeat: Heartbeat) -> Training:
            with lock, contextlib.ExitStack() as starting:
                if is_closed.is_set():
                    raise CancelledError
                workspace = Workspace(self.snapshot, starting)
                process = self.launch(plan, workspace, starting)
                watcher = Watcher(plan, workspace.reader)
                running[watcher] = cleanup = starting.pop_all()
            training = self._follow(process, watcher, workspace.reader, heartbeat)
            is_unfit = bool(workspace.reader.notes("unfit"))
            with lock, cleanup:
                del running[watcher]
            # For an env that does not fit, the output is only the audit's own traceback.
            if training.problem and not is_unfit:
                return dataclasses.replace(training, output=process.last_lines())
            return training

        def report_steps() -> None:
            with lock:
                steps = [watcher.steps for watcher in running]
            report(steps)

        try:
            yield from map_on_threads(
                train, plans, self.workers, in_order=False, while_waiting=report_steps
            )
        finally:
            with lock:
                is_closed.set()
                for cleanup in running.values():
                    cleanup.close()

    def _follow(
        self, process: Process, watcher: Watcher, reader: ledger.Reader, heartbeat: Heartbeat
    ) -> Training:
        deadline = time.monotonic() + self.timeout
        while True:
            exit = process.wait(_SECONDS_BETWEEN_READS)
            heartbeat()
            if unfit := reader.notes("unfit"):
                return watcher.ended(Ending.CRASHED, unfit[0]["problem"], unfit[0]["line"])
            if exit:
                ending = Ending.CRASHED if exit.problem else Ending.EXITED
                training = watcher.ended(ending, exit.problem, exit.line)
                return dataclasses.replace(training, evidence=exit.evidence)
            if stopped := watcher.stopped():
                return stopped
            if time.monotonic() > deadline:
                problem = f"the training reached its timeout of {self.timeout:g} s"
                return watcher.ended(Ending.TIMEOUT, problem)
