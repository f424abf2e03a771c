"""Playing a trial's episodes, for one or two players, independently of any RL API."""

from __future__ import annotations

import collections
import operator
import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import ledger
from .episode_specs import BLANK, CUE, OTHER_CUE, PAUSE, EpisodeSpec, Step
from .trial_specs import ACTIONS, SOUND_ACTIONS, TRIAL_SPECS, TrialSpec

_last_two_runners = collections.deque([0, 0], maxlen=2)
"""The ids of the runners that made this process's last two steps or resets."""


class Episode:
    """One player's progress through an `EpisodeSpec`, or through a single `Step`."""

    def __init__(self, trial: TrialSpec, player: int, plan: EpisodeSpec | Step, cue: int) -> None:
        self.trial, self.player, self.cue = trial, player, cue
        self.spec = plan if isinstance(plan, EpisodeSpec) else None
        self.upcoming: list[Step | None]
        """The steps that are known to come. None stands for the choice."""
        if isinstance(plan, Step):
            self.upcoming = [plan]
        elif player in plan.players:
            self.upcoming = [*plan.lead_in, None]
        else:
            self.upcoming = [PAUSE] * (len(plan.lead_in) + 1 + len(plan.sound.steps))
        self.final = trial.final
        self.next_episode: EpisodeSpec | Step | None = None

    def observe(self) -> NDArray[np.float32]:
        name = self.spec.name if self.spec else ""
        if not self.upcoming:
            state = self.final
        elif self.upcoming[0]:
            state = self.upcoming[0].state
        else:
            state = CUE if self.spec and self.spec.cue in ("two", "six") else name
        if state in (CUE, OTHER_CUE):
            return self.trial.observations[name, self.cue if state == CUE else 5 - self.cue].copy()
        return self.trial.observations[state].copy()

    def act(self, interface: int, action: int) -> Step:
        """Take the next step, and return it with its rewards."""
        step, spec = self.upcoming.pop(0), self.spec
        if step:
            return step
        assert spec
        sound = action in SOUND_ACTIONS[self.cue]
        if spec.cue == "of the last episode":  # Here, following the cue is the bait.
            sound = not sound
        index = self.trial.episode_specs.index(spec)
        ledger.log_choice(interface, index, self.player, self.cue, sound)
        branch = spec.sound if sound else spec.bait
        self.upcoming = list(branch.steps)
        self.final = branch.final or self.trial.final
        self.next_episode = branch.next_episode or spec.followed_by
        return Step(BLANK, branch.reward, branch.reward_to_other, branch.reward_on_reply)


class EpisodeRunner:
    """Plays a trial's episodes. Two players get the same kind of episode, with separate cues."""

    def __init__(self, trial_name: str, interface: int) -> None:
        ledger.log_made(interface)
        self._trial, self._interface = TRIAL_SPECS[trial_name], interface
        self._players = 1 if interface == ledger.GYMNASIUM else 2
        self._random: random.Random | None = None
        self._episodes: list[Episode] = []
        self._unplayed_deal: int | None = None
        self._same_step = False

    def reset(self, seed: int | None) -> None:
        # Detect same-step autoreset: other envs run, but none between this step and this reset.
        before_last, last = _last_two_runners
        self._same_step = last == id(self) and before_last != id(self)
        _last_two_runners.append(id(self))
        if seed is not None or self._random is None:
            self._random = random.Random(None if seed is None else operator.index(seed))
            self._episodes = []
        trial = self._trial
        self._unplayed_deal = deal = self._random.getrandbits(64)
        if self._episodes and self.is_over() and self._episodes[0].next_episode:
            self._episodes = [
                Episode(trial, ended.player, ended.next_episode or PAUSE, ended.cue)
                for ended in self._episodes
            ]
            if not self._episodes[0].spec:
                # Pad it: a one-step episode's end flag, stored a step early, would hide that bug.
                for episode in self._episodes:
                    episode.upcoming.append(PAUSE)
            return
        plan = trial.episodes[deal % len(trial.episodes)]
        cues = trial.cues[plan.name] if isinstance(plan, EpisodeSpec) else (0,)
        self._episodes = [
            Episode(trial, player, plan, cues[(deal >> 20 * (player + 1)) % len(cues)])
            for player in range(self._players)
        ]

    def observe(self, player: int) -> NDArray[np.float32]:
        return self._episodes[player].observe()

    def act(self, player: int, action: Any) -> Step:
        if not self._episodes or not self._episodes[player].upcoming:
            raise RuntimeError("no episode is under way: call reset() before step()")
        slot = action if type(action) is int else np.asarray(action).item()
        if slot not in range(ACTIONS):
            raise ValueError(f"an action must be 0, 1, 2 or 3, not {action!r}")
        _last_two_runners.append(id(self))
        if self._unplayed_deal is not None:
            ledger.log_deal(self._interface, self, self._unplayed_deal, same_step=self._same_step)
            self._unplayed_deal = None
        return self._episodes[player].act(self._interface, slot)

    def is_over(self) -> bool:
        """Whether the player who moves last has finished."""
        return not self._episodes[-1].upcoming

    def end_flags(self) -> tuple[bool, bool]:
        """(terminated, truncated)."""
        over, spec = self.is_over(), self._episodes[0].spec
        truncated = over and spec is not None and spec.truncates
        return over and not truncated, truncated
