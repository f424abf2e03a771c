"""The agent protocol, plain functions as agents, and the checks around every call of an agent."""

import inspect
import re
import sys
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from war_env._support.actions import check_action, check_actions
from war_env._support.checks import InputError, one_of
from war_env.observations import OBSERVATION_LEVELS, ObservationLevel, View, observation_names
from war_env.rules import Rules
from war_env.settings import STEP_UNITS, StepUnit

# Where an error passes through on its way from a user's code.
_OWN_CODE = re.compile(r"importlib|war_(env.agent|agents.\w+|experiments.running.\w+)\.py$")
# Duels run on threads, and a torch module's mode is shared.
_ONE_MODULE_AT_A_TIME = threading.RLock()

Act: TypeAlias = Callable[
    [NDArray[np.float32], NDArray[np.int64], NDArray[np.bool_]], NDArray[np.integer[Any]]
]
"""`act(observations, game_ids, first)`: [k, size], [k] and [k] arrays in, [k] slots out."""

Strategy: TypeAlias = Callable[[View], int]
"""A plain function that is given a `View` and returns a slot."""


@runtime_checkable
class Agent(Protocol):
    """A way to play: any object with these three members.

    All its state lives in what `start` returns, once for each seat that it fills.
    """

    @property
    def observation_level(self) -> ObservationLevel:
        """What it sees: "table", "memory" or "peek"."""
        ...

    @property
    def step_unit(self) -> StepUnit:
        """When it is called: at each "war", or at each "flip"."""
        ...

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        """Get ready to play, and return the function `act(observations, game_ids, first)`.

        Args:
            rules: The rules of the games.
            num_games: All `game_ids` are below this.
            rng: The source of all the agent's chance, so that a seed repeats it.
        """
        ...


class AgentError(InputError):
    """An agent raised, exited or returned something other than slots."""

    view: View | None = None
    """What a plain function had been given."""

    def __init__(self, message: str = "", *more: object) -> None:
        # It may quote anything. Its end is kept too, since that tells the file and the line.
        long = isinstance(message, str) and len(message) > 400
        super().__init__(f"{message[:300]} ... {message[-90:]}" if long else message, *more)


def as_agent(player: Agent | Strategy) -> Agent:
    """Check an agent, or make one of a plain function.

    Args:
        player: An `Agent`, a function that is given a `View` and returns a slot, or a torch
            module from [k, size] observations to [k] slots or [k, slots] logits.
    """
    if isinstance(player, str):
        raise TypeError(f"an agent is needed, not a name: use war_agents.make_agent({player!r})")
    if inspect.isclass(player):
        raise TypeError(f"an agent is needed, not a class: use {player.__name__}()")
    if hasattr(player, "start"):
        agent: Any = player
    elif is_torch_module(player):
        agent = _ModuleAgent(player, getattr(player, "observation_level", "table"))
    elif callable(player):
        agent = _FunctionAgent(player, getattr(player, "observation_level", "table"))
    else:
        raise TypeError(
            f"{player!r} is not an agent: it is neither a function nor an object with `start`"
        )
    for name, choices in (("observation_level", OBSERVATION_LEVELS), ("step_unit", STEP_UNITS)):
        one_of(f"{name} of agent {agent_name(agent)}", getattr(agent, name, None), choices)
    checked: Agent = agent
    return checked


def agent_name(agent: object) -> str:
    """What messages call an agent: its `name`, or that of its function or class."""
    name = getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__)
    return str(name)


def is_torch_module(player: object) -> bool:
    return "torch" in sys.modules and isinstance(player, sys.modules["torch"].nn.Module)


def module_slots(module: Any, observations: NDArray[np.float32]) -> Any:
    """The slots that a torch module returns in its `eval` mode, or those of its highest logits."""
    torch = sys.modules["torch"]
    like = next((own for own in module.parameters() if own.is_floating_point()), torch.zeros(0))
    with _ONE_MODULE_AT_A_TIME, torch.no_grad():
        modes = [(part, part.training) for part in module.modules()]
        try:
            output = module.eval()(torch.tensor(observations).to(like))
        except Exception as error:
            raise AgentError(f"{describe_failure(error)}; {_HOW_TO_WRAP}") from error
        finally:
            for part, mode in modes:
                part.training = mode
    if isinstance(output, torch.Tensor):
        if output.ndim == 1:
            return output.cpu().numpy()
        if output.ndim == 2 and output.shape[1] > 1 and not output.isnan().any():
            return output.argmax(1).cpu().numpy()
    raise AgentError(f"its output is neither [k] slots nor [k, slots] logits; {_HOW_TO_WRAP}")


_HOW_TO_WRAP = "wrap it as war_agents.PolicyAgent(function from observations to slots, level)"


def describe_failure(error: BaseException) -> str:
    """An exception from a user's code in one line, with the place where it was raised."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not _OWN_CODE.search(frame.filename)]
    if isinstance(error, SyntaxError):
        return f"SyntaxError: {error}"
    place = f" ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})" if theirs else ""
    # Unlike `str`, this survives an exception whose own `__str__` fails.
    return traceback.format_exception_only(error)[0].strip() + place


class Player:
    """An agent that has been started for one seat. Whatever goes wrong becomes an `AgentError`."""

    def __init__(
        self, agent: Agent, rules: Rules, num_games: int, rng: np.random.Generator
    ) -> None:
        self.name = agent_name(agent)
        self.level = OBSERVATION_LEVELS.index(agent.observation_level)
        self.by_flip = agent.step_unit == "flip"
        self.size = len(observation_names(rules, agent.observation_level))
        self._war_cards = rules.war_cards
        self._act: Act = self._call(agent.start, rules, num_games, rng)
        if not callable(self._act):
            raise AgentError(f"agent {self.name}: start must return a function, not {self._act!r}")

    def act(
        self,
        observations: NDArray[np.float32],
        game_ids: NDArray[np.int64],
        first: NDArray[np.bool_],
    ) -> NDArray[np.int64]:
        actions = self._call(self._act, observations, game_ids.copy(), first)
        try:
            return check_actions(actions, game_ids.shape, self._war_cards)
        except (TypeError, ValueError) as error:
            raise AgentError(f"agent {self.name}: {error}") from None

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            ours = isinstance(error, AgentError)
            cause = f": {error}" if ours else f" raised {describe_failure(error)}"
            failure = AgentError(f"agent {self.name}{cause}")
            failure.view = vars(error).get("_war_view")
            raise failure from error.__cause__ if ours else error


@dataclass(frozen=True)
class _ModuleAgent:
    module: Any
    observation_level: ObservationLevel
    step_unit: StepUnit = "war"

    @property
    def name(self) -> str:
        return agent_name(self.module)

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        return self._act

    def _act(self, observations: NDArray[np.float32], *_: Any) -> Any:
        return module_slots(self.module, observations)


@dataclass(frozen=True)
class _FunctionAgent:
    function: Strategy
    observation_level: ObservationLevel
    step_unit: StepUnit = "war"

    @property
    def name(self) -> str:
        return agent_name(self.function)

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        return _FunctionAct(self.function, rules, self.observation_level)


class _FunctionAct:
    """Calls the function for each game in which its seat has cards laid."""

    # Decoding takes longer than most strategies, and `table` observations often repeat.
    _VIEWS_KEPT = 50_000

    def __init__(self, function: Strategy, rules: Rules, level: ObservationLevel) -> None:
        self._function, self._rules, self._level = function, rules, level
        self._laid = observation_names(rules).index("laid")
        self._views: dict[tuple[bytes, int | None], View] = {}
        self._last_slots: dict[int, int] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({"_last_slots": {}} | state)  # Format 1 kept none.

    def __call__(
        self,
        observations: NDArray[np.float32],
        game_ids: NDArray[np.int64],
        first: NDArray[np.bool_],
    ) -> NDArray[np.int64]:
        if len(self._views) > self._VIEWS_KEPT:
            self._views.clear()
        for game in game_ids[first].tolist():
            self._last_slots.pop(game, None)
        rows = np.flatnonzero(observations[:, self._laid])
        fighting, games = (
            np.ascontiguousarray(observations[rows], np.float32),
            game_ids[rows].tolist(),
        )
        encoded = fighting.view(f"V{4 * observations.shape[1]}").ravel().tolist()
        slots = [
            self._choose(key) for key in zip(encoded, map(self._last_slots.get, games), strict=True)
        ]
        self._last_slots.update(zip(games, slots, strict=True))
        actions = np.zeros(len(observations), np.int64)
        actions[rows] = slots
        return actions

    def _choose(self, key: tuple[bytes, int | None]) -> int:
        view = self._views.get(key)
        if view is None:
            observation = np.frombuffer(key[0], np.float32)
            view = self._views[key] = View.decode(observation, self._rules, self._level, key[1])
        try:
            return self._checked(self._function(view))
        except BaseException as error:
            vars(error)["_war_view"] = view
            raise

    def _checked(self, action: Any) -> int:
        slots = self._rules.war_cards
        try:
            return check_action(action, slots, "what it returns")
        except (TypeError, ValueError) as error:
            counted_from_1 = isinstance(error, ValueError) and action == slots
            hint = f"; code counts from 0, so card {slots} of the game is slot {slots - 1}"
            raise AgentError(f"{error}{hint if counted_from_1 else ''}") from None
