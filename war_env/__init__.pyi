# The public names. `__init__.py` reads this file, and imports each name at its first use.
from . import war_v0
from ._version import __version__
from .agent import Act, Agent, Strategy, as_agent
from .batch import BatchEnv
from .failures import AgentError
from .hands import parse_hands
from .hands.cards import HandsError
from .observations import ObservationLevel, View, observation_names
from .rules import Rules
from .settings import StepUnit
from .simulation import GameResult, Simulation, play_game, simulate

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
