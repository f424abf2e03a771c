import json
import random
import re
from dataclasses import replace

import pytest
from scipy.stats import binom

from helpers import random_rules
from war_agents.baselines import BASELINES
from war_env import Rules, simulate
from war_env.rules import CHOICES
from war_env.symmetry import mean_wars
from war_experiments import duel, no_edge, prove, solve


@pytest.mark.parametrize(
    "fields",
    [
        *({"pickup": pickup} for pickup in CHOICES["pickup"]),
        {"players": 5, "war_players": "all"},
        {"war_cards": 6},
    ],
    ids=str,
)
def test_under_mixed_no_action_matters(fields):
    checked = prove(Rules(**fields), seed=1, margin=0.05)
    assert checked.failures == 0
    assert checked.positions >= 300
    assert checked.with_different_ranks > 300
    assert checked.flips > 50 * checked.fighters


def test_no_war_fails_under_any_rules_that_mix_or_leave_no_choice():
    rng, wars = random.Random(1), 0
    for seed in range(150):
        fixed = {"war_flip": rng.choice(["mixed", "mixed", "last"]), "war_cards": rng.randint(1, 5)}
        checked = prove(rules := random_rules(rng, **fixed), seed=seed, margin=0.1, workers=1)
        assert checked.example == (), rules
        wars += checked.positions
    assert wars > 10_000


def test_in_order_it_fails_exactly_where_the_laid_ranks_differ():
    checked = prove(Rules.preset("ordered", ranks=3), seed=1, margin=0.02)
    assert not checked.holds
    assert checked.failures == checked.with_different_ranks < checked.fighters
    assert checked.flips == 4 * checked.fighters


def test_the_bound_is_the_exact_binomial_one_whatever_the_workers():
    clean = prove(seed=1, margin=0.001)
    assert (clean.games, clean.failed_games) == (2995, 0)
    assert 0.000999 < clean.bound <= 0.001
    one, three = (
        prove(seed=1, margin=0.001, observation_level="peek", peek_rate=0.001, workers=n)
        for n in (1, 3)
    )
    assert one == three
    assert one.failed_games > 50
    assert binom.cdf(one.failed_games, one.games, one.bound) == pytest.approx(0.05)


@pytest.mark.parametrize("pickup", ["shuffled", "winner_first"])
@pytest.mark.parametrize("war_flip", ["mixed", "in_order"])
@pytest.mark.parametrize(("ranks", "suits"), [(2, 2), (3, 2), (2, 3), (4, 2)])
def test_the_bound_is_never_below_the_solvers_exact_edge(ranks, suits, war_flip, pickup):
    rules = Rules(ranks=ranks, suits=suits, war_cards=2, war_flip=war_flip, pickup=pickup)
    exact, bound = solve(rules), prove(rules, seed=1, margin=0.002).bound
    assert max(exact.best - 0.5, 0.5 - exact.worst) <= bound < 1
    assert bound <= 0.002 or war_flip == "in_order"


@pytest.mark.parametrize("rate", [0, 0.002, 0.01, 0.05, 0.3, 1])
def test_the_bound_is_never_below_a_measured_edge(rate):
    checked = prove(seed=1, margin=0.002, observation_level="peek", peek_rate=rate)
    measured = duel("peek", games=50_000, seed=1, peek_rate=rate)
    assert checked.bound >= (measured.score if rate else measured.low) - 0.5
    assert checked.holds == (rate == 0)


def test_rules_without_wars_prove_nothing():
    checked = prove(Rules(suits=1))
    assert (checked.positions, checked.holds, checked.bound) == (0, False, 1)
    found = no_edge(Rules(suits=1, ranks=4), games=100, seed=1)
    assert not found.broken
    assert found.conclusion()[0].startswith("No war came up")
    assert "peek showed no clear edge" in found.conclusion()[-1]


def test_the_command_gives_the_bound_or_a_war_that_failed(war):
    printed = json.loads(war("prove", "--margin", 0.01, "--workers", 1, "--json").stdout)
    assert (printed["games"], printed["failed_games"]) == (299, 0)
    assert 0.0099 < printed["bound"] <= 0.01

    flags = ("--margin", 0.01, "--seed", 1)
    shown = war("prove", *flags, "--rules", "ordered", status=1).stdout
    cards = re.search(r"face-down cards are (.*)\.", shown)[1].split()
    assert re.findall(r"slot \d flips (.*)", shown) == cards
    peeked = war("prove", *flags, "--observation-level", "peek", "--peek-rate", 0.01, status=1)
    assert len(set(re.findall(r"laid as .*, peek_\d is (.*)", peeked.stdout))) == 2
    assert "peek_rate does nothing" in war("prove", *flags, "--peek-rate", 0.5).stderr


def test_a_duel_that_contradicts_the_bound_twice_means_that_something_is_broken(monkeypatch):
    """This `counter` is shown its cards, which the bound does not allow for."""
    monkeypatch.setitem(BASELINES, "counter", replace(BASELINES["peek"], name="counter"))
    found = no_edge(Rules(ranks=5), seed=1, margin=0.05)
    (replay,) = found.replays
    assert (found.proof.holds, found.broken, replay.agent) == (True, True, "counter")
    assert replay.seed != found.rows[-1].seed
    (sentence,) = found.conclusion()
    assert sentence.startswith("Something is broken: counter scored")

    # Had the fresh deals agreed with the bound, nothing would be known to be broken.
    lucky = replace(found, replays=(replace(found.rows[0], agent="counter"),))
    assert not lucky.broken
    assert "but that did not repeat" in " ".join(lucky.conclusion())
    assert "There are edges" not in " ".join(lucky.conclusion())
    # A false alarm that stops a duel early lies within the bound, and is played again too.
    assert found.proof.rules_out(replace(replay, low=0.5 + found.proof.bound / 2))


@pytest.mark.parametrize("preset", ["choose", "ordered", "pagat"])
def test_the_mean_that_sizes_a_run_is_that_of_simulate(preset):
    rules = Rules.preset(preset, players=3)
    assert mean_wars(rules, 0, 200) == simulate(rules, 200, seed=0).wars.mean()
