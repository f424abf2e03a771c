import pytest

from war_env import play_game
from war_env.game import SingleGame

ONE_WAR = [[9, 2, 3, 4, 14, 6], [9, 5, 5, 5, 5, 7]]


def test_without_agents_or_choices_it_is_the_game_of_play_game():
    game = SingleGame("choose", [None, None], seed=3)
    while game.snapshot().result == "playing":
        game.flip()
    whole = play_game(seed=3)
    assert (game.snapshot().battles, game.snapshot().piles) == (whole.battles, whole.piles)
    with pytest.raises(RuntimeError, match="the game is over"):
        game.flip()


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({0: 5}, "seat 0's choice must be a slot, a whole number from 0 to 3, not 5"),
        ({0: -1}, "not -1"),
        ({0: 1.0}, "not 1.0"),
        ({2: 0}, "a seat must be a whole number from 0 to 1"),
        ({1: 0}, "seat 1 has an agent"),
    ],
)
def test_a_bad_choice_is_refused_and_changes_nothing(choices, message):
    game = SingleGame("ordered", [None, lambda view: 0], hands=ONE_WAR)
    game.flip()
    before = game.snapshot()
    with pytest.raises((TypeError, ValueError), match=message):
        game.flip(choices)
    assert game.snapshot() == before
    game.flip({0: 3})
    assert game.snapshot().seats[0].face_up.rank == 14


def test_every_seat_needs_an_entry():
    with pytest.raises(ValueError, match="3 agents for 2 players"):
        SingleGame("choose", [None] * 3)
