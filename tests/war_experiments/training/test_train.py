import json
import pickle

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.env_util import make_vec_env

import documented
import released
from helpers import DATA, RELEASES, needs_numpy_2, same, stored_json
from war_env import BatchEnv
from war_env.sb3 import WarVecEnv

pytestmark = pytest.mark.training

ID = "war_env/War-v0"
SMALL = {"ranks": 4, "suits": 2, "war_cards": 2, "max_battles": 12, "reward_type": "cards"}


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


@pytest.mark.parametrize("name", ["sb3", "sb3-self"])
@pytest.mark.parametrize("release", RELEASES)
@needs_numpy_2
def test_a_vec_env_pickled_in_mid_game_carries_on(release, name):
    env, played = pickle.loads((DATA / release / f"env-{name}.pickle").read_bytes())
    assert released.play_on(env, 99) == played


def test_the_vec_env_and_war_train_keep_what_the_released_pages_show(war):
    shown = stored_json(RELEASES[-1], "documented")
    now = documented.surface({"WarVecEnv": WarVecEnv})
    for name in (name for name in shown["names"] if name.startswith("WarVecEnv")):
        documented.assert_callable_as(name, now[name], shown["names"][name])
    printed = json.loads(war(*documented.json_command("train")).stdout)
    assert set(shown["json"]["train"]) <= documented.json_keys(printed)
