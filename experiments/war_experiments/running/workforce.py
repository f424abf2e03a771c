"""Where jobs run: on this machine's threads, or on a Dask cluster."""

import contextlib
import functools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from war_env._support.machine import worker_count
from war_env._support.threads import Heartbeat, map_on_threads
from war_experiments.running.chunks import compile_now
from war_experiments.running.cluster import connect
from war_experiments.running.marks import Entrant

Work: TypeAlias = Callable[[Sequence[Entrant], Any, Heartbeat], Any]
"""From the run's entrants and a job to its answer."""


class Workforce(Protocol):
    def map(self, work: Work, jobs: Iterable[Any]) -> Generator[Any, None, None]:
        """Yield each job's answer, in the jobs' order. Closing the generator cancels the rest."""
        ...


@contextlib.contextmanager
def hire(
    entrants: Sequence[Entrant], workers: int | None, scheduler: str | None = None
) -> Iterator[Workforce]:
    """`workers` threads, or the cluster behind a scheduler's address."""
    count = worker_count(workers)
    if scheduler is None:
        compile_now()
        yield _Threads(entrants, count)
    else:
        with connect(scheduler, entrants) as cluster:
            yield cluster


@dataclass(frozen=True)
class _Threads:
    entrants: Sequence[Entrant]
    count: int

    def map(self, work: Work, jobs: Iterable[Any]) -> Generator[Any, None, None]:
        return map_on_threads(functools.partial(work, self.entrants), jobs, self.count)
