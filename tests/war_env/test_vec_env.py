"""`WarVecEnv`, and what SB3, SuperSuit and TorchRL assume about an environment."""

import numpy as np
import pytest
import supersuit
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

from helpers import Recorder, same
from war_env import Rules, war_v0
from war_env.sb3 import WarVecEnv

pytestmark = pytest.mark.training

ID = "war_env/War-v0"
SMALL = {"ranks": 4, "suits": 2, "war_cards": 2, "max_battles": 12}


def test_pettingzoos_sb3_tutorial_trains_on_different_games():
    game = war_v0.parallel_env(observation_level="peek")
    game.reset(seed=0)
    seats = supersuit.pettingzoo_env_to_vec_env_v1(game)
    env = supersuit.concat_vec_envs_v1(seats, 8, base_class="stable_baselines3")
    assert len({seen.tobytes() for seen in env.reset().reshape(8, -1)}) == 8


def test_supersuits_frame_skip_runs():
    env = supersuit.frame_skip_v0(war_v0.parallel_env(step_unit="flip"), 4)
    env.reset(seed=1)
    info = env.step(dict.fromkeys(env.agents, 0))[-1]["player_0"]
    assert info["battles"] + info["wars"] - info["in_war"] == 4


def test_torchrl_makes_the_env_by_its_id():
    from torchrl.envs import GymEnv

    assert GymEnv(ID).rollout(10_000)["next", "reward"][-1].abs() == 1


def test_reset_infos_follow_each_new_game_as_in_sb3s_own_loop():
    ours, theirs = WarVecEnv(5, **SMALL), make_vec_env(ID, 5, env_kwargs=SMALL)
    for env in (ours, theirs):
        env.seed(3)
        env.set_options({"hands": np.array([[2, 3, 4], [2, 5, 5]])})
    assert same(ours.reset(), theirs.reset())
    for actions in np.random.default_rng(1).integers(2, size=(30, 5)):
        assert same(ours.step(actions)[0], theirs.step(actions)[0])
        assert same(ours.reset_infos, theirs.reset_infos)


def test_self_play_infos_match_the_pettingzoo_env():
    env, game = WarVecEnv(2, self_play=True, **SMALL), war_v0.parallel_env(**SMALL)
    env.seed(1)
    env.reset()
    game.reset(seed=1)
    games = 0
    for actions in np.random.default_rng(1).integers(2, size=(60, 2)):
        ours, theirs = env.step(actions)[3], game.step(dict(zip(game.agents, actions, strict=True)))
        for info, expected in zip(ours, theirs[4].values(), strict=True):
            assert same({key: info[key] for key in expected}, expected)
        if not game.agents:
            games += 1
            assert same(env.reset_infos, list(game.reset()[1].values()))
    assert games > 10


def test_the_vec_env_renders_in_every_mode(capsys):
    text, picture, human = (
        WarVecEnv(2, render_mode=mode) for mode in ("ansi", "rgb_array", "human")
    )
    for env in (text, picture, human):
        env.reset()
    capsys.readouterr()
    assert text.render().count("Battle") == 2
    assert picture.render().shape == (1024, 768, 3)
    assert human.render() is None
    assert capsys.readouterr().out.count("Battle") == 2
    with pytest.warns(UserWarning, match="Monitor"):
        rewards, _ = evaluate_policy(
            PPO("MlpPolicy", text), text, 2, render=True, return_episode_rewards=True
        )
    assert list(map(abs, rewards)) == [1, 1]


def test_set_attr_takes_effect_or_raises():
    env = WarVecEnv(2)
    for name, value in {"rules": Rules(), "peek_rate": 0, "players": 3, "seat": 1}.items():
        with pytest.raises(ValueError, match=f"{name} cannot change"):
            env.set_attr(name, value)
    env.set_attr("opponent", opponent := Recorder())
    env.set_attr("render_mode", "ansi")
    env.reset()
    env.step(np.zeros(2, int))
    assert len(opponent.calls) == 1
    assert "Battle" in env.render()


@pytest.mark.parametrize("self_play", [False, True])
def test_workers_share_the_step_and_change_no_game(self_play):
    one, two = (WarVecEnv(5000, self_play=self_play, workers=n, **SMALL) for n in (1, 2))
    assert (two._games._episodes if self_play else two._games._seat.episodes).workers == 2
    one.seed(1)
    two.seed(1)
    assert same(one.reset(), two.reset())
    for actions in np.random.default_rng(1).integers(2, size=(4, 5000)):
        assert same(one.step(actions), two.step(actions))
    with pytest.raises(ValueError, match="workers cannot change"):
        two.set_attr("workers", 1)
