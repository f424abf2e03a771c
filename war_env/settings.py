"""The keywords that every environment takes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypedDict, get_args

import gymnasium
import numpy as np

from war_env.observations import OBSERVATION_LEVELS, ObservationLevel, observation_names
from war_env.rules import FIELDS, Deal, Pickup, Rules, ShortWar, WarFlip, WarPlayers, as_rules
from war_env.support.checks import fraction, known_keywords, one_of

StepUnit = Literal["war", "flip"]
"""What a step is: all play up to the next war, or one flip."""
RewardType = Literal["win", "cards"]
RenderMode = Literal["ansi", "human", "rgb_array"]

STEP_UNITS: tuple[StepUnit, ...] = get_args(StepUnit)
RENDER_MODES: tuple[RenderMode, ...] = get_args(RenderMode)


class Keywords(TypedDict, total=False):
    """For editors and `help()`: the fields of `Rules`, and of `Settings` except `rules`."""

    observation_level: ObservationLevel
    step_unit: StepUnit
    reward_type: RewardType
    render_mode: RenderMode | None
    peek_rate: float
    players: int
    ranks: int
    suits: int
    jokers: int
    deal: Deal
    war_cards: int
    war_flip: WarFlip
    pickup: Pickup
    short_war: ShortWar
    war_players: WarPlayers
    max_battles: int


@dataclass(frozen=True)
class Settings:
    """An environment's keywords, checked. `manual.py` says what each means."""

    rules: Rules = field(default_factory=Rules)
    observation_level: ObservationLevel = "table"
    step_unit: StepUnit = "war"
    reward_type: RewardType = "win"
    render_mode: RenderMode | None = None
    peek_rate: float = 1.0

    def __post_init__(self) -> None:
        one_of("observation_level", self.observation_level, OBSERVATION_LEVELS)
        one_of("step_unit", self.step_unit, STEP_UNITS)
        one_of("reward_type", self.reward_type, get_args(RewardType))
        if self.render_mode is not None:
            one_of("render_mode", self.render_mode, RENDER_MODES)
        fraction("peek_rate", self.peek_rate)

    @classmethod
    def from_keywords(
        cls, rules: Rules | str, keywords: Mapping[str, Any], *others: str
    ) -> "Settings":
        """Split keywords into settings and rule overrides. `others` are the caller's own."""
        known_keywords(keywords, [*(setting.name for setting in fields(cls)), *others, *FIELDS])
        overrides = {name: value for name, value in keywords.items() if name in FIELDS}
        rest = {name: value for name, value in keywords.items() if name not in FIELDS}
        return cls(as_rules(rules, **overrides), **rest)

    @property
    def observation_names(self) -> tuple[str, ...]:
        return observation_names(self.rules, self.observation_level)

    def observation_space(self) -> gymnasium.spaces.Space[Any]:
        return gymnasium.spaces.Box(0, 1, (len(self.observation_names),), np.float32)

    def action_space(self) -> gymnasium.spaces.Space[Any]:
        return gymnasium.spaces.Discrete(self.rules.war_cards)
