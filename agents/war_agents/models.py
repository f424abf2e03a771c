"""Stable-Baselines3 models as agents, and the file that holds one with its settings.

The file is SB3's own zip, so `PPO.load` opens it too, with one more member: `war_env.json`.
"""

import copy
import dataclasses
import io
import json
import os
import warnings
import zipfile
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env import (
    Act,
    Agent,
    AgentError,
    ObservationLevel,
    Rules,
    StepUnit,
    __version__,
    observation_names,
)
from war_env._support.checks import InputError
from war_env._support.extras import require
from war_env._support.files import check_format, write_atomically
from war_env.agent import describe_failure
from war_env.rules import describe_rules
from war_env.settings import Settings

MODEL_FORMAT = 1
_MEMBER = "war_env.json"
_SAVE_HINT = "save it with war_agents.save_model to record what it was trained on"


def model_agent(
    model: Any,
    rules: Rules | str = "choose",
    observation_level: ObservationLevel = "table",
    step_unit: StepUnit = "war",
) -> Agent:
    """An SB3 or sb3-contrib model, as it is now, as an agent that takes its likeliest action.

    The arguments are those of the env that it was trained on. Further training does not change
    the agent, so it can serve as a past copy.
    """
    trained_on = _settings_of(model, rules, observation_level, step_unit)
    return _ModelAgent(_new_policy(vars(model), model.policy.state_dict()), trained_on)


def save_model(
    model: Any,
    path: str | os.PathLike[str],
    rules: Rules | str = "choose",
    observation_level: ObservationLevel = "table",
    step_unit: StepUnit = "war",
) -> None:
    """Save a model with the settings of its env, for `make_agent` and the `war` commands."""
    trained_on = _settings_of(model, rules, observation_level, step_unit)
    description = {
        "format": MODEL_FORMAT,
        "version": __version__,
        "rules": dataclasses.asdict(trained_on.rules),
        "observation_level": observation_level,
        "step_unit": step_unit,
    }
    content = io.BytesIO()
    model.save(content)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(_MEMBER, json.dumps(description, indent=2))
    write_atomically(path, content.getvalue())


def read_settings(content: bytes) -> Settings | None:
    """What a saved model was trained on; None if SB3 saved it alone. No code runs."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if "data" not in archive.namelist():
                raise AgentError("this zip is not a Stable-Baselines3 model")
            if _MEMBER not in archive.namelist():
                return None
            saved = check_format(json.loads(archive.read(_MEMBER)), MODEL_FORMAT, "the model")
        return Settings(Rules(**saved["rules"]), saved["observation_level"], saved["step_unit"])
    except (zipfile.BadZipFile, json.JSONDecodeError, KeyError) as error:
        raise AgentError(f"the file is damaged, or is not a model ({error})") from None


def load_model(content: bytes) -> Agent:
    """The agent in a saved model's bytes."""
    trained_on = read_settings(content)
    save_util = require("stable_baselines3.common.save_util", "train")
    # Schedules are pickled functions, which break between Pythons, and only training needs them.
    unused = dict.fromkeys(("lr_schedule", "learning_rate", "clip_range", "exploration_schedule"))
    try:
        data, weights, _ = save_util.load_from_zip_file(
            io.BytesIO(content), custom_objects=unused, device="cpu"
        )
        policy = _new_policy(data, weights["policy"])
    except Exception as error:
        raise AgentError(f"SB3 cannot load it: {describe_failure(error)}") from error
    return _ModelAgent(policy, trained_on)


def _settings_of(
    model: Any, rules: Rules | str, level: ObservationLevel, unit: StepUnit
) -> Settings:
    if not hasattr(model, "policy"):
        raise TypeError(f"model must be a Stable-Baselines3 model, not {model!r}")
    settings = Settings.from_keywords(rules, {"observation_level": level, "step_unit": unit})
    if misfit := _misfit(model, settings.rules, level):
        raise InputError(f"the model was not trained with these settings: {misfit}")
    return settings


def _new_policy(data: dict[str, Any], weights: dict[str, Any]) -> Any:
    """A policy on the CPU, built apart from its algorithm, which would seed global generators."""
    with require("torch", "train").random.fork_rng(devices=[]):
        policy = data["policy_class"](
            data["observation_space"],
            data["action_space"],
            _no_learning,
            **copy.deepcopy(data["policy_kwargs"]),
        )
    policy.load_state_dict(weights)
    policy.set_training_mode(False)
    return policy


def _no_learning(progress: float) -> float:
    return 0.0


def _misfit(policy: Any, rules: Rules, level: ObservationLevel) -> str | None:
    size, slots = len(observation_names(rules, level)), getattr(policy.action_space, "n", None)
    if slots != rules.war_cards:
        return f"it chooses among {slots} slots, but the rules have war_cards={rules.war_cards}"
    if policy.observation_space.shape != (size,):
        return (
            f"it takes observations of shape {policy.observation_space.shape}, but a {level} "
            f"observation with players={rules.players} has {size} entries"
        )
    return None


@dataclass(frozen=True)
class _ModelAgent:
    policy: Any
    trained_on: Settings | None
    name: str = "model"

    @property
    def observation_level(self) -> ObservationLevel:
        return self.trained_on.observation_level if self.trained_on else "table"

    @property
    def step_unit(self) -> StepUnit:
        if self.trained_on is None and self._recurrent:
            raise AgentError(f"the file does not tell its step unit; {_SAVE_HINT}")
        return self.trained_on.step_unit if self.trained_on else "war"

    @property
    def _recurrent(self) -> bool:
        return hasattr(self.policy, "lstm_actor")

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        trained = self.trained_on.rules if self.trained_on else None
        origin = f"it was trained under {describe_rules(trained)}" if trained else _SAVE_HINT
        if misfit := _misfit(self.policy, rules, self.observation_level):
            raise AgentError(f"the model does not fit the rules: {misfit}; {origin}")
        if trained and trained != rules:
            message = f"a model is playing under {describe_rules(rules)}, but {origin}"
            warnings.warn(message, stacklevel=1)
        # A policy keeps its latest action distribution, so threads must not share one.
        policy = copy.deepcopy(self.policy)
        return _RecurrentAct(policy, num_games) if self._recurrent else partial(_predict, policy)


def _predict(policy: Any, observations: NDArray[np.float32], *_: Any) -> Any:
    return policy.predict(observations, deterministic=True)[0]


class _RecurrentAct:
    """Keeps an LSTM state for each game."""

    def __init__(self, policy: Any, num_games: int) -> None:
        layers, _, width = policy.lstm_hidden_state_shape
        self._policy = policy
        self._state = np.zeros((2, layers, num_games, width), np.float32)

    def __call__(
        self,
        observations: NDArray[np.float32],
        game_ids: NDArray[np.int64],
        first: NDArray[np.bool_],
    ) -> Any:
        state = tuple(np.ascontiguousarray(self._state[:, :, game_ids]))
        actions, state = self._policy.predict(observations, state, first, deterministic=True)
        self._state[:, :, game_ids] = state
        return actions
