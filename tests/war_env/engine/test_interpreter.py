"""The engine as plain Python: before it is compiled, and under NUMBA_DISABLE_JIT."""

import collections
import inspect
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import helpers
from helpers import WAR, random_rules, run_python, same
from war_env import BatchEnv, Rules, play_game, war_v0
from war_env.engine import battle, fast_battles
from war_env.engine.compiler import interpreter
from war_env.kernels.for_envs import advance
from war_env.kernels.for_simulation import play_games

MANY_GAMES = """
import random
from helpers import Recorder, random_hands, random_rules
from released import ENVS, play_on
from war_env import Rules, play_game, simulate, war_v0
from war_env.match import play_deals
from war_env.simulation import first_hands
from war_experiments import prove

rng = random.Random(1)
for seed in range(100):
    rules = random_rules(rng)
    print(play_game(rules, seed, random_hands(rng, rules.players, 63)))
    env = war_v0.parallel_env(
        rules,
        observation_level=rng.choice(["table", "memory", "peek"]),
        step_unit=rng.choice(["war", "war", "flip"]),
        reward_type=rng.choice(["win", "cards"]),
        peek_rate=0.5,
    )
    env.reset(seed, {"hands": random_hands(rng, rules.players, rules.top_rank)})
    while env.agents:
        seen, *rest = env.step({name: rng.randrange(rules.war_cards) for name in env.agents})
        chance = env._episodes.records["game"][["rng", "coins", "coins_left"]]
        print([row.tolist() for row in seen.values()], rest, chance)
    print(env._episodes.snapshot())
    if seed % 10 == 0:
        print(play_deals(Recorder("memory"), Recorder("peek", "flip"), rules, seed, range(1)))
for preset in ("choose", "declare", "ordered", "pagat"):
    print(vars(simulate(preset, 3, seed=1)), first_hands(Rules.preset(preset), 1, range(3)))
for make in ENVS.values():
    (env := make()).reset(seed=1)
    print(play_on(env, 30))
print(*(prove(Rules.preset(name, ranks=4), seed=1, margin=0.4) for name in ("ordered", "choose")))
"""


def test_without_the_compiler_the_games_are_the_same_random_state_included(monkeypatch):
    monkeypatch.chdir(Path(helpers.__file__).parent)
    command = ("-W", "error::RuntimeWarning", "-c", MANY_GAMES)
    as_python = run_python(*command, NUMBA_DISABLE_JIT="1").splitlines()
    assert len(as_python) > 1500
    assert as_python == run_python(*command).splitlines()


def test_a_debugger_stops_in_a_war_and_reads_the_game(tmp_path):
    lines, first = inspect.getsourcelines(battle.lay_war_cards)
    (script := tmp_path / "game.py").write_text(
        "import war_env; war_env.play_game(hands=[[9, 2, 3], [9, 4, 5]])"
    )
    typed = [f"break {battle.__file__}:{first + len(lines) - 1}", "continue", "p game.wars, count"]
    done = subprocess.run(
        [sys.executable, "-m", "pdb", script],
        input="\n".join([*typed, "quit", ""]),
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert "lay_war_cards()" in done.stdout
    assert "(1, 2)" in done.stdout


def as_python(kernel):
    return lambda *arguments: interpreter.run(kernel._source.function, arguments)


def test_python_plays_every_battle_by_the_plain_rules(monkeypatch):
    calls, open_battle = collections.Counter(), battle.open_battle

    def counted(game, players):
        calls["open_battle"] += 1
        open_battle(game, players)

    monkeypatch.setattr(battle, "open_battle", counted)
    monkeypatch.setattr(play_games, "without_waiting", as_python(play_games))
    assert play_game(seed=1).battles == calls["open_battle"] > 0


def steps(rules, seed):
    """A batch's outputs over some steps, then its final cards and random states."""
    batch = BatchEnv(2, rules, observation_level="memory")
    played = [batch.reset(seed)]
    played += [batch.step(np.full((2, rules.players), n % rules.war_cards)) for n in range(8)]
    episodes = batch._episodes
    return played, [episodes.snapshot(row) for row in range(2)], episodes.records["game"]["rng"]


def test_a_game_can_pass_between_python_and_compiled_code_at_any_step(monkeypatch):
    rng, ways = random.Random(1), (as_python(advance), advance.dispatcher)
    for seed in range(40):
        rules = random_rules(rng)
        compiled = steps(rules, seed)
        with monkeypatch.context() as patch:
            patch.setattr(advance, "without_waiting", lambda *given: rng.choice(ways)(*given))
            assert same(steps(rules, seed), compiled), rules


@pytest.mark.parametrize("rules", [Rules(), Rules.preset("ordered"), Rules(players=3, ranks=4)])
def test_each_operation_of_the_fast_paths_does_what_its_python_says(rules, monkeypatch):
    compiled = steps(rules, 1)
    monkeypatch.setattr(fast_battles, "is_compiled", lambda: True)
    monkeypatch.setattr(advance, "without_waiting", as_python(advance))
    assert same(steps(rules, 1), compiled)


@pytest.fixture
def not_compiled(monkeypatch):
    """Have `advance` run as it does with an empty cache. Return the calls of its compiled code."""
    calls, compiled = [], advance.dispatcher
    monkeypatch.setattr(advance, "dispatcher", lambda *given: calls.append(1) or compiled(*given))
    monkeypatch.setattr(advance, "without_waiting", advance._interpret_or_call)
    monkeypatch.setattr(advance, "_ready", False)
    monkeypatch.setattr(interpreter, "_seconds_left", 1000)
    return calls


def test_only_a_large_batch_is_compiled_at_once(not_compiled):
    BatchEnv(64).reset()
    assert not not_compiled
    BatchEnv(65).reset()
    assert not_compiled


def test_a_step_that_outlasts_the_time_is_played_again_by_compiled_code(not_compiled):
    """These hands never tie and never end, so Python would take a quarter of an hour."""
    env = war_v0.parallel_env(pickup="seat_order", max_battles=10_000_000)
    interpreter._seconds_left = 0.05
    env.reset(options={"hands": [[14, 2], [2, 14]]})
    *_, infos = env.step({})
    assert (infos["player_0"]["battles"], len(not_compiled)) == (10_000_000, 2)
    assert env._episodes.records["deals"][0] == 1


def test_ctrl_c_in_the_middle_of_a_flip_leaves_the_game_as_it_was(not_compiled, monkeypatch):
    def interrupt(game, winner):
        raise KeyboardInterrupt

    env = war_v0.parallel_env()
    env.reset(seed=1)
    before = env._episodes.records.tobytes()
    monkeypatch.setattr(battle, "pick_up", interrupt)
    with pytest.raises(KeyboardInterrupt):
        env.step({"player_0": 0, "player_1": 0})
    assert env._episodes.records.tobytes() == before


def run_with_cache(folder, command):
    """What a command prints to stdout and to stderr."""
    variables = os.environ | ({"NUMBA_CACHE_DIR": str(folder)} if folder else {})
    done = subprocess.run(command, env=variables, input="1\n" * 200, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr


ENV_GAMES = """
import sys, gymnasium, war_env
env = gymnasium.make("war_env/War-v0", opponent=lambda view: view.tied_rank % 4)
env.reset(seed=1)
for game in range(int(sys.argv[1])):
    while not (step := env.step(0))[2]:
        pass
    print(step, env.reset())
"""
PARALLEL_GAME = """
from war_env import war_v0
(env := war_v0.parallel_env()).reset(seed=1)
while env.agents:
    print(env.step(dict.fromkeys(env.agents, 0)))
"""
FIRST_GAMES = {
    "Gymnasium": [sys.executable, "-c", ENV_GAMES, "1"],
    "PettingZoo": [sys.executable, "-c", PARALLEL_GAME],
    "watch": [*WAR, "watch", "counter", "--seed", "1"],
    "play": [*WAR, "play", "--seed", "1"],
}


@pytest.mark.parametrize("name", FIRST_GAMES)
def test_a_first_game_compiles_nothing_and_is_the_same_game(name, tmp_path):
    assert run_with_cache(tmp_path, FIRST_GAMES[name]) == run_with_cache(None, FIRST_GAMES[name])
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.slow
def test_a_long_run_compiles_with_a_notice_and_caches_for_the_next(tmp_path):
    command = [sys.executable, "-c", ENV_GAMES, "1000"]
    games, said = run_with_cache(tmp_path, command)
    assert [line.startswith("war-env: compiling") for line in said.splitlines()] == [True] * 2
    assert run_with_cache(tmp_path, command) == (games, "")
