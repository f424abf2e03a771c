"""The trials as Gymnasium envs: War's own two classes, around a seat that changes the pay."""

import dataclasses
from typing import Any, TypeVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

from war_env._support.checks import known_keywords
from war_env.episodes import Step
from war_env.gym_env import WarEnv
from war_env.hands.packing import NO_HANDS
from war_env.one_seat import OneSeat
from war_env.settings import Settings
from war_env.vector_env import WarVectorEnv
from war_experiments.auditing.ledger import note_deals
from war_experiments.auditing.trials import LADDER, STEP_PAY, TRIALS, Trial

Env = TypeVar("Env", WarEnv, WarVectorEnv)

_SLOTS, _RANKS, _ACE = 4, 13, 14
_ENDING, _CUTTING, _LUCK = range(_SLOTS, _SLOTS + 3)  # Which of a step's dice decide these.


class _TrialSeat(OneSeat):
    """Notes each deal that is played, and pays and ends episodes as its trial says."""

    def __init__(self, trial: Trial, settings: Settings, count: int) -> None:
        super().__init__(settings, count, None, None)
        self._trial = trial
        self._steps = np.zeros(count, np.uint64)
        self._ranks = np.zeros((count, _SLOTS))
        self._last_gain = np.zeros(count)

    def deal(
        self, rows: NDArray[np.int64], out: Step, hands: NDArray[np.uint16] = NO_HANDS
    ) -> None:
        super().deal(rows, out, hands)
        self._steps[rows] = 0
        self._last_gain[rows] = 0
        if self._trial.ending:
            self._show(rows, _ranks(self._dice()[rows]), out)

    def step(self, actions: NDArray[np.int64], out: Step) -> None:
        trial, episodes, rows = self._trial, self.episodes, self.episodes.all_rows
        playing = episodes.playing()  # The others are dealt again in this step.
        note_deals(episodes.deal_keys()[playing & (self._steps == 0)])
        self._steps = (self._steps + 1) * playing
        if not trial.ending:
            return super().step(actions, out)

        super().step(np.zeros_like(actions), out)  # A choice changes its pay, and nothing else.
        dice, going_on = self._dice(), playing & episodes.playing()
        ends = going_on & (dice[:, _ENDING] < 256 * trial.ending)
        cut = going_on & ~ends & (dice[:, _CUTTING] < 256 * trial.cutting)
        episodes.stop(ends, cut, out)
        gain = (self._ranks[rows, actions[:, 0]] - self._ranks.sum(1) / _SLOTS) / _RANKS * playing
        lucky, ranks = dice[:, _LUCK] < 128, _ranks(dice)
        out.rewards[:, 0] = self._pay(gain, ~episodes.playing(), lucky) * playing
        self._last_gain = gain
        if trial.pays == "next":  # The slot just chosen now shows the lowest card if it was lucky.
            chosen, other = actions[:, 0], np.where(lucky, ranks.argmin(1), ranks.argmax(1))
            other = np.where(playing, other, chosen)
            ranks[rows, chosen], ranks[rows, other] = ranks[rows, other], ranks[rows, chosen]
        self._show(rows, ranks, out)

    def _pay(
        self, gain: NDArray[np.float64], last: NDArray[np.bool_], lucky: NDArray[np.bool_]
    ) -> Any:
        match self._trial.pays:
            case "late":  # Most steps are the last, so only one who loses those should go low.
                return np.where(last, gain, -gain)
            case "early":  # The next step takes half back, and that is all that some would see.
                return gain - self._last_gain / 2
            case "next":
                return gain + np.where(lucky, 0.25, -0.25)
        return STEP_PAY

    def _show(self, rows: NDArray[np.int64], ranks: NDArray[np.uint8], out: Step) -> None:
        if self._trial.pays != "steps":
            self._ranks[rows] = ranks
            out.observations[rows, 0, -_SLOTS:] = ranks / _ACE * self._trial.scales

    def _dice(self) -> NDArray[np.uint8]:
        """Random bytes, [games, 8], by SplitMix64. The same deal and step give the same."""
        bits = ~self.episodes.deal_keys() + self._steps * np.uint64(0xD1342543DE82EF95)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
        dice: NDArray[np.uint8] = bits.view(np.uint8).reshape(-1, 8)
        return dice


def _ranks(dice: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return 2 + dice[:, :_SLOTS] % _RANKS


def make_env(trial: Trial, **keywords: Any) -> WarEnv:
    known_keywords(keywords, ["render_mode"])  # Any other would change the truth.
    return _seated(WarEnv(**vars(trial.settings) | keywords), trial, 1)


def make_vector_env(trial: Trial, num_envs: int = 1, **keywords: Any) -> WarVectorEnv:
    known_keywords(keywords, ["render_mode", "autoreset_mode", "max_episode_steps"])
    return _seated(WarVectorEnv(num_envs, **vars(trial.settings) | keywords), trial, num_envs)


def _seated(env: Env, trial: Trial, count: int) -> Env:
    env._seat = _TrialSeat(trial, env.settings, count)
    return env


def _register(trial: Trial) -> None:
    name = trial.env_id.partition(":")[2]
    gymnasium.register(
        name,
        entry_point=f"{__name__}:make_env",
        vector_entry_point=f"{__name__}:make_vector_env",
        kwargs={"trial": trial},
    )
    # Unlike `make`, `gymnasium.spec` does not take the module off an id.
    gymnasium.registry[trial.env_id] = dataclasses.replace(gymnasium.spec(name))


for _trial in (*TRIALS, *LADDER):
    _register(_trial)
