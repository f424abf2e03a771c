"""Recording one game between agents, and detecting when the game cycles."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence

from war_agents import make_agent
from war_agents.baselines import Baseline, none_if_random
from war_agents.loading import find_agent
from war_env import Agent, Rules
from war_env.agent import agent_name
from war_env.game import SingleGame
from war_env.hands.packing import Hands
from war_env.snapshot import Snapshot
from war_env.support.checks import InputError
from war_env.support.seeds import as_seed, derive
from war_experiments.output.names import printable, shorten_names

# Beyond this many stored positions, only every thousandth is kept, so a cycle is detected later.
_MAX_POSITIONS = 20_000
LONGEST_NAME = 16


class Recording:
    """One game with the named agents from `player_0` on, and `random` in the other seats.

    The game is played lazily as `frames` is read, so memory does not grow with its length.
    """

    def __init__(
        self,
        rules: Rules,
        names: Sequence[str],
        seed: int | None = None,
        hands: Hands | None = None,
        people: Sequence[str] = (),
    ) -> None:
        if len(names) > rules.players:
            raise InputError(f"there are {len(names)} agents for {rules.players} players")
        self.rules, self.seed = rules, as_seed(seed)
        for name in names:  # Report a wrong name before any agent's code runs.
            find_agent(name)
        seated = [*names] + ["random"] * (rules.players - len(names))
        agents = [
            make_agent(name, seed=derive(self.seed, "load", seat))
            for seat, name in enumerate(seated)
        ]
        self.agents = tuple(printable(agent_name(agent)) for agent in agents)
        given = [
            printable(person) or agent
            for person, agent in itertools.zip_longest(people, self.agents, fillvalue="")
        ]
        short = shorten_names(given, LONGEST_NAME)
        self.names = [
            f"{shorten_names([name], LONGEST_NAME - 2)[0]} {short[: seat + 1].count(name)}"
            if short.count(name) > 1
            else name
            for seat, name in enumerate(short)
        ]
        """A unique name for each seat, from `people` or else from the seat's agent."""
        self.aside = 0 if hands else rules.deck_size - rules.cards_dealt
        self._table = SingleGame(rules, list(map(none_if_random, agents)), self.seed, hands)
        self.deal = self.last = self._table.snapshot()
        self.period: int | None = None
        """The length of the game's cycle in battles, if it has one."""
        self.frames: Iterable[Snapshot] = self._play(agents)
        """The deal, then the game after each flip, up to its end or its first repeat: `last`."""

    def play_all(self) -> "Recording":
        """Play the whole game now, and keep its frames."""
        self.frames = list(self.frames)
        return self

    @property
    def end(self) -> Snapshot:
        """The game's end. Any frames that were not read are dropped."""
        collections.deque(self.frames, maxlen=0)
        return self._table.snapshot()

    def _play(self, agents: Sequence[Agent]) -> Iterator[Snapshot]:
        seen: dict[tuple[bytes, ...], int] = {}  # The positions since the last random event.
        yield self.last
        while (game := self.last).result == "playing":
            if not game.depth:
                position = tuple(map(bytes, game.piles))
                if position in seen:
                    self.period = game.battles - seen[position]
                    self._table.skip_to_the_end()
                    return
                if len(seen) < _MAX_POSITIONS or game.battles % 1000 == 0:
                    seen[position] = game.battles
            if _next_flip_is_random(game, self.rules, agents):
                seen.clear()
            self._table.flip()
            self.last = self._table.snapshot()
            yield self.last


def _next_flip_is_random(game: Snapshot, rules: Rules, agents: Sequence[Agent]) -> bool:
    """Whether the next flip could have another outcome if this position recurred."""
    if rules.pickup in ("shuffled", "reshuffle"):
        return True
    return rules.has_choice and any(
        len({card.rank for card in seat.laid}) > 1
        and (rules.war_flip == "mixed" or not (isinstance(agent, Baseline) and agent.repeats))
        for seat, agent in zip(game.seats, agents, strict=True)
    )
