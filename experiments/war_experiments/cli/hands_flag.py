"""`--hands FILE`, and the rules that go with it."""

import dataclasses
from pathlib import Path

from war_env import HandsError, Rules
from war_env.hands.lines import MAX_BYTES
from war_env.hands.reading import read_hands
from war_env.rules import LIMITS, MAX_CARDS
from war_env.support.checks import InputError
from war_experiments.cli.options import RuleFlags
from war_experiments.cli.terminal import print_to_stderr


def rules_and_hands(
    flags: RuleFlags, file: Path | None, players: int = 2
) -> tuple[Rules, list[list[int]] | None, list[str]]:
    """The rules, the hands, and the names that the file gives them.

    Without `--players`, the hands set the number of players; without hands, `players` does.
    """
    if file is None:
        return flags.rules(players=players), None, []
    with file.open("rb") as opened:
        content = opened.read(MAX_BYTES + 1)
    try:
        hands, names = read_hands(
            content,
            flags.overrides.get("players"),
            lambda line, skipped: print_to_stderr(f"{file}, line {line}: {skipped}"),
        )
    except HandsError as error:
        raise InputError(f"{file}, {str(error).replace('but players', 'but --players')}") from None
    rules, highest = flags.rules(players=len(hands)), max(map(max, hands))
    if highest <= rules.top_rank or flags.overrides.keys() & {"ranks", "jokers"}:
        return rules, hands, names
    # The deck is not dealt, but it names the cards and scales what agents see.
    if highest == rules.top_rank + 1:
        return dataclasses.replace(rules, jokers=1), hands, names
    ranks = min(highest - 1, LIMITS["ranks"][1])
    suits = min(rules.suits, MAX_CARDS // ranks)
    return dataclasses.replace(rules, ranks=ranks, suits=suits), hands, names
