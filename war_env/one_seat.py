"""One seat of many games, with an agent in all the others. Both Gymnasium envs run on this."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from war_env.agent import Agent, Player, Strategy, as_agent
from war_env.episodes import Episodes, Step
from war_env.hands.packing import NO_HANDS
from war_env.kernels.episode_record import AT_RANDOM
from war_env.settings import Settings
from war_env.support.checks import whole_number
from war_env.support.seeds import deal_stream, derive


@dataclass
class _Opponent:
    """An agent, started for each of the other seats, and the games that it is playing."""

    agent: Agent
    players: list[Player]
    playing: NDArray[np.bool_]


class OneSeat:
    """Steps games by the learner's `step_unit`, and calls each opponent by its own."""

    def __init__(
        self,
        settings: Settings,
        count: int,
        opponent: Agent | Strategy | None,
        seat: int | None,
        workers: int | None = 1,
    ) -> None:
        if seat is not None:
            seat = whole_number("seat", seat, 0, settings.rules.players - 1)
        self.episodes = Episodes(settings, count, 1, seat, "num_envs", workers)
        self._settings = settings
        self._seed = 0
        self._starts = 0
        # In a game with none of these opponents, the kernel chooses at random.
        self._opponents: list[_Opponent] = []
        self._next: _Opponent | None = None
        self.set_opponent(opponent)

    def set_opponent(self, opponent: Agent | Strategy | None) -> None:
        """Have this agent play each game from its next deal on."""
        self._next = None if opponent is None else self._start(as_agent(opponent))

    def seed(self, rows: NDArray[np.int64], seeds: Sequence[int]) -> None:
        if len(rows) == len(self.episodes.all_rows):
            self._seed, self._starts = seeds[0], 0
            if self._next is not None:
                self.set_opponent(self._next.agent)
        self.episodes.seed(rows, map(deal_stream, seeds))

    def deal(
        self, rows: NDArray[np.int64], out: Step, hands: NDArray[np.uint16] = NO_HANDS
    ) -> None:
        """Begin the next game in these rows."""
        if self._next is None and not self._opponents:
            self.episodes.deal(rows, out, hands)
            return
        self._seat_next_opponent(rows)
        self.episodes.deal(rows, out, hands)
        if not self._has_per_flip_opponent():
            return
        records = self.episodes.records
        rows = rows[records["by_flip"][rows]]
        at_the_deal = records["rewarded"][rows]
        self._flip_to_war(rows, out)
        self.episodes.deal_again(rows[~records["live"][rows]], out, hands)  # See `stepping.begin`.
        # Cards won or lost before the first war count towards the first step's reward.
        records["rewarded"][rows] = at_the_deal
        out.rewards[rows] = 0

    def step(self, actions: NDArray[np.int64], out: Step) -> None:
        """Step every game with the learner's checked `actions`, [games, 1]; deal the ended ones."""
        episodes = self.episodes
        if self._next is None and not self._opponents:
            episodes.advance(episodes.all_rows, actions, out)
            return
        live = episodes.records["live"]
        rows, ended = np.flatnonzero(live), np.flatnonzero(~live)
        # A per-flip opponent can fail in the middle of the step, so keep a copy to roll back to.
        before = episodes.records.copy() if self._has_per_flip_opponent() else None
        try:
            episodes.advance(rows, self._all_actions(rows, actions), out)
            if before is not None:
                self._flip_to_war(rows, out)
            if len(ended):
                self.deal(ended, out)
        except BaseException:
            if before is not None:
                episodes.records[:] = before
            raise

    def _start(self, agent: Agent) -> _Opponent:
        rules, count = self._settings.rules, len(self.episodes.all_rows)
        rng = np.random.default_rng(derive(self._seed, "opponent", self._starts))
        players = [Player(agent, rules, count, child) for child in rng.spawn(rules.players - 1)]
        self._starts += 1
        return _Opponent(agent, players, np.zeros(count, np.bool_))

    def _seat_next_opponent(self, rows: NDArray[np.int64]) -> None:
        for opponent in self._opponents:
            opponent.playing[rows] = False
        kept = [old for old in self._opponents if old is not self._next and old.playing.any()]
        sides: list[Settings | Agent] = [self._settings]
        if self._next is not None:
            self._next.playing[rows] = True
            kept.append(self._next)
            sides.append(self._next.agent)
        self._opponents = kept
        records = self.episodes.records
        records["by_flip"][rows] = any(side.step_unit == "flip" for side in sides)
        records["counting"][rows] = any(side.observation_level == "memory" for side in sides)

    def _has_per_flip_opponent(self) -> bool:
        opponents = [*self._opponents, self._next] if self._next else self._opponents
        return self._settings.step_unit == "war" and any(
            opponent.agent.step_unit == "flip" for opponent in opponents
        )

    def _all_actions(
        self, rows: NDArray[np.int64], learners: NDArray[np.int64] | int
    ) -> NDArray[np.int64]:
        shape = (len(self.episodes.all_rows), self._settings.rules.players)
        actions = np.full(shape, AT_RANDOM, np.int64)
        actions[:, :1] = learners
        for opponent in self._opponents:
            opponent_rows = rows[opponent.playing[rows]]
            for role, player in enumerate(opponent.players, 1):
                self.episodes.ask(player, role, opponent_rows, actions)
        return actions

    def _flip_to_war(self, rows: NDArray[np.int64], out: Step) -> None:
        """Go on flip by flip until each of these games is at a war or over, adding up rewards."""
        records = self.episodes.records
        while True:
            rows = rows[records["live"][rows] & (records["game"]["depth"][rows] == 0)]
            if not len(rows):
                return
            earned = out.rewards[rows]
            self.episodes.advance(rows, self._all_actions(rows, 0), out)
            out.rewards[rows] += earned
