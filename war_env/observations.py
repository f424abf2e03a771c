"""What an observation holds, by name, and the `View` that a plain function gets."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from war_env._support.checks import InputError, one_of
from war_env.rules import Rules

ObservationLevel = Literal["table", "memory", "peek"]
# From the least to the most that is shown, as in `episode.record.Level`.
OBSERVATION_LEVELS: tuple[ObservationLevel, ...] = get_args(ObservationLevel)

_PER_SEAT = ("cards", "fighting", "face_up", "took_pot")
_PER_TABLE = ("pot", "depth", "laid", "won_last_war", "lost_last_war")
_PER_SLOT = {"memory": "expected", "peek": "peek"}


def observation_names(rules: Rules, level: ObservationLevel = "table") -> tuple[str, ...]:
    """The name of each entry. Seats are counted from one's own: `cards_0` is one's own share."""
    names = [f"{name}_{turn}" for turn in range(rules.players) for name in _PER_SEAT]
    names += _PER_TABLE
    if one_of("observation_level", level, OBSERVATION_LEVELS) in _PER_SLOT:
        names += [f"{_PER_SLOT[level]}_{slot}" for slot in range(rules.war_cards)]
    return tuple(names)


def full_depth(rules: Rules) -> int:
    """The depth that shows as 1: the most wars that two equal piles can fight in one battle."""
    return rules.cards_dealt // (2 * rules.war_cards) + 1


@dataclass(frozen=True, slots=True)
class View:
    """One observation in whole numbers. Other players are listed from one's left."""

    tied_rank: int
    """The rank that started this war; 0 outside a war."""
    laid: int
    """One's own face-down cards, and so the slots to choose from."""
    cards: int
    """One's own cards, those on the table included."""
    opponent_cards: tuple[int, ...]
    face_up: int
    """One's own face-up rank; 0 for none."""
    opponent_face_up: tuple[int, ...]
    opponent_fighting: tuple[bool, ...]
    pot: int
    """All the cards on the table."""
    depth: int
    """1 in a war, 2 in a double war, and so on."""
    took_last_pot: bool
    won_last_war: bool
    lost_last_war: bool
    expected: tuple[float, ...] | None = None
    """At the level `memory`: a card counter's estimate of the rank in each slot."""
    peek: tuple[int, ...] | None = None
    """At the level `peek`: the rank in each slot."""

    @classmethod
    def decode(
        cls, observation: NDArray[np.float32], rules: Rules, level: ObservationLevel = "table"
    ) -> "View":
        """Read one observation that was made under these rules, at this level."""
        seats_end = len(_PER_SEAT) * rules.players
        slots_start = seats_end + len(_PER_TABLE)
        size = slots_start + (0 if level == "table" else rules.war_cards)
        if np.shape(observation) != (size,):
            raise InputError(
                f"a {level} observation under these rules has shape ({size},), "
                f"not {np.shape(observation)}"
            )
        values = np.asarray(observation).tolist()
        dealt, top = rules.cards_dealt, rules.top_rank
        cards = [round(share * dealt) for share in values[0:seats_end:4]]
        face_up = [round(rank * top) for rank in values[2:seats_end:4]]
        pot, depth, laid_share, won, lost = values[seats_end:slots_start]
        laid = round(laid_share * rules.war_cards)
        slots = [rank * top for rank in values[slots_start : slots_start + laid]]
        return cls(
            tied_rank=max(face_up) if depth else 0,
            laid=laid,
            cards=cards[0],
            opponent_cards=tuple(cards[1:]),
            face_up=face_up[0],
            opponent_face_up=tuple(face_up[1:]),
            opponent_fighting=tuple(map(bool, values[5:seats_end:4])),
            pot=round(pot * dealt),
            depth=round(depth * full_depth(rules)),
            took_last_pot=bool(values[3]),
            won_last_war=bool(won),
            lost_last_war=bool(lost),
            expected=tuple(round(rank, 4) for rank in slots) if level == "memory" else None,
            peek=tuple(map(round, slots)) if level == "peek" else None,
        )
