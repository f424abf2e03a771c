import math
import tracemalloc

import numpy as np
import pytest

from helpers import REFERENCE, Recorder
from war_env import AgentError, Rules
from war_experiments import duel
from war_experiments.evidence.totals import summarize


@pytest.mark.slow
@pytest.mark.parametrize("known", REFERENCE["scores_against_random"], ids=str)
def test_reference_scores_are_reproduced(known):
    games, score = 400_000, known["score"]
    result = duel(
        known["agent"], "random", Rules.preset(known["preset"], **known["rules"]), games, 1
    )
    assert abs(result.score - score) < 4 * math.sqrt(
        score * (1 - score) * (1 / games + 1 / known["games"])
    )


@pytest.mark.parametrize("until_decided", [False, True])
def test_workers_do_not_change_the_figures(until_decided):
    one, three = (
        duel("lucky", games=140_000, seed=1, workers=n, margin=0.01, until_decided=until_decided)
        for n in (1, 3)
    )
    assert one == three
    assert one.verdict == "no_edge"
    assert (one.games < 140_000) == until_decided


@pytest.mark.parametrize("players", [2, 3, 5])
def test_each_deal_is_played_from_every_seat(players):
    """Without chance after the deal, each seat's win or draw comes to the agent exactly once."""
    rules = Rules.preset("declare", players=players, pickup="winner_first", short_war="draw")
    result = duel("slot0", "slot1", rules, games=1001, seed=1)
    assert result.score == 1 / players
    assert result.games == players * math.ceil(1001 / players)
    assert result.low < result.score < result.high


def test_chance_after_the_deal_differs_between_seats():
    assert len({duel("slot0", "slot0", games=200, seed=seed).score for seed in range(5)}) > 2


def test_step_units_and_levels_can_meet_and_change_no_game():
    def score(mine, theirs):
        return duel(Recorder(*mine), Recorder(*theirs), "ordered", 300, 1, workers=1).score

    plain = ("table", "war")
    sides = [(plain, plain), (("memory", "flip"), ("peek", "war")), (plain, ("table", "flip"))]
    assert len({score(*pair) for pair in sides}) == 1


@pytest.mark.parametrize("step_unit", ["war", "flip"])
def test_an_agent_is_told_of_each_games_first_step(step_unit):
    agent = Recorder("memory", step_unit)
    duel(agent, games=3000, seed=1, workers=1, rules=Rules(ranks=3))
    assert sum(first.sum() for *_, first in agent.calls) == 3000
    assert all(len(set(ids.tolist())) == len(ids) == len(seen) for seen, ids, _ in agent.calls)
    assert not any(
        np.shares_memory(a[0], b[0]) for a, b in zip(agent.calls, agent.calls[1:], strict=False)
    )


def test_the_dial_plants_edges_of_growing_size():
    none, some, more = (
        duel("peek", games=100_000, seed=1, margin=0.01, peek_rate=r) for r in (0, 0.02, 0.1)
    )
    assert none.verdict == "no_edge"
    assert 0.51 < some.low < some.high < more.low < 0.65


def test_a_short_duel_is_undecided_and_the_games_it_asks_for_settle_it():
    short = duel("slot0", games=100, seed=1)
    assert short.verdict == "undecided"
    assert f"about {short.games_to_settle:,} games would settle it" in str(short)
    settled = duel("slot0", games=short.games_to_settle, seed=2)
    assert "no edge beyond ±0.5 points" in str(settled)


def test_a_large_edge_is_decided_at_the_first_look():
    result = duel("peek", seed=1, until_decided=True)
    assert (result.verdict, result.games) == ("better", 128)


def test_many_unfinished_games_are_counted_and_warned_of():
    with pytest.warns(UserWarning, match="100.0% of the games were unfinished.*hide an edge"):
        result = duel("peek", rules=Rules(max_battles=1), games=100, seed=1)
    assert (result.unfinished, result.score) == (100, 0.5)


def test_an_agents_error_comes_through_the_threads():
    with pytest.raises(AgentError, match="ZeroDivisionError"):
        duel("random", lambda view: 1 // 0, workers=2)


@pytest.mark.parametrize(
    "keywords",
    [
        {"games": 0},
        {"games": 1e6},
        {"margin": 0},
        {"margin": 0.5},
        {"workers": 0},
        {"peek_rate": 2},
    ],
)
def test_bad_arguments_are_refused_by_name(keywords):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(keywords))} must be"):
        duel("random", **keywords)


@pytest.mark.parametrize(
    "run",
    [
        lambda games: duel("slot0", rules=Rules(ranks=2), games=games, workers=1),
        lambda games: summarize(Rules(ranks=2), games, 1, workers=1),
    ],
)
def test_memory_does_not_grow_with_the_games(run):
    def peak(games):
        tracemalloc.start()
        run(games)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    run(10)
    # The lesser of two runs leaves out what the interpreter allocates once, such as a grown table.
    assert min(peak(2_000_000), peak(2_000_000)) - peak(200_000) < 200_000
