"""The engine against the plain-Python rules. test_bounds.py runs this file with bounds checks."""

import json
import random
from collections import Counter

import numpy as np
import pytest

from helpers import DATA, Recorder, named, random_hands, random_rules
from plain_war import PlainWar, nth_bits
from war_env import BatchEnv, Rules, play_game, simulate, war_v0
from war_env.match import play_deals
from war_env.observations import full_depth
from war_env.rules import CHOICES
from war_env.support.seeds import deal_stream

CORNERS = json.loads((DATA / "corner_games.json").read_text())["cases"]


def plain_game(rules, seed, hands=None, number=0):
    return PlainWar(rules, nth_bits(int(deal_stream(seed)), number), hands)


@pytest.mark.parametrize("case", CORNERS, ids=lambda case: case["name"])
def test_corner_game(case):
    rules = Rules(**case["rules"])
    for game in (
        play_game(rules, hands=case["hands"]),
        PlainWar(rules, 0, case["hands"]).play_out(),
    ):
        assert {key: getattr(game, key) for key in case["expected"]} == case["expected"]


@pytest.mark.parametrize("pickup", CHOICES["pickup"])
def test_whole_games_match_the_plain_rules(pickup):
    rng, results = random.Random(pickup), Counter()
    for seed in range(600):
        rules = random_rules(rng, pickup=pickup)
        hands = random_hands(rng, rules.players, 63)
        game, plain = play_game(rules, seed, hands), plain_game(rules, seed, hands)
        cards = sorted(rank for pile in plain.piles for rank in pile)
        plain.play_out()
        assert vars(game) == {key: getattr(plain, key) for key in vars(game)}, (rules, seed, hands)
        assert sorted(rank for pile in game.piles for rank in pile) == cards
        results[game.result] += 1
    assert min(results[result] for result in ("win", "draw", "unfinished")) > 20


@pytest.mark.parametrize("preset", ["choose", "declare", "ordered", "pagat"])
def test_simulate_plays_the_plain_rules_game_after_game(preset):
    rules = Rules.preset(preset)
    games = simulate(rules, 60, seed=3)
    plain = [plain_game(rules, 3, number=number).play_out() for number in range(60)]
    assert games.battles.tolist() == [game.battles for game in plain]
    assert games.wars.tolist() == [game.wars for game in plain]
    assert games.winner.tolist() == [-1 if game.winner is None else game.winner for game in plain]


def test_long_runs_without_a_tie_match_the_plain_rules():
    for pickup in CHOICES["pickup"]:
        rules = Rules(ranks=52, suits=1, pickup=pickup, max_battles=3000)
        for seed in range(5):
            assert play_game(rules, seed).piles == plain_game(rules, seed).play_out().piles


def check_position(env, observations, plain, cards):
    rules, game = env.rules, env._episodes.snapshot()
    assert game.piles == plain.piles
    places = [place for seat in game.seats for place in (seat.pile, seat.stake, seat.laid)]
    assert sorted(card for place in places for card in place) == cards
    assert (game.battles, game.wars, game.result) == (plain.battles, plain.wars, plain.result)
    for seat, name in enumerate(env.possible_agents):
        laid, seen = plain.laid.get(seat, []), named(env, observations[name])
        assert [card.rank for card in game.seats[seat].laid] == [card.rank for card in laid]
        assert [c.rank for c in game.seats[seat].stake] == [c.rank for c in plain.stake(seat)]
        pot = len(plain.table) + sum(map(len, plain.laid.values()))
        wanted = {
            "pot": min(pot / rules.cards_dealt, 1),
            "depth": min(plain.depth / full_depth(rules), 1),
            "laid": len(laid) / rules.war_cards,
        }
        for turn in range(rules.players):
            other = (seat + turn) % rules.players
            wanted[f"cards_{turn}"] = min(plain.owned(other) / rules.cards_dealt, 1)
            wanted[f"fighting_{turn}"] = other in plain.laid
            wanted[f"face_up_{turn}"] = plain.face_up.get(other, 0) / rules.top_rank
            wanted[f"took_pot_{turn}"] = plain.taker == other
        for slot in range(rules.war_cards):
            card = laid[slot] if slot < len(laid) else None
            wanted[f"expected_{slot}"] = card.estimate / rules.top_rank if card else 0
            wanted[f"peek_{slot}"] = card.rank / rules.top_rank if card else 0
        wrong = {key for key in seen.keys() & wanted.keys() if abs(seen[key] - wanted[key]) > 1e-6}
        assert not wrong
        assert seen.keys() - wanted.keys() == {"won_last_war", "lost_last_war"}


@pytest.mark.parametrize("step_unit", ["war", "flip"])
@pytest.mark.parametrize("pickup", CHOICES["pickup"])
def test_every_step_matches_the_plain_rules_and_keeps_every_card(pickup, step_unit):
    rng = random.Random(pickup + step_unit)
    for seed in range(120 if step_unit == "war" else 40):
        rules = random_rules(rng, pickup=pickup)
        hands = random_hands(rng, rules.players, rules.top_rank)
        level = rng.choice(["table", "memory", "memory", "peek"])
        env = war_v0.parallel_env(rules, observation_level=level, step_unit=step_unit)
        observations, infos = env.reset(seed, {"hands": hands})
        plain = plain_game(rules, seed, hands)
        seats = env._episodes.snapshot().seats
        cards = sorted(card for seat in seats for card in seat.pile + seat.stake + seat.laid)
        while infos["player_0"]["wars"] and not plain.laid:
            plain.flip(None)
        check_position(env, observations, plain, cards)
        while env.agents:
            actions = [rng.randrange(rules.war_cards) for _ in env.agents]
            observations, *_ = env.step(dict(zip(env.agents, actions, strict=True)))
            plain.flip(actions)
            while step_unit == "war" and plain.result == "playing" and not plain.laid:
                plain.flip(None)
            check_position(env, observations, plain, cards)
        assert plain.result != "playing"


def test_batches_and_matches_stay_inside_their_arrays():
    rng = random.Random(1)
    for seed in range(60):
        rules = random_rules(rng)
        batch = BatchEnv(5, rules, observation_level="memory")
        batch.reset(seed)
        for _ in range(10):
            observations, *_ = batch.step(np.full((5, rules.players), rules.war_cards - 1))
            assert ((observations >= 0) & (observations <= 1)).all()
        sides = Recorder("memory", rng.choice(["war", "flip"])), Recorder("peek")
        points, _ = play_deals(*sides, rules, seed, range(7, 12))
        assert points.max() <= rules.players**2
