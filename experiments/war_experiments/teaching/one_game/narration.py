"""A game in words and coloured cards, for a terminal of 80 columns."""

import itertools
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from war_env import Rules
from war_env.rendering.scene import why_no_war
from war_env.rendering.text import (
    SUIT_SYMBOLS,
    card_name,
    count_of,
    headline,
    is_red,
    rank_name,
)
from war_env.rules import describe_rules
from war_env.snapshot import Card, SeatSnapshot, Snapshot
from war_experiments.output.names import shorten_names
from war_experiments.teaching.one_game.watching import LONGEST_NAME, Recording


def short_name(name: str) -> str:
    return shorten_names([name], LONGEST_NAME)[0]


def card_text(card: Card, rules: Rules) -> Text:
    return Text(card_name(card, rules, SUIT_SYMBOLS), "bold red" if is_red(card) else "bold")


def battle_cry(rules: Rules) -> str | None:
    """A word for each card laid, where three go down and the fourth goes up."""
    return "I de-clare War!" if rules.war_flip == "last" and rules.war_cards == 4 else None


def flip_line(game: Snapshot, rules: Rules, names: Sequence[str], was_war: bool) -> Text:
    """The battle's number, the face-up cards in seat order, and the outcome."""
    line = Text(f"{'war' if was_war else game.battles:>5} ", "")
    width = 6 if rules.jokers and rules.players < 7 else 4
    for seat in game.seats:
        card = card_text(seat.face_up, rules) if seat.face_up else Text("-", "dim")
        line += Text(" " * max(width - len(card), 1)) + card
    line.append("  ").append(f"{headline(game, names):32}", "bold yellow" if game.depth else "")
    piles = " ".join(f"{len(seat.pile):2}" for seat in game.seats)
    return line.append(f" {piles}", "dim") if len(line) + len(piles) < 79 else line


def card_row(name: str, seat: SeatSnapshot, rules: Rules, numbered: bool) -> list[Text]:
    """A fighter's face-up card and laid cards, in boxes three lines high."""
    up = card_text(seat.face_up, rules) if seat.face_up else Text()
    up.align("center", max(len(up), 3))
    backs = [f"░{slot + 1 if numbered else '░'}░" for slot in range(len(seat.laid))]
    faces = [up, *(Text(back, "blue") for back in backs)]
    top, bottom = (
        Text(" " * (LONGEST_NAME + 3) + " ".join(f"{a}{'─' * len(face)}{b}" for face in faces))
        for a, b in ("┌┐", "└┘")
    )
    boxes = Text(" ").join(Text.assemble("│", face, "│") for face in faces)
    lines = [top, Text(" " * (LONGEST_NAME + 2 - cell_len(name)) + f"{name} ") + boxes, bottom]
    if numbered:  # Keys count from 1, and code from 0.
        slots = "".join(f"{slot:^6}" for slot in range(len(backs)))
        lines.append(Text(f"{'in code, slot':>{LONGEST_NAME + 5 + len(up)}} {slots}", "dim"))
    return lines


def hands_lines(
    hands: Sequence[Sequence[int]], rules: Rules, names: Sequence[str]
) -> Iterator[str]:
    for name, hand in zip(names, hands, strict=True):
        yield f"{name}: {' '.join(rank_name(rank, rules) for rank in hand)}"


def ending(recording: Recording) -> str:
    end, names = recording.end, recording.names
    totals = f"{count_of(end.battles, 'battle')} and {count_of(end.wars, 'war')}"
    if recording.period is None:
        return f"{headline(end, names)} after {totals}."
    at = recording.last.battles
    earlier = f"after battle {at - recording.period:,}" if at > recording.period else "at the deal"
    return (
        f"After battle {at:,} the cards lie as they did {earlier}. No chance is involved, so the "
        f"game repeats for ever, with a period of {count_of(recording.period, 'battle')}. "
        f"It counts as unfinished after {totals}."
    )


def narrate(recording: Recording) -> Iterator[Text | str]:
    rules, names, frames = recording.rules, recording.names, recording.frames
    players = ", ".join(recording.agents)
    yield f"War under {describe_rules(rules)}, seed {recording.seed}. The players are {players}."
    yield "The hands, top card first:"
    yield from hands_lines(recording.deal.piles, rules, names)
    yield ""
    for before, game in itertools.pairwise(frames):
        yield flip_line(game, rules, names, was_war=before.depth > 0)
        if note := why_no_war(game, names):
            yield note
        if game.depth and (cry := battle_cry(rules)):
            yield Text(f"{'':8}{cry}", "yellow")
    yield ""
    yield ending(recording)
