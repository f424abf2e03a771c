"""A batch of episodes, and the calls that every environment makes on it."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from war_env.agent import Player
from war_env.engine.record import Result, write_rules
from war_env.hands.packing import NO_HANDS, check_hands, pack_hands
from war_env.kernels.episode_record import AT_RANDOM, CACHE_LINE, EPISODE
from war_env.kernels.for_envs import RESULT, advance, observe_role
from war_env.observations import OBSERVATION_LEVELS, full_depth
from war_env.settings import Settings
from war_env.snapshot import Snapshot, take_snapshot
from war_env.support.machine import fits_in_memory, worker_count
from war_env.support.threads import Heartbeat, never_cancel, share_out

# An upper bound: the game's record, and the arrays of two steps.
BYTES_PER_GAME = 8192
# The games that a worker takes at a time: enough to be worth waking a thread.
_CHUNK_SIZE = 2048
_PLAYING, _UNFINISHED = Result.PLAYING.value, Result.UNFINISHED.value

Info: TypeAlias = dict[str, Any]


def _blank_episodes(count: int) -> NDArray[np.void]:
    """Zeroed records, aligned so that a step touches as few cache lines as possible."""
    memory = np.zeros(count * EPISODE.itemsize + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + count * EPISODE.itemsize].view(EPISODE)


def new_episodes(settings: Settings, count: int) -> NDArray[np.void]:
    """Episodes that are ready to be dealt."""
    rules = settings.rules
    episodes = _blank_episodes(count)
    write_rules(episodes["game"], rules)
    episodes["full_rank"] = rules.top_rank
    episodes["full_depth"] = full_depth(rules)
    episodes["peek_rate"] = settings.peek_rate
    episodes["by_flip"] = settings.step_unit == "flip"
    episodes["counting"] = settings.observation_level == "memory"
    episodes["cards_reward"] = settings.reward_type == "cards"
    return episodes


def endings(result: Any) -> tuple[Any, Any]:
    """`(terminated, truncated)` for one `Result`, or for an array of results."""
    truncated = result == _UNFINISHED
    return (result != _PLAYING) ^ truncated, truncated


def new_info(mask: Any, in_war: Any, seat: Any, battles: Any, wars: Any, winner: Any) -> Info:
    """Every environment's `info`: for one seat, or arrays for many."""
    return {
        "action_mask": mask,
        "in_war": in_war,
        "seat": seat,
        "battles": battles,
        "wars": wars,
        "winner": winner,
    }


class Step(NamedTuple):
    """The output of a step or a deal. `facts` is [5, games]; the rest are [games, roles, ...]."""

    observations: NDArray[np.float32]
    masks: NDArray[np.int8]
    in_war: NDArray[np.bool_]
    rewards: NDArray[np.float64]
    facts: NDArray[np.int64]

    def copy(self) -> "Step":
        return Step._make(array.copy() for array in self)

    def endings(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        return endings(self.facts[RESULT])

    def first_role_info(self) -> Info:
        battles, wars, winner, seat, _ = self.facts
        return new_info(self.masks[:, 0], self.in_war[:, 0], seat, battles, wars, winner)


class Episodes:
    """`count` episodes, seen by the first `roles` roles. Role 0 sits at `seat`, or at random."""

    workers = 1  # The default for old pickles.

    def __init__(
        self,
        settings: Settings,
        count: int,
        roles: int,
        seat: int | None = 0,
        name: str = "games",
        workers: int | None = 1,
    ) -> None:
        fits_in_memory(name, count, BYTES_PER_GAME)
        self.settings, self.workers = settings, worker_count(workers)
        self.records = new_episodes(settings, count)
        self.records["wanted_seat"] = AT_RANDOM if seat is None else seat
        self.all_rows = np.arange(count, dtype=np.int64)
        self.seeded = False
        self._shape = (count, roles)
        self._size = len(settings.observation_names)
        self._level = OBSERVATION_LEVELS.index(settings.observation_level)
        self._no_actions = np.zeros((count, 0), np.int64)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from numpy.lib.recfunctions import assign_fields_by_name  # It is slow to import.

        self.__dict__.update(state)
        # Numba dispatches much faster on the original dtype object than on an unpickled copy.
        self.records = _blank_episodes(len(self.records))
        # Copy by name, so that fields missing from an old pickle stay zero.
        assign_fields_by_name(self.records, state["records"])

    def deal_keys(self) -> NDArray[np.uint64]:
        """For each row, the key that determines all the randomness of its game."""
        return np.array(self.records["key"])

    def require_reset(self, call: str) -> None:
        if not self.seeded:
            raise RuntimeError(f"call reset() before {call}()")

    def read_hands(self, options: Mapping[str, Any] | None) -> NDArray[np.uint16]:
        """Check the hands in `reset`'s options, if there are any."""
        if options is not None and not isinstance(options, Mapping):
            raise TypeError(f"options must be a dict such as {{'hands': ...}}, not {options!r}")
        if options is None or options.get("hands") is None:
            return NO_HANDS
        rules = self.settings.rules
        return pack_hands(check_hands(options["hands"], rules.players, rules.top_rank))

    def seed(self, rows: NDArray[np.int64], streams: Iterable[np.uint64]) -> None:
        self.records["stream"][rows] = list(streams)
        self.records["deals"][rows] = 0
        self.seeded = True

    def new_step(self) -> Step:
        """Arrays for `deal` and `advance` to fill."""
        shape = self._shape
        return Step(
            np.empty((*shape, self._size), np.float32),
            np.empty((*shape, self.settings.rules.war_cards), np.int8),
            np.empty(shape, np.bool_),
            np.empty(shape, np.float64),
            np.empty((RESULT + 1, shape[0]), np.int64),
        )

    def deal(
        self, rows: NDArray[np.int64], out: Step, hands: NDArray[np.uint16] = NO_HANDS
    ) -> None:
        """Begin the next game in these rows."""
        self.records["live"][rows] = False
        self.advance(rows, self._no_actions, out, hands)

    def deal_again(self, rows: NDArray[np.int64], out: Step, hands: NDArray[np.uint16]) -> None:
        """Restart the current game in these rows."""
        self.records["deals"][rows] -= 1
        self.deal(rows, out, hands)

    def advance(
        self,
        rows: NDArray[np.int64],
        actions: NDArray[np.int64],
        out: Step,
        hands: NDArray[np.uint16] = NO_HANDS,
    ) -> None:
        """Step these rows with checked `actions`, [games, roles]. Deal any that had ended."""
        if self.workers > 1:
            self._share_out(partial(self._advance, actions, out, hands), rows)
        else:
            self._advance(actions, out, hands, rows, never_cancel)

    def advance_and_deal(self, actions: NDArray[np.int64]) -> tuple[Step, NDArray[np.float32]]:
        """Step every game with same-step autoreset. Return the step and the next observations.

        The step's `masks` and `in_war` go with the next observations, not with the final ones.
        """
        played = self.new_step()
        after_deal = self.new_step()._replace(masks=played.masks, in_war=played.in_war)

        def work(rows: NDArray[np.int64], heartbeat: Heartbeat) -> None:
            self._advance(actions, played, NO_HANDS, rows, heartbeat)
            chunk = slice(rows[0], rows[-1] + 1)
            after_deal.observations[chunk] = played.observations[chunk]
            ended = rows[played.facts[RESULT, chunk] != _PLAYING]
            self._advance(actions, after_deal, NO_HANDS, ended, heartbeat)

        self._share_out(work, self.all_rows)
        return played, after_deal.observations

    def _share_out(
        self, work: Callable[[NDArray[np.int64], Heartbeat], None], rows: NDArray[np.int64]
    ) -> None:
        if self.workers == 1 or len(rows) <= _CHUNK_SIZE:
            work(rows, never_cancel)
        else:
            chunks = [
                rows[start : start + _CHUNK_SIZE] for start in range(0, len(rows), _CHUNK_SIZE)
            ]
            share_out(work, chunks, self.workers)

    def _advance(
        self,
        actions: NDArray[np.int64],
        out: Step,
        hands: NDArray[np.uint16],
        rows: NDArray[np.int64],
        heartbeat: Heartbeat,
    ) -> None:
        while True:
            done = advance.without_waiting(self.records, rows, actions, hands, self._level, *out)
            if done == len(rows):
                return
            heartbeat()
            rows = rows[done:]

    def ask(
        self, player: Player, role: int, rows: NDArray[np.int64], actions: NDArray[np.int64]
    ) -> None:
        """Fill `actions[rows, role]` in the games where the player is due to act."""
        observations = np.empty((len(rows), player.size), np.float32)
        game_ids, first = np.empty(len(rows), np.int64), np.empty(len(rows), np.bool_)
        count = observe_role.without_waiting(
            self.records, rows, role, player.level, player.by_flip, observations, game_ids, first
        )
        if count:
            game_ids = game_ids[:count]
            actions[game_ids, role] = player.act(observations[:count], game_ids, first[:count])

    def snapshot(self, row: int = 0) -> Snapshot:
        return take_snapshot(self.records["game"][row])
