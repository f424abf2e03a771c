"""A model plays in a duel as it did in the env that trained it, or a warning says why not."""

import contextlib
import csv
import functools
import json
import pickle
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import supersuit
import torch
from gymnasium import wrappers
from sb3_contrib import ARS, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecCheckNan,
    VecFrameStack,
    VecMonitor,
    VecNormalize,
)

from download import zipped
from helpers import DATA, HAS_NUMPY_2, WAR, Recorder, needs_numpy_2
from war_agents import PolicyAgent, make_agent, model_agent, save_model
from war_agents.loading import find_agent, trained_on
from war_agents.sb3.model_file import read_model
from war_env import AgentError, Rules, war_v0
from war_env.sb3 import WarVecEnv
from war_env.settings import Settings
from war_env.support.checks import InputError
from war_experiments import duel, train

pytestmark = [
    pytest.mark.training,
    pytest.mark.filterwarnings("error::UserWarning"),
    pytest.mark.usefixtures("in_an_empty_folder"),
]
torch.set_num_threads(1)

ID = "war_env:war_env/War-v0"
QUICK = ("--steps", 60_000, "--games", 2000, "--seed", 1)
ORDERED = Rules.preset("ordered")
# Short games, in which fighters often run short of cards, and a peek is an edge.
SHORT = Rules(ranks=4)
PEEK = Settings(SHORT, "peek")
FLIPS = Settings(Rules.preset("ordered", ranks=4), "peek", "flip")
FORMAT_1, FORMAT_2 = DATA / "release-0.1.0/model.zip", DATA / "release-0.2.0/model.zip"


def keywords(settings):
    return vars(settings) | {"reward_type": "cards"}


def batched(settings, count=64):
    return WarVecEnv(count, **keywords(settings))


def looped(settings, count=8, kind=DummyVecEnv):
    return make_vec_env(ID, count, env_kwargs=keywords(settings), vec_env_cls=kind)


def ppo(env, kind=PPO, policy="MlpPolicy", **more):
    steps = 512 // getattr(env, "num_envs", 1)
    return kind(policy, env, 5e-3, steps, batch_size=256, n_epochs=2, gamma=0.5, seed=1, **more)


def recurrent(env):
    network = {"lstm_hidden_size": 16, "net_arch": [], "enable_critic_lstm": False}
    return ppo(env, RecurrentPPO, "MlpLstmPolicy", policy_kwargs=network)


class NeedsSde(ActorCriticPolicy):
    def __init__(self, observation_space, action_space, schedule, use_sde):
        super().__init__(observation_space, action_space, schedule, use_sde=use_sde)


class Doubled(gymnasium.RewardWrapper):
    def reward(self, reward):
        return 2 * reward


def bare(settings):
    env = gymnasium.make(ID, **keywords(settings))
    return Doubled(wrappers.RecordEpisodeStatistics(env))


# Each entry has the env's settings, and a function that makes a model from them.
TRAINING_SETUPS = {
    "plain": (PEEK, lambda s: ppo(batched(s))),
    "memory": (Settings(ORDERED, "memory"), lambda s: ppo(batched(s))),
    "peek rate": (Settings(SHORT, "peek", peek_rate=0.5), lambda s: ppo(batched(s))),
    "three players": (Settings(Rules(ranks=4, players=3), "peek"), lambda s: ppo(batched(s))),
    "normalised": (Settings(ORDERED), lambda s: ppo(VecNormalize(batched(s)))),
    "clipped": (PEEK, lambda s: ppo(VecNormalize(batched(s), clip_obs=0.7, epsilon=0.01))),
    "rewards normalised": (PEEK, lambda s: ppo(VecNormalize(batched(s), norm_obs=False))),
    "stacked": (PEEK, lambda s: ppo(VecFrameStack(batched(s), 3))),
    "stacked flips": (FLIPS, lambda s: ppo(VecFrameStack(batched(s), 2, "first"))),
    "stacked, normalised": (PEEK, lambda s: ppo(VecNormalize(VecFrameStack(batched(s), 2)))),
    "normalised, stacked": (PEEK, lambda s: ppo(VecFrameStack(VecNormalize(batched(s)), 2))),
    "monitored": (PEEK, lambda s: ppo(VecCheckNan(VecNormalize(VecMonitor(batched(s)))))),
    "DummyVecEnv": (PEEK, lambda s: ppo(VecNormalize(looped(s)))),
    "SubprocVecEnv": (PEEK, lambda s: ppo(VecNormalize(looped(s, 2, SubprocVecEnv)))),
    "gymnasium.make": (PEEK, lambda s: ppo(bare(s))),
    "recurrent, normalised": (FLIPS, lambda s: recurrent(VecNormalize(batched(s)))),
    "masked, normalised": (PEEK, lambda s: ppo(VecNormalize(batched(s)), MaskablePPO)),
    "own policy": (PEEK, lambda s: ppo(batched(s), policy=NeedsSde)),
    "A2C": (PEEK, lambda s: A2C("MlpPolicy", VecNormalize(batched(s)), gamma=0.5, seed=1)),
    "DQN": (PEEK, lambda s: DQN("MlpPolicy", VecNormalize(batched(s, 8)), 3e-3, gamma=0.5, seed=1)),
    "ARS": (PEEK, lambda s: ARS("LinearPolicy", VecNormalize(batched(s, 1)), seed=1)),
}


def play_in_training_env(model, settings, steps):
    """Step a model's own env. Yield the unwrapped observations, the starts and its actions."""
    env = model.env
    if normaliser := model.get_vec_normalize_env():
        normaliser.training = False
    twin = batched(settings, env.num_envs)  # With the same seed and actions, the same games.
    env.seed(7)
    twin.seed(7)
    seen, raw, first, state = env.reset(), twin.reset(), np.ones(env.num_envs, bool), None
    for _ in range(steps):
        masks = {"action_masks": twin.action_masks()} if isinstance(model, MaskablePPO) else {}
        actions, state = model.predict(seen, state, first, deterministic=True, **masks)
        yield raw, first, actions
        (seen, _, first, _), raw = env.step(actions), twin.step(actions)[0]


@pytest.mark.parametrize("name", TRAINING_SETUPS)
def test_a_model_takes_the_same_actions_as_in_its_training_env(name):
    settings, make = TRAINING_SETUPS[name]
    model = make(settings).learn(12_000 if settings == FLIPS else 6000)
    save_model(model, "saved.zip")
    save_model(type(model).load("saved.zip"), "again.zip")
    agents = model_agent(model), make_agent("saved.zip"), make_agent("again.zip")
    assert [trained_on(agent) for agent in agents] == [settings] * 3

    count, rng = model.env.num_envs, np.random.default_rng(1)
    acts, taken = [agent.start(settings.rules, count, rng) for agent in agents], set()
    with contextlib.closing(model.env):
        for raw, first, actions in play_in_training_env(model, settings, max(60, 300 // count)):
            taken.update(actions.tolist())
            # A duel asks for any of its games, in any order.
            for ids in np.array_split(rng.permutation(count), min(count, 2)):
                for act in acts:
                    assert np.array_equal(act(raw[ids], ids, first[ids]), actions[ids])
    assert len(taken) > 1
    played = duel("saved.zip", "random", settings.rules, 4000, 1, peek_rate=settings.peek_rate)
    assert played.low > 1 / settings.rules.players


@functools.cache
def stacked_and_normalised():
    return ppo(VecNormalize(VecFrameStack(batched(Settings(ORDERED), 256), 2))).learn(20_000)


@pytest.mark.parametrize("watcher", [False, True])
def test_a_model_scores_the_same_in_a_duel_as_in_its_training_env(watcher):
    model, points = stacked_and_normalised(), [[] for _ in range(256)]
    model.env.training = False
    model.env.seed(1)
    seen = model.env.reset()
    while min(map(len, points)) < 20:  # As many from each env, or short games would count more.
        seen, _, done, infos = model.env.step(model.predict(seen, deterministic=True)[0])
        for env in np.flatnonzero(done):
            winner, seat = infos[env]["winner"], infos[env]["seat"]
            points[env].append(0.5 if winner < 0 else winner == seat)
    training_score = np.mean([scores[:20] for scores in points])

    # An opponent that watches each flip makes the duel step by flips, which the model must not see.
    rng = np.random.default_rng(1)
    opponent = PolicyAgent(lambda seen: rng.integers(4, size=len(seen)), step_unit="flip")
    played = duel(
        model_agent(model), opponent if watcher else "random", ORDERED, 10_000, 1, workers=1
    )
    assert training_score > 0.65
    assert played.score == pytest.approx(training_score, abs=0.025)  # Three standard errors.


@pytest.mark.parametrize("rules", [SHORT, Rules.preset("declare", ranks=4)])
def test_a_masked_model_takes_only_the_slots_that_its_env_allows(rules):
    settings = Settings(rules)
    model = ppo(batched(settings), MaskablePPO)
    act, mattered = model_agent(model).start(rules, 64, None), 0
    for raw, first, actions in play_in_training_env(model, settings, 30):
        assert np.array_equal(act(raw, np.arange(64), first), actions)
        mattered += np.sum(model.predict(raw, deterministic=True)[0] != actions)
    assert mattered > 100


def test_an_env_with_a_stacking_opponent_is_pickled_with_its_frames():
    env = WarVecEnv(8, "ordered", opponent=model_agent(stacked_and_normalised()))
    env.reset()
    env.step(np.zeros(8, int))
    twin = pickle.loads(pickle.dumps(env))
    for _ in range(20):
        assert np.array_equal(env.step(np.zeros(8, int))[0], twin.step(np.zeros(8, int))[0])


# Settings


@pytest.mark.parametrize(
    "wrong",
    [{"rules": "choose"}, {"observation_level": "peek"}, {"step_unit": "flip"}, {"peek_rate": 0.5}],
)
def test_an_argument_that_contradicts_the_env_is_refused(wrong):
    model = ppo(batched(Settings(ORDERED, "memory")))
    for call in (model_agent, functools.partial(save_model, path="wrong.zip")):
        with pytest.raises(InputError, match=r"its env has \(ordered, observation_level=memory"):
            call(model, **wrong)
    assert not Path("wrong.zip").exists()
    assert trained_on(model_agent(model, "ordered", "memory", "war")) == Settings(ORDERED, "memory")


def test_train_records_the_peek_rate():
    done = train(steps=1, games=2, seed=1, observation_level="peek", peek_rate=0.05)
    assert trained_on(find_agent(done.models[0].path)) == Settings(Rules(), "peek", peek_rate=0.05)


def test_under_other_rules_a_warning_names_the_model_and_the_flags_that_match_it():
    save_model(ppo(batched(Settings(Rules.preset("ordered", ranks=4)))), "small.zip")
    wanted = "small.zip is playing under choose, .*; --rules ordered --ranks 4 would match it"
    with pytest.warns(UserWarning, match=wanted):
        duel("small.zip", games=2)


def in_supersuit(game):
    seats = supersuit.pettingzoo_env_to_vec_env_v1(game)
    return PPO("MlpPolicy", supersuit.concat_vec_envs_v1(seats, 2, base_class="stable_baselines3"))


def test_under_supersuit_the_arguments_apply_and_guessed_settings_warn():
    model = in_supersuit(war_v0.parallel_env("ordered", observation_level="peek", peek_rate=0.5))
    agent = model_agent(model, "ordered", "peek", peek_rate=0.5)
    assert trained_on(agent) == Settings(ORDERED, "peek", peek_rate=0.5)
    with pytest.warns(UserWarning, match="they are a guess"):
        assert trained_on(model_agent(model, observation_level="peek")) == Settings(Rules(), "peek")


class Halved(VecNormalize):
    def normalize_obs(self, obs):
        return obs / 2


def mirrored(env):
    return wrappers.TransformAction(env, lambda slot: 3 - slot, env.action_space)


def in_processes(wrapper=None):
    return make_vec_env(ID, 1, wrapper_class=wrapper, vec_env_cls=SubprocVecEnv)


UNKNOWN = {
    "Halved": lambda: ppo(Halved(WarVecEnv(2))),
    "NormalizeObservation": lambda: ppo(wrappers.NormalizeObservation(gymnasium.make(ID))),
    "TransformAction": lambda: ppo(in_processes(mirrored)),
    "shared_wrapper": lambda: in_supersuit(
        supersuit.delay_observations_v0(war_v0.parallel_env(), 1)
    ),
    "settings differ": lambda: ppo(
        DummyVecEnv([lambda: bare(Settings(ORDERED)), lambda: bare(Settings())])
    ),
}


@pytest.mark.parametrize("name", UNKNOWN)
def test_an_unsupported_wrapper_is_named_when_a_model_is_saved_and_when_it_plays(name):
    model = UNKNOWN[name]()
    with contextlib.closing(model.env), pytest.warns(UserWarning, match=name):
        save_model(model, "odd.zip", "choose")
    with pytest.warns(UserWarning, match=name):
        save_model(PPO.load("odd.zip"), "again.zip")
    with pytest.warns(UserWarning, match=f"again.zip may not score as it did in training.*{name}"):
        duel("again.zip", games=2)


def test_a_model_whose_processes_have_ended_is_still_saved():
    model = ppo(in_processes())
    model.env.close()
    with pytest.warns(UserWarning, match="SubprocVecEnv was closed"):
        save_model(model, "late.zip", "choose")
    assert trained_on(find_agent("late.zip")) == Settings()


def test_a_wrapper_that_reshapes_observations_is_named_in_the_refusal():
    model = ppo(wrappers.FrameStackObservation(gymnasium.make(ID), 2))
    with pytest.raises(InputError, match=r"under FrameStackObservation.* VecFrameStack go with"):
        model_agent(model)


# Loaded models


def score(agent):
    return duel(agent, "random", ORDERED, 400, 1).score


@functools.cache
def normalised():
    return ppo(VecNormalize(batched(Settings(ORDERED)))).learn(6000)


def test_a_loaded_model_keeps_its_setup_until_it_trains_in_another_env():
    save_model(normalised(), "first.zip")
    PPO.load("first.zip").save("by_sb3.zip")
    assert score("by_sb3.zip") == score("first.zip")

    model = PPO.load("first.zip", WarVecEnv(64))
    with pytest.warns(UserWarning, match="keeps what its file records"):
        assert score(model_agent(model)) == score("first.zip")
    save_model(model.learn(1), "moved.zip")
    home = read_model(Path("moved.zip").read_bytes())[0]
    assert (home.settings, home.stages) == (Settings(), ())
    model.save("stale.zip")
    with pytest.warns(UserWarning, match="trained further after save_model"):
        score("stale.zip")


@needs_numpy_2
def test_arguments_override_a_loaded_models_file_with_a_warning():
    with pytest.warns(UserWarning, match=r"saved with \(ordered.*the arguments stand"):
        agent = model_agent(PPO.load(FORMAT_2), "choose")
    assert trained_on(agent) == Settings(Rules(), "peek", peek_rate=0.5)


def test_statistics_that_sb3s_own_save_left_out_cause_a_warning_until_they_are_given():
    normalised().save("plain.zip")
    normalised().env.save("statistics.pkl")
    with pytest.warns(UserWarning, match="does not tell|statistics are missing") as caught:
        score("plain.zip")
    assert len(caught) == 2
    for env in (VecNormalize(WarVecEnv(2, "ordered")), WarVecEnv(2, "ordered"), None):
        with pytest.warns(UserWarning, match="statistics are missing"):
            save_model(PPO.load("plain.zip", env), "lacking.zip", "ordered")

    for source in ("plain.zip", "lacking.zip"):
        env = VecNormalize.load("statistics.pkl", WarVecEnv(2, "ordered"))
        save_model(PPO.load(source, env), "whole.zip")
        assert score("whole.zip") == score(model_agent(normalised()))


def test_a_guess_is_settled_by_arguments_or_by_an_env():
    ppo(WarVecEnv(2, "ordered")).save("plain.zip")
    with pytest.warns(UserWarning, match="they are a guess"):
        save_model(PPO.load("plain.zip"), "guess.zip")
    agent = model_agent(PPO.load("guess.zip", WarVecEnv(2, "ordered")))
    with pytest.warns(UserWarning, match="the arguments stand"):
        told = model_agent(PPO.load("guess.zip"), "ordered")
    assert score(agent) == score(told)


# Files


@pytest.mark.skipif(HAS_NUMPY_2, reason="`make test-oldest-extras` has NumPy 1")
def test_a_model_from_a_later_numpy_names_both_versions():
    with pytest.raises(AgentError, match=r"saved under NumPy 2, which NumPy 1\.26"):
        make_agent(FORMAT_2)


@needs_numpy_2
def test_a_model_of_format_1_scores_as_it_did():
    assert trained_on(find_agent(FORMAT_1)) == Settings(ORDERED, "memory")
    assert trained_on(make_agent(FORMAT_1)).rules == ORDERED
    assert duel(FORMAT_1, "random", "ordered", 4000, 1).score == pytest.approx(0.9535, abs=1e-9)


@needs_numpy_2
def test_a_model_of_format_2_scores_as_it_did():
    assert trained_on(find_agent(FORMAT_2)) == Settings(ORDERED, "peek", peek_rate=0.5)
    played = duel(FORMAT_2, "random", "ordered", 4000, 1, peek_rate=0.5)
    assert played.score == pytest.approx(0.89075, abs=1e-9)


@needs_numpy_2
def test_a_normalised_model_of_release_0_3_0_scores_as_it_did():
    played = duel(DATA / "release-0.3.0/model.zip", "random", "ordered", 4000, 1)
    assert played.score == pytest.approx(0.953, abs=1e-9)


@needs_numpy_2
def test_an_env_pickled_with_released_model_agents_carries_on():
    envs, agent, seen = pickle.loads((DATA / "release-0.1.0/model-opponents.pickle").read_bytes())
    for env, then in zip(envs, seen, strict=True):
        assert [env.step(np.zeros(4, int))[0].tolist() for _ in then] == then
    assert score(agent) == pytest.approx(0.515, abs=1e-9)


@pytest.mark.parametrize(
    ("release", "scored"), [("release-0.2.0", 0.89075), ("release-0.3.0", 0.953)]
)
@needs_numpy_2
def test_an_env_pickled_with_a_saved_model_as_its_opponent_carries_on(release, scored):
    (env,), agent, (then,) = pickle.loads((DATA / release / "model-opponents.pickle").read_bytes())
    assert [env.step(np.zeros(4, int))[0].tolist() for _ in then] == then
    played = duel(agent, "random", "ordered", 4000, 1)
    assert played.score == pytest.approx(scored, abs=1e-9)


def test_a_model_loads_as_people_name_move_and_repack_it():
    save_model(normalised(), "mine")
    save_model(normalised(), "rate_0.05")
    assert sorted(path.name for path in Path().iterdir()) == ["mine.zip", "rate_0.05"]
    content = Path("mine.zip").read_bytes()
    shutil.unpack_archive("mine.zip", "unpacked")
    members = {path.name: path.read_bytes() for path in Path("unpacked").iterdir()}
    litter = {f"__MACOSX/m/._{name}": b"\0" for name in (*members, "m.zip")} | {"m/.DS_Store": b""}
    files = {
        "LOUD.ZIP": content,
        "no suffix": content,
        "at 12:30 (1).zip": content,
        "twice.zip.zip": content,
        "folder.zip": zipped(
            {"m/": b""} | {f"m/{n}": data for n, data in members.items()} | litter
        ),
        "windows.zip": zipped({f"m\\{name}": data for name, data in members.items()}),
        "nested.zip": zipped({"m/m.zip": content, "m/notes.txt": b"hello"} | litter),
    }
    for name, data in files.items():
        Path(name).write_bytes(data)
    others = ("mine", "mine.zip", "rate_0.05", "unpacked", "LOUD", "twice.zip", "at 12:30 (1)")
    assert {score(name) for name in (*files, *others)} == {score(model_agent(normalised()))}

    Path("two.zip").write_bytes(zipped({"a.zip": content, "b.zip": content}))
    with pytest.raises(AgentError, match=r"several models \(a.zip, b.zip\)"):
        make_agent("two.zip")


def test_a_network_whose_class_is_beside_the_zip_loads(monkeypatch):
    Path("run").mkdir()
    Path("run/mynet.py").write_text("import torch\nclass Bend(torch.nn.Softsign): ...")
    with monkeypatch.context() as patch:
        patch.syspath_prepend("run")
        network = {"activation_fn": __import__("mynet").Bend}
        model = ppo(WarVecEnv(2, "ordered"), policy_kwargs=network)
        save_model(model, "run/model.zip")
    del sys.modules["mynet"]
    assert score("run/model.zip") == score(model_agent(model))

    shutil.copy("run/model.zip", "alone.zip")
    assert trained_on(find_agent("alone.zip")) == Settings(ORDERED)  # This runs none of its code.
    with pytest.raises(AgentError, match=r"needs the module mynet: .* beside the model"):
        make_agent("alone.zip")


@pytest.mark.parametrize("path", [FORMAT_1, FORMAT_2])
def test_a_flipped_bit_is_refused_in_one_line_or_changes_nothing(path):
    content = path.read_bytes()
    whole, listed = read_model(content), zipfile.ZipFile(path).infolist()
    # Every bit of the headers and of the index, and some of those that a checksum covers.
    places = {member.header_offset + place for member in listed for place in range(80)}
    places |= {*range(len(content) - 600, len(content)), *range(0, len(content), 997)}
    refusals = []
    for place in places:
        for bit in range(8):
            damaged = bytearray(content)
            damaged[place] ^= 1 << bit
            try:
                assert read_model(bytes(damaged)) == whole
            except AgentError as error:
                refusals.append(str(error))
    assert len(refusals) > 4000
    assert all(text.isprintable() and len(text) < 160 for text in refusals)


# Agents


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
    with pytest.warns(UserWarning, match="plain.zip may not score .* does not tell its rules"):
        assert len({duel(agent, games=500, seed=1).score for agent in agents}) == 1

    peeking = PPO("MlpPolicy", WarVecEnv(2, observation_level="peek"))
    peeking.save(tmp_path / "peek.zip")
    with pytest.raises(ValueError, match=r"does not fit.*save it with war_agents.save_model"):
        duel(tmp_path / "peek.zip", games=2)
    with pytest.raises(ValueError, match="not trained with these settings"):
        save_model(PPO.load(tmp_path / "peek.zip"), tmp_path / "wrong.zip", "choose")


# war train


@pytest.mark.sample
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


def test_a_model_is_duelled_at_the_peek_rate_that_it_was_trained_at(war, tmp_path):
    flags = ("--games", 4000, "--seed", 1, "--json")
    trained = war(
        "train", "--observation-level", "peek", "--peek-rate", 0.05, "--steps", 30_000, *flags
    )
    training_score, again = (
        json.loads(trained.stdout),
        json.loads(war("duel", "model.zip", *flags).stdout),
    )
    assert training_score["peek_rate"] == again["peek_rate"] == 0.05
    assert (
        max(training_score["low"], again["low"]) < min(training_score["high"], again["high"]) < 0.6
    )
    assert "peek_rate=0.05" in war("duel", "model.zip", "--games", 10).stdout
    ranked = war("tournament", "model.zip", "random", "--games", 10)
    assert "model.zip is playing at peek_rate=1" in ranked.stderr
    assert "--peek-rate 0.05 would match it" in ranked.stderr


# Models from users' own training code


def test_a_new_normaliser_that_has_taken_a_step_is_not_taken_for_the_models_own():
    normalised().save("plain.zip")
    with pytest.warns(UserWarning, match="statistics are missing"):
        save_model(PPO.load("plain.zip"), "lacking.zip", "ordered")
    for source in ("plain.zip", "lacking.zip"):
        env = VecNormalize(WarVecEnv(64, "ordered"))
        env.reset()
        env.step(np.zeros(64, int))
        with pytest.warns(UserWarning, match="statistics are missing|keeps what its file") as told:
            model_agent(PPO.load(source, env))
        assert any("statistics are missing" in str(warning.message) for warning in told)


def test_a_model_that_a_file_or_a_caller_has_loaded_is_an_agent():
    save_model(normalised(), "mine.zip")
    Path("a.py").write_text("from stable_baselines3 import PPO\nstrategy = PPO.load('mine.zip')")
    assert score("a.py") == score(PPO.load("mine.zip")) == score("mine.zip") > 0.6


@pytest.mark.parametrize("own_class", [True, False])
def test_a_model_with_code_from_another_python_names_both_versions(own_class):
    class Bend(torch.nn.Softsign):
        def __init__(self):
            super().__init__()

    network = {"activation_fn": Bend if own_class else torch.nn.Softsign}
    save_model(ppo(WarVecEnv(2, "ordered"), policy_kwargs=network), "here.zip")
    shutil.unpack_archive("here.zip", "there")
    info, ours = Path("there/system_info.txt"), "{}.{}".format(*sys.version_info)
    info.write_text(info.read_text().replace(f"Python: {ours}.", "Python: 3.8."))
    shutil.make_archive("packed", "zip", "there")
    for name in ("there", "packed.zip"):
        if own_class:
            with pytest.raises(AgentError, match=rf"under Python 3\.8 .* this Python, {ours},"):
                score(name)
        else:
            assert score(name) == score("here.zip")
