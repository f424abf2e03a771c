"""Where a run's jobs are done. `long_runs/cluster.py` has the other kind of workers."""

import functools
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from war_env.support.threads import Heartbeat, map_on_threads
from war_experiments.duels.lineup import Lineup

Answer = TypeVar("Answer")


class Workers(Protocol):
    def map(
        self, work: Callable[[Lineup, Any, Heartbeat], Answer], jobs: Iterable[Any]
    ) -> Generator[Answer, None, None]:
        """Yield each job's answer, in the jobs' order. Closing the generator cancels the rest."""
        ...


@dataclass(frozen=True)
class Threads:
    lineup: Lineup
    count: int

    def map(
        self, work: Callable[[Lineup, Any, Heartbeat], Answer], jobs: Iterable[Any]
    ) -> Generator[Answer, None, None]:
        return map_on_threads(functools.partial(work, self.lineup), jobs, self.count)
