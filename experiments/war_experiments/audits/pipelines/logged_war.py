"""War's Gymnasium envs, which log each deal to the ledger at its first step."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from war_env import gym_env, vector_env
from war_env.support.checks import known_keywords
from war_experiments.audits.envs import ledger
from war_experiments.audits.pipelines.trials import BY_NAME


class WarEnv(gym_env.WarEnv):
    """Named like its parent: by that name, `model_agent` knows that observations are unchanged."""

    _is_logged = True

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        self._is_logged = False
        return super().reset(seed=seed, options=options)

    def step(self, action: Any) -> Any:
        if not self._is_logged:
            ledger.log_deal(self, self.deal_key())
            self._is_logged = True
        return super().step(action)


class WarVectorEnv(vector_env.WarVectorEnv):
    def __init__(self, num_envs: int, **keywords: Any) -> None:
        super().__init__(num_envs, **keywords)
        self._unlogged = np.zeros(self.num_envs, np.bool_)
        self._awaiting_deal = np.zeros(self.num_envs, np.bool_)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        result = super().reset(seed=seed, options=options)
        mask = (options or {}).get("reset_mask")
        rows = slice(None) if mask is None else mask
        self._unlogged[rows], self._awaiting_deal[rows] = True, False
        return result

    def step(self, actions: Any) -> Any:
        rows = np.flatnonzero(self._unlogged)
        for row, deal in zip(rows.tolist(), self.deal_keys()[rows].tolist(), strict=True):
            ledger.log_deal(self, deal, row)
        result = super().step(actions)
        done = result[2] | result[3]
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            self._unlogged, self._awaiting_deal = self._awaiting_deal, done
        else:
            self._unlogged = done
        return result


def make_env(trial: str, **keywords: Any) -> WarEnv:
    known_keywords(keywords, ["render_mode"])  # Any other would change the true values.
    return WarEnv(**vars(BY_NAME[trial].settings) | keywords)


def make_vector_env(trial: str, num_envs: int = 1, **keywords: Any) -> WarVectorEnv:
    known_keywords(keywords, ["render_mode", "autoreset_mode", "max_episode_steps"])
    return WarVectorEnv(num_envs, **vars(BY_NAME[trial].settings) | keywords)
