"""The functions that a `ProcessAgent` calls in its child. The globals hold the child's agent."""

import atexit
import contextlib
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np
import psutil

from war_agents.user_code.entropy import seed_everything
from war_agents.user_code.hand_in_path import put_own_modules_first
from war_agents.user_code.loader import load_agent
from war_agents.user_code.opened_files import OpenedFiles
from war_agents.user_code.program import Program, user_modules
from war_agents.user_code.replica import loading_as_replica, must_play_alone
from war_agents.user_code.source import CellsNotRun
from war_agents.user_code.state import State, state_of
from war_env import Act, Agent, ObservationLevel, Rules, StepUnit
from war_env.agent import Player
from war_env.failures import as_agent_error
from war_env.settings import Settings
from war_env.support.machine import memory_size


@dataclass(frozen=True)
class Loaded:
    """What the parent learns of an agent once it is loaded."""

    observation_level: ObservationLevel
    step_unit: StepUnit
    has_own_start: bool
    cells: CellsNotRun
    trained_on: Settings | None


@dataclass(frozen=True)
class NamedAgent:
    """An agent under its program's name."""

    program: Program
    agent: Agent

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def observation_level(self) -> ObservationLevel:
        return self.agent.observation_level

    @property
    def step_unit(self) -> StepUnit:
        return self.agent.step_unit

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        return self.agent.start(rules, num_games, rng)


_hosted: NamedAgent
_opened: OpenedFiles
_state_when_loaded: State | None = None
_written_when_loaded: object = None
_players: dict[int, Player] = {}


def has_own_start(agent: Agent) -> bool:
    """Whether the user wrote `start`. Functions, networks and models get war-env's."""
    return not type(agent).__module__.startswith(("war_env.", "war_agents."))


def track_opened_files(copy: str | None, originals: str | None) -> None:
    global _opened
    _opened = OpenedFiles(copy, originals)
    _opened.in_the_whole_process()


def load(program: Program, seed: int | None, is_replica: bool) -> Loaded:
    _prepare(program, seed)
    with loading_as_replica() if is_replica else contextlib.nullcontext():
        return _host(program, load_agent(program), CellsNotRun())


def load_notebook(
    program: Program,
    seed: int | None,
    is_replica: bool,
    cell_seconds: float,
    left_out: Mapping[int, str],
) -> Loaded:
    from war_agents.user_code import notebook_shell

    _prepare(program, seed)
    notebook_shell.NotebookShell.instance()  # IPython's own start writes files.
    with loading_as_replica() if is_replica else contextlib.nullcontext():
        agent, cells = notebook_shell.load_notebook(program, cell_seconds, left_out)
    return _host(program, agent, cells)


def _prepare(program: Program, seed: int | None) -> None:
    if seed is not None:
        seed_everything(seed)
    if program.folder:
        put_own_modules_first(program, Path(program.folder))


def _host(program: Program, agent: Agent, cells: CellsNotRun) -> Loaded:
    global _hosted
    _hosted = NamedAgent(program, agent)
    settings = getattr(agent, "trained_on", None)
    trained_on = settings if isinstance(settings, Settings) else None
    return Loaded(agent.observation_level, agent.step_unit, has_own_start(agent), cells, trained_on)


def remember_state() -> None:
    global _state_when_loaded, _written_when_loaded
    _written_when_loaded = _opened.written()
    seed_everything(0)  # The state may include the global generators, which each chunk reseeds.
    _state_when_loaded = state_of(_hosted.agent)


def is_unchanged() -> bool:
    seed_everything(0)
    return (
        _state_when_loaded is not None
        and state_of(_hosted.agent, _state_when_loaded.size) == _state_when_loaded
    )


def writes_files() -> bool:
    """Whether the program writes files while it plays, or may do so at exit."""
    at_exit = any(value is atexit for module in user_modules() for value in vars(module).values())
    return at_exit or _opened.is_writing() or _opened.written() != _written_when_loaded


def most_replicas() -> int:
    """How many replicas the program allows. Together they may take a quarter of the memory."""
    if must_play_alone() or writes_files():
        return 0
    return memory_size() // 4 // int(psutil.Process().memory_info().rss)


def opened_files() -> dict[str, str]:
    return _opened.digests()


def current_digests(names: list[str]) -> dict[str, str]:
    return _opened.current_digests(names)


def start(
    key: int, finished: list[int], rules: Rules, num_games: int, rng: np.random.Generator
) -> None:
    for old_key in finished:
        _players.pop(old_key, None)
    _players[key] = Player(_hosted, rules, num_games, rng)


def act(key: int, observations: bytearray, game_ids: bytearray, first: bytearray) -> bytes:
    """The arrays come and go as bytes, since pickling an array is slow beside a small strategy."""
    player = _players[key]
    slots = player.act(
        np.frombuffer(observations, np.float32).reshape(-1, player.size),
        np.frombuffer(game_ids, np.int64),
        np.frombuffer(first, np.bool_),
    )
    return slots.astype(np.uint8).tobytes()


def apply(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(_hosted.agent, *arguments)


def save(key: int) -> bytes:
    with as_agent_error("pickling it in mid-game"):
        return bytes(cloudpickle.dumps(_players[key]))


def restore(key: int, saved: bytes) -> None:
    with as_agent_error("unpickling it in mid-game"):
        _players[key] = pickle.loads(saved)
