"""Playing deals between two agents. The statistics on top of this are in `war_experiments`."""

import numpy as np
from numpy.typing import NDArray

from war_env.agent import Agent, Player
from war_env.episodes import new_episodes
from war_env.hands.packing import NO_HANDS
from war_env.kernels.for_matches import ENDED, UNFINISHED, step_match
from war_env.rules import Rules
from war_env.settings import Settings
from war_env.support.seeds import derive
from war_env.support.threads import Heartbeat, never_cancel

# Games in play at once. More would overflow the CPU cache; with fewer, calling the agents would
# dominate. The value sets the order of the agents' random draws, so it must not change.
_ROWS = 2048


def play_deals(
    agent: Agent,
    opponent: Agent,
    rules: Rules,
    seed: int,
    deals: range,
    peek_rate: float = 1.0,
    heartbeat: Heartbeat = never_cancel,
) -> tuple[NDArray[np.uint8], int]:
    """Play each of the seed's `deals` with `agent` in every seat, against copies of `opponent`.

    Return the agent's points in each deal, and the number of unfinished games. A win is worth
    `rules.players` points, and a game that nobody won is worth 1.
    """
    games = len(deals) * rules.players
    rows = min(_ROWS, games)
    sides = (agent, opponent)
    settings = Settings(
        rules,
        "memory" if any(side.observation_level == "memory" for side in sides) else "table",
        "flip" if any(side.step_unit == "flip" for side in sides) else "war",
        peek_rate=peek_rate,
    )
    episodes = new_episodes(settings, rows)
    episodes["stream"] = derive(seed, "match")
    rngs = np.random.default_rng(derive(seed, "agents", deals.start)).spawn(rules.players)
    side_of_role = [0] + [1] * (rules.players - 1)
    players = [
        Player(sides[side], rules, rows, rng, side)
        for side, rng in zip(side_of_role, rngs, strict=True)
    ]
    roles = np.array([(player.level, player.by_flip, player.size) for player in players], np.int64)
    width = rows * max(player.size for player in players)

    actions = np.zeros((rules.players, rows), np.int64)
    game_ids = np.empty((rules.players, rows), np.int64)
    points, progress = np.zeros(len(deals), np.uint8), np.zeros(UNFINISHED + 1, np.int64)
    while progress[ENDED] < games:
        # New arrays for each step, since an agent may keep what it was given.
        observations = np.empty((rules.players, width), np.float32)
        first = np.empty((rules.players, rows), np.bool_)
        counts = np.zeros(rules.players, np.int64)
        arguments = (roles, actions, points, progress, observations, game_ids, first, counts)
        row = 0
        while row < rows:
            heartbeat()
            row = step_match(episodes, row, deals.start, NO_HANDS, *arguments)
        for role, (player, count) in enumerate(zip(players, counts.tolist(), strict=True)):
            if count:
                seen = observations[role, : count * player.size].reshape(count, player.size)
                ids = game_ids[role, :count]
                slots = player.act(seen, ids, first[role, :count])
                actions[role, slice(None) if count == rows else ids] = slots
    return points, int(progress[UNFINISHED])
