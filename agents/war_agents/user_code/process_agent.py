"""A user's program in a process of its own, which the rest of war-env sees as any other agent."""

import contextlib
import dataclasses
import itertools
import math
import os
import shutil
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from war_agents.user_code import hosting
from war_agents.user_code.child import Child, ChildEnded, ChildFault, ChildTimedOut
from war_agents.user_code.program import Program
from war_env import Act, AgentError, ObservationLevel, Rules, StepUnit
from war_env.failures import naming
from war_env.support.extras import MissingExtraError

Answer = TypeVar("Answer")

# What a process imports before any clock runs, for each kind of program.
_SLOW_IMPORTS = {
    "notebook": ("war_agents.user_code.notebook_shell",),
    # torch imports its compiler as soon as a policy makes its optimiser.
    "model": ("stable_baselines3", "torch._dynamo", "war_agents.sb3.models"),
}


@dataclass(frozen=True)
class Limits:
    timeout: float = math.inf
    """Seconds to load, to run one cell of a notebook, or to answer one call."""
    time_limit: float = math.inf
    """Seconds for all the calls that play, together."""


class ProcessAgent:
    """Its process starts at its first use. It ends at `close`, or when this object is dropped.

    Args:
        program: What to run.
        limits: The process is ended if it takes longer. None is no limits.
        quiet: Whether what the program prints is dropped. Otherwise that goes to stderr.
        seed: For Python's and NumPy's global generators, before the program runs.
    """

    def __init__(
        self,
        program: Program,
        limits: Limits | None = None,
        quiet: bool = False,
        seed: int | None = None,
    ) -> None:
        self.program, self.name = program, program.name
        self._limits, self._quiet, self._seed = limits or Limits(), quiet, seed
        self._running: tuple[Child, hosting.Loaded] | None = None
        self._end_process: Callable[[], object] = lambda: None
        self._closed = False
        self._loading, self._starting = threading.Lock(), threading.Lock()
        self._seconds_played = 0.0
        self._keys = itertools.count()
        self._finished_keys: list[int] = []

    @property
    def observation_level(self) -> ObservationLevel:
        return self.load().observation_level

    @property
    def step_unit(self) -> StepUnit:
        return self.load().step_unit

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        finished = [self._finished_keys.pop() for _ in list(self._finished_keys)]
        return self._new_act(hosting.start, finished, rules, num_games, rng)

    def load(self) -> hosting.Loaded:
        """Run the program, unless its process is running already."""
        return self._child_and_loaded()[1]

    def apply(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call `function(agent, *arguments)` in the process, on the agent that is loaded there."""
        child, timeout = self._child_and_loaded()[0], self._limits.timeout
        with self._blamed():
            answer: Answer = child.call(hosting.apply, function, *arguments, timeout=timeout)
        return answer

    def afresh(self, seed: int) -> "ProcessAgent":
        """The same program in another process, which prints nothing."""
        return ProcessAgent(self.program, self._limits, quiet=True, seed=seed)

    def close(self) -> None:
        """End the process for good. Any thread may do so, even while another waits for it."""
        with self._starting:
            self._closed = True
            self._end_process()

    def __reduce__(self) -> tuple[Any, ...]:
        return ProcessAgent, (self.program, self._limits, self._quiet, self._seed)

    def __deepcopy__(self, memo: Any) -> "ProcessAgent":
        return self  # An agent's state is in what `start` returns.

    def _child_and_loaded(self) -> tuple[Child, hosting.Loaded]:
        with self._loading:
            if self._running is None or not self._running[0].is_open:
                with self._blamed():
                    self._running = self._run_program()
            return self._running

    def _run_program(self) -> tuple[Child, hosting.Loaded]:
        """A cell that ends its process, or will not stop, is left out of the next try."""
        if self.program.fault:
            raise AgentError(self.program.fault)
        timeout = self._limits.timeout
        left_out: dict[int, str] = {}
        while True:
            child, program = self._start_process()
            try:
                arguments = program, self._seed, timeout, left_out
                return child, child.call(hosting.load, *arguments, timeout=timeout)
            except ChildEnded as ending:
                if child.step is None:
                    raise
                left_out[child.step] = f"{ending}, and was left out"

    def _start_process(self) -> tuple[Child, Program]:
        program, folder, variables = self.program, None, {}
        with self._starting, contextlib.ExitStack() as cleanup:
            self._end_process()
            if self._closed:
                raise ChildEnded("lost its process")
            if program.folder is not None:
                scratch = tempfile.TemporaryDirectory(prefix="war-", ignore_cleanup_errors=True)
                variables["TMPDIR"] = variables["IPYTHONDIR"] = cleanup.enter_context(scratch)
                program = _copied(program, Path(scratch.name, "hand-in"))
                folder = os.path.dirname(program.place)
            modules = (hosting.__name__, *_SLOW_IMPORTS.get(program.kind, ()))
            child = Child(folder, variables, modules, quiet=self._quiet)
            cleanup.callback(child.close, gently=not self._quiet and program.kind != "model")
            self._end_process = weakref.finalize(self, cleanup.pop_all().close)
        return child, program

    def _new_act(self, begin: Callable[..., None], *arguments: Any) -> Act:
        child, key = self._child_and_loaded()[0], next(self._keys)
        self._play(child, begin, key, *arguments)
        act = _ProcessAct(self, child, key)
        weakref.finalize(act, self._finished_keys.append, key)
        return act

    def _play(self, child: Child, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """A call that counts towards the time limit."""
        timeout, time_limit = self._limits.timeout, self._limits.time_limit
        seconds_left, began = time_limit - self._seconds_played, time.monotonic()
        too_slow = ChildTimedOut(f"did not finish its duel within {time_limit:g} s")
        with self._blamed():
            if seconds_left <= 0:
                raise too_slow
            try:
                return child.call(function, *arguments, timeout=min(timeout, seconds_left))
            except ChildTimedOut:
                if seconds_left < timeout:
                    raise too_slow from None
                raise
            finally:
                self._seconds_played += time.monotonic() - began

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        """Only this program runs in its process, so whatever fails there is its failure."""
        try:
            yield
        except AgentError as error:
            raise naming(self.name, error) from None
        except ChildEnded as ending:
            raise naming(self.name, ending, joint=" ") from None
        except ChildFault as fault:
            raise naming(self.name, fault.args[0], joint=" raised ") from fault
        except MissingExtraError as missing:
            if self.program.folder is None:
                raise
            raise naming(self.name, missing) from None  # One hand-in must not end a class's run.


@dataclass(frozen=True, eq=False)
class _ProcessAct:
    """Sends each batch of observations to one player in the agent's process."""

    agent: ProcessAgent
    child: Child
    key: int

    def __call__(
        self,
        observations: NDArray[np.float32],
        game_ids: NDArray[np.int64],
        first: NDArray[np.bool_],
    ) -> NDArray[np.int64]:
        return self.agent._play(self.child, hosting.act, self.key, observations, game_ids, first)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored_act, (self.agent, self.agent._play(self.child, hosting.save, self.key))


def _restored_act(agent: ProcessAgent, saved: bytes) -> Act:
    return agent._new_act(hosting.restore, saved)


def _copied(program: Program, folder: Path) -> Program:
    """A hand-in, with its files copied to `folder`. A cluster's worker may have none of them."""
    assert program.folder is not None
    file = folder / Path(program.place).relative_to(program.folder)
    try:
        if os.path.isdir(program.folder):
            shutil.copytree(program.folder, folder)
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AgentError(f"its files could not be copied for the marking: {error}") from None
    return dataclasses.replace(program, place=str(file), folder=str(folder))
