import math
import random

import numpy as np
import pytest
from scipy import sparse

from helpers import REFERENCE, random_rules
from war_env import Rules, simulate
from war_env.game import SingleGame
from war_env.rules import CHOICES
from war_experiments import solve
from war_experiments.evidence.solver.model import ENDS, TIE, Game, Model, build, start
from war_experiments.evidence.solver.values import best_and_worst


@pytest.mark.parametrize("known", REFERENCE["exact"], ids=lambda known: str(known["rules"]))
def test_exact_values_are_reproduced(known):
    solution = solve(Rules(**known["rules"]))
    assert (solution.best, solution.worst) == pytest.approx(
        (known["best"], known["worst"]), abs=1e-8
    )


def value_of_random_play(rules, hands):
    number, game = build(rules, [start(hands)]).number, Game(rules)
    entries = [
        (chance / len(choices), row, number[following])
        for state, row in number.items()
        for choices in [game.choices(state)]
        for outcomes in choices
        for following, chance in outcomes
    ]
    chances, *places = zip(*entries, strict=True)
    moves = sparse.csr_array((chances, places), shape=(len(number),) * 2)
    values = np.r_[1, 0, np.full(len(number) - 2, 0.5)]
    for _ in range(2000):
        values = moves @ values
    return values[number[start(hands)]]


@pytest.mark.slow
@pytest.mark.parametrize("pickup", CHOICES["pickup"])
def test_the_model_gives_the_engines_score_from_given_hands(pickup):
    rng, games = random.Random(pickup), 40_000
    for seed in range(25):
        rules = random_rules(
            rng, players=2, pickup=pickup, war_cards=rng.randint(1, 3), max_battles=600
        )
        cards, cut = rng.choices([2, 3, 4], k=7), rng.randint(2, 4)
        hands = [cards[:cut], cards[cut:]]
        scores = np.choose(simulate(rules, games, seed, hands=hands).winner + 1, [0.5, 1, 0])
        error = max(scores.std() / math.sqrt(games), 1e-5)
        assert abs(scores.mean() - value_of_random_play(rules, hands)) < 4 * error, (rules, hands)


def test_the_best_policy_scores_its_value_on_the_engine():
    rules, hands = (
        Rules.preset("ordered", war_cards=2, max_battles=300),
        [[3, 2, 5, 4], [3, 4, 2, 5]],
    )
    model, game = build(rules, [start(hands)]), Game(rules)
    best, _ = best_and_worst(model)

    def score(seed):
        sitting = SingleGame(rules, [None, None], seed, hands)
        while (now := sitting.snapshot()).result == "playing":
            piles, stakes = (
                [bytes(card.rank for card in cards(seat)) for seat in now.seats]
                for cards in (lambda seat: seat.laid + seat.pile, lambda seat: seat.stake)
            )
            choices = game.choices((TIE, *piles, b"", b"", *stakes)) if now.depth else [[]]
            worth = [sum(chance * best[model.number[s]] for s, chance in one) for one in choices]
            sitting.flip({0: int(np.argmax(worth))})
        return {0: 1, 1: 0, None: 0.5}[now.winner]

    value, scores = best[model.number[start(hands)]], [score(seed) for seed in range(1500)]
    assert abs(np.mean(scores) - value) < 4 * np.std(scores) / math.sqrt(1500)
    assert value > value_of_random_play(rules, hands) + 0.1


def test_waiting_in_a_cycle_is_worth_a_draw_and_no_more():
    """State 3 may wait, or gamble on a quick win against a slow loss. State 5 may wait or lose."""
    rows = [{0: 1}, {1: 1}, {2: 1}, {3: 1}, {0: 0.6, 4: 0.4}, {1: 1}, {5: 1}, {1: 1}]
    moves = sparse.csr_array([[row.get(column, 0.0) for column in range(6)] for row in rows])
    best, worst = best_and_worst(Model({}, np.array([0, 1, 2, 3, 5, 6]), moves))
    assert best[len(ENDS) :] == pytest.approx([0.6, 0, 0.5])
    assert worst[len(ENDS) :] == pytest.approx([0.5, 0, 0])


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (Rules(), "limit is 1,100,000 positions"),
        (Rules(ranks=6, suits=2), "limit is"),
        (Rules(players=3), "2 players"),
    ],
)
def test_what_is_too_large_is_refused_with_the_limit(rules, message):
    with pytest.raises(ValueError, match=message):
        solve(rules)
