from pathlib import Path

import pytest

from helpers import run_python

pytestmark = pytest.mark.slow

OVERRUN = """
import numpy as np
from war_env.kernels.for_simulation import play_games
from war_env.engine.record import new_games
from war_env.hands.packing import NO_HANDS
from war_env import Rules
short = np.zeros(4, np.int32)[:1]
try:
    play_games(new_games(Rules(), 1), np.uint64(1), 0, NO_HANDS,
               np.zeros(2, np.int8), np.zeros(2, bool), short, np.zeros(2, np.int32))
except IndexError:
    print("caught")
"""

OVERRUN_IN_A_PART = """
import numpy as np
from war_env.engine.compiler import inlined, kernel
from war_env.engine.compiler.operations import load_lanes, store_lanes
from war_env.engine.record import GAME

@inlined
def by_index(game, place):
    game.pot[place] = 0

@inlined
def by_lanes(game, place):
    store_lanes(game.pot, place - 7, load_lanes(game.pot, 0))

for part in (by_index, by_lanes):
    call = kernel("a test")(lambda games, place: part(games[0], place))
    call(np.zeros(1, GAME), 127)
    try:
        call(np.zeros(1, GAME), 128)
    except IndexError:
        print("caught")
"""


def test_bounds_checks_reach_kernels_parts_and_lanes():
    assert run_python("-c", OVERRUN, NUMBA_BOUNDSCHECK="1").split() == ["caught"]
    assert run_python("-c", OVERRUN_IN_A_PART, NUMBA_BOUNDSCHECK="1").split() == ["caught"] * 2


def test_the_engine_tests_pass_with_bounds_checks():
    tests = Path(__file__).with_name("test_engine.py")
    printed = run_python("-m", "pytest", "-q", "-x", tests, NUMBA_BOUNDSCHECK="1")
    assert " passed" in printed
