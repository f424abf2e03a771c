import numpy as np
import pytest

from war_env import Rules, symmetry
from war_env.engine.battle import flip_laid_card
from war_env.engine.compiler import inlined, kernel
from war_env.kernels import for_symmetry
from war_env.rules import CHOICES
from war_experiments import no_edge, prove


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
    checked = prove(Rules(**fields), 300, seed=1)
    assert (checked.positions, checked.failures) == (300, 0)
    assert checked.with_different_ranks > 300
    assert checked.flips > 50 * checked.fighters


def test_in_order_it_fails_exactly_where_the_laid_ranks_differ():
    checked = prove(Rules.preset("ordered", ranks=3), 500, seed=1)
    assert not checked.holds
    assert checked.failures == checked.with_different_ranks < checked.fighters
    assert checked.flips == 4 * checked.fighters


def test_it_catches_an_engine_that_leaves_a_trace_of_the_slot(monkeypatch, tmp_path):
    @inlined
    def leaky_flip(game, seat, action):
        flip_laid_card(game, seat, action)
        game.coins += np.uint64(action == 3)

    monkeypatch.setattr(for_symmetry, "flip_laid_card", leaky_flip)
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(symmetry, "flip_every_way", kernel(symmetry.flip_every_way.function))
    checked = prove(positions=20, seed=1)
    assert checked.failures == checked.fighters


def test_rules_without_wars_have_nothing_to_check():
    found = no_edge(Rules(suits=1, ranks=4), games=100, seed=1)
    assert found.proof.positions == 0
    assert "No war came up" in found.conclusion()[1]
    assert "peek showed no clear edge" in found.conclusion()[-1]
