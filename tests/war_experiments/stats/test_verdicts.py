"""A verdict says no more than was shown."""

import dataclasses
import functools
import random

import numpy as np
import pytest

from helpers import Recorder
from war_env import Rules
from war_experiments import DuelResult, across_seeds, duel, no_edge, tournament
from war_experiments.duels.long_runs.old_formats import as_format_1
from war_experiments.duels.plan import Plan
from war_experiments.stats.tally import Tally


def result(low, high, unfinished=0, **more):
    figures = {"score": (low + high) / 2, "low": low, "high": high, "unfinished": unfinished}
    named = {"agent": "a", "opponent": "b", "seed": 1, "rules": Rules(), "margin": 0.005}
    return DuelResult(games=10_000, **figures, **named | more)


@pytest.mark.parametrize(
    ("low", "high", "unfinished", "verdict"),
    [
        (0.498, 0.502, 59, "no_edge"),
        (0.498, 0.502, 61, "undecided"),
        (0.496, 0.501, 21, "undecided"),
        (0.501, 0.503, 100, "better"),
    ],
)
def test_no_edge_must_hold_with_unfinished_games_all_lost_and_all_won(
    low, high, unfinished, verdict
):
    found = result(low, high, unfinished)
    assert (found.verdict, found.games_to_settle) == (verdict, None)
    assert ("unfinished" in str(found)) == (verdict == "undecided")


def test_a_few_unfinished_games_ask_for_more_games_than_none():
    assert result(0.4, 0.6, 50).games_to_settle > 3 * result(0.4, 0.6).games_to_settle


@pytest.mark.filterwarnings("ignore:.*were unfinished")
@pytest.mark.parametrize("until_decided", [False, True])
def test_where_unfinished_games_prevent_a_verdict_the_conclusion_says_so(until_decided):
    rules = Rules.preset("ordered", max_battles=20)
    found = no_edge(rules, seed=1, margin=0.02, until_decided=until_decided)
    assert "no_edge" not in {row.verdict for row in found.rows}
    assert max(row.games for row in found.rows) < 40_000
    text = " ".join(found.conclusion())
    assert "no edge" not in text
    assert "would settle" not in text
    assert "of the games were unfinished after 20 battles" in text


def test_an_edge_within_the_margin_is_called_real():
    found = result(0.501, 0.504)
    assert (found.verdict, found.words()) == ("no_edge", "real edge, below 0.5 points")
    assert "the edge is real, and below the margin" in str(found)
    assert result(0.499, 0.504).caveats() == []


class Drawing:
    """Draws a random slot: once for all its games, or for each game."""

    observation_level, step_unit = "table", "war"

    def __init__(self, draw, for_each_game=False):
        self.draw, self.for_each_game = draw, for_each_game

    def start(self, rules, num_games, rng):
        slots = np.full(num_games, self.draw(rng))

        def act(observations, game_ids, first):
            if self.for_each_game:
                slots[game_ids[first]] = rng.integers(4, size=first.sum())
            return slots[game_ids]

        return act


def from_rng(rng):
    return rng.integers(4)


@pytest.fixture(scope="module")
def truth():
    """The mean of the four slots' scores under `ordered`."""
    return np.mean(
        [duel(f"slot{slot}", "random", "ordered", 50_000, slot).score for slot in range(4)]
    )


class OwnGenerator(Drawing):
    def __init__(self):
        self.rng, self.for_each_game = np.random.default_rng(1), False

    def draw(self, rng):
        return self.rng.integers(4)


class AtItsFirstAct(Recorder):
    def start(self, rules, num_games, rng):
        slot = functools.cache(lambda: rng.integers(4))
        return lambda observations, game_ids, first: np.full(len(game_ids), slot())


def from_elsewhere():
    elsewhere = random.Random(1)
    return Drawing(lambda rng: elsewhere.randrange(4))


@pytest.mark.parametrize(
    "make", [lambda: Drawing(from_rng), OwnGenerator, AtItsFirstAct, from_elsewhere]
)
def test_a_slot_drawn_once_for_a_start_gets_an_interval_that_holds(truth, make):
    for seed in range(2):
        found = duel(make(), "random", "ordered", 20_000, seed, workers=1)
        assert found.low < truth < found.high
        assert (found.dependent, found.verdict, found.games_to_settle) == (True, "undecided", None)
        assert "drawn once in start()" in str(found)


def test_chunks_that_differ_are_noticed_however_the_agent_comes_to_differ():
    class ByItsChunk(Recorder):
        """No trial start shows that it varies."""

        def start(self, rules, num_games, rng):
            slot = next(slots) if num_games > 1000 else 0
            return lambda observations, game_ids, first: np.full(len(game_ids), slot)

    slots = iter([2, 3])
    found = duel(ByItsChunk(), "random", "ordered", 100_000, 1, workers=1)
    assert found.dependent
    assert found.high - found.low > 0.5


@pytest.mark.parametrize(("rules", "for_each_game"), [("choose", False), ("ordered", True)])
def test_a_draw_in_start_that_does_not_correlate_scores_costs_nothing(rules, for_each_game):
    found = duel(Drawing(from_rng, for_each_game), "random", rules, 20_000, 1)
    assert not found.dependent
    assert found.high - found.low < 0.02


def test_independent_matches_are_not_taken_for_dependent_ones():
    rng = np.random.default_rng(1)
    for score, size in ((0.5, 1), (0.5, 30), (0.988, 30), (0.7, 500)):
        for _ in range(50):
            points = 2 * rng.binomial(2, score, (64, size)).astype(np.uint8)
            parts = (Tally.of(2, range(size), match, 0) for match in points)
            assert not sum(parts, Tally.empty(2)).dependent


def test_across_seeds_limits_its_claim_to_the_trained_models():
    alike = [result(0.499, 0.501, seed=seed) for seed in range(3)]
    assert "these 3 models: up to 63% of other trainings could differ" in str(across_seeds(alike))
    for change in ({"opponent": "counter"}, {"peek_rate": 0.5}):
        with pytest.raises(ValueError, match=f"same {next(iter(change))}"):
            across_seeds([*alike, dataclasses.replace(alike[0], **change)])


@pytest.mark.slow
@pytest.mark.parametrize(("against", "margin"), [("random", 0.005), (None, 0.005), ("random", 0.4)])
def test_until_decided_ranks_agents_apart_that_are_far_apart(against, margin):
    agents = ["tie_rank", "counter", "slot3"]
    played = tournament(
        agents, against, "ordered", 100_000, seed=1, margin=margin, until_decided=True
    )
    assert [(one.agent, one.rank) for one in played.standings] == [
        ("counter", 1),
        ("tie_rank", 2),
        ("slot3", 3),
    ]


def test_each_row_has_a_separate_seed_that_repeats_it():
    rows = tournament(["slot0"] * 5, "random", games=2000, seed=1).rows()
    assert len({row["score"] for row in rows}) > 3
    assert rows[0]["score"] == duel("slot0", games=2000, seed=rows[0]["duel_seed"]).score
    scores = {row.agent: row.score for row in no_edge(Rules(ranks=5), 20_000, seed=1).rows}
    assert scores["counter"] != scores["slot0"]


def test_the_bet_tuned_to_the_margin_settles_a_tenth_of_a_point_sooner_than_equal_weights():
    """1.6 million deals with a fair score, and the largest variance that equal agents can have."""
    counts = Tally.empty(2).counts
    counts[20, ::2] = 400_000, 800_000, 400_000
    plan, tally = Plan.make("choose", None, 1, 0.001, 1, True, 11), Tally(counts).as_one_match()
    assert plan.may_stop(tally)
    assert not as_format_1(plan).may_stop(tally)
