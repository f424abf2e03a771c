"""The rules of a game, as data. docs/rules.md says what each field means."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from types import MappingProxyType
from typing import Any, Literal, get_args

from war_env.support.checks import InputError, known_keywords, one_of, whole_number

Deal = Literal["even", "all"]
WarFlip = Literal["mixed", "in_order", "last"]
Pickup = Literal["shuffled", "winner_first", "winner_last", "seat_order", "high_first", "reshuffle"]
ShortWar = Literal["last_card", "lose", "draw"]
WarPlayers = Literal["tied", "all"]

MAX_PLAYERS = 8
MAX_CARDS = 128
MAX_WAR_CARDS = 8
MAX_RANK = 63
MAX_SUITS = 8

LIMITS = MappingProxyType(
    {
        "players": (2, MAX_PLAYERS),
        "ranks": (2, 52),
        "suits": (1, MAX_SUITS),
        "jokers": (0, 4),
        "war_cards": (1, MAX_WAR_CARDS),
        "max_battles": (1, 10_000_000),
    }
)
CHOICES: Mapping[str, tuple[str, ...]] = MappingProxyType(
    {
        "deal": get_args(Deal),
        "war_flip": get_args(WarFlip),
        "pickup": get_args(Pickup),
        "short_war": get_args(ShortWar),
        "war_players": get_args(WarPlayers),
    }
)
PRESETS: Mapping[str, Mapping[str, Any]] = MappingProxyType(
    {
        "choose": {},
        "declare": {"war_flip": "last", "deal": "all"},
        "ordered": {"war_flip": "in_order", "pickup": "winner_first"},
        "pagat": {"war_flip": "last", "war_cards": 2, "short_war": "lose", "war_players": "all"},
    }
)


@dataclass(frozen=True, kw_only=True)
class Rules:
    """One version of War. The defaults are the preset "choose".

    Attributes:
        players: 2 to 8.
        ranks: The ranks in the deck, 2 to 52. They are numbered from 2, so an ace is 14.
        suits: The copies of each rank, 1 to 8.
        jokers: 0 to 4. They rank one above the top rank.
        deal: "even" sets leftover cards aside, and "all" deals every card.
        war_cards: The cards that a fighter lays face down in a war, 1 to 8.
        war_flip: "mixed" shuffles the laid cards before the choice. Under "in_order" they lie as
            drawn. "last" flips the last one, whatever the action.
        pickup: The order in which won cards go under the pile: "shuffled", "winner_first",
            "winner_last", "seat_order", "high_first" or "reshuffle".
        short_war: What a fighter with too few cards does: "last_card", "lose" or "draw".
        war_players: Who fights a war: those "tied" for highest, or "all".
        max_battles: A game that would need more battles is unfinished.
    """

    players: int = 2
    ranks: int = 13
    suits: int = 4
    jokers: int = 0
    deal: Deal = "even"
    war_cards: int = 4
    war_flip: WarFlip = "mixed"
    pickup: Pickup = "shuffled"
    short_war: ShortWar = "last_card"
    war_players: WarPlayers = "tied"
    max_battles: int = 10_000

    def __post_init__(self) -> None:
        for name, (low, high) in LIMITS.items():
            object.__setattr__(self, name, whole_number(name, getattr(self, name), low, high))
        for name, choices in CHOICES.items():
            object.__setattr__(self, name, one_of(name, getattr(self, name), choices))
        deck = (
            f"ranks={self.ranks}, suits={self.suits} and jokers={self.jokers} "
            f"make a deck of {self.deck_size} cards"
        )
        if self.deck_size > MAX_CARDS:
            raise InputError(f"{deck}; the most is {MAX_CARDS}")
        if self.deck_size < self.players:
            raise InputError(f"{deck}, too few for {self.players} players")

    @classmethod
    def preset(cls, name: str, **overrides: Any) -> "Rules":
        """The preset `name`, "choose", "declare", "ordered" or "pagat", with any `overrides`."""
        known_keywords(overrides, FIELDS)
        return cls(**{**PRESETS[one_of("rules", name, PRESETS)], **overrides})

    @property
    def deck_size(self) -> int:
        """The cards in the deck, jokers included."""
        return self.ranks * self.suits + self.jokers

    @property
    def cards_dealt(self) -> int:
        """The cards in play: the deck, less any that an even deal sets aside."""
        return self.deck_size - (self.deck_size % self.players if self.deal == "even" else 0)

    @property
    def top_rank(self) -> int:
        """The highest rank in the deck: 14 for aces, 15 with jokers."""
        return self.ranks + 1 + (self.jokers > 0)

    @property
    def has_choice(self) -> bool:
        """Whether a fighter chooses between cards at all."""
        return self.war_flip != "last" and self.war_cards > 1


FIELDS = tuple(field.name for field in fields(Rules))


def as_rules(rules: Rules | str | Mapping[str, Any], **overrides: Any) -> Rules:
    """Convert a `Rules`, a preset's name or a dict of fields to `Rules`, with any `overrides`."""
    if isinstance(rules, Rules):
        known_keywords(overrides, FIELDS)
        return replace(rules, **overrides) if overrides else rules
    if isinstance(rules, str):
        return Rules.preset(rules, **overrides)
    if isinstance(rules, Mapping):
        return Rules.preset("choose", **{**rules, **overrides})
    raise TypeError(f"rules must be a Rules or one of {', '.join(PRESETS)}, not {rules!r}")


def describe_rules(rules: Rules) -> str:
    """The nearest preset, and how the rules differ from it: `declare, players=3`."""
    preset, changes = _nearest_preset(rules)
    return ", ".join([preset, *(f"{name}={value}" for name, value in changes.items())])


def rule_flags(rules: Rules) -> str:
    """The flags that give a command these rules: `--rules declare --players 3`."""
    preset, changes = _nearest_preset(rules)
    flags = {"rules": preset, **changes}
    return " ".join(f"--{name.replace('_', '-')} {value}" for name, value in flags.items())


def _nearest_preset(rules: Rules) -> tuple[str, dict[str, Any]]:
    def changes(name: str) -> dict[str, Any]:
        preset = Rules.preset(name)
        values = ((field, getattr(rules, field)) for field in FIELDS)
        return {field: value for field, value in values if value != getattr(preset, field)}

    nearest = min(PRESETS, key=lambda name: len(changes(name)))
    return nearest, changes(nearest)
