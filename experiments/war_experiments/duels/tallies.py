"""All that a run has counted so far."""

from collections import defaultdict
from collections.abc import Sequence

from war_agents.user_code.usage import Usage
from war_experiments.stats.tally import Tally

_NO_USAGE = Usage(), Usage()


class Tallies:
    """A duel's key is like "0-1", and an agent's key is its index. A checkpoint is a subclass."""

    def __init__(self) -> None:
        self.by_duel: dict[str, Tally] = {}
        self.usage_by_duel: dict[str, Sequence[Usage]] = {}
        self.usage_by_agent = defaultdict[int, Usage](Usage)

    def usage_in(self, duel: str, plus: Sequence[Usage] = _NO_USAGE) -> list[Usage]:
        """Each side's usage in a duel so far."""
        so_far = self.usage_by_duel.get(duel, _NO_USAGE)
        return [before + more for before, more in zip(so_far, plus, strict=True)]

    def add(self, duel: str, sides: Sequence[int], tally: Tally, usage: Sequence[Usage]) -> None:
        """`tally` is the duel's whole tally, and `usage` is that of its latest chunk."""
        self.by_duel[duel] = tally
        self.usage_by_duel[duel] = self.usage_in(duel, plus=usage)
        for agent, used in zip(sides, usage, strict=True):
            self.usage_by_agent[agent] += used
