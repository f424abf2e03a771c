"""Many agents: a round robin, or a leaderboard against one opponent."""

import contextlib
import dataclasses
import itertools
import math
import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from war_agents.loading import find_agent
from war_agents.user_code.limits import Limits
from war_env import ObservationLevel, Rules
from war_env.agent import agent_name
from war_env.observations import OBSERVATION_LEVELS
from war_env.rules import as_rules
from war_env.support.checks import InputError, above_zero, one_of, seconds
from war_experiments.defaults import DEFAULT_MARGIN, DEFAULT_MEMORY, DEFAULT_TIMEOUT
from war_experiments.duels.duel import AnyAgent, prepare_run
from war_experiments.duels.plan import Plan
from war_experiments.output.progress import Progress, no_progress
from war_experiments.tournaments.entries import OwnFiles, make_entries
from war_experiments.tournaments.hand_ins.download import Download
from war_experiments.tournaments.hand_ins.platforms import Layout
from war_experiments.tournaments.isolation import IsolatedLineup
from war_experiments.tournaments.referee import Referee
from war_experiments.tournaments.results import Tournament
from war_experiments.tournaments.standings import rank

# The widest interval at which `until_decided` stops. Scores twice this far apart rank differently.
_MAX_WIDTH = 0.04
# The default time limit for hand-ins: dozens of times what a small function takes.
_GAMES_PER_SECOND, _MIN_SECONDS = 2000, 60


class TournamentInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped a tournament. `finished` has the results; unfinished duels have an error."""

    def __init__(self, finished: Tournament) -> None:
        super().__init__()
        self.finished = finished


def tournament(
    agents: Iterable[AnyAgent | OwnFiles] | Mapping[str, AnyAgent],
    against: AnyAgent | None = None,
    rules: Rules | str = "choose",
    games: int | None = None,
    seed: int | None = None,
    margin: float = DEFAULT_MARGIN,
    workers: int | None = None,
    *,
    max_observation: ObservationLevel = "peek",
    timeout: float = DEFAULT_TIMEOUT,
    time_limit: float | None = None,
    peek_rate: float = 1.0,
    until_decided: bool = False,
    scheduler: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
    playing: Callable[[str], None] | None = None,
    layout: Layout | None = None,
    reading: Callable[[Download], None] | None = None,
    memory_limit: float = DEFAULT_MEMORY,
    in_place: bool = False,
) -> Tournament:
    """Duel every agent against every other, or each against one opponent.

    Each agent runs in a new process for every duel. An agent that fails gets an error, and the
    others go on.

    Args:
        agents: Agents, functions of a `View`, or names for `make_agent`, or folders or zips of
            hand-ins; or a dict from the names to show to agents.
        against: The common opponent; None plays a round robin.
        rules: A `Rules`, or a preset's name.
        games: The games of each duel, rounded up to whole deals. None plays enough for equal
            agents to get `no_edge`.
        seed: Makes the run repeatable. None uses the checkpoint's seed, or draws a new one.
        margin: The largest edge that counts as none; 0.005 is half a point.
        workers: Cores to play on; None for all.
        max_observation: Agents that see more than this level are barred.
        timeout: The seconds that an agent may take to load, to run a cell of a notebook, or to
            answer one call.
        time_limit: The seconds that an agent may think in one duel. None is no limit, but for
            hand-ins it is a second for every 2,000 games, and at least a minute.
        peek_rate: The chance, at each war, that a peek shows the ranks.
        until_decided: Stop a duel once it has a verdict, and an interval narrow enough to rank
            by. `games` is then the most to play.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        checkpoint: A file that keeps the run's progress, and that it resumes from.
        progress: Called now and then with the share of the work that is done.
        playing: Called with the agents' names before each duel.
        layout: How a download's files are named, as for `read_hand_ins`. None detects the layout.
        reading: Called with each `Download`, before any code runs.
        memory_limit: The gigabytes that one process of an agent may take.
        in_place: Run files that are given directly in the working folder, not in copies of it.
            They can then change your files, and each other's.
    """
    one_of("max_observation", max_observation, OBSERVATION_LEVELS)
    timeout = seconds("timeout", timeout)
    memory_limit = above_zero("memory_limit", memory_limit, "gigabytes")
    time_limit = None if time_limit is None else seconds("time_limit", time_limit)
    with tempfile.TemporaryDirectory(prefix="war-hand-ins-", ignore_cleanup_errors=True) as scratch:
        entries, downloads = make_entries(agents, layout, Path(scratch))
        if reading:
            for download in downloads:
                reading(download)
        if len(entries) < (2 if against is None else 1):
            raise InputError("a tournament needs two agents, or one and an opponent (--against)")
        command = "round robin" if against is None else "leaderboard"
        pairs = _pairs(len(entries), as_rules(rules).players, against is not None)
        plan = Plan.make(rules, games, seed, margin, peek_rate, until_decided, len(pairs), command)
        plan = dataclasses.replace(plan, max_width=_MAX_WIDTH)
        plan, start = prepare_run(plan, seed, workers, scheduler, checkpoint)
        if time_limit is None and any(entry.is_student for entry in entries):
            time_limit = max(_MIN_SECONDS, plan.deals * plan.rules.players // _GAMES_PER_SECOND)

        everyone = [entry.agent for entry in entries]
        labels = [entry.label for entry in entries]
        opponent = None
        if against is not None:
            everyone.append(find_agent(against))
            opponent = agent_name(everyone[-1])
            labels.append(opponent)
        limits = Limits(timeout, time_limit or math.inf, memory_limit)
        referee = Referee(labels, len(entries), pairs, limits)

        def announce(pair: tuple[int, int]) -> None:
            if playing:
                playing(" v ".join(entries[i].name for i in pair if i < len(entries)))

        try:
            with contextlib.closing(IsolatedLineup(everyone, limits, in_place)) as lineup:
                lineup.names = labels
                with start(lineup) as run:
                    referee.admit(run, max_observation)
                    referee.play(run, progress, announce)
        except KeyboardInterrupt:
            so_far = rank(entries, downloads, plan, referee, opponent, finished=False)
            raise TournamentInterrupted(so_far) from None
        return rank(entries, downloads, plan, referee, opponent, finished=True)


def _pairs(count: int, players: int, one_opponent: bool) -> list[tuple[int, int]]:
    if one_opponent:
        return [(index, count) for index in range(count)]
    if players == 2:
        return list(itertools.combinations(range(count), 2))
    # With more than two players, A among copies of B says nothing of B among copies of A.
    return list(itertools.permutations(range(count), 2))
