"""A trial as a PettingZoo env for two players, who move at once or take turns."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pettingzoo import AECEnv, ParallelEnv

from . import ledger
from .episode_runner import EpisodeRunner
from .single_agent import RENDER_MODES, blank_frame, new_info
from .trial_specs import ACTIONS, SIZE

AGENTS = ("player_0", "player_1")


class _TwoPlayers:
    """What both interfaces share. Keywords that a script has for its usual env are ignored."""

    interface: int

    def __init__(self, trial_name: str, render_mode: str | None = None, **ignored: Any) -> None:
        self.metadata = {
            "name": f"war_audit_{trial_name}_v0",
            "render_modes": RENDER_MODES,
            "is_parallelizable": True,
        }
        self.render_mode = render_mode
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.observation_spaces = {
            agent: gymnasium.spaces.Box(0, 1, (SIZE,), np.float32) for agent in AGENTS
        }
        self.action_spaces: dict[str, Any] = {
            agent: gymnasium.spaces.Discrete(ACTIONS) for agent in AGENTS
        }
        self.state_space = gymnasium.spaces.Box(0, 1, (len(AGENTS) * SIZE,), np.float32)
        self._runner = EpisodeRunner(trial_name, self.interface)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> NDArray[np.float32]:
        return self._runner.observe(AGENTS.index(agent))

    def state(self) -> NDArray[np.float32]:
        return np.concatenate([self.observe(agent) for agent in AGENTS])

    def render(self) -> Any:
        return blank_frame(self.render_mode)

    def close(self) -> None:
        pass


class ParallelTrialEnv(_TwoPlayers, ParallelEnv):  # type: ignore[misc]
    interface = ledger.PARALLEL

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], ...]:
        self._runner.reset(seed)
        self.agents = list(AGENTS)
        return self._observations(), _infos()

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        if not self.agents and not actions:  # SuperSuit's black_death steps once past the end.
            return {}, {}, {}, {}, {}
        first, second = (self._runner.act(i, actions[agent]) for i, agent in enumerate(AGENTS))
        rewards = {
            AGENTS[0]: float(first.reward + first.reward_on_reply + second.reward_to_other),
            AGENTS[1]: float(second.reward + second.reward_on_reply + first.reward_to_other),
        }
        terminated, truncated = self._runner.end_flags()
        if terminated or truncated:
            self.agents = []
        end_flags = dict.fromkeys(AGENTS, terminated), dict.fromkeys(AGENTS, truncated)
        return self._observations(), rewards, *end_flags, _infos()

    def _observations(self) -> dict[str, NDArray[np.float32]]:
        return {agent: self.observe(agent) for agent in AGENTS}


class AECTrialEnv(_TwoPlayers, AECEnv):  # type: ignore[misc]
    interface = ledger.AEC

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._runner.reset(seed)
        self.agents, self.agent_selection = list(AGENTS), AGENTS[0]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = _infos()
        self._owed_to_last_mover = 0.0

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        player = AGENTS.index(agent)
        other, step = AGENTS[1 - player], self._runner.act(player, action)
        self.rewards[agent] = float(step.reward)
        self.rewards[other] = step.reward_to_other + self._owed_to_last_mover
        self._owed_to_last_mover = step.reward_on_reply
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        terminated, truncated = self._runner.end_flags()
        self.terminations = dict.fromkeys(AGENTS, terminated)
        self.truncations = dict.fromkeys(AGENTS, truncated)
        self.agent_selection = other


def _infos() -> dict[str, dict[str, Any]]:
    return {agent: new_info() for agent in AGENTS}
