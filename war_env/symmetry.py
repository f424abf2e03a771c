"""Checking, at each war of random games on the real engine, that no choice could matter.

For each fighter, the engine lays the cards again on `k!` evenly spaced random draws. The war
passes if no observation changes with the draw, and every slot leads to the same distribution of
next positions. docs/proof.md says what follows from that.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from war_env.engine.compiler.interpreter import stop_interpreting
from war_env.engine.record import RANK_SHIFT
from war_env.episodes import Episodes, Step
from war_env.kernels.for_symmetry import Cause, Notes, check_wars
from war_env.observations import OBSERVATION_LEVELS, observation_names
from war_env.rendering.text import rank_name, table_text
from war_env.rules import MAX_WAR_CARDS, Rules
from war_env.settings import Settings
from war_env.support.seeds import deal_stream
from war_env.support.threads import Heartbeat, never_cancel


@dataclass(frozen=True)
class CheckResult:
    """The result of checking some games."""

    counts: Counter[str]
    """Keyed by the field names of `war_experiments.Proof`."""
    example: tuple[str, ...] = ()
    """The first war that failed, as lines of text."""

    def __add__(self, other: "CheckResult") -> "CheckResult":
        return CheckResult(self.counts + other.counts, self.example or other.example)


def draws_for(rules: Rules, cards: int) -> int:
    return math.factorial(cards) if rules.war_flip == "mixed" else 1


def check_games(
    settings: Settings,
    seed: int,
    games: range,
    heartbeat: Heartbeat = never_cancel,
) -> CheckResult:
    """Check the games with these numbers under `seed`."""
    stop_interpreting()  # The wars must be laid by the fast paths, as they are in a duel.
    checker = _WarChecker(settings, len(games))
    episodes, rules, records = checker.episodes, settings.rules, checker.episodes.records
    rows, step = _deal(episodes, seed, games)
    draws = np.array([0] + [draws_for(rules, n) for n in range(1, rules.war_cards + 1)])
    found, failed = CheckResult(Counter()), np.zeros(len(games), np.bool_)
    while len(rows):
        wars = rows[records["game"]["depth"][rows] > 0]
        causes = checker.check(wars, rules.players, heartbeat)
        laid = records["game"]["laid_count"][wars, : rules.players]
        ranks = records["game"]["laid"][wars, : rules.players] >> RANK_SHIFT
        differing = (ranks != ranks[..., :1]) & (np.arange(MAX_WAR_CARDS) < laid[..., None])
        found.counts.update(
            positions=len(laid),
            fighters=int(np.count_nonzero(laid)),
            flips=int(draws[laid].sum()) * rules.war_cards,
            failures=int(np.count_nonzero(causes)),
            with_different_ranks=int(differing.any(axis=2).sum()),
        )
        failed[wars] |= causes.any(axis=1)
        if causes.any() and not found.example:
            place, seat = np.argwhere(causes)[0].tolist()
            found = CheckResult(found.counts, checker.explain(int(wars[place]), seat))
        rows = _play_to_next_war(episodes, rows, step)
    found.counts.update(games=len(games), failed_games=int(failed.sum()))
    return found


def mean_wars(rules: Rules, seed: int, games: int) -> float:
    """The same as `simulate(...).wars.mean()`, without compiling `simulate`'s kernel."""
    episodes = Episodes(Settings(rules), games, roles=1)
    rows, step = _deal(episodes, seed, range(games))
    while len(rows):
        rows = _play_to_next_war(episodes, rows, step)
    return float(episodes.records["game"]["wars"].mean())


def _deal(episodes: Episodes, seed: int, games: range) -> tuple[NDArray[np.int64], Step]:
    """Deal the games with these numbers. Return their rows, and arrays for their steps."""
    rows, step = episodes.all_rows[: len(games)], episodes.new_step()
    episodes.seed(rows, [deal_stream(seed)] * len(games))
    episodes.records["deals"][rows] = games
    episodes.deal(rows, step)
    return rows, step


def _play_to_next_war(episodes: Episodes, rows: NDArray[np.int64], step: Step) -> NDArray[np.int64]:
    """Flip at random. Return the rows whose games go on."""
    episodes.advance(rows, np.zeros((len(episodes.records), 0), np.int64), step)
    live: NDArray[np.bool_] = episodes.records["live"][rows]
    return rows[live]


class _WarChecker:
    """The episodes, plus a scratch episode and scratch arrays for the kernel."""

    def __init__(self, settings: Settings, games: int) -> None:
        self.episodes = Episodes(settings, games + 1, roles=1)
        self._rules = rules = settings.rules
        self._level = OBSERVATION_LEVELS.index(settings.observation_level)
        # Checking `peek` also checks `memory`, which needs the card counter.
        self.episodes.records["counting"] = self._level > 0
        self._shape = self._level + 1, rules.players, len(settings.observation_names)
        self._notes = Notes(
            np.zeros((2, rules.war_cards), np.uint16),
            np.zeros((3, math.prod(self._shape)), np.float32),
            np.zeros((rules.war_cards, draws_for(rules, rules.war_cards)), np.uint8),
            np.zeros(rules.war_cards, np.uint64),
        )

    def check(self, rows: NDArray[np.int64], seats: int, heartbeat: Heartbeat) -> NDArray[np.int8]:
        """[rows, seats]: the `Cause` of each fighter's failure."""
        records, remaining = self.episodes.records, rows
        words = records.view(np.uint64).reshape(len(records), -1)
        causes = np.zeros((len(records), seats), np.int8)
        while len(remaining):
            heartbeat()
            done = check_wars(records, words, remaining, seats, self._level, causes, self._notes)
            remaining = remaining[done:]
        return causes[rows]

    def explain(self, row: int, seat: int) -> tuple[str, ...]:
        """A failed war, card by card."""
        cause = self.check(np.array([row], np.int64), seat + 1, never_cancel)[0, seat]
        game, rules, name = self.episodes.snapshot(row), self._rules, f"player_{seat}"
        laid = [card.rank for card in game.seats[seat].laid]
        draws = draws_for(rules, len(laid))

        def cards(ranks: list[int]) -> str:
            return " ".join(rank_name(rank, rules) for rank in ranks[: len(laid)])

        lines = [
            *table_text(game, rules).splitlines(),
            f"{name}'s face-down cards are {cards(laid)}.",
        ]
        if cause == Cause.SEEN:
            seen = self._notes.seen[:2].reshape(2, *self._shape)
            level, other, place = np.argwhere(seen[0] != seen[1])[0].tolist()
            entry = observation_names(rules, OBSERVATION_LEVELS[level])[place]
            lines.append(
                f"What player_{other} sees at {OBSERVATION_LEVELS[level]} gives them away:"
            )
            for order, observed in zip(self._notes.orders >> RANK_SHIFT, seen, strict=True):
                value = observed[level, other, place]
                lines.append(f"  laid as {cards(order.tolist())}, {entry} is {value:.4f}")
        elif cause == Cause.SLOTS:
            again = f"Laid again on {draws:,} evenly spaced draws, the" if draws > 1 else "The"
            lines.append(f"{again} slots lead to different positions:")
            for slot, flipped in enumerate(self._notes.flipped[:, :draws].tolist()):
                shown = []
                for rank, times in sorted(Counter(flipped).items()):
                    share = f" ({times:,} of {draws:,})" if draws > 1 else ""
                    shown.append(rank_name(rank, rules) + share)
                lines.append(f"  slot {slot} flips {', '.join(shown)}")
        elif cause == Cause.NOT_AS_PLAYED:
            lines.append("Laying them again on the game's own draw does not give that order.")
        else:
            lines.append("Laying or flipping them changes more than the table.")
        return tuple(lines)
