import numpy as np
import pytest

from war_env import BatchEnv, war_v0


def rendered(mode, hands, **keywords):
    env = war_v0.parallel_env(render_mode=mode, players=len(hands), **keywords)
    env.reset(seed=1, options={"hands": hands})
    return env.render()


def test_the_text_shows_what_the_players_see():
    assert rendered("ansi", [[12, 2, 3, 4, 5, 6], [12, 7], [3, 3]]).splitlines() == [
        "Battle 1, 1 war. War! 8 cards at stake.",
        "  player_0  pile   1     Qs  [#] [#] [#] [#]",
        "  player_1  pile   0     Qh  [#]",
        "  player_2  pile   1     3h",
    ]


def test_human_mode_prints_at_each_step(capsys):
    assert rendered("human", [[3], [2]]) is None
    assert capsys.readouterr().out.count("The cards are dealt") == 2


@pytest.mark.parametrize("players", range(2, 9))
def test_the_picture_is_the_same_each_time_and_differs_between_positions(players):
    env = war_v0.parallel_env(players=players, jokers=2, war_cards=players, render_mode="rgb_array")
    env.reset(seed=1)
    frame = env.render()
    assert (frame.shape, frame.dtype) == ((512, 768, 3), np.uint8)
    assert np.array_equal(frame, env.render())
    env.step(dict.fromkeys(env.agents, 0))
    assert not np.array_equal(frame, env.render())


def test_the_picture_shows_face_up_cards_and_hides_the_rest():
    first, other_hidden, other_face_up = (
        rendered("rgb_array", [[tied, *hidden], [tied, *hidden[::-1]]])
        for tied, hidden in ((9, [2, 3, 4, 5, 6]), (9, [14, 13, 12, 11, 10]), (8, [2, 3, 4, 5, 6]))
    )
    assert np.array_equal(first, other_hidden)
    assert not np.array_equal(first, other_face_up)


def test_a_batch_renders_each_game():
    batch = BatchEnv(3, render_mode="ansi")
    batch.reset(seed=1)
    assert len(set(batch.render())) == 3
