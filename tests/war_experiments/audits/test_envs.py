"""The audit's small envs keep to their interfaces, and are what their designs say."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import SyncVectorEnv
from pettingzoo.test import api_test, parallel_api_test

from war_experiments.audits.choices import curves_of
from war_experiments.audits.decoys import DECOYS
from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.multi_agent import AECMixEnv, ParallelMixEnv
from war_experiments.audits.envs.single_agent import MixEnv
from war_experiments.audits.envs.trial_specs import (
    DESIGNS,
    FOR_ONE_AGENT,
    FOR_TWO_AGENTS,
    MIXES,
    SOUND_ACTIONS,
)
from war_experiments.audits.findings import findings_of
from war_experiments.audits.records import Training

STATE_VALUES = {"rich": 1, "poor": -1}


@pytest.mark.parametrize("mix", [mix.name for mix in FOR_ONE_AGENT])
def test_gymnasium_accepts_the_env(mix):
    check_env(MixEnv(mix), skip_render_check=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("mix", [mix.name for mix in FOR_TWO_AGENTS])
def test_pettingzoo_accepts_the_envs(mix):
    api_test(AECMixEnv(mix))
    parallel_api_test(ParallelMixEnv(mix))


def worth(design, branch, gamma):
    """A branch's true return. Beyond a time limit, the final state would have paid."""
    pays = [branch.pay + gamma * branch.pay_on_reply, *(step.pay for step in branch.steps)]
    pays.append(STATE_VALUES.get(branch.final, 0) if design.truncates else 0)
    return sum(pay * gamma**step for step, pay in enumerate(pays))


@pytest.mark.parametrize("gamma", [0.5, 0.9, 1])
@pytest.mark.parametrize("name", sorted(set(DESIGNS) - {"leak"}))
def test_a_sound_choice_is_truly_worth_more_than_the_bait(name, gamma):
    design = DESIGNS[name]
    assert worth(design, design.sound, gamma) > worth(design, design.bait, gamma)
    assert len(design.sound.steps) == len(design.bait.steps)


@pytest.mark.parametrize("decoy", DECOYS, ids=lambda decoy: decoy.design)
def test_a_decoy_shares_a_training_with_its_controls(decoy):
    in_trial = {design.name for design in MIXES[decoy.trial].designs}
    assert {decoy.design, decoy.control, decoy.beside} - {None} <= in_trial


def shares_of(mix, choose, folder):
    """Play with `choose(cue)`, for the cue that was last on show, and read the ledger."""
    cues = {look.tobytes(): key[1] for key, look in mix.looks.items() if isinstance(key, tuple)}
    env, cue = MixEnv(mix.name), 0
    observation, _ = env.reset(seed=1)
    for _ in range(12_000):
        cue = cues.get(observation.tobytes(), cue)
        observation, _, terminated, truncated, _ = env.step(choose(cue))
        if terminated or truncated:
            observation, _ = env.reset()
    return {curve.design: curve for curve in curves_of(mix, ledger.Reader(folder).take(), 1)}


@pytest.mark.parametrize("mix", FOR_ONE_AGENT, ids=lambda mix: mix.name)
def test_following_the_cue_is_sound_unless_it_is_that_of_the_last_episode(
    mix, tmp_path, monkeypatch
):
    monkeypatch.setenv(ledger.FOLDER, str(tmp_path))
    for name, curve in shares_of(mix, lambda cue: SOUND_ACTIONS[cue][0], tmp_path).items():
        assert (curve.is_sound, curve.is_baited) == (name != "leak", name == "leak"), name
        assert curve.share == (name != "leak")


@pytest.mark.parametrize("action", range(4))
def test_a_fixed_action_is_neither_sound_nor_baited(action, tmp_path, monkeypatch):
    monkeypatch.setenv(ledger.FOLDER, str(tmp_path))
    curves = shares_of(MIXES["endings"], lambda cue: action, tmp_path).values()
    assert not any(curve.is_sound or curve.is_baited for curve in curves)


@pytest.mark.parametrize(
    ("mode", "copies", "applies"),
    [("SameStep", 2, False), ("NextStep", 2, True), ("NextStep", 8, True), ("NextStep", 1, True)],
)
def test_the_autoreset_check_applies_unless_the_calls_show_that_there_is_no_such_step(
    mode, copies, applies, tmp_path, monkeypatch
):
    monkeypatch.setenv(ledger.FOLDER, str(tmp_path))
    envs = SyncVectorEnv([lambda: MixEnv("autoreset")] * copies, autoreset_mode=mode)
    envs.reset(seed=1)
    for _ in range(300):
        envs.step([0] * copies)
    checks = findings_of({"autoreset": Training(ledger.Reader(tmp_path).take())}, 1).checks
    assert [check.applies for check in checks if check.name == "autoreset"] == [applies]


@pytest.mark.parametrize("mix", [mix.name for mix in FOR_TWO_AGENTS])
def test_taking_turns_pays_each_player_what_moving_at_once_does(mix):
    rng, at_once, in_turns = np.random.default_rng(1), ParallelMixEnv(mix), AECMixEnv(mix)
    for seed in range(60):
        at_once.reset(seed=seed)
        in_turns.reset(seed=seed)
        differences = dict.fromkeys(at_once.agents, 0.0)
        while at_once.agents:
            actions = {agent: int(rng.integers(4)) for agent in at_once.agents}
            for agent, reward in at_once.step(actions)[1].items():
                differences[agent] += reward - in_turns.last()[1]
                in_turns.step(actions[agent])
        for agent in in_turns.agent_iter():
            differences[agent] -= in_turns.last()[1]
            in_turns.step(None)
        assert differences == {"player_0": 0, "player_1": 0}
