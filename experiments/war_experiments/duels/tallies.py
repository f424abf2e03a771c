"""All that a run has counted so far."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from war_agents.user_code.opened_files import REWRITTEN
from war_experiments.stats.tally import Tally


@dataclass(frozen=True)
class Usage:
    """What one agent took to play a chunk."""

    seconds: float = 0.0
    files: Mapping[str, str] = field(default_factory=dict)
    """The digests of the user's files that it has read."""
    passed_over: Sequence[str] = ()
    """The cells of its notebook that were passed over in the process that played."""


class Tallies:
    """A checkpoint is one of these that is kept in a file. Agents go by their places in the run."""

    def __init__(self) -> None:
        self.by_duel: dict[str, Tally] = {}
        self.seconds = defaultdict[str, Sequence[float]](lambda: (0.0, 0.0))
        """For each duel, the time that each side has taken."""
        self.files = defaultdict[int, dict[str, str]](dict)
        self.passed_over = defaultdict[int, set[str]](set)

    def changed_file(self, agent: int, files: Mapping[str, str]) -> str | None:
        """One of these that had other bytes in earlier games, unless the agent rewrites it."""
        for name, digest in files.items():
            earlier = self.files[agent].get(name, digest)
            if earlier != digest and REWRITTEN not in (earlier, digest):
                return name
        return None

    def add(self, duel: str, sides: Sequence[int], tally: Tally, usage: Sequence[Usage]) -> None:
        """`tally` is the duel's whole tally, and `usage` that of its latest chunk."""
        self.by_duel[duel] = tally
        so_far = zip(self.seconds[duel], usage, strict=True)
        self.seconds[duel] = [seconds + used.seconds for seconds, used in so_far]
        for agent, used in zip(sides, usage, strict=True):
            known = self.files[agent]
            known |= {name: d for name, d in used.files.items() if known.get(name) != REWRITTEN}
            self.passed_over[agent].update(used.passed_over)
