import dataclasses

import numpy as np
import pytest

from war_env import BatchEnv, Rules, play_game, simulate, war_v0
from war_env.engine import record
from war_env.rules import CHOICES, describe_rules, rule_flags


def test_presets_differ_from_the_defaults_as_documented():
    assert Rules.preset("choose") == Rules()
    assert Rules.preset("declare", players=3) == Rules(war_flip="last", deal="all", players=3)
    assert Rules.preset("ordered") == Rules(war_flip="in_order", pickup="winner_first")
    assert Rules.preset("pagat") == Rules(
        war_flip="last", war_cards=2, short_war="lose", war_players="all"
    )


def test_rules_are_frozen_and_hold_plain_ints():
    rules = Rules(players=np.int64(3))
    assert type(rules.players) is int
    with pytest.raises(dataclasses.FrozenInstanceError):
        rules.players = 4


def test_the_engine_numbers_each_choice_as_the_rules_list_it():
    for name, codes in (
        ("war_flip", record.Flip),
        ("pickup", record.Pickup),
        ("short_war", record.ShortWar),
    ):
        assert tuple(code.name.lower() for code in sorted(codes)) == CHOICES[name]


def test_rules_are_described_by_the_nearest_preset():
    assert describe_rules(Rules.preset("ordered", ranks=4)) == "ordered, ranks=4"


def test_rules_are_spelt_as_the_flags_that_give_them():
    rules = Rules.preset("ordered", players=3, war_cards=2)
    assert rule_flags(rules) == "--rules ordered --players 3 --war-cards 2"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"players": 1}, "players must be a whole number from 2 to 8, not 1"),
        ({"players": 2.0}, "players must be a whole number"),
        ({"jokers": True}, "jokers must be a whole number"),
        ({"war_cards": np.array([1, 2])}, "war_cards must be a whole number"),
        ({"max_battles": 10**7 + 1}, "max_battles .* to 10,000,000"),
        ({"ranks": 52}, "deck of 208 cards; the most is 128"),
        ({"ranks": 2, "suits": 1, "players": 3}, "too few for 3 players"),
        ({"pickup": "shufled"}, "pickup must be one of .* 'shufled' .did you mean 'shuffled'"),
        ({"war_flip": None}, "war_flip must be one of mixed, in_order, last"),
    ],
)
def test_impossible_rules_are_refused_by_name(fields, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Rules(**fields)


@pytest.mark.parametrize("make", [war_v0.parallel_env, war_v0.env, lambda **k: BatchEnv(2, **k)])
@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"playrs": 3}, "unexpected keyword argument 'playrs' .did you mean 'players'"),
        ({"rules": "chose"}, "rules must be one of choose, declare, ordered, pagat"),
        ({"rules": 2}, "rules must be a Rules"),
        ({"observation_level": "all"}, "observation_level must be one of table, memory, peek"),
        ({"step_unit": "battle"}, "step_unit must be one of war, flip"),
        ({"reward_type": 1}, "reward_type must be one of win, cards"),
        ({"render_mode": "png"}, "render_mode must be one of"),
        ({"peek_rate": float("nan")}, "peek_rate must be a number from 0 to 1"),
    ],
)
def test_bad_keywords_are_refused_by_name(make, keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make(**keywords)


@pytest.mark.parametrize(
    ("hands", "message"),
    [
        ([[2]], "1 hands, but the rules have players=2"),
        ([[2], []], r"hands\[1\] is empty"),
        ([[2], [64]], r"rank in hands\[1\] .* from 1 to 63, not 64"),
        ([[0], [2]], r"rank in hands\[0\]"),
        ([["A"], [2]], "not 'A'"),
        ([[2.5], [2]], "not 2.5"),
        ([[2] * 128, [2]], "129 cards; the most is 128"),
        ("A 2 / K 3", "a list of ranks for each player"),
        ([2, 3], "a list of ranks for each player"),
    ],
)
def test_bad_hands_are_refused_by_name(hands, message):
    with pytest.raises((TypeError, ValueError), match=message):
        play_game(hands=hands)


@pytest.mark.parametrize("seed", [-1, 1.5, "1"])
def test_bad_seeds_are_refused(seed):
    with pytest.raises((TypeError, ValueError), match="seed must be a whole number of 0 or more"):
        simulate(games=1, seed=seed)


@pytest.mark.parametrize("make", [lambda: BatchEnv(10**12), lambda: simulate(games=10**14)])
def test_what_would_not_fit_in_memory_is_refused_with_the_limit(make):
    with pytest.raises(ValueError, match=r"too large for memory: the limit here is [\d,]+"):
        make()
