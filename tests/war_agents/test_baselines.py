import numpy as np
import pytest

from war_agents import honest_baselines, make_agent
from war_env import AgentError, Rules, observation_names
from war_experiments import duel


def choices(name, steps, rules=None):
    """What a baseline picks in one game, from observations given by their nonzero entries."""
    rules, agent = rules or Rules(), make_agent(name)
    act = agent.start(rules, 3, np.random.default_rng(1))
    names = observation_names(rules, agent.observation_level)
    picked = []
    for number, entries in enumerate(steps):
        observation = np.array([[({"laid": 1} | entries).get(key, 0) for key in names]], np.float32)
        first = number == 0 or entries.get("first", False)
        picked += act(observation, np.array([2]), np.array([first])).tolist()
    return picked


def test_cycle_takes_each_slot_in_turn_in_its_own_wars_and_starts_each_game_anew():
    steps = [{}] * 5 + [{"laid": 0}, {}, {"first": True}]
    assert choices("cycle", steps) == [0, 1, 2, 3, 0, 1, 1, 0]


def test_lucky_moves_on_only_after_losing():
    won, lost = {"won_last_war": 1}, {"lost_last_war": 1}
    steps = [{}, won, lost, won, lost | {"laid": 0}, lost, {}, lost, lost, lost, {"first": True}]
    assert choices("lucky", steps) == [0, 0, 1, 1, 1, 2, 2, 3, 0, 1, 0]


def test_tie_rank_goes_by_the_tied_rank_whoever_shows_it():
    ties = [{"face_up_0": 2 / 14, "face_up_1": rank / 14} for rank in (2, 3, 4, 7, 8, 14)]
    assert choices("tie_rank", ties) == [0, 0, 2, 2, 3, 3]
    assert choices("tie_rank", ties, Rules(war_cards=3)) == [0, 0, 2, 2, 0, 0]


def test_counter_and_peek_take_the_highest():
    assert choices("counter", [{"expected_0": 0.5, "expected_2": 0.6}]) == [2]
    assert choices("peek", [{"peek_1": 1, "peek_3": 0.6}]) == [1]


@pytest.mark.parametrize("war_cards", range(1, 9))
@pytest.mark.parametrize("order", "CF")
def test_of_equal_ranks_the_counter_takes_the_first_in_any_array(war_cards, order):
    rules, rng = Rules(war_cards=war_cards), np.random.default_rng(1)
    size = len(observation_names(rules, "memory"))
    seen = np.array(rng.integers(3, size=(50, size)) / 2, order=order)
    slots = make_agent("counter").start(rules, 50, rng)(seen, np.arange(50), np.ones(50, bool))
    assert slots.tolist() == [ranks.index(max(ranks)) for ranks in seen[:, -war_cards:].tolist()]


def test_random_leaves_the_rest_of_a_shared_generator_alone():
    shared, alone = np.random.default_rng(1), np.random.default_rng(1)
    act = make_agent("random").start(Rules(), 9, shared)
    for _ in range(3):
        assert act(None, np.arange(9), None).tolist() == alone.integers(4, size=9).tolist()
        assert shared.random() == alone.random()


def test_random_uses_every_slot_about_equally():
    assert np.bincount(choices("random", [{}] * 2000)) == pytest.approx([500] * 4, abs=80)


def test_there_is_a_slot_agent_for_each_war_card_and_no_more():
    names = ("random", "slot0", "slot1", "cycle", "lucky", "tie_rank", "counter")
    assert honest_baselines(Rules(war_cards=2)) == names
    assert choices("slot5", [{}], Rules(war_cards=6)) == [5]
    with pytest.raises(AgentError, match="agent slot4: with war_cards=4 the last slot is slot3"):
        duel("slot4", games=2)
