import math
from functools import partial

import numpy as np
import pytest
from scipy.stats import binom

from war_env import Rules
from war_experiments import DuelResult, across_seeds
from war_experiments.stats.intervals import fixed_interval, sequential_interval
from war_experiments.stats.tally import Tally
from war_experiments.stats.verdicts import ALPHA, enough_deals, verdict_of


def tally(points, players=2):
    return Tally.of(players, range(len(points)), np.array(points, np.uint8), 0)


def draw(rng, score, deals, players=2):
    return players * rng.binomial(players, score, deals)


@pytest.mark.parametrize(
    "interval", [fixed_interval, sequential_interval, partial(sequential_interval, margin=0.1)]
)
@pytest.mark.parametrize(
    ("score", "deals"), [(0.5, 10), (0.988, 10), (0.988, 300), (0.02, 100), (0.7, 300)]
)
def test_intervals_cover_the_truth(interval, score, deals):
    rng = np.random.default_rng(1)
    bounds = np.array([interval(tally(draw(rng, score, deals))) for _ in range(500)])
    assert ((bounds[:, 0] <= score) & (score <= bounds[:, 1])).mean() >= 0.95


def test_the_sequential_interval_survives_a_look_after_every_deal():
    rng = np.random.default_rng(1)
    misses = 0
    for _ in range(100):
        points = draw(rng, 0.5, 400)
        # The interval can only miss where the mean strays, so only those looks are made.
        z = np.abs(np.cumsum(points / 4 - 0.5)) / np.sqrt(np.arange(1, 401) / 8)
        looks = (
            sequential_interval(tally(points[: stop + 1]), margin=0.05)
            for stop in np.flatnonzero(z > 1.9)
        )
        misses += any(not low <= 0.5 <= high for low, high in looks)
    assert misses <= 5


@pytest.mark.parametrize(("players", "score"), [(2, 0.5), (2, 0.988), (8, 0.125)])
def test_a_large_fixed_run_is_at_most_half_as_wide_again_as_the_normal_interval(players, score):
    counted = tally(draw(np.random.default_rng(1), score, 50_000, players), players)
    low, high = fixed_interval(counted)
    assert 1.3 < (high - low) / (2 * 1.96 * math.sqrt(counted.variance / 50_000)) < 1.5


@pytest.mark.parametrize("points", [[0], [4], [2] * 1000, [4] * 1000, [0] * 1000])
def test_an_interval_holds_the_score_and_never_has_zero_width(points):
    for interval in (fixed_interval, sequential_interval):
        low, high = interval(tally(points))
        assert 0 <= low <= points[0] / 4 <= high <= 1
        assert high - low > 1e-3


def test_tallies_of_separate_deals_add_up_to_the_whole():
    points = draw(np.random.default_rng(1), 0.5, 100).astype(np.uint8)
    parts = Tally.of(2, range(37, 100), points[37:], 1) + Tally.of(2, range(37), points[:37], 2)
    assert np.array_equal(parts.counts, tally(points).counts)
    assert (parts.deals, parts.unfinished, parts.mean) == (100, 3, points.mean() / 4)


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.496, 0.504, "no_edge"),
        (0.501, 0.504, "no_edge"),
        (0.501, 0.506, "better"),
        (0.4, 0.499, "worse"),
        (0.499, 0.506, "undecided"),
        (0.4, 0.6, "undecided"),
    ],
)
def test_the_verdict_is_the_first_that_holds(low, high, verdict):
    assert verdict_of(low, high, 0.5, 0.005) == verdict


@pytest.mark.parametrize("margin", [0.005, 0.05])
@pytest.mark.parametrize(("players", "rows"), [(2, 1), (2, 11), (2, 60), (4, 11), (8, 11)])
def test_the_default_length_gives_no_edge_even_to_a_one_in_a_thousand_table(players, rows, margin):
    deals, fair = enough_deals(players, margin, rows), 1 / players
    rng = np.random.default_rng(1)
    for tail in (0.0005 / rows, 1 - 0.0005 / rows):
        won = np.arange(deals * players) < binom.ppf(tail, deals * players, fair)
        points = players * rng.permutation(won).reshape(deals, players).sum(axis=1)
        assert (
            verdict_of(*fixed_interval(tally(points, players), ALPHA / rows), fair, margin)
            == "no_edge"
        )


def result(score, half=0.002, rules=None, seed=None):
    figures = {
        "score": score,
        "low": score - half,
        "high": score + half,
        "games": 100,
        "unfinished": 0,
    }
    return DuelResult(
        agent="a", opponent="b", seed=seed or score, rules=rules or Rules(), margin=0.005, **figures
    )


def test_across_seeds_counts_the_spread_between_trainings():
    spread = across_seeds([result(score) for score in (0.45, 0.5, 0.55, 0.6, 0.65)])
    assert (spread.score, spread.high - spread.score) == pytest.approx((0.55, 0.09816), abs=1e-5)
    assert (spread.verdict, spread.seeds, spread.games) == ("undecided", 5, 500)
    assert across_seeds([result(score) for score in (0.499, 0.5, 0.501)]).verdict == "no_edge"


def test_across_seeds_is_never_narrower_than_its_duels_allow():
    assert across_seeds([result(0.5, half=0.1, seed=1)] * 4).low == pytest.approx(0.4)
    alike = across_seeds([result(0.5, half=0.1, seed=seed) for seed in (1, 2, 3, 4)])
    assert (alike.low, alike.verdict) == (pytest.approx(0.45), "undecided")


def test_across_seeds_needs_several_results_under_one_set_of_rules():
    with pytest.raises(ValueError, match="2 or more trainings"):
        across_seeds([result(0.5)])
    with pytest.raises(ValueError, match="same rules"):
        across_seeds([result(0.5), result(0.5, rules=Rules(players=3))])
