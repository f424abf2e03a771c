"""Reading a model's setup from its env, through every layer of wrappers."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from pettingzoo import ParallelEnv

from war_agents.sb3.preprocessing import Normalise, Stack, Stage
from war_agents.sb3.training_setup import TrainingSetup
from war_env.interface import WithSettings
from war_env.settings import Settings
from war_env.support.extras import require

# The envs, the two wrappers that become stages, and wrappers that change neither observations nor
# actions. Subclasses may do anything, so they do not count.
_UNDERSTOOD = {
    *("WarEnv", "WarParallelEnv", "WarVecEnv", "DummyVecEnv", "SubprocVecEnv"),
    *("VecNormalize", "VecFrameStack"),
    *("Monitor", "VecCheckNan", "VecMonitor", "VecVideoRecorder"),
    *("OrderEnforcing", "PassiveEnvChecker", "TimeLimit", "FlattenObservation"),
    *("RecordEpisodeStatistics", "RecordVideo", "RenderCollection", "HumanRendering"),
    *("ClipReward", "NormalizeReward"),
    *("SB3VecEnvWrapper", "ConcatVecEnv", "MarkovVectorEnv"),
}


def read_env(env: Any) -> TrainingSetup:
    """The setup that an SB3 `VecEnv` and its wrappers reveal."""
    vec_env = require("stable_baselines3.common.vec_env", "train")
    stages: list[Stage] = []
    names, found, doubts = [], set(), []
    for layer in _layers(env):
        names.append(type(layer).__name__)
        if isinstance(layer, vec_env.VecFrameStack):
            stages.insert(0, Stack(int(layer.stacked_obs.n_stack)))
        elif isinstance(layer, vec_env.VecNormalize):
            if layer.norm_obs and not isinstance(layer.obs_rms, dict):
                mean, scale = layer.obs_rms.mean, np.sqrt(layer.obs_rms.var + layer.epsilon)
                stages.insert(0, Normalise(mean.tolist(), scale.tolist(), float(layer.clip_obs)))
        elif isinstance(layer, vec_env.SubprocVecEnv):
            if answer := _ask_processes(layer):
                inner_names, inner_settings = answer
                names += inner_names
                found |= inner_settings
            else:
                doubts.append("its SubprocVecEnv was closed or busy, so its wrappers are not known")
        elif isinstance(layer, WithSettings) and not isinstance(layer, ParallelEnv):
            found.add(layer.settings)  # Not under SuperSuit, where the caller's arguments apply.

    found = {
        dataclasses.replace(settings, reward_type="win", render_mode=None) for settings in found
    }
    if len(found) > 1:
        doubts.append("it was trained in envs whose settings differ")
    understood = _UNDERSTOOD | {kind.__name__ for kind in gymnasium.RewardWrapper.__subclasses__()}
    if unknown := sorted(set(names) - understood):
        doubts.append(
            f"it was trained under {', '.join(unknown)}, which may change observations or actions; "
            "of such wrappers, only VecNormalize and VecFrameStack go with a model"
        )
    return TrainingSetup(found.pop() if len(found) == 1 else None, tuple(stages), tuple(doubts))


def _layers(env: Any) -> Iterator[Any]:
    """An env and all that it wraps in this process, from the outside in."""
    yield env
    # The names in SB3, Gymnasium and SuperSuit. Wrappers forward `getattr`, which would skip
    # layers.
    attributes = vars(env)
    wrapped = [
        attributes[name] for name in ("venv", "env", "par_env") if attributes.get(name) is not None
    ]
    for inner in (*wrapped, *attributes.get("envs", ()), *attributes.get("vec_envs", ())):
        yield from _layers(inner)


def _ask_processes(env: Any) -> tuple[list[str], set[Settings]] | None:
    """The layer names and the settings inside a `SubprocVecEnv`; None if it cannot answer."""
    if env.closed or env.waiting:
        return None
    try:
        # Not every wrapper can be pickled, but each prints as `<Monitor<WarEnv<war_env/War-v0>>>`.
        names = re.findall(r"<(\w+)(?=<| instance>)", "".join(env.env_method("__str__")))
        found = env.get_attr("settings") if env.has_attr("settings") else ()
    except (EOFError, OSError):
        return None
    return names, {settings for settings in found if isinstance(settings, Settings)}
