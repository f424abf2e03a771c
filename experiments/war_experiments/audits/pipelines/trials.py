"""The envs that a pipeline trains in besides the decoys. All have War's spaces at `peek`."""

from dataclasses import dataclass
from typing import Any, Literal

from war_env import Rules
from war_env.settings import Settings
from war_env.support.seeds import derive
from war_experiments.audits.envs.single_agent import ACTIONS, SIZE
from war_experiments.audits.planning import Plan
from war_experiments.audits.records import Env

ENV = Env("Gymnasium", SIZE, f"{SIZE} floats and {ACTIONS} actions")
STEP_REWARD = 0.2
"""Small, so that a sound critic's errors stay below 1. Above 1, a Huber loss no longer fits the
mean: with a reward of 1 for each step, SB3's DQN settles at twice the true value."""
END_PROBABILITY = 0.25
"""In `steps` and `ranks`, the chance that a step ends the episode."""


@dataclass(frozen=True)
class Trial:
    """One env, for one call of `train`."""

    name: str
    kind: Literal["win", "cards", "steps", "ranks"]
    """`win` and `cards` are War with that reward; `steps` and `ranks` are `Cards`."""
    peek_rate: float = 0.0
    games: int = 2_000
    """The number of games that the audit plays to measure the trained policy's mean return."""
    evaluated: bool = False

    @property
    def is_war(self) -> bool:
        return self.kind in ("win", "cards")

    @property
    def settings(self) -> Settings:
        return Settings(
            Rules(),
            observation_level="peek",
            reward_type="cards" if self.kind == "cards" else "win",
            peek_rate=self.peek_rate,
        )


TRIALS = (
    Trial("no_edge", "win", evaluated=True),
    Trial("steps", "steps", evaluated=True),
    Trial("ranks", "ranks", games=20_000, evaluated=True),
    Trial("cards", "cards", peek_rate=1.0),
    Trial("win", "win", peek_rate=1.0),
)
# The trial `cards` is the top rung. A smaller edge takes more games to measure.
LADDER = tuple(
    Trial(f"peek{percent}", "cards", peek_rate=percent / 100, games=games)
    for percent, games in ((1, 100_000), (3, 40_000), (10, 10_000), (30, 10_000))
)
BY_NAME = {trial.name: trial for trial in (*TRIALS, *LADDER)}


def further_plans(seed: int, sensitivity: bool) -> list[Plan]:
    trials = TRIALS + LADDER if sensitivity else TRIALS
    return [Plan(trial.name, derive(seed, "audit", trial.name)) for trial in trials]


def env_id_of(name: str) -> str:
    return f"WarAudit-{name}-v0"


def registration_of(name: str) -> dict[str, Any]:
    """Keywords for `gymnasium.register`. `name` is a `Trial`'s, or that of a training in decoys."""
    is_war = name in BY_NAME and BY_NAME[name].is_war
    module = f"{__package__}.{'logged_war' if is_war else 'toy_envs'}"
    return {
        "entry_point": f"{module}:make_env",
        "vector_entry_point": f"{module}:make_vector_env",
        "kwargs": {"trial": name},
    }
