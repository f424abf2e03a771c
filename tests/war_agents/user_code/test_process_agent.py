"""An agent in its own process works wherever an in-process agent does."""

import copy
import gc
import importlib
import pickle
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import released
from helpers import is_running
from war_agents import make_agent
from war_env import AgentError
from war_experiments import duel, tournament

COUNTS_ITS_CALLS = """
import itertools, os, pathlib
import numpy as np
pathlib.Path(f"{os.getpid()}.pid").touch()

class strategy:
    observation_level, step_unit = "table", "war"

    def start(self, rules, num_games, rng):
        calls = []

        def act(seen, ids, first):
            calls.append(rng.integers(4))
            return np.full(len(ids), (len(calls) + calls[-1]) % 4)

        return act
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_an_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text(COUNTS_ITS_CALLS)


def in_this_process():
    exec(COUNTS_ITS_CALLS, names := {"__name__": "here"})
    return names["strategy"]()


def against(opponent):
    return gymnasium.make("war_env/War-v0", rules="ordered", opponent=opponent).unwrapped


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_an_env_that_is_copied_in_mid_game_carries_on_with_its_opponents_state(clone):
    env, same = against(make_agent("a.py")), against(in_this_process())
    for each in (env, same):
        each.reset(seed=1)
        released.play_on(each, 5)
    twin = clone(env)
    assert released.play_on(twin, 60) == released.play_on(env, 60) == released.play_on(same, 60)


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_forked_envs_each_get_a_process_of_their_own():
    agent, seen = make_agent("a.py"), []
    for kind in (gymnasium.vector.AsyncVectorEnv, gymnasium.vector.SyncVectorEnv):
        envs = kind([lambda: against(agent)] * 2)
        envs.reset(seed=1)
        seen.append([envs.step(np.zeros(2, int))[0].tolist() for _ in range(30)])
        envs.close()
    assert seen[0] == seen[1]


def test_a_duel_scores_it_as_it_scores_the_object():
    apart, here = (duel(agent, "slot0", "ordered", 400, 1) for agent in ("a.py", in_this_process()))
    assert (apart.score, apart.low, apart.dependent) == (here.score, here.low, here.dependent)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_its_process_ends_with_the_duel_or_when_the_agent_is_dropped():
    def running():
        return [is_running(int(note.stem)) for note in Path().glob("*.pid")]

    duel("a.py", games=2)
    assert running() == [False]
    agent = make_agent("a.py")
    duel(agent, games=2)
    assert sorted(running()) == [False, True]
    del agent
    gc.collect()
    assert running() == [False, False]


def test_an_agent_that_has_exited_starts_again_for_the_next_duel():
    Path("a.py").write_text("import os\nstrategy = lambda v: os._exit(3) if os.listdir('x') else 0")
    Path("x/y").mkdir(parents=True)
    agent = make_agent("a.py")
    with pytest.raises(AgentError, match=r"^agent a\.py exited with status 3$"):
        duel(agent, games=20)
    Path("x/y").rmdir()
    assert duel(agent, games=20, seed=1).score == duel("slot0", games=20, seed=1).score


def test_processes_do_not_share_numpys_global_random_state():
    Path("a.py").write_text(
        "import numpy as np\nopen(f'{np.random.rand()}.drawn', 'w')\nstrategy = lambda view: 0"
    )
    duel("a.py", "a.py", games=2)
    assert len(list(Path().glob("*.drawn"))) == 2


def test_a_module_that_the_caller_has_trained_plays_as_it_is_now(monkeypatch):
    Path("trained_here.py").write_text("T = [0]\ndef strategy(view):\n    return T[0]")
    monkeypatch.syspath_prepend(Path.cwd())
    module = importlib.import_module("trained_here")
    module.T[0] = 2
    settings = {"rules": "ordered", "games": 200, "seed": 1}
    try:
        by_name = duel("trained_here:strategy", **settings)
        ranked = tournament({"a": module.strategy}, "random", **settings)
    finally:
        del sys.modules["trained_here"]
    assert by_name.score == duel("slot2", **settings).score
    assert (
        ranked.standings[0].score
        == tournament({"a": "slot2"}, "random", **settings).standings[0].score
    )
