"""The commands for one game at a time."""

import contextlib
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from war_agents import make_agent
from war_env.agent import agent_name
from war_env.rules import MAX_PLAYERS
from war_env.support.checks import InputError, whole_number
from war_env.support.seeds import as_seed
from war_experiments.cli import options
from war_experiments.cli.hands_flag import rules_and_hands
from war_experiments.cli.options import RuleFlags
from war_experiments.cli.terminal import (
    print_to_stderr,
    save_then_print,
    show,
    stdout_to_stderr,
    with_stdout_redirected,
)
from war_experiments.output.json_object import json_text


def watch(
    flags: RuleFlags,
    agents: Annotated[
        list[str] | None,
        typer.Argument(help="The agent in each seat; random fills the rest.", show_default=False),
    ] = None,
    hands: options.HandsFile = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a replay: a .gif or an .html.")
    ] = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Narrate one game between any agents."""
    from war_experiments.teaching.one_game.narration import narrate
    from war_experiments.teaching.one_game.replays import check_replay_path, save_replay
    from war_experiments.teaching.one_game.watching import Recording

    rules, given, people = rules_and_hands(flags, hands, max(len(agents or ()), 2))
    if save:
        check_replay_path(save)
    target = save and save.absolute()  # An agent may change the working folder.
    with stdout_to_stderr():
        recording = Recording(rules, agents or (), seed, given, people)
        if save:
            recording.play_all()

    def write(path: Path) -> None:
        save_replay(recording, path)
        print_to_stderr(f"wrote {save}")

    with save_then_print(partial(write, target) if target else None):
        if not json:
            return show(with_stdout_redirected(narrate(recording)))
        with stdout_to_stderr():
            end = vars(recording.end) | {"piles": recording.end.piles}
        keys = {key: end[key] for key in ("result", "winner", "battles", "wars", "piles")}
        more = {"hands": recording.deal.piles, **keys, "period": recording.period}
        print(json_text(rules, recording.seed, **more))


def play(
    flags: RuleFlags,
    opponent: Annotated[str, typer.Argument(help="The agent in every other seat.")] = "random",
    humans: Annotated[int, typer.Option(help="The people who share this keyboard.")] = 1,
    hands: options.HandsFile = None,
    delay: Annotated[float, typer.Option(min=0, max=2, help="Seconds for a plain battle.")] = 0.04,
    hide_luck: Annotated[
        bool, typer.Option("--hide-luck", help="Do not compare the wars won with what luck gives.")
    ] = False,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Play in the terminal, against an agent or each other."""
    from war_experiments.teaching.one_game.keyboard import keyboard
    from war_experiments.teaching.one_game.narration import short_name
    from war_experiments.teaching.one_game.playing import Participant, Session

    whole_number("--humans", humans, 1, MAX_PLAYERS)
    rules, given, _ = rules_and_hands(flags, hands, max(humans, 2))
    if humans > rules.players:
        raise InputError(f"there are {humans} humans for {rules.players} players")
    with stdout_to_stderr() if json else contextlib.nullcontext(), keyboard() as next_key:
        seed = as_seed(seed)
        agent, others = make_agent(opponent, seed=seed), rules.players - humans
        people = [Participant("You" if humans == 1 else f"Human {n + 1}") for n in range(humans)]
        names = [agent_name(agent) + (f" {n + 1}" if others > 1 else "") for n in range(others)]
        everyone = [*people, *(Participant(short_name(name), agent) for name in names)]
        pause = delay if sys.stdout.isatty() else 0
        evening = Session(rules, everyone, seed, show, next_key, pause, not hide_luck)
        evening.play(given)
    if json:
        games = [
            {"seats": seats, "result": end.result, "winner": end.winner, "battles": end.battles}
            for end, seats in evening.finished
        ]
        records = [
            {"name": p.name, "wars": len(p.chances), "won": p.wars_won, "chance": sum(p.chances)}
            for p in people
        ]
        print(json_text(rules, evening.seed, games=games, records=records))
