"""A student's system as an agent. It is data, never code; `lesson/system.js` must match."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env import Act, ObservationLevel, Rules, StepUnit, observation_names
from war_env.support.checks import InputError, one_of, whole_number

# The highest tied rank of each group but the last.
_GROUP_TOPS = (3, 7, 10)
# Each habit, and the lesson's words for it.
_HABITS = {"rank": "my plan", "stay": "the same card", "switch": "the next card"}


@dataclass(frozen=True)
class System:
    """A slot for each group of tied ranks, and a habit that may overrule it after a war."""

    by_rank: tuple[int, ...]
    after_win: str
    after_loss: str
    observation_level: ObservationLevel = "table"
    step_unit: StepUnit = "war"

    @classmethod
    def read(cls, sent: Any) -> "System":
        slots, after_win, after_loss = fields_of(sent, "byRank", "afterWin", "afterLoss")
        return cls(
            four_numbers("byRank", slots, 3),
            one_of("a habit", after_win, tuple(_HABITS)),
            one_of("a habit", after_loss, tuple(_HABITS)),
        )

    def __str__(self) -> str:
        cards = " ".join(str(slot + 1) for slot in self.by_rank)
        after_win, after_loss = _HABITS[self.after_win], _HABITS[self.after_loss]
        return f"cards {cards} / after a win: {after_win} / after a loss: {after_loss}"

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        column, last = observation_names(rules).index, np.zeros(num_games, np.int64)
        by_rank = np.array(self.by_rank)[np.searchsorted(_GROUP_TOPS, range(rules.top_rank + 1))]
        habits = {"won_last_war": self.after_win, "lost_last_war": self.after_loss}

        def act(observations: NDArray[np.float32], games: NDArray[np.int64], first: Any) -> Any:
            slots = by_rank[
                np.rint(observations[:, column("face_up_0")] * rules.top_rank).astype(int)
            ]
            for entry, habit in habits.items():
                if habit != "rank":
                    moved = (last[games] + (habit == "switch")) % rules.war_cards
                    slots = np.where(observations[:, column(entry)] > 0, moved, slots)
            last[games] = slots
            return slots

        return act


def fields_of(sent: Any, *names: str) -> list[Any]:
    if not isinstance(sent, dict) or sent.keys() != set(names):
        raise InputError(f"this must be an object with just {', '.join(names)}")
    return [sent[name] for name in names]


def four_numbers(name: str, sent: Any, most: int) -> tuple[int, ...]:
    if not isinstance(sent, list) or len(sent) != 4:
        raise InputError(f"{name} must be a list of four numbers")
    return tuple(whole_number(name, number, 0, most) for number in sent)
