"""Working out a model's training setup from its env, its file and the caller's arguments."""

import dataclasses
import warnings
from typing import Any

import numpy as np

from war_agents.sb3.model_file import stored_setup, trained_since
from war_agents.sb3.training_setup import TrainingSetup, mismatch, warn_about
from war_agents.sb3.wrappers import read_env
from war_env import ObservationLevel, Rules, StepUnit
from war_env.rules import describe_rules
from war_env.settings import Settings
from war_env.support.checks import InputError

NO_STATISTICS = (
    "it was trained on rescaled observations, and the statistics are missing; "
    "load it with its VecNormalize as env, and save it with war_agents.save_model"
)
_GUESSED = (
    "its env does not tell its settings and no rules were given, so they are a guess; "
    "give model_agent or save_model those that it was trained with"
)
_REFUSAL = "the model was not trained with these settings"


def setup_of(
    model: Any,
    rules: Rules | str | None,
    level: ObservationLevel | None,
    unit: StepUnit | None,
    peek_rate: float | None,
) -> TrainingSetup:
    """A model's setup. The arguments take priority, but must not contradict the model's env."""
    if not hasattr(model, "policy"):
        raise TypeError(f"model must be a Stable-Baselines3 model, not {model!r}")
    in_file = stored_setup(vars(model))
    in_env = TrainingSetup() if model.env is None else read_env(model.env)
    setup = in_file if model.env is None else _env_or_file(model, in_env, in_file)

    known = setup.settings or in_file.settings or Settings()
    given = {"observation_level": level, "step_unit": unit, "peek_rate": peek_rate}
    settings = Settings.from_keywords(
        known.rules if rules is None else rules,
        {name: getattr(known, name) if value is None else value for name, value in given.items()},
    )
    if setup.settings and settings != known:
        clash = f"{_describe(known)}, and the arguments say {_describe(settings)}"
        if in_env.settings == known:
            raise InputError(f"{_REFUSAL}: its env has {clash}")
        warnings.warn(f"the model was saved with {clash}; the arguments stand", stacklevel=3)
    if rules is not None:
        setup = setup.without(_GUESSED)
    elif setup.settings is None:
        setup = setup.with_warning(_GUESSED)

    if cause := mismatch(model, settings.rules, settings.observation_level, setup.stages):
        raise InputError(f"{_REFUSAL}: {'; '.join((cause, *setup.doubts))}")
    if _lacks_statistics(model, setup):
        setup = setup.with_warning(NO_STATISTICS)
    warn_about("model", setup.doubts)
    return dataclasses.replace(setup, settings=settings)


def observations_out_of_range(seen: Any, setup: TrainingSetup) -> bool:
    """Whether a model saw entries outside [0, 1], although its setup has no normalisation."""
    outside = isinstance(seen, np.ndarray) and bool(np.any(seen != seen.clip(0, 1)))
    return outside and not setup.has_statistics


def _env_or_file(model: Any, in_env: TrainingSetup, setup: TrainingSetup) -> TrainingSetup:
    """Until a loaded model trains again, its env only fills gaps in the setup from its file."""
    if trained_since(vars(model)):
        return in_env
    if _GUESSED in setup.doubts and in_env.settings:
        setup = setup.without(_GUESSED, settings=in_env.settings)
    if NO_STATISTICS in setup.doubts and in_env.has_statistics and not _has_new_normaliser(model):
        setup = setup.without(NO_STATISTICS, stages=in_env.stages)
    same_wrappers = list(map(type, in_env.stages)) == list(map(type, setup.stages))
    if in_env.settings not in (None, setup.settings) or not same_wrappers:
        message = "the model has not learnt in its new env, so it keeps what its file records"
        warnings.warn(message, stacklevel=4)
    return setup


def _lacks_statistics(model: Any, setup: TrainingSetup) -> bool:
    """Whether a model shows signs of a `VecNormalize` that its setup does not have."""
    if model._last_obs is not None or not trained_since(vars(model)):
        return observations_out_of_range(model._last_obs, setup)
    # Loading onto an env clears `_last_obs`. In on-policy algorithms, only VecNormalize sets
    # `_last_original_obs`.
    was_normalised = hasattr(model, "gae_lambda") and model._last_original_obs is not None
    return _has_new_normaliser(model) or (was_normalised and not model.get_vec_normalize_env())


def _has_new_normaliser(model: Any) -> bool:
    """Whether the `VecNormalize` has seen fewer steps than the model, so is not the original."""
    wrapper = model.get_vec_normalize_env()
    return bool(wrapper and wrapper.norm_obs and wrapper.obs_rms.count < model.num_timesteps)


def _describe(settings: Settings) -> str:
    names = ("observation_level", "step_unit", "peek_rate")
    keywords = (f"{name}={getattr(settings, name)}" for name in names)
    return f"({', '.join([describe_rules(settings.rules), *keywords])})"
