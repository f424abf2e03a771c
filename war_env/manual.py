"""The `help()` text that all environments share."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any, TypeVar

from war_env.rules import Rules
from war_env.settings import Keywords, Settings

Maker = TypeVar("Maker", bound=Callable[..., Any])

_KEYWORDS = """
rules: A `Rules`, or a preset's name: "choose", "declare", "ordered" or "pagat".
observation_level: "table" shows what lies face up. "memory" adds a card counter's estimate of
    each laid card. "peek" adds their true ranks, which is cheating.
step_unit: With "war" a step plays on to the next war, and with "flip" it is one flip.
reward_type: "win" or "cards"; see Rewards.
render_mode: None, "ansi" (text), "human" (prints the text) or "rgb_array" (a picture).
peek_rate: The chance, at each war, that a "peek" observation shows the ranks and not zeros.

Any field of `Rules` is a keyword too, and changes that rule:
"""

_THE_GAME = """
Action space:
    Discrete(war_cards): the slot, or place, of the face-down card to flip. Every action is legal.
    The action of a player who is not fighting is ignored.

Observation space:
    A float32 Box from 0 to 1, of 13 entries by default; `observation_names` names them.
    For each seat, starting with yours: its share of the cards, whether it fights, its face-up rank,
    and whether it took the last pot. Then the pot, the war's depth, your laid cards, and whether
    you won or lost your last war. "memory" and "peek" add an entry for each slot.

Rewards:
    "win": at the end, +1 for the winner and -1 / (players - 1) for each other player. If nobody
    won, 0 for all.
    "cards": at each step, the change in your share of the cards.

Episode end:
    A won or drawn game is terminated. A game that reaches `max_battles` is truncated.

Info:
    `action_mask` (the distinct choices), `in_war`, `seat`, `battles`, `wars` and `winner` (a
    seat, or -1).
"""


def with_manual(maker: Maker) -> Maker:
    """Add the shared keywords to the signature, and to a docstring that ends in `Args:`."""
    rules = textwrap.dedent(inspect.cleandoc(Rules.__doc__ or "").partition("Attributes:\n")[2])
    arguments = textwrap.indent(_KEYWORDS + rules, "    ")
    maker.__doc__ = f"{inspect.cleandoc(maker.__doc__ or '')}{arguments}\n{_THE_GAME}"

    function: Any = vars(maker).get("__init__", maker)
    signature, defaults = inspect.signature(function), vars(Settings()) | vars(Rules())
    *named, rest = signature.parameters.values()
    shared = (
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=defaults[name])
        for name in Keywords.__annotations__
    )
    function.__signature__ = signature.replace(parameters=[*named, *shared, rest])
    return maker
