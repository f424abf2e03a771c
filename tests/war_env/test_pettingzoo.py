import copy
import itertools
import pickle
import random
import warnings
from collections import Counter
from functools import partial

import numpy as np
import pettingzoo
import pytest

from helpers import named, same
from war_env import Rules, war_v0
from war_env.rules import CHOICES, PRESETS

with warnings.catch_warnings(action="ignore"):  # Its examples use its own deprecated names.
    from pettingzoo import test as checks
    from pettingzoo.test import state_test

ONE_WAR = [[9, 2, 3, 4, 14, 6], [9, 5, 5, 5, 5, 7]]


def everyone(env, action=0):
    return dict.fromkeys(env.agents, action)


def play_on(env):
    steps = []
    while env.agents:
        steps.append(env.step(everyone(env, len(steps) % env.rules.war_cards)))
    return steps


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("preset", PRESETS)
def test_pettingzoos_own_checks_pass_without_warnings(preset, players):
    aec, parallel = (
        partial(make, preset, players=players) for make in (war_v0.env, war_v0.parallel_env)
    )
    checks.api_test(aec())
    checks.api_test(war_v0.raw_env(preset, players=players, step_unit="flip", reward_type="cards"))
    checks.parallel_api_test(parallel())
    checks.seed_test(aec)
    checks.parallel_seed_test(parallel)
    state_test(aec(), parallel())
    checks.render_test(aec)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_both_envs_are_in_the_registry():
    assert pettingzoo.make("parallel", "war_env/war-v0", players=3).max_num_agents == 3
    assert isinstance(pettingzoo.make("aec", "war_env/war-v0").unwrapped, war_v0.raw_env)


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("preset", PRESETS)
def test_step_unit_level_and_rendering_never_change_a_game(preset, players, capsys):
    def states(seed, step_unit, observation_level, render_mode):
        env = war_v0.parallel_env(
            preset,
            players=players,
            ranks=6,
            step_unit=step_unit,
            observation_level=observation_level,
            render_mode=render_mode,
            peek_rate=0.5,
        )
        _, infos = env.reset(seed)
        at_wars = []
        while env.agents:
            if any(info["in_war"] for info in infos.values()):
                at_wars.append(env.state())
                assert render_mode in (None, "human") or env.render() is not None
            *_, infos = env.step(everyone(env, infos["player_0"]["wars"] % env.rules.war_cards))
        return at_wars, env.state(), infos

    for seed in range(2):
        first = states(seed, "war", "table", None)
        for unit, level in itertools.product(["war", "flip"], ["table", "memory", "peek"]):
            assert same(first, states(seed, unit, level, None))
        for mode in ("ansi", "human", "rgb_array"):
            assert same(first, states(seed, "flip", "table", mode))


@pytest.mark.slow
@pytest.mark.parametrize("pickup", CHOICES["pickup"])
@pytest.mark.parametrize("war_flip", CHOICES["war_flip"])
def test_hidden_cards_never_show(war_flip, pickup):
    """Games with other cards and other shuffles look the same for as long as their flips do."""
    rng, compared, deepest, drawn = random.Random(1), 0, 0, Counter()
    rules = Rules(ranks=3, suits=4, war_cards=2, war_flip=war_flip, pickup=pickup, max_battles=14)
    for level in ("table", "memory"):
        env = war_v0.parallel_env(rules, observation_level=level, step_unit="flip")
        first_seen = {}
        for seed in range(300):
            unflipped = rng.choices([2, 3, 4], k=2)
            hands = [[3, unflipped[0], 4, 2, 2, 2, 4], [3, unflipped[1], 2, 4, 4, 4, 2]]
            env.reset(seed, {"hands": hands})
            history = ()
            while env.agents:
                shown = env.step(everyone(env, 1))
                game = env._episodes.snapshot()
                history += (tuple(seat.face_up and seat.face_up.rank for seat in game.seats),)
                hidden = [[card.rank for card in seat.laid] for seat in game.seats], game.piles
                other_hidden, other = first_seen.setdefault(history, (hidden, shown))
                assert same(shown, other)
                if other_hidden != hidden:
                    compared, deepest = compared + 1, max(deepest, len(history))

                env.render_mode = "rgb_array" if len(history) == 1 and seed < 30 else "ansi"
                # A rendering shows the suits of the face-up cards too.
                key = env.render_mode, history, tuple(seat.face_up for seat in game.seats)
                other_hidden, other = first_seen.setdefault(key, (hidden, frame := env.render()))
                assert same(frame, other)
                drawn[env.render_mode] += other_hidden != hidden
    assert compared > 1000
    assert drawn["ansi"] > 500
    assert drawn["rgb_array"] > 10
    assert deepest > 7  # Past the first pass through the hands, so won cards have come round.


def test_peek_does_show_hidden_cards():
    env = war_v0.parallel_env("ordered", observation_level="peek")
    seen, _ = env.reset(options={"hands": ONE_WAR})
    assert seen["player_0"][-4:] * 14 == pytest.approx([2, 3, 4, 14])


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_peek_rate_is_the_share_of_wars_in_which_ranks_show(rate):
    env = war_v0.parallel_env(observation_level="peek", peek_rate=rate)
    shown = []
    for seed in range(300):
        env.reset(seed)
        shown += [[seen[-4] > 0 for seen in step[0].values()] for step in play_on(env)[:-1]]
    assert np.mean(shown) == pytest.approx(rate, abs=0.02 if 0 < rate < 1 else 0)
    assert np.all(shown, axis=1).mean() == pytest.approx(rate**2, abs=0.02)


def test_a_later_player_cannot_see_an_earlier_choice():
    def second_players_view(choice):
        env = war_v0.env("ordered", players=3, observation_level="peek", render_mode="ansi")
        env.reset(seed=1)
        env.step(choice)
        return (
            env.last(),
            env.infos,
            env.rewards,
            env.state(),
            env.render(),
            [env.observe(a) for a in env.agents],
        )

    assert all(same(second_players_view(0), second_players_view(choice)) for choice in (1, 2, 3))


def test_the_aec_env_plays_the_parallel_envs_game():
    aec, parallel = (
        make(players=3, reward_type="cards") for make in (war_v0.env, war_v0.parallel_env)
    )
    aec.reset(seed=4)
    parallel.reset(seed=4)
    for number, step in enumerate(play_on(parallel)):
        for _ in range(3):
            aec.step(number % 4)
        assert same(aec.last(), [part["player_0"] for part in step])


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_on_identically(clone):
    env = war_v0.parallel_env(players=3, observation_level="memory", reward_type="cards")
    env.reset()
    env.step(everyone(env))
    twin = clone(env)
    assert same(
        [play_on(env), env.reset(), play_on(env)], [play_on(twin), twin.reset(), play_on(twin)]
    )

    aec = war_v0.env("ordered", players=3, war_players="all")
    aec.reset(seed=2)
    aec.step(3)

    def rest(env):
        turns = []
        for _ in env.agent_iter():
            turns.append(env.last())
            env.step(None if turns[-1][2] or turns[-1][3] else 1)
        return turns

    assert same(rest(clone(aec)), rest(aec))


def test_copies_made_before_the_first_reset_play_different_games():
    env = war_v0.parallel_env()
    states = []
    for twin in (pickle.loads(pickle.dumps(env)), env):
        twin.reset()
        states.append(twin.state())
    assert not same(*states)


@pytest.mark.parametrize("step_unit", ["war", "flip"])
def test_rewards_sum_to_zero_and_count_from_the_deal(step_unit):
    for reward_type, winner, loser in (("win", 1, -1 / 3), ("cards", 3 / 4, -1 / 4)):
        env = war_v0.parallel_env(players=4, reward_type=reward_type, step_unit=step_unit)
        env.reset(seed=1)
        steps = play_on(env)
        rewards = np.array([list(step[1].values()) for step in steps])
        expected = [
            winner if seat == steps[-1][4]["player_0"]["winner"] else loser for seat in range(4)
        ]
        assert rewards.sum(axis=0) == pytest.approx(expected)
        assert np.abs(rewards.sum(axis=1)).max() < 1e-12
        assert all(len(step[0]) == 4 for step in steps)  # Eliminated players stay.


def test_a_game_without_a_war_ends_at_its_first_step():
    env = war_v0.parallel_env(reward_type="cards")
    _, infos = env.reset(options={"hands": [[14], [2, 3, 4]]})
    assert env.agents
    assert (infos["player_0"]["winner"], infos["player_0"]["in_war"]) == (-1, False)
    env.reset(options={"hands": [[14, 13, 12], [2]]})
    _, rewards, terminated, truncated, infos = env.step({})
    assert rewards == {"player_0": 0.25, "player_1": -0.25}
    assert (terminated["player_1"], truncated["player_1"], infos["player_1"]["winner"]) == (
        True,
        False,
        0,
    )
    assert env.step({}) == ({}, {}, {}, {}, {})


@pytest.mark.parametrize(
    ("keywords", "hands", "ends"),
    [
        ({}, [[5], [5]], (True, False)),
        ({"max_battles": 1}, [[5, 2], [4, 2]], (False, True)),
        ({"max_cycles": 1, "step_unit": "flip"}, [[5, 2], [4, 2]], (False, True)),
    ],
)
def test_a_game_that_nobody_won_pays_nothing_and_ends_for_all_at_once(keywords, hands, ends):
    env = war_v0.parallel_env(**keywords)
    env.reset(options={"hands": hands})
    _, rewards, terminated, truncated, _ = env.step(everyone(env))
    assert not env.agents
    assert [set(part.values()) for part in (rewards, terminated, truncated)] == [
        {0},
        {ends[0]},
        {ends[1]},
    ]


@pytest.mark.parametrize(
    ("preset", "masks"),
    [("choose", [[1, 1, 1, 1], [1, 1, 0, 0], [1, 0, 0, 0]]), ("declare", [[1, 0, 0, 0]] * 3)],
)
def test_the_mask_marks_the_distinct_choices(preset, masks):
    env = war_v0.parallel_env(preset, players=3)
    _, infos = env.reset(options={"hands": [[9, 2, 3, 4, 5], [9, 6, 7], [2, 8]]})
    assert [info["action_mask"].tolist() for info in infos.values()] == masks
    assert [info["in_war"] for info in infos.values()] == [True, True, False]
    assert infos["player_0"]["action_mask"].dtype == np.int8
    assert list(infos["player_2"]) == ["action_mask", "in_war", "seat", "battles", "wars", "winner"]


@pytest.mark.parametrize(("action", "won", "lost"), [(3, 1, 0), (0, 0, 1), (2, 0, 0)])
def test_the_observation_tells_how_the_last_war_went(action, won, lost):
    env = war_v0.parallel_env("ordered", step_unit="flip")
    env.reset(options={"hands": [[9, 2, 3, 5, 14, 6], ONE_WAR[1]]})
    env.step({})
    observations, *_ = env.step(everyone(env, action))
    mine, theirs = (named(env, seen) for seen in observations.values())
    assert (mine["won_last_war"], mine["lost_last_war"]) == (won, lost)
    assert (theirs["won_last_war"], theirs["lost_last_war"]) == (lost, won)


def test_returned_arrays_are_never_overwritten():
    env = war_v0.parallel_env()
    first = env.reset(seed=1)
    kept = copy.deepcopy(first)
    play_on(env)
    env.reset()
    assert same(first, kept)


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ({"player_0": 1, "player_1": 4}, "player_1's action must be a slot.* 0 to 3, not 4"),
        ({"player_0": -1, "player_1": 0}, "player_0's action .* not -1"),
        ({"player_0": 1.0, "player_1": 0}, "player_0's action .* not 1.0"),
        ({"player_0": 1}, "player_1 is fighting this war, but its action is missing"),
        ({"player_0": 1, "player_1": 1, "player1": 1}, "no player is named 'player1'"),
        ([1, 1], "actions must be a dict"),
    ],
)
def test_a_bad_step_names_the_cause_and_changes_nothing(actions, message):
    env, twin = war_v0.parallel_env(), war_v0.parallel_env()
    env.reset(seed=1)
    twin.reset(seed=1)
    with pytest.raises((TypeError, ValueError), match=message):
        env.step(actions)
    with pytest.raises(ValueError, match="from 1 to 14, not 15"):
        env.reset(seed=2, options={"hands": [[15], [2]]})
    assert same([play_on(env), env.reset()], [play_on(twin), twin.reset()])


def test_the_aec_env_checks_each_action_as_it_is_given():
    env = war_v0.env()
    env.reset(options={"hands": ONE_WAR})
    for action in (4, None):
        with pytest.raises(ValueError, match="player_0"):
            env.step(action)
    env.step(np.array(2))
    assert env.agent_selection == "player_1"


def test_calls_before_reset_say_so():
    for call in (war_v0.parallel_env().step, war_v0.raw_env().step, war_v0.env().step):
        with pytest.raises((RuntimeError, AssertionError), match="reset"):
            call({})
    with pytest.raises(AttributeError, match="before reset"):
        war_v0.env().last()
