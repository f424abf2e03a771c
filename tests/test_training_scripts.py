"""Each library, through the script that users are given. Ray is never started."""

import runpy

import gymnasium
import numpy as np
import pytest
import torch

from helpers import ROOT
from war_env import Rules, war_v0
from war_experiments import duel

pytestmark = pytest.mark.training

SCRIPTS = ROOT / "agents" / "training"
STEPS = {
    "sb3_self_play": 40_000,
    "torchrl_ppo": 10_000,
    "tianshou_ppo": 40_000,
    "rllib_ppo": 10_000,
}

torch.set_num_threads(1)


def script(name):
    return runpy.run_path(str(SCRIPTS / f"{name}.py"))


@pytest.mark.parametrize("name", STEPS)
def test_the_library_learns_to_peek(name):
    agent = script(name)["train"](Rules(), "peek", STEPS[name], 1)
    assert duel(agent, games=4000, seed=1).low >= 0.85
    # What it learnt is the peek, and nothing else.
    assert duel(agent, seed=1, margin=0.02, peek_rate=0).verdict == "no_edge"


@pytest.mark.parametrize("name", STEPS)
def test_the_script_learns_to_peek_with_four_players(name, capsys):
    main, played = script(name)["main"], []

    def short_duel(*arguments, **keywords):
        played.append(duel(*arguments, **keywords, games=2000))
        return played[0]

    main.__globals__["duel"] = short_duel  # A duel of full length takes as long as the training.
    main(players=4, observation_level="peek", steps=STEPS[name] // 5)
    assert played[0].rules == Rules(players=4)
    assert played[0].low > 0.35  # Without the peek, any agent scores 0.25.
    assert str(played[0]) in capsys.readouterr().out


def test_the_recurrent_script_gives_an_agent_with_a_memory_for_each_game():
    rules = Rules.preset("ordered", ranks=4)
    agent = script("sb3_recurrent")["train"](rules, 20_000, 1)
    assert (agent.observation_level, agent.step_unit) == ("table", "flip")
    assert duel(agent, "random", rules, 200, 1).games == 200

    # So short a training always picks one slot. With large random weights, the state shows.
    for weights in agent.policy.parameters():
        torch.nn.init.normal_(weights, std=0.5)
    seen = np.random.default_rng(1).random((30, 50, 13), np.float32)

    def choices(order, forget):
        act, picked = agent.start(rules, 50, None), []
        for step, observations in enumerate(seen):
            ids = order(np.arange(50))
            picked.append(
                act(observations[ids], ids, np.full(50, forget or step == 0))[np.argsort(ids)]
            )
        return np.array(picked)

    in_order = choices(np.sort, forget=False)
    assert np.array_equal(in_order, choices(np.random.default_rng(2).permutation, forget=False))
    assert not np.array_equal(in_order, choices(np.sort, forget=True))


def assert_won(rewards):
    assert sorted(np.ravel(rewards)) == pytest.approx([-1 / 3] * 3 + [1])


@pytest.mark.parametrize("black_death", [False, True])
def test_four_players_reach_a_winner_in_supersuit(black_death):
    import supersuit

    game = war_v0.parallel_env(players=4)
    game = supersuit.black_death_v3(game) if black_death else game  # It steps once past the end.
    seats = supersuit.pettingzoo_env_to_vec_env_v1(game)
    env = supersuit.concat_vec_envs_v1(seats, 1, base_class="stable_baselines3")
    env.venv.reset(seed=1)
    done, returns = [False], 0
    while not any(done):
        _, rewards, done, _ = env.step(np.zeros(4, int))
        returns += rewards
    assert_won(returns)


def test_four_players_reach_a_winner_in_torchrl():
    from torchrl.envs import PettingZooWrapper, check_env_specs

    env = PettingZooWrapper(war_v0.parallel_env(players=4), categorical_actions=True, seed=1)
    check_env_specs(env)
    assert_won(env.rollout(10_000)["next", "player", "reward"][-1])


def test_torchrl_takes_the_vector_env():
    from torchrl.envs import GymWrapper

    env = GymWrapper(gymnasium.make_vec("war_env/War-v0", 8, autoreset_mode="SameStep"))
    env.set_seed(1)
    played = env.rollout(100, break_when_any_done=False)["next"]
    assert played["done"].sum() > 8
    assert torch.equal(played["reward"] != 0, played["done"])


def test_four_players_reach_a_winner_in_tianshou():
    from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
    from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm as Random
    from tianshou.data import Collector
    from tianshou.env import DummyVectorEnv, PettingZooEnv

    env = PettingZooEnv(war_v0.env(players=4))
    algorithm = MultiAgentOffPolicyAlgorithm(
        algorithms=[Random(env.action_space) for _ in range(4)], env=env
    )
    collector = Collector(algorithm, DummyVectorEnv([lambda: env]))
    collector.reset(gym_reset_kwargs={"seed": 1})
    assert_won(collector.collect(n_episode=1).returns)


def test_four_players_reach_a_winner_in_rllib():
    rllib = script("rllib_ppo")  # It sets Ray's switches before anything imports Ray.
    runner = rllib["MultiAgentEnvRunner"](rllib["make_config"](Rules(players=4), "table", 1))
    (episode,) = runner.sample(num_episodes=1)
    returns = [own.get_return() for own in episode.agent_episodes.values()]
    assert sorted(returns) == pytest.approx([-1 / 4] * 3 + [3 / 4])

    import ray

    assert not ray.is_initialized()
