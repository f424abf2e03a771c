import dataclasses
import sys

import numpy as np
import pytest

from helpers import Recorder
from war_env import AgentError, Rules, View, as_agent, war_v0
from war_env.agent import Player
from war_env.match import play_deals
from war_experiments import duel

HANDS = [[5, 9, 2, 3, 4, 14, 6], [4, 9, 7, 7], [3, 8, 2]]


def first_war(level):
    env = war_v0.parallel_env("ordered", players=3, observation_level=level)
    observations, _ = env.reset(options={"hands": HANDS})
    return env.rules, np.array(list(observations.values()))


def act(agent, level="table"):
    rules, observations = first_war(level)
    player = Player(as_agent(agent), rules, 3, np.random.default_rng())
    return player.act(observations, np.arange(3), np.ones(3, bool)).tolist()


def test_a_view_gives_whole_numbers():
    rules, observations = first_war("peek")
    view = View.decode(observations[1], rules, "peek")
    assert view == View(
        tied_rank=9,
        laid=2,
        cards=3,
        opponent_cards=(2, 9),
        face_up=9,
        opponent_face_up=(8, 9),
        opponent_fighting=(False, True),
        pot=9,
        depth=1,
        took_last_pot=False,
        won_last_war=False,
        lost_last_war=False,
        peek=(7, 7),
    )
    with pytest.raises(dataclasses.FrozenInstanceError):
        view.laid = 3
    with pytest.raises(ValueError, match=r"has shape \(13,\), not \(21,\)"):
        View.decode(observations[0], Rules())


def test_a_function_is_called_at_its_level_and_only_when_it_fights():
    views = []

    def strategy(view):
        views.append(view)
        return view.laid - 1

    strategy.observation_level = "memory"
    assert act(strategy, "memory") == [3, 1, 0]
    assert [(view.expected, view.peek) for view in views] == [
        ((8.0,) * 4, None),
        ((8.0,) * 2, None),
    ]


class Returns:
    observation_level, step_unit = "table", "war"

    def __init__(self, actions):
        self.actions = actions

    def start(self, rules, num_games, rng):
        return lambda *_: self.actions


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        (lambda view: 1 / 0, r"<lambda> raised ZeroDivisionError.*test_agent.py, line \d+"),
        (lambda view: sys.exit(3), "raised SystemExit: 3"),
        (lambda view: None, "what it returns must be a slot.* not None"),
        (lambda view: "1", "not '1'"),
        (lambda view: 4, "from 0 to 3, not 4"),
        (lambda: 1, r"takes 0 positional arguments but 1 was given \(test_agent.py, line \d+\)$"),
        (Returns(None), r"agent Returns: actions must have shape \(3,\), not None"),
        (Returns([0.5] * 3), "whole numbers"),
        (Returns([0, 0, 9]), r"actions\[2\] must be a slot"),
    ],
)
def test_an_agent_that_fails_is_named_with_the_cause(agent, message):
    with pytest.raises(AgentError, match=message):
        act(agent)


def test_what_is_not_an_agent_is_refused():
    odd = Returns([0])
    odd.step_unit = "battle"
    for thing, message in (
        (3, "not an agent"),
        (Returns, "not a class"),
        (odd, "step_unit of agent Returns"),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            as_agent(thing)


def test_a_function_is_told_its_last_slot_in_each_game():
    def by_last_slot(view):
        return 0 if view.last_slot is None else (view.last_slot + 1) % 4

    ours, cycle = (duel(own, "slot0", "ordered", 5000, seed=1) for own in (by_last_slot, "cycle"))
    assert ours.score == cycle.score


def test_a_function_is_called_once_for_every_choice():
    views, recorder = [], Recorder()
    play_deals(recorder, Recorder(), Rules(), 1, range(300))
    choices = [
        View.decode(seen, Rules()) for observations, *_ in recorder.calls for seen in observations
    ]
    agent = as_agent(lambda view: views.append(view) or view.cards % 4)
    play_deals(agent, Recorder(), Rules(), 1, range(300))
    assert [dataclasses.replace(view, last_slot=None) for view in views] == [
        view for view in choices if view.laid
    ]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda: 4, "not 4; code counts from 0"),
        (lambda: np.int64(4), "code counts from 0"),
        (lambda: -1, "not -1"),
        (lambda: 256, "not 256"),
        (lambda: 1.0, r"not 1\.0"),
        (lambda: np.True_, "must be a slot"),
        (lambda: int("x"), "raised ValueError"),
        (lambda: next(iter([])), "raised StopIteration"),
    ],
)
def test_the_first_error_in_a_batch_ends_it_and_names_its_view_and_line(wrong, message):
    views = []

    def strategy(view):
        views.append(view)
        if len(views) >= 50:
            return wrong()
        return np.int64(1)

    with pytest.raises(AgentError, match=rf"{message}.*test_agent.py, line \d+") as caught:
        duel(strategy, "slot0", games=600, seed=1)
    assert "return wrong()" in caught.value.trace
    assert all(view is caught.value.view for view in views[49:])
