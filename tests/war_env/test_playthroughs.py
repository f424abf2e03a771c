"""A short game under each preset, stored as a readable regression test."""

import pytest

from helpers import DATA, named
from war_env import war_v0
from war_env.rules import PRESETS

# A plain battle, a war, and then a fighter who runs short.
HANDS = [[13, 9, 2, 3, 14, 12, 7, 10, 4], [5, 9, 6, 8, 4, 11, 7, 3]]
SLOTS = {"player_0": 1, "player_1": 0}


def playthrough(preset):
    env = war_v0.parallel_env(preset, step_unit="flip", render_mode="ansi", max_battles=12)
    env.reset(seed=1, options={"hands": HANDS})
    yield f"Under {preset}, from {HANDS}, with the slots {SLOTS}."
    while env.agents:
        observations, rewards, terminated, truncated, _ = env.step(SLOTS)
        game, seen = env._episodes.snapshot(), named(env, observations["player_0"])
        yield f"\n{env.render()}"
        yield f"  piles {game.piles}, laid {[[c.rank for c in seat.laid] for seat in game.seats]}"
        yield "  player_0 sees " + " ".join(
            f"{key}={value:.2f}" for key, value in seen.items() if value
        )
    yield f"\nrewards {rewards}\nterminated {terminated}\ntruncated {truncated}\n"


@pytest.mark.parametrize("preset", PRESETS)
def test_the_stored_playthrough_is_played_again(preset):
    stored = (DATA / "playthroughs" / f"{preset}.txt").read_text()
    assert "\n".join(playthrough(preset)) == stored
