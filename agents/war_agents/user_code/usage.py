"""What an agent used while it played: time, files and observations."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from war_agents.user_code.opened_files import REWRITTEN
from war_env import ObservationLevel
from war_env.observations import OBSERVATION_LEVELS


@dataclass(frozen=True)
class Usage:
    """Add chunks' usages with `+`, the earlier chunk first."""

    seconds: float = 0.0
    files: Mapping[str, str] = field(default_factory=dict)
    """The digests of the user's files that the agent has read."""
    passed_over: frozenset[str] = frozenset()
    """A message for each notebook cell that failed in a process that played."""
    observation_level: ObservationLevel = "table"
    """The highest level that the agent's process asked for."""

    def __add__(self, later: "Usage") -> "Usage":
        rewritten = {name: digest for name, digest in self.files.items() if digest == REWRITTEN}
        return Usage(
            self.seconds + later.seconds,
            {**self.files, **later.files, **rewritten},
            self.passed_over | later.passed_over,
            max(self.observation_level, later.observation_level, key=OBSERVATION_LEVELS.index),
        )

    def changed_file(self, later: "Usage") -> str | None:
        """A file whose content differs in `later`, unless the agent itself rewrites that file."""
        for name, digest in later.files.items():
            earlier = self.files.get(name, digest)
            if earlier != digest and REWRITTEN not in (earlier, digest):
                return name
        return None
