"""People at the keyboard, against agents or each other."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from rich.text import Text

from war_agents.baselines import none_if_random
from war_env import Agent, Rules
from war_env.game import SingleGame
from war_env.hands.packing import Hands
from war_env.rendering.text import count_of, does, headline
from war_env.rules import describe_rules
from war_env.snapshot import Snapshot
from war_env.support.seeds import derive
from war_experiments.teaching.one_game.narration import (
    battle_cry,
    card_row,
    card_text,
    flip_line,
    hands_lines,
)


@dataclass(eq=False)
class Participant:
    """A person or an agent. Seats may change between games."""

    name: str
    agent: Agent | None = None
    wars_won: int = 0
    chances: list[float] = field(default_factory=list)
    """1 / fighters for each finished war. A double war counts once."""

    def record(self, beside_luck: bool = True) -> str:
        """Wars won, beside the mean and the central 95% range under pure chance."""
        if not self.chances:
            return f"{self.name} fought no wars."
        won = f"{self.name} won {self.wars_won} of {count_of(len(self.chances), 'war')}."
        if not beside_luck:
            return won
        distribution = np.ones(1)
        for chance in self.chances:
            distribution = np.convolve(distribution, [1 - chance, chance])
        low, high = np.searchsorted(np.cumsum(distribution), [0.025, 0.975])
        return (
            f"{won} Chance gives {sum(self.chances):.1f}, and anything from {low} to {high} "
            "is ordinary luck."
        )


@dataclass
class Session:
    """Games and rematches, until someone quits or the input ends."""

    rules: Rules
    participants: Sequence[Participant]
    seed: int
    show: Callable[[Iterable[Text | str]], None]
    next_key: Callable[[], str]
    delay: float
    beside_luck: bool = True
    finished: list[tuple[Snapshot, list[str]]] = field(default_factory=list)
    """Each game's end, with the names in its seats."""
    _in_game: bool = False

    def play(self, hands: Hands | None = None) -> None:
        seated = list(self.participants)
        self.show([f"War under {describe_rules(self.rules)}, seed {self.seed}. Press q to quit."])
        try:
            while True:
                loser = self._play_game(seated, None if self.finished else hands)
                self._show_records()
                if self._ask("Play a rematch? (y/n)", "yn") == "n":
                    return
                # The dealer has the last seat, and the first card goes to the dealer's left.
                dealer = 0 if loser is None else loser
                seated = seated[dealer + 1 :] + seated[: dealer + 1]
                reason = "Nobody lost" if loser is None else f"{seated[-1].name} lost"
                deals = does(seated[-1].name, "deal").replace("You deal", "you deal")
                self.show(["", f"{reason}, so {deals} the rematch."])
        except (EOFError, KeyboardInterrupt) as stop:
            if self._in_game:
                self.show(["", "The game was left unfinished."])
                self._show_records()
            if isinstance(stop, KeyboardInterrupt):
                raise

    def _play_game(self, seated: list[Participant], hands: Hands | None) -> int | None:
        """Play one game, and return the seat that ran out of cards first."""
        rules, names = self.rules, [player.name for player in seated]
        seed = derive(self.seed, "rematch", len(self.finished)) if self.finished else self.seed
        table = SingleGame(rules, [none_if_random(player.agent) for player in seated], seed, hands)
        game, loser = table.snapshot(), None
        self._in_game = True
        if hands:
            self.show(["The hands, top card first:", *hands_lines(hands, rules, names)])
        self.show([f"Each line is a battle. The cards, from the left: {', '.join(names)}.", ""])
        humans = [seat for seat, player in enumerate(seated) if player.agent is None]
        fighters: list[int] = []
        while game.result == "playing":
            before = game
            people = [seat for seat in humans if game.seats[seat].laid]
            choices = self._ask_for_slots(game, names, people) if people else {}
            table.flip(choices)
            game = table.snapshot()
            self.show([flip_line(game, rules, names, was_war=before.depth > 0)])
            self._show_hindsight(before, game, names, choices)

            if game.depth == 1 and not before.depth:
                fighters = [seat for seat, cards in enumerate(game.seats) if cards.fighting]
            if not game.depth:
                if game.result != "draw":
                    for seat in fighters:
                        seated[seat].chances.append(1 / len(fighters))
                        seated[seat].wars_won += game.taker == seat
                fighters = []
                out = [seat for seat, cards in enumerate(game.seats) if not cards.pile]
                if loser is None and out:
                    loser = out[0]
            if any(game.seats[seat].pile for seat in humans):
                time.sleep(self.delay * (20 if people else 1))
        self._in_game = False
        self.finished.append((game, names))
        self.show(["", f"{headline(game, names)} after {count_of(game.battles, 'battle')}."])
        return loser

    def _ask_for_slots(
        self, game: Snapshot, names: Sequence[str], people: list[int]
    ) -> dict[int, int]:
        """Show the face-down cards, and get each person's slot."""
        rules = self.rules
        if cry := battle_cry(rules):
            self.show([Text(f"  {cry}", "bold yellow")])
        for seat, cards in enumerate(game.seats):
            if cards.laid:
                self.show(card_row(names[seat], cards, rules, rules.has_choice and seat in people))
        if not rules.has_choice:
            self.show(["Nobody chooses under these rules. Press any key to flip."])
            if self.next_key().lower() == "q":
                raise EOFError
            return {}
        choices = {}
        for seat in people:
            keys = "12345678"[: len(game.seats[seat].laid)]
            whose = "Your" if names[seat] == "You" else f"{names[seat]}, your"
            choices[seat] = keys.index(self._ask(f"{whose} choice? ({_key_range(keys)})", keys))
        return choices

    def _show_hindsight(
        self, before: Snapshot, after: Snapshot, names: Sequence[str], choices: dict[int, int]
    ) -> None:
        """Show the laid cards, unless they are unmixed and could help a card counter later."""
        if self.rules.war_flip != "mixed" and after.result == "playing":
            return
        for seat, chosen in choices.items():
            cards = [
                Text(f"  {slot + 1}:{'[' if slot == chosen else ' '}")
                + card_text(card, self.rules)
                + Text("]" if slot == chosen else "")
                for slot, card in enumerate(before.seats[seat].laid)
            ]
            if len(cards) > 1:
                whose = "your" if names[seat] == "You" else f"{names[seat]}'s"
                self.show([Text(f"  In hindsight, {whose} cards were:", "dim"), Text().join(cards)])

    def _ask(self, question: str, keys: str) -> str:
        self.show([Text(question, "bold")])
        while (key := self.next_key().lower()) not in tuple(keys):
            if key == "q":
                raise EOFError
            if not key.isspace():
                self.show([f"Press {_key_range(keys)}, or q to quit."])
        return key

    def _show_records(self) -> None:
        humans = [player for player in self.participants if player.agent is None]
        self.show(player.record(self.beside_luck) for player in humans)


def _key_range(keys: str) -> str:
    return " or ".join(keys) if len(keys) <= 2 else f"{keys[0]} to {keys[-1]}"
