"""One game, flip by flip, with any agent or a person in each seat."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np

from war_agents import make_agent
from war_env import Agent, Rules
from war_env.agent import Player
from war_env.episode.record import AT_RANDOM
from war_env.episodes import Episodes
from war_env.hands import NO_HANDS, Hands, check_hands, pack_hands
from war_env.seeds import deal_stream, derive
from war_env.settings import Settings
from war_env.snapshot import Snapshot


class Sitting:
    """A seat without an agent is a person's, whose choices `flip` is given."""

    def __init__(
        self, rules: Rules, agents: Sequence[Agent | None], seed: int, hands: Hands | None = None
    ) -> None:
        self._episodes = episodes = Episodes(Settings(rules, "memory", "flip"), 1, roles=1)
        self._step = episodes.new_step()
        rngs = np.random.default_rng(derive(seed, "sitting")).spawn(rules.players)
        # `random` is left to the engine, so that a seed gives the game that `play_game` plays.
        self._players = {
            seat: Player(agent, rules, 1, rngs[seat])
            for seat, agent in enumerate(agents)
            if agent is not None and agent is not make_agent("random")
        }
        packed = NO_HANDS if hands is None else pack_hands(check_hands(hands, rules.players))
        if hands and self._players and max(map(max, hands)) > rules.top_rank:
            message = f"agents see every rank above {rules.top_rank}, the rules' top rank, as that"
            warnings.warn(message, stacklevel=2)
        episodes.seed(episodes.all_rows, [deal_stream(seed)])
        episodes.deal(episodes.all_rows, self._step, packed)

    def look(self) -> Snapshot:
        return self._episodes.snapshot()

    def flip(self, choices: Mapping[int, int] | None = None) -> None:
        episodes = self._episodes
        actions = np.full((1, episodes.settings.rules.players), AT_RANDOM, np.int64)
        for seat, player in self._players.items():
            episodes.ask(player, seat, episodes.all_rows, actions)
        for seat, slot in (choices or {}).items():
            actions[0, seat] = slot
        episodes.advance(episodes.all_rows, actions, self._step)

    def skip_to_the_end(self) -> None:
        """Play the rest a war at a time. Agents that follow each flip miss those in between."""
        self._episodes.records["by_flip"] = False
        while self._episodes.records["live"][0]:
            self.flip()
