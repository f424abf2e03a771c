"""The cache of compiled code, tested on a copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import war_env
from helpers import Recorder, run_python
from war_env import BatchEnv, Rules, play_game, simulate, war_v0
from war_env.kernels.for_envs import advance, observe_role
from war_env.kernels.for_matches import step_match
from war_env.kernels.for_simulation import play_games
from war_env.match import play_deals

PLAY = """
from war_env import play_game
from war_env.kernels.for_simulation import play_games
print(play_game(hands=[[3], [2]]).battles, sum(play_games.dispatcher.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    source = Path(war_env.__file__).parent
    shutil.copytree(source, tmp_path / "war_env", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return tmp_path / "war_env"


def test_processes_share_a_cold_cache_and_a_changed_callee_is_never_stale(package):
    starts = [
        subprocess.Popen([sys.executable, "-c", PLAY], stdout=subprocess.PIPE) for _ in range(3)
    ]
    assert [start.communicate()[0].split()[0] for start in starts] == [b"1"] * 3
    assert run_python("-c", PLAY) == "1 1\n"
    battle = package / "engine" / "battle.py"
    battle.write_text(battle.read_text().replace("game.battles += 1", "game.battles += 7"))
    assert run_python("-c", PLAY) == "7 0\n"


def test_an_install_with_nowhere_to_cache_still_works(package):
    # A file in the place of each folder stops root too, which permissions would not.
    blocked = package / "kernels" / "__pycache__"
    blocked.touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), os.fspath(blocked))
    assert run_python("-c", PLAY, **homes) == "1 0\n"
    assert not list(package.parent.rglob("*.nbi"))


def test_each_kernel_has_one_signature():
    """A second would compile again, and Numba's cache can mix two up between processes."""
    play_game(hands=[[2], [3]])
    simulate(games=3)
    war_v0.parallel_env(players=3).reset()
    batch = BatchEnv(2)
    batch.reset()
    batch.step(np.broadcast_to(np.int8(1), (2, 2)))
    batch.step(np.zeros((2, 2), int, order="F"))
    env = gymnasium.make_vec("war_env/War-v0", 3, opponent=Recorder())
    env.reset()
    env.step(np.zeros(6, np.int32)[::2])
    play_deals(Recorder(), Recorder(), Rules(), 1, range(1))
    assert [
        len(k.dispatcher.signatures) for k in (play_games, advance, observe_role, step_match)
    ] == [1] * 4


def test_the_import_loads_no_plotting_terminal_or_learning_library():
    code = "import sys; from war_env import *; print(*sys.modules)"
    loaded = {name.split(".")[0] for name in run_python("-c", code).split()}
    assert "numba" in loaded
    assert not loaded & {
        "matplotlib",
        "PIL",
        "rich",
        "typer",
        "torch",
        "war_agents",
        "war_experiments",
    }
