"""The agent protocol, plain functions as agents, and the checks around every call of an agent."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeAlias, cast, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from war_env.batch_views import NO_SLOT, views_of
from war_env.failures import AgentError as AgentError  # Old pickles import it from here.
from war_env.failures import error_at, error_from, find_return, with_agent_name
from war_env.observations import OBSERVATION_LEVELS, ObservationLevel, View, observation_names
from war_env.rules import Rules
from war_env.settings import STEP_UNITS, StepUnit
from war_env.support.actions import check_action, check_actions
from war_env.support.checks import one_of
from war_env.torch_modules import (
    check_games_are_independent,
    is_torch_module,
    module_slots,
    unwrap_exported,
)

Act: TypeAlias = Callable[
    [NDArray[np.float32], NDArray[np.int64], NDArray[np.bool_]], NDArray[np.integer[Any]]
]
"""`act(observations, game_ids, first)`: [k, size], [k] and [k] arrays in, [k] slots out."""

Strategy: TypeAlias = Callable[[View], int]
"""A plain function that is given a `View` and returns a slot."""

_RAISED: Any = object()  # In place of the answer of a function that has not returned.


@runtime_checkable
class Agent(Protocol):
    """A player: any object with these three members.

    `start` is called once for each seat that the agent fills. Keep all state in what it returns.
    """

    @property
    def observation_level(self) -> ObservationLevel:
        """What the agent sees: "table", "memory" or "peek"."""
        ...

    @property
    def step_unit(self) -> StepUnit:
        """When the agent is called: at each "war", or at each "flip"."""
        ...

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        """Get ready to play, and return the function `act(observations, game_ids, first)`.

        Args:
            rules: The rules of the games.
            num_games: All `game_ids` are below this.
            rng: The source of all the agent's randomness, so that a seed reproduces its play.
        """
        ...


def as_agent(player: Agent | Strategy) -> Agent:
    """Check an agent, or turn a plain function or a torch module into an agent.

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
    elif is_torch_module(module := unwrap_exported(player)):
        agent = _ModuleAgent(module, getattr(player, "observation_level", "table"))
    elif callable(player):
        agent = _FunctionAgent(player, getattr(player, "observation_level", "table"))
    else:
        raise TypeError(
            f"{player!r} is not an agent: it is neither a function nor an object with `start`"
        )
    for name, choices in (("observation_level", OBSERVATION_LEVELS), ("step_unit", STEP_UNITS)):
        one_of(f"{name} of agent {agent_name(agent)}", getattr(agent, name, None), choices)
    return cast(Agent, agent)


def agent_name(agent: object) -> str:
    """The agent's name in messages: its `name`, or else its function or class name."""
    name = getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__)
    return str(name)


class Player:
    """An agent that has been started for one seat. Any failure becomes an `AgentError`."""

    side = 0  # The default for old pickles.

    def __init__(
        self, agent: Agent, rules: Rules, num_games: int, rng: np.random.Generator, side: int = 0
    ) -> None:
        self.name, self.side = agent_name(agent), side
        self.level = OBSERVATION_LEVELS.index(agent.observation_level)
        self.by_flip = agent.step_unit == "flip"
        self.size = len(observation_names(rules, agent.observation_level))
        self._war_cards = rules.war_cards
        self._act: Act = self._call(agent.start, rules, num_games, rng)
        if not callable(self._act):
            raise self._agent_error(AgentError(f"start must return a function, not {self._act!r}"))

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
            raise self._agent_error(error) from None

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except AgentError as error:
            error.view = vars(error).get("_war_view", error.view)
            raise self._agent_error(error) from error.__cause__
        except (Exception, SystemExit) as exception:
            raised = error_from(exception, "raised ", function)
            raised.view = vars(exception).get("_war_view")
            raise self._agent_error(raised, joint=" ") from exception

    def _agent_error(self, error: Exception, joint: str = ": ") -> AgentError:
        named = with_agent_name(self.name, error, joint)
        named.side = self.side
        return named


@dataclass(frozen=True)
class _ModuleAgent:
    module: Any
    observation_level: ObservationLevel
    step_unit: StepUnit = "war"

    @property
    def name(self) -> str:
        return agent_name(self.module)

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        check_games_are_independent(self.module, rules, self.observation_level)
        return partial(self._act, rules=rules)

    def _act(self, observations: NDArray[np.float32], *_: Any, rules: Rules | None = None) -> Any:
        return module_slots(self.module, observations, rules)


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

    def __init__(self, function: Strategy, rules: Rules, level: ObservationLevel) -> None:
        self._function, self._rules, self._level = function, rules, level
        self._laid = observation_names(rules).index("laid")
        self._last_slots = np.zeros(0, np.int8)  # By game id. It grows as ids are seen.

    @property
    def __wrapped__(self) -> Strategy:
        """Lets an error point to the user's function, and not to this class."""
        return self._function

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickles up to 0.3.0 have a dict of last slots, or none, and a cache of views."""
        self.__dict__.update(state)
        self.__dict__.pop("_views", None)
        if isinstance(old := state.get("_last_slots", {}), dict):
            games = range(max(old, default=0) + 1)
            self._last_slots = np.array([old.get(game, NO_SLOT) for game in games], np.int8)

    def __call__(
        self,
        observations: NDArray[np.float32],
        game_ids: NDArray[np.int64],
        first: NDArray[np.bool_],
    ) -> NDArray[np.int64]:
        if (missing := game_ids.max(initial=0) + 1 - len(self._last_slots)) > 0:
            self._last_slots = np.pad(self._last_slots, (0, missing), constant_values=NO_SLOT)
        self._last_slots[game_ids[first]] = NO_SLOT
        laid = observations[:, self._laid]
        fighting = slice(None) if laid.all() else laid > 0
        games = game_ids[fighting]
        views = views_of(observations[fighting], self._last_slots[games], self._rules, self._level)
        actions = np.zeros(len(observations), np.int64)
        actions[fighting] = self._last_slots[games] = self._choose(views)
        return actions

    def _choose(self, views: list[View]) -> NDArray[np.uint8]:
        """The function's slot for each view."""
        function, answers, slots = self._function, bytearray(), tuple(range(self._rules.war_cards))
        try:
            for view in views:  # This runs for every choice, so its checks are the cheapest.
                answer = _RAISED
                answer = function(view)
                answers.append(answer)  # Raises unless it is a whole number from 0.
                slots[answer]  # Raises if it is too high.
        except (Exception, SystemExit) as error:
            if answer is not _RAISED:
                self._check(answer, view)
            vars(error)["_war_view"] = view
            raise
        return np.frombuffer(answers, np.uint8)

    def _check(self, answer: Any, view: View) -> None:
        slots = self._rules.war_cards
        try:
            check_action(answer, slots, "what it returns")
        except (TypeError, ValueError) as cause:
            message = str(cause)
            if isinstance(cause, ValueError) and answer == slots:
                message += f"; code counts from 0, so card {slots} of the game is slot {slots - 1}"
            error = error_at(message, find_return(self._function, view, answer))
            error.view = view
            raise error from None
