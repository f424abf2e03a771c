"""Playing a mix's episodes, for one player or for two. This knows no RL interface."""

from __future__ import annotations

import collections
import operator
import random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import ledger
from .episode_specs import BLANK, CUE, OTHER_CUE, PAUSE, Design, Step
from .trial_specs import ACTIONS, MIXES, SOUND_ACTIONS, Mix

_latest_tables = collections.deque([0, 0], maxlen=2)
"""The ids of the tables that had this process's last two steps or resets."""


class Episode:
    """One player's way through a design, or through a lone step."""

    def __init__(self, mix: Mix, player: int, plan: Design | Step, cue: int) -> None:
        self.mix, self.player, self.cue = mix, player, cue
        self.design = plan if isinstance(plan, Design) else None
        self.ahead: list[Step | None] = [plan] if isinstance(plan, Step) else [*plan.lead_in, None]
        """The steps that are known to come. None is the choice."""
        self.final = mix.final
        self.next_episode: Design | Step | None = None
        if self.design and player not in self.design.players:
            self.ahead = [PAUSE] * (len(self.ahead) + len(self.design.sound.steps))

    def observe(self) -> NDArray[np.float32]:
        name = self.design.name if self.design else ""
        if not self.ahead:
            state = self.final
        elif self.ahead[0]:
            state = self.ahead[0].state
        else:
            state = CUE if self.design and self.design.cue in ("two", "six") else name
        if state in (CUE, OTHER_CUE):
            return self.mix.looks[name, self.cue if state == CUE else 5 - self.cue].copy()
        return self.mix.looks[state].copy()

    def act(self, interface: int, action: int) -> Step:
        """Take the next step, and return it for what it pays."""
        step, design = self.ahead.pop(0), self.design
        if step:
            return step
        assert design
        sound = action in SOUND_ACTIONS[self.cue]
        if design.cue == "of the last episode":  # To follow that cue is to take the bait.
            sound = not sound
        ledger.note_choice(interface, self.mix.designs.index(design), self.player, self.cue, sound)
        branch = design.sound if sound else design.bait
        self.ahead = list(branch.steps)
        self.final = branch.final or self.mix.final
        self.next_episode = branch.next_episode or design.followed_by
        return Step(BLANK, branch.pay, branch.pay_to_other, branch.pay_on_reply)


class Table:
    """Episodes of a mix. Two players have the same design at the same time, with a cue each."""

    def __init__(self, mix: str, interface: int) -> None:
        ledger.note_made(interface)
        self._mix, self._interface = MIXES[mix], interface
        self._players = 1 if interface == ledger.GYMNASIUM else 2
        self._random: random.Random | None = None
        self._episodes: list[Episode] = []
        self._unplayed_deal: int | None = None
        self._was_reset_at_once = False

    def reset(self, seed: int | None) -> None:
        # Where copies take turns, one with an autoreset step would wait for its next turn.
        before_last, last = _latest_tables
        self._was_reset_at_once = last == id(self) and before_last != id(self)
        _latest_tables.append(id(self))
        if seed is not None or self._random is None:
            self._random = random.Random(None if seed is None else operator.index(seed))
            self._episodes = []
        mix = self._mix
        self._unplayed_deal = deal = self._random.getrandbits(64)
        if self._episodes and self.is_over() and self._episodes[0].next_episode:
            self._episodes = [
                Episode(mix, ended.player, ended.next_episode or PAUSE, ended.cue)
                for ended in self._episodes
            ]
            if not self._episodes[0].design:
                # If this episode ended at once, ends that come a step early would still cut it off.
                for episode in self._episodes:
                    episode.ahead.append(PAUSE)
            return
        plan = mix.episodes[deal % len(mix.episodes)]
        cues = mix.cues[plan.name] if isinstance(plan, Design) else (0,)
        self._episodes = [
            Episode(mix, player, plan, cues[(deal >> 20 * (player + 1)) % len(cues)])
            for player in range(self._players)
        ]

    def observe(self, player: int) -> NDArray[np.float32]:
        return self._episodes[player].observe()

    def act(self, player: int, action: Any) -> Step:
        if not self._episodes or not self._episodes[player].ahead:
            raise RuntimeError("no episode is under way: call reset() before step()")
        slot = action if type(action) is int else np.asarray(action).item()
        if slot not in range(ACTIONS):
            raise ValueError(f"an action must be 0, 1, 2 or 3, not {action!r}")
        _latest_tables.append(id(self))
        if self._unplayed_deal is not None:
            at_once = self._was_reset_at_once
            ledger.note_deal(self._interface, self, self._unplayed_deal, at_once=at_once)
            self._unplayed_deal = None
        return self._episodes[player].act(self._interface, slot)

    def is_over(self) -> bool:
        """Whether the player who moves last has finished."""
        return not self._episodes[-1].ahead

    def endings(self) -> tuple[bool, bool]:
        """Whether the episode has terminated, and whether it was truncated."""
        over, design = self.is_over(), self._episodes[0].design
        truncated = over and design is not None and design.truncates
        return over and not truncated, truncated
