"""From a tournament's duels to its ranks."""

import dataclasses
import math
import statistics
from collections.abc import Sequence

from war_experiments.duels.plan import Plan
from war_experiments.tournaments.entries import Entry
from war_experiments.tournaments.hand_ins.download import Download
from war_experiments.tournaments.referee import STOPPED, Referee
from war_experiments.tournaments.results import Standing, Tournament, scores_by_pair


def rank(
    entries: Sequence[Entry],
    downloads: Sequence[Download],
    plan: Plan,
    referee: Referee,
    against: str | None,
    finished: bool,
) -> Tournament:
    """The results so far. `finished` is False if the tournament was stopped."""
    pairings = referee.pairings()
    no_score = "no opponent left" if finished else STOPPED
    unranked = [_unranked(index, entry, referee) for index, entry in enumerate(entries)]
    scores = scores_by_pair(pairings, mirror=against is None and plan.rules.players == 2)
    if against is None:
        # Only means over the same opponents can be ranked, and a cheat must not lower a mark.
        working = {row.agent for row in unranked if finished and not row.error}
        honest = working - {row.agent for row in unranked if row.peeks}
        opponents = honest if len(honest) > 1 else working
        scores = {
            (agent, opponent): figures
            for (agent, opponent), figures in scores.items()
            if agent in working and opponent in opponents
        }
    scored = [_with_mean_score(row, scores, no_score) for row in unranked]
    standings = [dataclasses.replace(row, rank=_rank_of(row, scored)) for row in scored]
    standings.sort(key=lambda row: (row.rank or math.inf, -(row.score or 0)))
    if against is not None:
        order = [row.agent for row in standings]
        pairings = sorted(pairings, key=lambda pairing: order.index(pairing.agent))
    return Tournament(
        plan.rules,
        plan.seed,
        plan.margin,
        against,
        tuple(pairings),
        tuple(standings),
        plan.peek_rate,
        by_name=any(entry.is_student for entry in entries),
        downloads=tuple(downloads),
    )


def _unranked(index: int, entry: Entry, referee: Referee) -> Standing:
    info, failure = referee.infos[index], referee.failures.get(index)
    # A cell that is near its time limit may be stopped in one process and not in another.
    in_play = referee.tallies.usage_by_agent[index].passed_over
    only_in_play = sorted(in_play - set(info.cells.passed_over))
    return Standing(
        entry.label,
        info.observation_level,
        error=str(failure) if failure else None,
        name=entry.name,
        line=failure.line if failure else None,
        view=failure.view if failure else None,
        passed_over=(*info.cells.passed_over, *only_in_play),
        skipped_cells=info.cells.tagged,
        student_id=entry.student_id,
        remarks=entry.remarks,
        trace=failure.trace if failure else None,
    )


def _with_mean_score(
    row: Standing, scores: dict[tuple[str, str], tuple[float, float, float]], no_score: str
) -> Standing:
    duels = [figures for (agent, _), figures in scores.items() if agent == row.agent]
    if not duels:
        return dataclasses.replace(row, error=row.error or no_score)
    score, low, high = (statistics.fmean(column) for column in zip(*duels, strict=True))
    return dataclasses.replace(row, score=score, low=low, high=high)


def _rank_of(row: Standing, everyone: Sequence[Standing]) -> int | None:
    if row.high is None:
        return None
    lows = [(other.peeks, other.low) for other in everyone if other.low is not None]
    surely_better = sum(peeks == row.peeks and low > row.high for peeks, low in lows)
    honest_ones = sum(not peeks for peeks, _ in lows) if row.peeks else 0
    return 1 + honest_ones + surely_better
