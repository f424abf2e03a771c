import math
import random
from collections import Counter

import numpy as np
import pytest
from scipy.stats import chisquare

from helpers import REFERENCE, same
from war_env import BatchEnv, Rules, play_game, simulate, war_v0

GAMES = 400_000


def assert_uniform(counts, cases):
    assert len(counts) == cases
    assert chisquare(list(counts.values())).pvalue > 1e-4


@pytest.mark.slow
@pytest.mark.parametrize("known", REFERENCE["lengths"], ids=lambda k: f"{k['preset']}{k['rules']}")
def test_reference_lengths_are_reproduced(known):
    games = simulate(Rules.preset(known["preset"], **known["rules"]), GAMES, seed=1)
    four_errors = 4 * math.sqrt(1 / GAMES + 1 / known["games"])
    share = known["player_0_wins"]
    assert abs(games.battles.mean() - known["battles"]) < four_errors * known["battles_sd"]
    assert abs(games.wars.mean() - known["wars"]) < four_errors * known["wars_sd"]
    assert abs((games.winner == 0).mean() - share) < four_errors * math.sqrt(share * (1 - share))


def test_the_published_means_are_reproduced():
    (known,) = REFERENCE["published"]
    games = simulate(known["preset"], known["games"], seed=1)
    for name in ("battles", "wars"):
        values = getattr(games, name)
        assert abs(values.mean() - known[name]) < 4 * values.std() * math.sqrt(2 / len(values))


def test_workers_do_not_change_the_games_and_seeds_do():
    one, three = (simulate(games=30_000, seed=5, workers=workers) for workers in (1, 3))
    assert same(vars(one), vars(three))
    assert not np.array_equal(one.battles[1:], simulate(games=30_000, seed=6).battles[:-1])
    assert one.battles[0] == play_game(seed=5).battles


def test_long_games_are_played_across_several_calls():
    rules = Rules(pickup="seat_order", max_battles=3_000_000)
    games = simulate(rules, 5, seed=1, hands=[[14, 2], [2, 14]])
    assert games.battles.tolist() == [3_000_000] * 5
    assert games.unfinished.all()
    assert (games.winner == -1).all()


def test_no_global_random_state_is_touched():
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    simulate(games=10)
    war_v0.parallel_env().reset()
    assert same(before, (random.getstate(), np.random.get_state()))  # noqa: NPY002


def test_every_deal_of_a_small_deck_is_equally_likely():
    batch = BatchEnv(24_000, ranks=5, suits=1, deal="all", step_unit="flip")
    batch.reset(seed=1)
    piles = batch._episodes.records["game"]["pile"]
    assert_uniform(Counter(map(bytes, np.hstack([piles[:, 0, :3], piles[:, 1, :2]]))), 120)


def test_every_card_of_the_largest_deck_is_equally_likely_in_every_place():
    batch = BatchEnv(10_000, ranks=32, step_unit="flip")
    batch.reset(seed=1)
    cards = batch._episodes.records["game"]["pile"][:, :2, :64].reshape(-1, 128) & 127
    counts = np.array([np.bincount(place, minlength=128) for place in cards.T])
    # Rows and columns have fixed sums, which scales the statistic by 128 / 127.
    statistic = ((counts - counts.mean()) ** 2).sum() / counts.mean() * 127 / 128
    assert abs(statistic - 127**2) < 4 * math.sqrt(2) * 127


def test_each_players_laid_cards_are_mixed_uniformly_and_independently():
    batch = BatchEnv(24_000, observation_level="peek")
    seen, _ = batch.reset(seed=1, options={"hands": [[9, 2, 3, 4, 5]] * 2})
    assert_uniform(Counter(map(bytes, np.ascontiguousarray(seen[:, :, -4:]))), 24 * 24)


@pytest.mark.parametrize("pickup", ["shuffled", "reshuffle"])
def test_won_cards_are_shuffled_uniformly(pickup):
    hands = [[9], [3, 2, 2, 2], [4], [5]]
    rules = Rules(players=4, pickup=pickup, max_battles=1 if pickup == "shuffled" else 2)
    counts = Counter()
    for seed in range(2400):
        pile = play_game(rules, seed, hands).piles[0]
        counts[tuple(pile[:3])] += 1
    assert_uniform(counts, 24)


def test_the_coins_of_plain_battles_are_fair_and_independent():
    hands = [[14] * 6, [2] * 7]
    piles = (play_game(Rules(max_battles=6), seed, hands).piles[0] for seed in range(3200))
    assert_uniform(Counter(map(tuple, piles)), 2**6)
