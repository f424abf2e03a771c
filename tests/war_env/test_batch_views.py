"""A batch's views are those that `View.decode` makes one by one."""

import dataclasses
import pickle
import random

import numpy as np
import pytest

from helpers import random_hands, random_rules
from war_env import BatchEnv, Rules, View, batch_views
from war_env.batch_views import NO_SLOT, views_of


def assert_views_are_decoded(rules, level, seed, hands=None, games=24):
    env, rng = BatchEnv(games, rules, observation_level=level), np.random.default_rng(seed)
    observations, _ = env.reset(seed=seed, options={"hands": hands})
    for _ in range(6):
        rows = observations.reshape(games * rules.players, -1)
        last_slots = rng.integers(NO_SLOT, rules.war_cards, len(rows)).astype(np.int8)
        decoded = [
            View.decode(row, rules, level, None if slot == NO_SLOT else int(slot))
            for row, slot in zip(rows, last_slots, strict=True)
        ]
        for _ in ("made", "found again"):  # `repr` tells 1 from 1.0, True and NumPy's numbers.
            assert repr(views_of(rows, last_slots, rules, level)) == repr(decoded)
        observations = env.step(rng.integers(rules.war_cards, size=(games, rules.players)))[0]


@pytest.mark.parametrize("level", ["table", "memory", "peek"])
def test_any_rules_give_the_same_values_and_types(level):
    rng = random.Random(1)
    for seed in range(25):
        rules = random_rules(rng)
        hands = random_hands(rng, rules.players, rules.top_rank)
        assert_views_are_decoded(rules, level, seed, hands)


def test_views_that_share_a_place_in_the_cache_are_told_apart(monkeypatch):
    monkeypatch.setattr(batch_views, "_CACHE_SIZE", 101)
    monkeypatch.setattr(batch_views, "_cache_for", batch_views._cache_for.__wrapped__)
    cache = batch_views._cache_for(Rules())
    monkeypatch.setattr(batch_views, "_cache_for", lambda rules: cache)
    assert_views_are_decoded(Rules(), "table", 1, games=300)


def test_a_view_of_a_batch_is_frozen_and_can_be_pickled():
    rows = BatchEnv(20).reset(seed=1)[0][:, 0]
    view = views_of(rows, np.zeros(20, np.int8), Rules(), "table")[0]
    assert {type(view), type(pickle.loads(pickle.dumps(view)))} == {View}
    with pytest.raises(dataclasses.FrozenInstanceError):
        view.laid = 3
