"""Programs written for a release keep working, and what it stored opens whole."""

import json
import pickle
import shutil

import pytest

import released
import war_experiments
from helpers import STORED, assert_callable_as, stored_json


def test_every_released_name_takes_its_released_arguments():
    now = released.surface(released.public_names())
    for name, then in stored_json("names").items():
        assert_callable_as(name, now[name], then)


def test_every_released_flag_keeps_its_default():
    now = released.flags()
    for command, then in stored_json("flags").items():
        for flag, default in then.items():
            assert now[command][flag] in (default, "None"), flag  # None: found out, or as before.


@pytest.mark.parametrize("command", released.COMMANDS)
def test_every_released_json_key_is_printed(war, command):
    printed = war(command, *released.COMMANDS[command].split(), "--seed", 1, "--json").stdout
    assert set(stored_json("json-keys")[command]) <= released.json_keys(json.loads(printed))


@pytest.mark.parametrize("name", released.ENVS)
def test_an_env_pickled_in_mid_game_carries_on(name):
    env, played = pickle.loads((STORED / f"env-{name}.pickle").read_bytes())
    assert released.play_on(env, 99) == played


@pytest.mark.parametrize("name", released.ENVS)
def test_a_seed_gives_the_released_games(name):
    (env := released.ENVS[name]()).reset(seed=1)
    released.play_on(env, 4)
    _, played = pickle.loads((STORED / f"env-{name}.pickle").read_bytes())
    assert released.play_on(env, 99) == played


def holds(now, then):
    """Whether all that was there still is. A later release may add fields."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_pickled_results_open_whole():
    results = pickle.loads((STORED / "results.pickle").read_bytes())
    for name, then in stored_json("results").items():
        assert type(results[name]).__name__ == name
        assert holds(released.contents(results[name]), then)
        assert str(results[name])
    assert results["Proof"].holds
    assert "no edge beyond ±5 points" in " ".join(results["NoEdge"].conclusion())
    assert [row["verdict"] for row in results["Tournament"].rows()].count("error") == 2


@pytest.mark.filterwarnings("ignore:.*has format 1, which cannot tell")
@pytest.mark.parametrize("name", released.RUNS)
def test_a_half_finished_checkpoint_resumes_to_the_released_figures(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(released.AGENT_FILE)
    shutil.copy(STORED / f"checkpoint-{name}.json", "run.json")
    function, arguments, _ = released.RUNS[name]
    for _ in range(2):  # The second time, from the file that this release wrote.
        done = getattr(war_experiments, function)(**arguments, checkpoint="run.json")
        for row, then in zip(released.figures(done), stored_json("resumed")[name], strict=True):
            assert row == pytest.approx(then, abs=1e-9)
