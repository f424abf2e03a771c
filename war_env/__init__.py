"""The card game War as a reinforcement-learning environment. Importing it registers the ids."""

import sys
from typing import TYPE_CHECKING

import gymnasium
import pettingzoo

from war_env._support.lazy import Moved, lazy_names
from war_env._version import __version__
from war_env.agent import Act, Agent, AgentError, Strategy, as_agent
from war_env.hands import parse_hands
from war_env.hands.cards import HandsError
from war_env.observations import ObservationLevel, View, observation_names
from war_env.rules import Rules
from war_env.settings import StepUnit

if TYPE_CHECKING:
    from war_env import war_v0
    from war_env.batch import BatchEnv
    from war_env.simulation import GameResult, Simulation, play_game, simulate
else:  # These need Numba, which takes as long to import as all the rest.
    __getattr__, __dir__ = lazy_names(
        __name__,
        {
            "batch": ("BatchEnv",),
            "simulation": ("GameResult", "Simulation", "play_game", "simulate"),
            "war_v0": (),
        },
    )

__all__ = [
    "Act",
    "Agent",
    "AgentError",
    "BatchEnv",
    "GameResult",
    "HandsError",
    "ObservationLevel",
    "Rules",
    "Simulation",
    "StepUnit",
    "Strategy",
    "View",
    "__version__",
    "as_agent",
    "observation_names",
    "parse_hands",
    "play_game",
    "simulate",
    "war_v0",
]

sys.meta_path.insert(
    0, Moved({"war_env.parsing": "war_env.hands", "war_env.parsing.cards": "war_env.hands.cards"})
)

gymnasium.register(
    "war_env/War-v0",
    entry_point="war_env.gym_env:WarEnv",
    vector_entry_point="war_env.vector_env:WarVectorEnv",
)
if hasattr(pettingzoo, "register"):  # From PettingZoo 1.27 on.
    pettingzoo.register("parallel", "war_env/war-v0", entry_point="war_env.war_v0:parallel_env")
    pettingzoo.register("aec", "war_env/war-v0", entry_point="war_env.war_v0:env")
