"""Stable-Baselines3 models as agents, which play as they did in the env that trained them."""

import base64
import copy
import io
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_agents.sb3.model_file import python_version_of, read_model, write_model
from war_agents.sb3.preprocessing import Preprocessor, Stage
from war_agents.sb3.provenance import NO_STATISTICS, observations_out_of_range, setup_of
from war_agents.sb3.training_setup import mismatch, warn_about
from war_env import Act, Agent, AgentError, ObservationLevel, Rules, StepUnit, observation_names
from war_env.failures import error_from
from war_env.rules import describe_rules, rule_flags
from war_env.settings import Settings
from war_env.support.extras import require

_SAVE_HINT = "save it with war_agents.save_model to record what it was trained on"
# The pickled attributes that play needs. Others, such as schedules, break across Python versions.
_UNPICKLED = ("policy_class", "policy_kwargs", "observation_space", "action_space", "_last_obs")


def model_agent(
    model: Any,
    rules: Rules | str | None = None,
    observation_level: ObservationLevel | None = None,
    step_unit: StepUnit | None = None,
    *,
    peek_rate: float | None = None,
) -> Agent:
    """An agent that plays the likeliest action of an SB3 or sb3-contrib model.

    The settings, and any `VecNormalize` and `VecFrameStack`, are read from the model's env, or from
    the file that `save_model` wrote. Pass the settings if neither records them, as under SuperSuit.
    The weights are copied, so further training does not change the agent.

    Args:
        model: The algorithm, such as a `PPO`.
        rules: The `Rules` or preset that it was trained under. If unknown, `choose`.
        observation_level: What it observed: `table`, `memory` or `peek`. If unknown, `table`.
        step_unit: When it acted: at each `war`, or at each `flip`. If unknown, `war`.
        peek_rate: The probability that a peek showed it the ranks. If unknown, 1.

    Raises:
        ValueError: An argument contradicts the env, or the network does not fit the settings.
    """
    setup = setup_of(model, rules, observation_level, step_unit, peek_rate)
    policy = _new_policy(vars(model), model.get_parameters()["policy"])
    return ModelAgent(policy, setup.settings, "model", setup.stages, setup.doubts)


def save_model(
    model: Any,
    path: str | os.PathLike[str],
    rules: Rules | str | None = None,
    observation_level: ObservationLevel | None = None,
    step_unit: StepUnit | None = None,
    *,
    peek_rate: float | None = None,
) -> None:
    """Save a model for `make_agent` and the `war` commands. `PPO.load` opens the file too.

    The settings, and any `VecNormalize` and `VecFrameStack`, are found as in `model_agent`, and
    go into the file.

    Args:
        model: The SB3 or sb3-contrib algorithm, such as a `PPO`.
        path: The file to write or replace. A name without a suffix gets `.zip`.
        rules: The `Rules` or preset that it was trained under. If unknown, `choose`.
        observation_level: What it observed: `table`, `memory` or `peek`. If unknown, `table`.
        step_unit: When it acted: at each `war`, or at each `flip`. If unknown, `war`.
        peek_rate: The probability that a peek showed it the ranks. If unknown, 1.

    Raises:
        ValueError: An argument contradicts the env, or the network does not fit the settings.
    """
    write_model(model, setup_of(model, rules, observation_level, step_unit, peek_rate), path)


def load_model(content: bytes, name: str, path: Path) -> Agent:
    """Load an agent from a saved model's bytes. It limits the whole process to one torch thread."""
    setup, data, weights = read_model(content)
    require("stable_baselines3", "train")
    torch = require("torch", "train")
    torch.set_num_threads(1)  # The engine and the other agents need the other cores.
    pickles = {
        key: base64.b64decode(data[key][":serialized:"])
        for key in _UNPICKLED
        if isinstance(data.get(key), dict) and ":serialized:" in data[key]
    }
    if any(b"CodeType" in pickled for pickled in pickles.values()):
        _check_python(python_version_of(content, path))
    try:
        data |= {key: pickle.loads(pickled) for key, pickled in pickles.items()}
        state = torch.load(io.BytesIO(weights), "cpu", weights_only=True)
        policy = _new_policy(data, state)
    except ModuleNotFoundError as error:
        if str(error.name).startswith("numpy._core"):
            raise AgentError(
                f"it was saved under NumPy 2, which NumPy {np.__version__} cannot read; "
                "upgrade NumPy"
            ) from error
        raise AgentError(
            f"it needs the module {error.name}: install that, or put its file beside the model"
        ) from error
    except Exception as error:
        raise error_from(error, "SB3 cannot load it: ") from error
    if observations_out_of_range(data.get("_last_obs"), setup):
        setup = setup.with_warning(NO_STATISTICS)
    if setup.settings is None:
        setup = setup.with_warning(f"its file does not tell its rules or observation; {_SAVE_HINT}")
    return ModelAgent(policy, setup.settings, name, setup.stages, setup.doubts)


def _check_python(saved_by: str | None) -> None:
    """Classes from the training script are saved as bytecode, which needs the same Python."""
    ours = f"{sys.version_info.major}.{sys.version_info.minor}"
    if saved_by not in (None, ours):
        raise AgentError(
            f"it was saved under Python {saved_by} with code from its training script, which this "
            f"Python, {ours}, cannot run; play it under Python {saved_by}"
        )


def _new_policy(data: Mapping[str, Any], weights: Mapping[str, Any]) -> Any:
    """Build a policy on the CPU without its algorithm, which would seed the global generators."""
    # Each algorithm passes different arguments to its policy. Its attributes identify it.
    kind, keywords = data["policy_class"], copy.deepcopy(data["policy_kwargs"])
    schedule = () if "n_delta" in data else (_no_learning,)  # ARS has no optimiser.
    if "gae_lambda" in data and not _takes_masks(kind):
        keywords["use_sde"] = data["use_sde"]
    with require("torch", "train").random.fork_rng(devices=[]):
        policy = kind(data["observation_space"], data["action_space"], *schedule, **keywords)
    policy.load_state_dict(weights)
    policy.set_training_mode(False)
    return policy


def _no_learning(progress: float) -> float:
    return 0.0


def _takes_masks(kind: type) -> bool:
    return any(base.__name__ == "MaskableActorCriticPolicy" for base in kind.__mro__)


@dataclass(frozen=True)
class ModelAgent:
    """A model's policy, with the settings and the preprocessing that it was trained with."""

    policy: Any
    trained_on: Settings | None
    name: str = "model"
    stages: tuple[Stage, ...] = ()
    doubts: tuple[str, ...] = ()
    draws_only_from_rng = True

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
        origin = _SAVE_HINT
        trained = self.trained_on.rules if self.trained_on else None
        if trained:
            origin = f"it was trained under {describe_rules(trained)}"
            origin += f"; {rule_flags(trained)} would match it"
        if cause := mismatch(self.policy, rules, self.observation_level, self.stages):
            raise AgentError(f"the model does not fit the rules: {cause}; {origin}")
        if trained and trained != rules:
            message = f"{self.name} is playing under {describe_rules(rules)}, but {origin}"
            warnings.warn(message, stacklevel=1)
        warn_about(self.name, self.doubts)
        # A policy keeps its latest action distribution, so threads must not share one.
        policy = copy.deepcopy(self.policy)
        size = len(observation_names(rules, self.observation_level))
        return _ModelAct(
            Preprocessor(self.stages, size, num_games),
            _RecurrentAct(policy, num_games) if self._recurrent else partial(_predict, policy),
            rules if _takes_masks(type(policy)) else None,
        )


# Released pickles refer to this alias, `_ModelAct`, `_predict` and `_RecurrentAct`.
_ModelAgent = ModelAgent


@dataclass(frozen=True)
class _ModelAct:
    """Feeds a policy as in training: preprocessed observations, and masks if it used them."""

    preprocess: Preprocessor
    choose: Callable[..., Any]
    masked_by: Rules | None

    def __call__(
        self,
        observations: NDArray[np.float32],
        game_ids: NDArray[np.int64],
        first: NDArray[np.bool_],
    ) -> Any:
        seen = self.preprocess(observations, game_ids, first)
        if self.masked_by is None:
            return self.choose(seen, game_ids, first)
        return self.choose(seen, action_masks=_masks(observations, self.masked_by))


def _masks(observations: NDArray[np.float32], rules: Rules) -> NDArray[np.bool_]:
    """The envs' `action_masks()`: a slot for each laid card, or slot 0 where there is no choice."""
    laid = np.rint(observations[:, [observation_names(rules).index("laid")]] * rules.war_cards)
    choices = np.maximum(laid, 1) if rules.has_choice else np.ones_like(laid)
    return np.asarray(np.arange(rules.war_cards) < choices)


def _predict(policy: Any, observations: NDArray[np.float32], *_: Any, **masks: Any) -> Any:
    return policy.predict(observations, deterministic=True, **masks)[0]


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
