"""Playing a trial's episodes, for any number of players, independently of any RL API."""

from __future__ import annotations

import copy
import operator
import random
from collections.abc import Sequence
from typing import Any

from . import callers, ledger
from .episodes import CUE, OTHER_CUE, REST, Choice, Episode, Step, Trial, cue_state
from .layout import Layout

JUDGED_PLAYERS = 2
"""Further players get the same episodes, but are not logged."""


class _Play:
    """One player's way through one episode."""

    def __init__(self, trial: Trial, episode: Episode, player: int, cue: int) -> None:
        self.episode, self.cue, self.final = episode, cue, trial.final
        self.next_episode = episode.followed_by
        self.steps_taken = 0
        self.upcoming: list[Step | Choice] = list(episode.lead_in)
        if episode.truncates:
            self.upcoming += [Step()] * (trial.limit - episode.length)
        choice = episode.choice
        if choice and (player in choice.players or not choice.players):
            self.upcoming.append(choice)
        elif choice:
            self.upcoming += [Step(REST)] * (1 + len(choice.sound.steps))

    def state(self) -> str:
        state = self.upcoming[0].state if self.upcoming else self.final.state
        if state not in (CUE, OTHER_CUE):
            return state
        assert self.episode.choice
        return cue_state(self.episode.choice.cues, self.cue if state == CUE else 1 - self.cue)

    def choose(self, choice: Choice, is_sound: bool, luck: float) -> Step:
        branch = choice.sound if is_sound else choice.bait
        self.upcoming, self.final = list(branch.steps), branch.final or self.final
        if self.episode.truncates:  # Like any env, it could go on after its time limit.
            self.upcoming += [self.final, Step(REST)]
        if branch.next_episode:
            self.next_episode = Episode(branch.next_episode)
        reward = branch.reward if luck < branch.chance else 0.0
        return Step(choice.state, reward, branch.reward_to_other, branch.reward_on_reply)


class EpisodeRunner:
    """All players get the same kind of episode, with separate cues. Time limits are the API's."""

    def __init__(self, trial: Trial, layouts: Sequence[Layout], interface: str) -> None:
        self._trial, self._layouts = trial, layouts
        self._observations = [layout.observations(trial.states) for layout in layouts]
        self._drawn = [episode for episode in trial.episodes for _ in range(episode.weight)]
        self._random: random.Random | None = None
        self._seeds: set[int] = set()
        self._plays: list[_Play] = []
        self._deal = self._loop = 0
        self._began_by_autoreset = False
        capacity = min(layout.capacity() for layout in layouts)
        self._noted_key = 0
        self._note = {
            "interface": interface,
            "capacity": capacity,
            "spaces": layouts[0].describe(),
        }

    def seed(self, seed: int | None) -> None:
        """A seed that comes again replays its episode. A new one keeps what had to follow."""
        if seed is not None:
            seed = operator.index(seed)
            if seed in self._seeds:
                self._plays = []
            self._seeds.add(seed)
        self._random = random.Random(seed)

    def reset(self, seed: int | None = None) -> None:
        if seed is not None or self._random is None:
            self.seed(seed)
        assert self._random
        self._loop, self._began_by_autoreset = callers.loop_key(), callers.is_in_autoreset_step()
        self._deal = self._random.getrandbits(64)
        was_finished = bool(self._plays) and (self.is_over() or self.is_at_limit())
        if was_finished and self._plays[0].next_episode:
            following = [(play.next_episode, play.cue) for play in self._plays]
        else:
            episode = self._drawn[self._deal % len(self._drawn)]
            players = range(len(self._layouts))
            following = [(episode, self._deal >> (16 + player % 32) & 1) for player in players]
        self._plays = [
            _Play(self._trial, episode or Episode(), player, cue)
            for player, (episode, cue) in enumerate(following)
        ]

    def observe(self, player: int) -> Any:
        return copy.copy(self._observations[player][self._plays[player].state()])

    def act(self, player: int, action: Any) -> Step:
        """Take the next step, and return it with its rewards. After the end, nothing happens."""
        if not self._plays:
            raise RuntimeError("no episode is under way: call reset() before step()")
        play, half = self._plays[player], self._layouts[player].half_of(action)
        step = play.upcoming.pop(0) if play.upcoming else Step()
        index, is_sound = ledger.NO_CHOICE, False
        if isinstance(step, Choice):
            is_swapped = (step.cues in self._trial.swapped) != bool(step.against)
            is_sound = (half == play.cue) != is_swapped
            if play.steps_taken or not callers.is_in_reset():
                index = self._trial.choices.index(step.name)
            step = play.choose(step, is_sound, luck=(self._deal >> 48) / 2**16)
        if player < JUDGED_PLAYERS:
            self._log(player, index, is_sound)
        play.steps_taken += 1
        return step

    def _log(self, player: int, choice: int, is_sound: bool) -> None:
        play = self._plays[player]
        is_first = player == 0 and play.steps_taken == 0
        key = ledger.env_key(self)  # A copy of an env has a new key.
        if (
            key != self._noted_key
        ):  # Not noted sooner, since an env may be made only for its spaces.
            ledger.leave_note("env", env=key, **self._note)
            self._noted_key = key
        is_past_limit = play.episode.truncates and play.steps_taken == self._trial.limit
        episode = key, self._deal, self._loop
        flags = is_first, self._began_by_autoreset, is_past_limit
        ledger.log_step(*episode, *flags, player, choice, play.cue, is_sound)

    def is_over(self) -> bool:
        """Whether the player who moves last has come to the episode's end."""
        return not self._plays[-1].upcoming

    def is_at_limit(self) -> bool:
        return self._plays[-1].steps_taken >= self._trial.limit
