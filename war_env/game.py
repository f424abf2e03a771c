"""One game, flip by flip, with an agent, a person or a random player in each seat."""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np

from war_env.agent import Agent, Player, Strategy, as_agent
from war_env.episodes import Episodes
from war_env.hands.packing import NO_HANDS, Hands, check_hands, pack_hands
from war_env.kernels.episode_record import AT_RANDOM
from war_env.rules import Rules, as_rules
from war_env.settings import Settings
from war_env.snapshot import Snapshot
from war_env.support.actions import check_action
from war_env.support.checks import InputError, whole_number
from war_env.support.seeds import as_seed, deal_stream, derive


class SingleGame:
    """A game from a deal or from `hands`. `agents` has an agent, or None, for each seat.

    A seat without an agent flips the slot that `flip` is given, or else a random slot. With no
    agents and no choices, a seed gives the same game as in `play_game`.
    """

    def __init__(
        self,
        rules: Rules | str,
        agents: Sequence[Agent | Strategy | None],
        seed: int | None = None,
        hands: Hands | None = None,
    ) -> None:
        self.rules = rules = as_rules(rules)
        if len(agents) != rules.players:
            raise InputError(f"there are {len(agents)} agents for {rules.players} players")
        seed = as_seed(seed)
        given = None if hands is None else check_hands(hands, rules.players)
        self._episodes = episodes = Episodes(Settings(rules, "memory", "flip"), 1, roles=1)
        self._step = episodes.new_step()
        rngs = np.random.default_rng(derive(seed, "sitting")).spawn(rules.players)
        self._players = {
            seat: Player(as_agent(agent), rules, 1, rngs[seat])
            for seat, agent in enumerate(agents)
            if agent is not None
        }
        if given and self._players and max(map(max, given)) > rules.top_rank:
            message = f"agents see every rank above {rules.top_rank}, the rules' top rank, as that"
            warnings.warn(message, stacklevel=2)
        episodes.seed(episodes.all_rows, [deal_stream(seed)])
        episodes.deal(episodes.all_rows, self._step, pack_hands(given) if given else NO_HANDS)

    def snapshot(self) -> Snapshot:
        """The game as it stands, hidden cards included."""
        return self._episodes.snapshot()

    def flip(self, choices: Mapping[int, int] | None = None) -> None:
        """Play one flip, with a slot for any seat that has no agent. Bad input changes nothing."""
        episodes, rules = self._episodes, self.rules
        if not episodes.records["live"][0]:
            raise RuntimeError("the game is over")
        actions = np.full((1, rules.players), AT_RANDOM, np.int64)
        for seat, slot in (choices or {}).items():
            if whole_number("a seat", seat, 0, rules.players - 1) in self._players:
                raise InputError(f"seat {seat} has an agent, which chooses for itself")
            actions[0, seat] = check_action(slot, rules.war_cards, f"seat {seat}'s choice")
        for seat, player in self._players.items():
            episodes.ask(player, seat, episodes.all_rows, actions)
        episodes.advance(episodes.all_rows, actions, self._step)

    def skip_to_the_end(self) -> None:
        """Play the rest a war at a time. Per-flip agents do not see the flips between wars."""
        self._episodes.records["by_flip"] = False
        while self._episodes.records["live"][0]:
            self.flip()
