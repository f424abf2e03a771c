import csv
import json
import pickle
import signal
import subprocess
import time

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env

import released
from helpers import DATA, STORED, WAR, Recorder, assert_callable_as, same, stored_json
from war_agents import PolicyAgent, make_agent, model_agent, save_model
from war_env import BatchEnv, Rules
from war_env.sb3 import WarVecEnv
from war_experiments import duel

ID = "war_env/War-v0"
SMALL = {"ranks": 4, "suits": 2, "war_cards": 2, "max_battles": 12, "reward_type": "cards"}
QUICK = ("--steps", 60_000, "--games", 2000, "--seed", 1)


@pytest.mark.filterwarnings("error")
def test_sb3s_own_check_passes_without_warnings():
    check_env(gymnasium.make(ID).unwrapped, skip_render_check=False)


def test_the_vec_env_plays_the_games_of_sb3s_own_loop():
    ours, theirs = WarVecEnv(5, **SMALL), make_vec_env(ID, 5, env_kwargs=SMALL)
    for env in (ours, theirs):
        env.seed(3)
    assert same((ours.reset(), ours.reset_infos), (theirs.reset(), theirs.reset_infos))
    truncated = 0
    for actions in np.random.default_rng(1).integers(2, size=(100, 5)):
        mine, its = ours.step(actions), theirs.step(actions)
        for info in its[3]:
            info.pop("episode", None)  # From SB3's Monitor.
            truncated += info["TimeLimit.truncated"]
        assert same(mine, its)
        assert same(ours.env_method("action_masks"), theirs.env_method("action_masks"))
    assert truncated > 10


def test_self_play_fills_every_seat_of_the_batch():
    env, batch = WarVecEnv(6, self_play=True, players=3, **SMALL), BatchEnv(2, players=3, **SMALL)
    env.seed(1)
    assert same(env.reset(), batch.reset(1)[0].reshape(6, -1))
    for actions in np.random.default_rng(1).integers(2, size=(30, 2, 3)):
        observations, rewards, done, infos = env.step(actions.ravel())
        wanted, paid, terminated, truncated, info = batch.step(actions)
        assert same(
            (observations, done), (wanted.reshape(6, -1), (terminated | truncated).repeat(3))
        )
        assert rewards == pytest.approx(paid.ravel())
        for row in np.flatnonzero(done):
            assert same(infos[row]["terminal_observation"], info["final_obs"][row // 3, row % 3])
    with pytest.raises(ValueError, match="has no opponent"):
        env.set_opponent(None)
    with pytest.raises(ValueError, match="multiple of players=2"):
        WarVecEnv(3, self_play=True)


def test_a_past_copy_is_frozen_and_can_be_the_opponent():
    env = WarVecEnv(64, observation_level="peek", reward_type="cards")
    model = MaskablePPO(
        "MlpPolicy", env, n_steps=32, batch_size=256, learning_rate=1e-3, gamma=0.5, seed=1
    )
    past = model_agent(model, observation_level="peek")
    before = duel(past, games=1000, seed=1)
    env.set_opponent(past)
    model.learn(20_000)
    assert duel(past, games=1000, seed=1) == before
    assert duel(model_agent(model, observation_level="peek"), past, games=1000, seed=1).low > 0.85

    env.env_method("set_opponent", recorder := Recorder())
    env.reset()
    env.step(np.zeros(64, int))
    assert len(recorder.calls[0][1]) == 64


def test_threads_do_not_mix_up_a_models_answers():
    model = PPO("MlpPolicy", WarVecEnv(1), seed=1)
    settings = {"rules": Rules(), "games": 140_000, "seed": 1}
    alone = duel(model_agent(model), workers=1, **settings).score
    wrapped = PolicyAgent(lambda seen: model.predict(seen, deterministic=True)[0])
    assert [duel(a, workers=3, **settings).score for a in (model_agent(model), wrapped)] == [
        alone
    ] * 2


def test_models_of_other_algorithms_and_of_sb3s_own_save_load(tmp_path):
    model = DQN("MlpPolicy", WarVecEnv(2), seed=1, buffer_size=10)
    save_model(model, tmp_path / "ours.zip")
    model.save(tmp_path / "plain.zip")
    agents = model_agent(model), tmp_path / "ours.zip", tmp_path / "plain.zip"
    assert len({duel(agent, games=500, seed=1).score for agent in agents}) == 1

    peeking = PPO("MlpPolicy", WarVecEnv(2, observation_level="peek"))
    peeking.save(tmp_path / "peek.zip")
    with pytest.raises(ValueError, match=r"does not fit.*save it with war_agents.save_model"):
        duel(tmp_path / "peek.zip", games=2)
    with pytest.raises(ValueError, match="not trained with these settings"):
        save_model(peeking, tmp_path / "wrong.zip")


def test_a_model_of_format_1_opens_whole():
    agent = make_agent(DATA / "format-1/model.zip")
    assert (agent.observation_level, agent.step_unit) == ("memory", "war")
    assert agent.trained_under() == Rules.preset("ordered")
    assert duel(agent, "random", "ordered", 4000, 1).low > 0.94


@pytest.mark.parametrize("name", ["sb3", "sb3-self"])
def test_a_vec_env_pickled_in_mid_game_carries_on(name):
    env, played = pickle.loads((STORED / f"env-{name}.pickle").read_bytes())
    assert released.play_on(env, 99) == played


def test_the_vec_env_and_war_train_keep_their_released_surface(war):
    now = released.surface({"WarVecEnv": WarVecEnv})
    for name, then in stored_json("names-sb3").items():
        assert_callable_as(name, now[name], then)
    printed = json.loads(war("train", "--steps", 1, "--games", 2, "--json").stdout)
    assert set(stored_json("json-keys-train")["train"]) <= released.json_keys(printed)


def test_war_train_writes_a_model_that_the_other_commands_take(war, tmp_path):
    done = war("train", "--rules", "ordered", "--observation-level", "memory", *QUICK, "--json")
    assert json.loads(done.stdout)["low"] > 0.9
    curve = list(csv.DictReader((tmp_path / "model.csv").read_text().splitlines()))
    assert float(curve[0]["score"]) + 0.1 < float(curve[-1]["low"]) < float(curve[-1]["high"])
    assert (tmp_path / "model.png").read_bytes().startswith(b"\x89PNG")
    assert PPO.load(tmp_path / "model.zip").num_timesteps >= 60_000

    played = war("duel", "model.zip", "random", "--games", 1000, "--json")
    assert json.loads(played.stdout)["low"] > 0.9
    assert "playing under ordered" in played.stderr
    ranked = war("tournament", "model.zip", "random", "--games", 200, "--json")
    assert json.loads(ranked.stdout)["rows"][0]["observation_level"] == "memory"
    assert "but it was trained under ordered" in ranked.stderr
    error = war("duel", "model.zip", "--players", 3, status=2).stderr
    assert "does not fit the rules" in error
    assert "players=3" in error

    before = (tmp_path / "model.zip").read_bytes()
    assert "model.zip exists" in war("train", *QUICK, status=2).stderr
    assert (tmp_path / "model.zip").read_bytes() == before
    war("train", "--steps", 1, "--games", 10, "--force")
    assert (tmp_path / "model.zip").read_bytes() != before


def test_several_seeds_learn_nothing_under_the_default_rules(war, tmp_path):
    flags = ("--seeds", 3, "--steps", 20_000, "--margin", 0.02, "--games", 200_000, "--seed", 1)
    report = json.loads(war("train", *flags, "--out", "runs", "--json").stdout)
    assert report["verdict"] == "no_edge"
    assert [row["seed"] for row in report["rows"]] == [1, 2, 3]
    assert len({(tmp_path / row["model"]).read_bytes() for row in report["rows"]}) == 3


def test_an_interrupted_run_keeps_its_latest_model(tmp_path):
    command = [*WAR, "train", "--steps", "2000000", "--observation-level", "peek", "--seed", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        while not (tmp_path / "model.zip").exists():
            assert run.poll() is None
            time.sleep(0.1)
        run.send_signal(signal.SIGINT)
        assert "steps is in model.zip" in run.communicate()[1]
    assert run.returncode == 130
    assert duel(tmp_path / "model.zip", games=1000, seed=1).low > 0.9
    assert (tmp_path / "model.csv").exists()
