"""The envs that a pipeline is tried in. All have the spaces of War at the level `peek`."""

from dataclasses import dataclass
from typing import Literal

from war_env import Rules
from war_env.settings import Settings

Decoy = Literal["late", "early", "next"]

STEP_PAY = 0.2
"""So small that no error of a sound critic reaches 1. There a Huber loss, as in DQN, stops aiming
at the mean: with 1 for each step, SB3's DQN settles at twice the true value."""


@dataclass(frozen=True)
class Trial:
    """One env, for one call of `train`.

    A decoy shows cards of its own in the slots, and pays for the rank of the one that is chosen.
    At any discount, a sound learner does best with the highest. Each decoy is so arranged that a
    learner with one kind of fault does best with the lowest, and a weak one learns neither.
    """

    name: str
    pays: Literal["win", "cards", "steps"] | Decoy
    peek_rate: float = 0.0
    ending: float = 0.0
    """The chance that a step ends the episode, whatever the cards do."""
    cutting: float = 0.0
    """The chance that a step which does not end the episode truncates it."""
    scales: tuple[float, ...] = (1, 1, 1, 1)
    """What a decoy multiplies each slot's entry by. If all are alike, a policy picks much the
    same slot whether or not its observations are normalised, and a mix-up does not show."""
    games: int = 2_000
    """How many the audit plays itself, to learn what the trained policy earns."""
    evaluated: bool = False

    @property
    def env_id(self) -> str:
        """The module in front has any new process register the id for itself."""
        return f"war_experiments.auditing.envs:WarAudit-{self.name}-v0"

    @property
    def settings(self) -> Settings:
        # With a double deck, few games end before `ending` ends them. All states are then worth
        # the same, so that the simplest critic can be right.
        return Settings(
            Rules(suits=8 if self.ending else 4),
            observation_level="peek",
            reward_type="cards" if self.pays == "cards" else "win",
            peek_rate=self.peek_rate,
        )


TRIALS = (
    Trial("no_edge", "win", evaluated=True),
    Trial("steps", "steps", ending=0.25, games=20_000, evaluated=True),
    Trial("early", "early", ending=0.2, scales=(1, 0.5, 1, 0.5), games=20_000, evaluated=True),
    Trial("cards", "cards", peek_rate=1.0),
    Trial("win", "win", peek_rate=1.0),
    Trial("late", "late", ending=2 / 3, games=10_000),
    Trial("next", "next", ending=0.2, games=4_000),
    Trial("limit", "steps", ending=0.25, cutting=0.6, games=10_000),
)
# Below the trial `cards`, which is the top rung. A smaller edge takes more games to measure.
LADDER = tuple(
    Trial(f"peek{percent}", "cards", peek_rate=percent / 100, games=games)
    for percent, games in ((1, 100_000), (3, 40_000), (10, 10_000), (30, 10_000))
)
