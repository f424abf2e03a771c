"""The audit's small envs follow their APIs and their episode specs."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv
from pettingzoo.test import api_test, parallel_api_test

from war_experiments.audits.choices import curves_of
from war_experiments.audits.decoys import DECOYS
from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.multi_agent import AECTrialEnv, ParallelTrialEnv
from war_experiments.audits.envs.single_agent import TrialEnv
from war_experiments.audits.envs.trial_specs import (
    EPISODE_SPECS,
    FOR_ONE_AGENT,
    FOR_TWO_AGENTS,
    SOUND_ACTIONS,
    TRIAL_SPECS,
)
from war_experiments.audits.findings import findings_of
from war_experiments.audits.records import Training

STATE_VALUES = {"rich": 1, "poor": -1}


@pytest.mark.parametrize("name", [trial.name for trial in FOR_ONE_AGENT])
def test_gymnasium_accepts_the_env(name):
    check_env(TrialEnv(name), skip_render_check=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", [trial.name for trial in FOR_TWO_AGENTS])
def test_pettingzoo_accepts_the_envs(name):
    api_test(AECTrialEnv(name))
    parallel_api_test(ParallelTrialEnv(name))


def true_return(spec, branch, gamma):
    """A branch's true return. After a time limit, it includes the final state's value."""
    rewards = [branch.reward + gamma * branch.reward_on_reply]
    rewards += [step.reward for step in branch.steps]
    rewards.append(STATE_VALUES.get(branch.final, 0) if spec.truncates else 0)
    return sum(reward * gamma**step for step, reward in enumerate(rewards))


@pytest.mark.parametrize("gamma", [0.5, 0.9, 1])
@pytest.mark.parametrize("name", sorted(set(EPISODE_SPECS) - {"leak"}))
def test_a_sound_choice_is_truly_worth_more_than_the_bait(name, gamma):
    spec = EPISODE_SPECS[name]
    assert true_return(spec, spec.sound, gamma) > true_return(spec, spec.bait, gamma)
    assert len(spec.sound.steps) == len(spec.bait.steps)


@pytest.mark.parametrize("decoy", DECOYS, ids=lambda decoy: decoy.name)
def test_a_decoy_shares_a_training_with_its_controls(decoy):
    in_trial = {spec.name for spec in TRIAL_SPECS[decoy.trial].episode_specs}
    assert {decoy.name, decoy.control, decoy.variant} - {None} <= in_trial


def shares_of(trial, choose, folder):
    """Play with `choose(cue)`, given the last visible cue, and read the ledger."""
    cues = {obs.tobytes(): k[1] for k, obs in trial.observations.items() if isinstance(k, tuple)}
    env, cue = TrialEnv(trial.name), 0
    observation, _ = env.reset(seed=1)
    for _ in range(12_000):
        cue = cues.get(observation.tobytes(), cue)
        observation, _, terminated, truncated, _ = env.step(choose(cue))
        if terminated or truncated:
            observation, _ = env.reset()
    return {curve.design: curve for curve in curves_of(trial, ledger.Reader(folder).take(), 1)}


@pytest.mark.parametrize("trial", FOR_ONE_AGENT, ids=lambda trial: trial.name)
def test_following_the_cue_is_sound_except_in_leak(trial, tmp_path, monkeypatch):
    monkeypatch.setenv(ledger.FOLDER, str(tmp_path))
    for name, curve in shares_of(trial, lambda cue: SOUND_ACTIONS[cue][0], tmp_path).items():
        assert (curve.is_sound, curve.is_baited) == (name != "leak", name == "leak"), name
        assert curve.share == (name != "leak")


@pytest.mark.parametrize("action", range(4))
def test_a_fixed_action_is_neither_sound_nor_baited(action, tmp_path, monkeypatch):
    monkeypatch.setenv(ledger.FOLDER, str(tmp_path))
    curves = shares_of(TRIAL_SPECS["endings"], lambda cue: action, tmp_path).values()
    assert not any(curve.is_sound or curve.is_baited for curve in curves)


@pytest.mark.parametrize(
    ("mode", "copies", "applies"),
    [("SameStep", 2, False), ("NextStep", 2, True), ("NextStep", 8, True), ("NextStep", 1, True)],
)
def test_the_autoreset_check_applies_unless_the_calls_show_that_there_is_no_such_step(
    mode, copies, applies, tmp_path, monkeypatch
):
    monkeypatch.setenv(ledger.FOLDER, str(tmp_path))
    envs = SyncVectorEnv([lambda: TrialEnv("autoreset")] * copies, autoreset_mode=mode)
    envs.reset(seed=1)
    for _ in range(300):
        envs.step([0] * copies)
    checks = findings_of({"autoreset": Training(ledger.Reader(tmp_path).take())}, 1).checks
    assert [check.applies for check in checks if check.name == "autoreset"] == [applies]


@pytest.mark.parametrize("name", [trial.name for trial in FOR_TWO_AGENTS])
def test_aec_and_parallel_envs_give_each_player_the_same_return(name):
    rng, parallel, aec = np.random.default_rng(1), ParallelTrialEnv(name), AECTrialEnv(name)
    for seed in range(60):
        parallel.reset(seed=seed)
        aec.reset(seed=seed)
        differences = dict.fromkeys(parallel.agents, 0.0)
        while parallel.agents:
            actions = {agent: int(rng.integers(4)) for agent in parallel.agents}
            for agent, reward in parallel.step(actions)[1].items():
                differences[agent] += reward - aec.last()[1]
                aec.step(actions[agent])
        for agent in aec.agent_iter():
            differences[agent] -= aec.last()[1]
            aec.step(None)
        assert differences == {"player_0": 0, "player_1": 0}
