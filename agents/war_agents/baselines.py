"""The baselines. Like any agent, they get observations and nothing else."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from war_env import Act, Agent, AgentError, ObservationLevel, Rules, StepUnit, observation_names
from war_env.rules import MAX_WAR_CARDS, as_rules

Observations = NDArray[np.float32]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


class _Seat:
    """A baseline's state in one seat. Strategies are methods, since closures cannot be pickled."""

    def __init__(self, rules: Rules, num_games: int, rng: np.random.Generator) -> None:
        self.rules, self.rng = rules, rng
        self.column = {name: index for index, name in enumerate(observation_names(rules))}
        self.slot = np.zeros(num_games, np.int64)

    def random(self, observations: Observations, game_ids: Ints, first: Flags) -> Ints:
        # Draw only what is needed: an agent that wraps this one may share the generator.
        return self.rng.integers(self.rules.war_cards, size=len(game_ids))

    def fixed(self, observations: Observations, game_ids: Ints, first: Flags, slot: int) -> Ints:
        if slot >= self.rules.war_cards:
            raise AgentError(
                f"with war_cards={self.rules.war_cards} the last slot is "
                f"slot{self.rules.war_cards - 1}"
            )
        return np.full(len(game_ids), slot)

    def cycle(self, observations: Observations, game_ids: Ints, first: Flags) -> Ints:
        slots = np.where(first, 0, self.slot[game_ids])
        self.slot[game_ids] = self._next(slots, observations[:, self.column["laid"]] > 0)
        return slots

    def lucky(self, observations: Observations, game_ids: Ints, first: Flags) -> Ints:
        fighting = observations[:, self.column["laid"]] > 0
        lost = observations[:, self.column["lost_last_war"]] > 0
        slots = self._next(np.where(first, 0, self.slot[game_ids]), fighting & lost)
        self.slot[game_ids] = slots
        return slots

    def tie_rank(self, observations: Observations, game_ids: Ints, first: Flags) -> Ints:
        shown = [observations[:, self.column[f"face_up_{n}"]] for n in range(self.rules.players)]
        rank = np.maximum.reduce(shown) * self.rules.top_rank
        band = (rank > 3.5).astype(np.int64) + (rank > 7.5)  # Ranks 2 and 3, 4 to 7, and above.
        slot_of_band = np.array([0, 2, 3]) % self.rules.war_cards
        slots: Ints = slot_of_band[band]
        return slots

    def highest(self, observations: Observations, game_ids: Ints, first: Flags) -> Ints:
        slots: Ints = observations[:, -self.rules.war_cards :].argmax(axis=1)
        return slots

    def _next(self, slots: Ints, moves: Flags) -> Ints:
        return (slots + moves) % self.rules.war_cards


@dataclass(frozen=True, repr=False)
class Baseline:
    name: str
    plays: str
    choose: Callable[..., Ints]
    observation_level: ObservationLevel = "table"
    step_unit: StepUnit = "war"
    repeats: bool = False
    """Whether it is deterministic: the same cards always give the same choice."""
    draws_only_from_rng = True

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        return partial(self.choose, _Seat(rules, num_games, rng))

    def __repr__(self) -> str:
        return f"make_agent({self.name!r})"


BASELINES = {
    baseline.name: baseline
    for baseline in (
        Baseline("random", "any slot", _Seat.random),
        *(
            Baseline(
                f"slot{slot}", f"always slot {slot}", partial(_Seat.fixed, slot=slot), repeats=True
            )
            for slot in range(MAX_WAR_CARDS)
        ),
        Baseline("cycle", "each slot in turn", _Seat.cycle),
        Baseline("lucky", "stays with a slot while it wins", _Seat.lucky),
        Baseline("tie_rank", "goes by the tied rank", _Seat.tie_rank, repeats=True),
        Baseline("counter", "counts the cards", _Seat.highest, "memory"),
        Baseline("peek", "cheats: looks at its cards", _Seat.highest, "peek", repeats=True),
    )
}


def none_if_random(agent: Agent | None) -> Agent | None:
    """None for `random`: the engine plays that itself, without a call into Python."""
    return None if agent is BASELINES["random"] else agent


def honest_baselines(rules: Rules | str | None = None) -> tuple[str, ...]:
    """The names of the baselines that are honest: they see only face-up cards.

    Args:
        rules: A `Rules`, or a preset's name; None means "choose". They decide how many of `slot0`,
            `slot1` and so on there are.
    """
    war_cards = as_rules(rules or "choose").war_cards
    left_out = {"peek", *(f"slot{slot}" for slot in range(war_cards, MAX_WAR_CARDS))}
    return tuple(name for name in BASELINES if name not in left_out)
