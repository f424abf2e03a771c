"""The envs that a pipeline trains in. All have the spaces of War at the level `peek`."""

from dataclasses import dataclass
from typing import Any, Literal

from war_env import Rules
from war_env.settings import Settings
from war_experiments.audits.envs.trial_specs import FOR_ONE_AGENT

STEP_REWARD = 0.2
"""Small, so that a sound critic's errors stay below 1. Above 1, a Huber loss no longer fits the
mean: with a reward of 1 for each step, SB3's DQN settles at twice the true value."""
END_PROBABILITY = 0.25
"""In `steps` and `ranks`, the chance that a step ends the episode."""


@dataclass(frozen=True)
class Trial:
    """One env, for one call of `train`."""

    name: str
    kind: Literal["win", "cards", "steps", "ranks", "choices"]
    """`win` and `cards` are War with that reward; `steps` and `ranks` are `Cards`; `choices` is
    the `TrialSpec` of the same name."""
    peek_rate: float = 0.0
    games: int = 2_000
    """The number of games that the audit plays to measure the trained policy's mean return."""
    evaluated: bool = False

    @property
    def is_war(self) -> bool:
        return self.kind in ("win", "cards")

    @property
    def env_id(self) -> str:
        return f"WarAudit-{self.name}-v0"

    @property
    def registration(self) -> dict[str, Any]:
        """The keywords for `gymnasium.register`."""
        module = f"{__package__}.{'logged_war' if self.is_war else 'toy_envs'}"
        return {
            "id": self.env_id,
            "entry_point": f"{module}:make_env",
            "vector_entry_point": f"{module}:make_vector_env",
            "kwargs": {"trial": self.name},
        }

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
    *(Trial(trial.name, "choices") for trial in FOR_ONE_AGENT),
)
# The trial `cards` is the top rung. A smaller edge takes more games to measure.
LADDER = tuple(
    Trial(f"peek{percent}", "cards", peek_rate=percent / 100, games=games)
    for percent, games in ((1, 100_000), (3, 40_000), (10, 10_000), (30, 10_000))
)
BY_NAME = {trial.name: trial for trial in (*TRIALS, *LADDER)}
