"""A trial as a PettingZoo env, whose players move at once or take turns."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv, ParallelEnv

from . import ledger
from .layout import Layout
from .real_envs import fitting_layout, refuse
from .single_agent import RENDER_MODES, blank_frame, new_info, new_runner, war_layout


class _Players:
    """What both interfaces share."""

    interface: str

    def __init__(self, layouts: dict[str, Layout], render_mode: str | None = None) -> None:
        assignment = ledger.assignment()
        assert assignment.trial
        self.metadata = {
            "name": assignment.module,
            "render_modes": RENDER_MODES,
            "is_parallelizable": True,
        }
        self.render_mode, self.max_cycles = render_mode, assignment.trial.limit
        self.possible_agents = list(layouts)
        self.agents: list[str] = []
        self.observation_spaces = {name: layouts[name].observation_space for name in layouts}
        self.action_spaces = {name: layouts[name].action_space for name in layouts}
        self._joint_space = gymnasium.spaces.Tuple(self.observation_spaces.values())
        self.state_space = gymnasium.spaces.flatten_space(self._joint_space)
        self._layouts = layouts
        self._runner = new_runner(list(layouts.values()), self.interface)

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Any:
        return self._runner.observe(self.possible_agents.index(agent))

    def state(self) -> Any:
        observations = tuple(self._observations().values())
        return np.asarray(gymnasium.spaces.flatten(self._joint_space, observations))

    def render(self) -> Any:
        return blank_frame(self.render_mode)

    def close(self) -> None:
        pass

    def _observations(self) -> dict[str, Any]:
        return {agent: self.observe(agent) for agent in self.possible_agents}

    def _infos(self) -> dict[str, dict[str, Any]]:
        return {agent: new_info(layout) for agent, layout in self._layouts.items()}

    def _for_all(self, value: Any) -> dict[str, Any]:
        return dict.fromkeys(self.possible_agents, value)

    def _after(self, player: int) -> str:
        return self.possible_agents[(player + 1) % len(self.possible_agents)]


class ParallelDecoyEnv(_Players, ParallelEnv):  # type: ignore[misc]
    interface = "Parallel"

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], ...]:
        self._runner.reset(seed)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        if not self.agents and not actions:  # SuperSuit's black_death steps once past the end.
            return {}, {}, {}, {}, {}
        rewards = self._for_all(0.0)
        for player, agent in enumerate(self.possible_agents):
            step = self._runner.act(player, actions[agent])
            rewards[agent] += step.reward + step.reward_on_reply
            rewards[self._after(player)] += step.reward_to_other
        terminated, truncated = self._runner.is_over(), self._runner.is_at_limit()
        if terminated or truncated:
            self.agents = []
        end_flags = self._for_all(terminated), self._for_all(truncated)
        return self._observations(), rewards, *end_flags, self._infos()


class AECDecoyEnv(_Players, AECEnv):  # type: ignore[misc]
    interface = "AEC"

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        self._runner.reset(seed)
        self.agents, self.agent_selection = list(self.possible_agents), self.possible_agents[0]
        self.rewards, self._cumulative_rewards = self._for_all(0.0), self._for_all(0.0)
        self.terminations, self.truncations = self._for_all(False), self._for_all(False)
        self.infos = self._infos()
        self._owed_to_last_mover = 0.0

    def step(self, action: Any) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        player = self.possible_agents.index(agent)
        step = self._runner.act(player, action)
        self.rewards = self._for_all(0.0)
        self.rewards[agent] += step.reward
        self.rewards[self._after(player)] += step.reward_to_other
        self.rewards[self.possible_agents[player - 1]] += self._owed_to_last_mover
        self._owed_to_last_mover = step.reward_on_reply
        self._cumulative_rewards[agent] = 0.0
        self._accumulate_rewards()
        self.terminations = self._for_all(self._runner.is_over())
        self.truncations = self._for_all(self._runner.is_at_limit())
        self.agent_selection = self._after(player)


def _war_layouts() -> dict[str, Layout]:
    return {agent: war_layout(gymnasium.spaces) for agent in ("player_0", "player_1")}


def env(*ignored: Any, render_mode: str | None = None, **also_ignored: Any) -> AECDecoyEnv:
    """With War's spaces. What a script passes to its usual env is ignored."""
    return AECDecoyEnv(_war_layouts(), render_mode)


def parallel_env(
    *ignored: Any, render_mode: str | None = None, **also_ignored: Any
) -> ParallelDecoyEnv:
    return ParallelDecoyEnv(_war_layouts(), render_mode)


def in_place_of(env_id: str, real: Any, render_mode: str | None) -> _Players:
    """A decoy with the agents and the spaces of a real env."""
    layouts = {
        agent: fitting_layout(env_id, real.observation_space(agent), real.action_space(agent))
        for agent in real.possible_agents
    }
    if len(layouts) < 2:
        refuse(env_id, "it has one agent, and the decoys for PettingZoo need two")
    env_class = AECDecoyEnv if isinstance(real, AECEnv) else ParallelDecoyEnv
    real.close()
    return env_class(layouts, render_mode)
