"""The audit on real libraries, and torch modules as agents."""

import json
import sys

import pytest
import torch

from audited import TABLE, by_name, script
from helpers import ROOT
from war_agents import PolicyAgent
from war_env import AgentError
from war_experiments import audit, audit_command, duel
from war_experiments.audits import checks as questions
from war_experiments.audits.pipelines.trials import BY_NAME

pytestmark = pytest.mark.training

SCRIPTS = ROOT / "agents" / "training"
SHORTER_SB3 = {"60_000, 48": "12_000, 16", "n_steps=64": "n_steps=16", "2.01": "2.13"}
DQN = """
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.env_util import make_vec_env

GAMMA = 0.9

def train(env_id, seed):
    return DQN(
        "MlpPolicy", make_vec_env(env_id, 8), learning_rate=1e-3, gamma=GAMMA, batch_size=128,
        train_freq=1, target_update_interval=200, seed=seed, device="cpu",
    ).learn(8_000)

def value(model, observations):
    return model.q_net(torch.tensor(observations)).max(1).values
"""
IN_PROCESSES = """
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv

def train(env_id, seed):
    envs = make_vec_env(env_id, 1, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": %r})
    return PPO("MlpPolicy", envs, n_steps=512, n_epochs=1, seed=seed, device="cpu").learn(512)
"""
NORMALISED = """
from stable_baselines3.common.vec_env import VecNormalize

def normalised_like(model, envs):
    envs = VecNormalize(envs, training=False, norm_reward=False)
    envs.obs_rms = model.get_vec_normalize_env().obs_rms
    return envs
"""

torch.set_num_threads(1)


def write_patched(source, changes, folder):
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    (folder / "pipeline.py").write_text(source)
    return folder / "pipeline.py"


def checks_of(source, changes, folder):
    result = audit(write_patched(source, changes, folder), seed=1, workers=1)
    print(result)
    return {check.name: check for check in result.checks}


@pytest.fixture
def only_trials(monkeypatch):
    """Each trial costs a training, so a test runs only the trials and decoys that it needs."""

    def only(*names):
        trials = tuple(BY_NAME[name] for name in names if name in BY_NAME)
        monkeypatch.setattr("war_experiments.audits.pipelines.trials.TRIALS", trials)
        needed = questions.needed_decoys
        monkeypatch.setattr(
            questions,
            "needed_decoys",
            lambda *given: [d for d in needed(*given) if d.name in names],
        )

    return only


def names_with(status, checks):
    return {name for name, check in checks.items() if check.status == status}


def test_the_ppo_example_passes_every_check_that_applies():
    result = audit(SCRIPTS / "audit_ppo.py", seed=1, workers=1)
    assert result.verdict == "sound", str(result)
    assert [check.name for check in result.checks if check.status != "pass"] == ["recurrent_state"]


def test_ppo_that_stores_the_next_observation_is_caught_despite_its_clipping(tmp_path, only_trials):
    only_trials("next")
    changes = {"append((observations,": "append((after,", "def evaluate": "def unused"}
    changes["128, 16, 40"] = "128, 16, 15"
    checks = checks_of((SCRIPTS / "audit_ppo.py").read_text(), changes, tmp_path)
    assert checks["credit"].status == "fail"
    assert "the next observation" in checks["credit"].cause


def test_the_sb3_example_passes_with_a_fifth_of_its_training(tmp_path):
    checks = checks_of((SCRIPTS / "audit_sb3.py").read_text(), SHORTER_SB3, tmp_path)
    may_skip = {"learns_win", "autoreset", "recurrent_state"}
    assert names_with("pass", checks) >= set(checks) - may_skip
    assert not names_with("fail", checks)


def test_dqn_passes(tmp_path, only_trials):
    only_trials("cards", "steps", "next", "early", "late")
    checks = checks_of(DQN, {}, tmp_path)
    assert names_with("pass", checks) >= {"learns_cards", "credit", "critic", "training_deals"}
    assert not names_with("fail", checks)


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
@pytest.mark.filterwarnings("error:the model may not play")
def test_the_deals_of_subprocess_envs_are_seen(method, tmp_path, only_trials):
    only_trials("no_edge")
    checks = checks_of(IN_PROCESSES % method, {}, tmp_path)
    assert 15 < checks["training_deals"].figures["games"] < 60  # A game has about 17 steps.


@pytest.mark.parametrize("shared", [True, False])
def test_evaluating_without_the_models_vec_normalize_is_a_false_claim(
    shared, tmp_path, only_trials
):
    only_trials("ranks")
    in_evaluate = "normalised_like(model, make_vec_env(env_id, 16, seed))"
    changes = SHORTER_SB3 | {"make_vec_env(env_id, 32)": "VecNormalize(make_vec_env(env_id, 32))"}
    changes |= {"make_vec_env(env_id, 16, seed)": in_evaluate} if shared else {}
    checks = checks_of((SCRIPTS / "audit_sb3.py").read_text() + NORMALISED, changes, tmp_path)
    assert checks["claims_edge"].status == ("pass" if shared else "fail")


@pytest.mark.parametrize("fixed", [True, False])
def test_sb3_under_supersuit_needs_to_be_told_of_time_limits(fixed, tmp_path, only_trials):
    only_trials("limit")
    changes = {} if fixed else {"    mark_time_limits(env.venv)\n": ""}
    file = write_patched((SCRIPTS / "sb3_self_play.py").read_text(), changes, tmp_path)
    result = audit_command([sys.executable, file, "--module", "{module}", "--steps", "60000"])
    status = {check.name: check.status for check in result.checks}
    assert (result.interface, status["time_limits"]) == ("Parallel", "pass" if fixed else "fail")


@pytest.mark.usefixtures("in_an_empty_folder")
def test_default_ppo_that_plans_ten_million_steps_is_sound_within_250_000():
    trains = "PPO('MlpPolicy', 'CartPole-v1', seed=1, device='cpu').learn(10_000_000)"
    result = audit_command(script(trains, start="from stable_baselines3 import PPO\n"), seed=1)
    assert result.verdict == "sound", str(result)
    assert result.steps < 250_000


@pytest.mark.usefixtures("in_an_empty_folder")
@pytest.mark.parametrize(
    ("version", "terminated", "verdict"),
    [
        ("0.23.1", "done and steps < env._max_episode_steps", "sound"),
        ("0.23.1", "done and not info.get('TimeLimit.truncated')", "sound"),
        ("0.23.1", "done", "faulty"),
        ("0.26.2", "ends[0]", "sound"),
    ],
)
def test_old_gym_gets_a_decoy_with_its_own_step_api(version, terminated, verdict, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", f"{sys.prefix}/gym-{version}")
    is_early = version < "0.26"
    trains = f"""
import gym
np.bool8 = np.bool_
class Own(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(16), gym.spaces.Discrete(2)
gym.register("Own-v0", entry_point=Own, max_episode_steps=100)
env = gym.make("Own-v0")
{"env.seed(1)" if is_early else "env.reset(seed=1)"}
while True:
    observation, done, steps = env.reset(){"" if is_early else "[0]"}, False, 0
    while not done:
        after, reward, *ends, info = env.step(action := act(observation))
        assert len(ends) == {1 if is_early else 2}
        done, steps = any(ends), steps + 1
        learn(observation, action, reward, after, {terminated})
        observation = after
"""
    result = audit_command(script(trains, start=TABLE), seed=1)
    assert (result.verdict, result.interface) == (verdict, "Gym"), str(result)
    assert (by_name(result)["time_limits"].status == "fail") == (verdict == "faulty")


class Highest(torch.nn.Module):
    """Its dropout would spoil the choice, unless it is played in its `eval` mode."""

    observation_level = "peek"

    def __init__(self, finish=lambda logits: logits):
        super().__init__()
        self.dropout, self.finish = torch.nn.Dropout(0.9), finish

    def forward(self, observations):
        return self.finish(self.dropout(observations[:, -4:]))


def test_a_module_plays_its_logits_or_its_slots():
    wanted, module = duel("peek", games=400, seed=1).score, Highest()
    for agent in (module, Highest(lambda logits: logits.argmax(1)), PolicyAgent(module, "peek")):
        assert duel(agent, games=400, seed=1).score == wanted
    assert module.dropout.training


@pytest.mark.parametrize(
    "module",
    [
        Highest(lambda logits: (logits, logits)),
        Highest(lambda logits: logits * torch.nan),
        torch.nn.Linear(13, 1),
        torch.nn.Module(),
    ],
)
def test_any_other_module_is_told_how_to_be_wrapped(module):
    with pytest.raises(AgentError, match=r"wrap it as war_agents\.PolicyAgent"):
        duel(module, games=2)


def test_a_module_with_seventeen_inputs_is_told_that_it_must_say_what_it_observes():
    with pytest.raises(AgentError, match="17 inputs mean that it observes memory or peek"):
        duel(torch.nn.Linear(17, 4), games=2)


def test_the_command_duels_a_module(war, tmp_path):
    (tmp_path / "net.py").write_text("import torch\nstrategy = torch.nn.Linear(13, 4)")
    assert json.loads(war("duel", "net.py", "random", "--games", 200, "--json").stdout)["games"]
