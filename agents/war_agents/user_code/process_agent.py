"""A user's program in its own process, behind the ordinary `Agent` interface."""

import contextlib
import dataclasses
import itertools
import math
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from war_agents.user_code import entropy, fork_server, hosting
from war_agents.user_code.child import Child, ChildEnded, ChildFault, ChildTimedOut
from war_agents.user_code.folders import Snapshot, WorkingCopy
from war_agents.user_code.limits import Limits as Limits  # Released pickles name it here.
from war_agents.user_code.limits import Watch
from war_agents.user_code.program import Program
from war_agents.user_code.usage import Usage
from war_env import Act, AgentError, ObservationLevel, Rules, StepUnit
from war_env.failures import with_agent_name
from war_env.support.checks import InputError

Answer = TypeVar("Answer")

# torch imports `_dynamo` as soon as a policy creates its optimiser.
_FOR_MODELS = ("stable_baselines3", "torch._dynamo", "war_agents.sb3.models")


@dataclass
class _Process:
    child: Child
    copy: WorkingCopy | None
    watch: Watch
    loaded: hosting.Loaded
    listing: dict[str, tuple[int, int]] | None
    """The working copy's files just after the program loaded."""
    was_used: bool = False


class ProcessAgent:
    """The process starts at first use, and ends at `close` or when this object is dropped.

    Args:
        program: What to run.
        limits: The process is killed if it exceeds these. None means no limits.
        quiet: Whether to drop the program's output, instead of sending it to stderr.
        seed: Seeds the program's randomness while it loads. None leaves it unseeded.
        reloads: Whether each chunk of a duel must start from the freshly loaded program.
        snapshot: The folders to copy for the process. A hand-in always uses its own folder.
    """

    def __init__(
        self,
        program: Program,
        limits: Limits | None = None,
        quiet: bool = False,
        seed: int | None = None,
        reloads: bool = False,
        snapshot: Snapshot | None = None,
    ) -> None:
        self.program, self.name, self.seed = program, program.name, seed
        self._limits, self._quiet = limits or Limits(), quiet
        self._reloads = reloads and program.kind != "model"  # A model's state is in its `act`.
        if program.folder is not None:
            snapshot = Snapshot(Path(program.folder), Path(program.place).parent)
        self._snapshot = snapshot
        self._original: hosting.Loaded | None = None  # In a replica, what the first process loaded.
        self._process: _Process | None = None
        self._end_process: Callable[[], object] = lambda: None
        self._closed = False
        self._loading, self._starting = threading.Lock(), threading.Lock()
        self._seconds_played, self._seconds_allowed = 0.0, self._limits.time_limit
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
        return self._running().loaded

    def apply(self, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call `function(agent, *arguments)` in the child, on the agent loaded there."""
        process = self._running()
        process.was_used = True
        answer: Answer = self._call(process, hosting.apply, function, *arguments)
        return answer

    def begin_chunk(self, seed: int, seconds_used: float) -> None:
        """Reload if needed, and seed, so that a chunk plays the same way in any process.

        `seconds_used` is how much of the time limit the duel's earlier chunks have taken.
        """
        process = self._running()
        if self._reloads and process.was_used and not self._can_reuse(process):
            self._end_process()
            process = self._running()
        process.was_used = True
        self._call(process, entropy.seed_everything, seed)
        self._seconds_played, self._seconds_allowed = 0.0, self._limits.time_limit - seconds_used

    def end_chunk(self) -> Usage:
        """The agent's usage since `begin_chunk`."""
        assert self._process
        self._process.watch.check()
        files, loaded = self._call(self._process, hosting.opened_files), self._process.loaded
        passed_over = frozenset(loaded.cells.passed_over)
        if self._original:
            self._retire_if_changed(self._process)
        return Usage(self._seconds_played, files, passed_over, loaded.observation_level)

    def opened_files(self) -> dict[str, str]:
        """The digests of the user's files that the agent has read."""
        return self._call(self._running(), hosting.opened_files)

    def current_digests(self, names: Iterable[str]) -> dict[str, str]:
        """The digests of these files, by the names that `opened_files` gives them."""
        return self._call(self._running(), hosting.current_digests, list(names))

    def fresh_copy(self, seed: int) -> "ProcessAgent":
        """The same program in a new, quiet process."""
        return ProcessAgent(self.program, self._limits, True, seed, snapshot=self._snapshot)

    def most_replicas(self) -> int:
        """0 unless each chunk starts afresh, and the program has so far kept to itself."""
        return self._call(self._running(), hosting.most_replicas) if self._reloads else 0

    def replica(self) -> "ProcessAgent":
        """The same program in a process that may change nothing outside itself."""
        replica = ProcessAgent(self.program, self._limits, self._quiet, self.seed, reloads=True)
        replica._original = self.load()
        return replica

    def close(self) -> None:
        """End the process permanently. Safe from any thread, even during a call."""
        with self._starting:
            self._closed = True
            self._end_process()

    def __reduce__(self) -> tuple[Any, ...]:
        return ProcessAgent, (self.program, self._limits, self._quiet, self.seed, self._reloads)

    def __deepcopy__(self, memo: Any) -> "ProcessAgent":
        return self  # An agent's state is in what `start` returns.

    def _running(self) -> _Process:
        with self._loading:
            if self._process is None or not self._process.child.is_open:
                with self._blaming_agent():
                    self._process = self._run_program()
            return self._process

    def _can_reuse(self, process: _Process) -> bool:
        """Whether to skip the reload. Outside a copy, reloading could erase the program's logs."""
        if process.copy is None:
            if self._call(process, hosting.writes_files):
                return True
        elif process.copy.listing() != process.listing:
            return False
        return self._call(process, hosting.is_unchanged)

    def _retire_if_changed(self, replica: _Process) -> None:
        """A program may save what it has noted as it exits. Then this chunk must not count."""
        if self._call(replica, hosting.is_unchanged):
            replica.was_used = False
            return
        status = replica.child.exit()
        self._end_process()
        if status != 0:
            raise AgentError("its replica had something to save")

    def _run_program(self) -> _Process:
        if self.program.fault:
            raise AgentError(self.program.fault)
        if self.program.kind == "notebook":
            return self._run_notebook()
        child, copy = self._start_process()
        return self._load_in(child, copy, hosting.load)

    def _run_notebook(self) -> _Process:
        """If a cell ends its process or will not stop, try again without that cell."""
        left_out: dict[int, str] = {}
        while True:
            child, copy = self._start_process()
            try:
                return self._load_in(
                    child, copy, hosting.load_notebook, self._limits.timeout, left_out
                )
            except ChildEnded as ending:
                if child.step is None or self._original:
                    raise
                left_out[child.step] = f"{ending}, and was left out"

    def _load_in(
        self,
        child: Child,
        copy: WorkingCopy | None,
        load: Callable[..., hosting.Loaded],
        *arguments: Any,
    ) -> _Process:
        timeout = self._limits.timeout
        watch, program = Watch(child, copy, self._limits), _in_copy(self.program, copy)
        copy_and_originals = (str(copy.root), str(copy.snapshot.root)) if copy else (None, None)
        child.call(hosting.track_opened_files, *copy_and_originals)
        with _reporting_limits(child, watch):
            is_replica = self._original is not None
            loaded = child.call(load, program, self.seed, is_replica, *arguments, timeout=timeout)
        if is_replica and loaded != self._original:
            raise AgentError("its replica did not load as it did")
        if self._reloads:
            child.call(hosting.remember_state, timeout=timeout)
        return _Process(child, copy, watch, loaded, copy.listing() if copy else None)

    def _start_process(self) -> tuple[Child, WorkingCopy | None]:
        copy, variables = None, {}
        with self._starting, contextlib.ExitStack() as cleanup:
            self._end_process()
            if self._closed:
                raise ChildEnded("lost its process")
            if self._snapshot:
                try:
                    copy = cleanup.enter_context(self._snapshot.working_copy())
                except OSError as error:
                    raise AgentError(f"its files could not be copied: {error}") from None
                variables["TMPDIR"] = variables["IPYTHONDIR"] = str(copy.temporary)
            if math.isfinite(self._limits.timeout):  # Its speed must not depend on other agents.
                variables["OMP_NUM_THREADS"] = "1"
            child = Child(copy, variables, _slow_imports(self.program), quiet=self._quiet)
            may_write = not (self._quiet or self._original or self.program.kind == "model")
            cleanup.callback(child.close, gently=may_write)
            self._end_process = weakref.finalize(self, cleanup.pop_all().close)
        return child, copy

    def _call(self, process: _Process, function: Callable[..., Answer], *arguments: Any) -> Answer:
        with self._blaming_agent():
            return process.child.call(function, *arguments, timeout=self._limits.timeout)

    def _new_act(self, begin: Callable[..., None], *arguments: Any) -> Act:
        process, key = self._running(), next(self._keys)
        self._play(process, begin, key, *arguments)
        act = _ProcessAct(self, process, key)
        weakref.finalize(act, self._finished_keys.append, key)
        return act

    def _play(self, process: _Process, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """A call that counts towards the time limit."""
        timeout, seconds_left = self._limits.timeout, self._seconds_allowed - self._seconds_played
        with self._blaming_agent(), _reporting_limits(process.child, process.watch):
            if seconds_left <= 0:
                raise ChildTimedOut(self._limits.too_slow)
            try:
                answer = process.child.call(
                    function, *arguments, timeout=min(timeout, seconds_left)
                )
            except ChildTimedOut:
                if seconds_left < timeout:
                    raise ChildTimedOut(self._limits.too_slow) from None
                raise
        self._seconds_played += process.child.seconds
        return answer

    @contextlib.contextmanager
    def _blaming_agent(self) -> Iterator[None]:
        """Only this program runs in the child, so any failure there is the agent's."""
        try:
            yield
        except InputError as error:
            raise with_agent_name(self.name, error) from None
        except ChildEnded as ending:
            raise with_agent_name(self.name, ending, joint=" ") from None
        except ChildFault as fault:
            raise with_agent_name(self.name, fault.args[0], joint=" raised ") from fault


@dataclass(frozen=True, eq=False)
class _ProcessAct:
    """Sends each batch of observations to one player in the agent's process."""

    agent: ProcessAgent
    process: _Process
    key: int

    def __call__(
        self,
        observations: NDArray[np.float32],
        game_ids: NDArray[np.int64],
        first: NDArray[np.bool_],
    ) -> NDArray[np.int64]:
        arrays = (observations, np.float32), (game_ids, np.int64), (first, np.bool_)
        batch = [bytearray(np.ascontiguousarray(*array).data) for array in arrays]
        slots = self.agent._play(self.process, hosting.act, self.key, *batch)
        return np.frombuffer(slots, np.uint8).astype(np.int64)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored_act, (self.agent, self.agent._play(self.process, hosting.save, self.key))


def _restored_act(agent: ProcessAgent, saved: bytes) -> Act:
    return agent._new_act(hosting.restore, saved)


@contextlib.contextmanager
def _reporting_limits(child: Child, watch: Watch) -> Iterator[None]:
    """Report an exceeded file size limit, and not the error that it causes in the user's code."""
    try:
        yield
    except AgentError:
        watch.check()
        if child.ended_because:
            raise ChildEnded(child.ended_because) from None
        raise


def _in_copy(program: Program, copy: WorkingCopy | None) -> Program:
    if copy is None or program.kind == "module":
        return program
    folder = None if program.folder is None else str(copy.root)
    return dataclasses.replace(program, place=str(copy.path_of(program.place)), folder=folder)


def _slow_imports(program: Program) -> tuple[str, ...]:
    """The modules to import before any timeout starts. Later forks inherit them for free."""
    modules = [hosting.__name__]
    if program.kind == "model":
        return (*modules, *_FOR_MODELS)
    if program.kind == "notebook":
        modules.append("war_agents.user_code.notebook_shell")
    if fork_server.AVAILABLE and program.kind != "object":
        if program.imports("stable_baselines3"):
            modules += _FOR_MODELS
        elif program.imports("torch"):
            modules.append("torch")
    return tuple(modules)
