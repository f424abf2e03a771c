"""Recording one game between agents, and noticing when it goes round in a circle."""

from collections.abc import Sequence
from dataclasses import dataclass

from war_agents import make_agent
from war_agents.baselines import Baseline, unless_random
from war_env import Agent, Rules
from war_env._support.checks import InputError
from war_env._support.seeds import as_seed
from war_env.agent import agent_name
from war_env.game import SingleGame
from war_env.hands.packing import Hands
from war_env.snapshot import Snapshot


@dataclass(frozen=True)
class Recording:
    rules: Rules
    seed: int
    agents: tuple[str, ...]
    frames: tuple[Snapshot, ...]
    """The deal, then the game after each flip, up to its end or its first repeat."""
    end: Snapshot
    period: int | None
    """The battles after which a game without chance repeats itself."""


def record_game(
    rules: Rules, names: Sequence[str], seed: int | None = None, hands: Hands | None = None
) -> Recording:
    """Play one game with the named agents from `player_0` on, and `random` in the other seats."""
    if len(names) > rules.players:
        raise InputError(f"there are {len(names)} agents for {rules.players} players")
    agents = [make_agent(name) for name in [*names, *["random"] * (rules.players - len(names))]]
    seed = as_seed(seed)
    table = SingleGame(rules, list(map(unless_random, agents)), seed, hands)
    frames, period = [table.look()], None
    seen: dict[tuple[bytes, ...], int] = {}  # The positions since chance last had a say.
    while (game := frames[-1]).result == "playing":
        if not game.depth:
            position = tuple(map(bytes, game.piles))
            if position in seen:
                period = game.battles - seen[position]
                table.skip_to_the_end()
                break
            seen[position] = game.battles
        if _is_up_to_chance(game, rules, agents):
            seen.clear()
        table.flip()
        frames.append(table.look())
    return Recording(
        rules, seed, tuple(map(agent_name, agents)), tuple(frames), table.look(), period
    )


def _is_up_to_chance(game: Snapshot, rules: Rules, agents: Sequence[Agent]) -> bool:
    """Whether the next flip might go another way, should this position come again."""
    if rules.pickup in ("shuffled", "reshuffle"):
        return True
    return rules.has_choice and any(
        len({card.rank for card in seat.laid}) > 1
        and (rules.war_flip == "mixed" or not (isinstance(agent, Baseline) and agent.repeats))
        for seat, agent in zip(game.seats, agents, strict=True)
    )
