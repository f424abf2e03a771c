"""Running jobs on threads, in order, in constant memory, and so that Ctrl-C stops them."""

import contextlib
import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeAlias, TypeVar

Job = TypeVar("Job")
Answer = TypeVar("Answer")

Heartbeat: TypeAlias = Callable[[], None]
"""A job calls this often. It raises once the job's answer is no longer wanted."""


def carry_on() -> None:
    """The heartbeat of a job that nobody cancels."""


def map_on_threads(
    work: Callable[[Job, Heartbeat], Answer], jobs: Iterable[Job], workers: int
) -> Generator[Answer, None, None]:
    """Yield each job's answer, in the jobs' order. Closing the generator cancels the rest."""
    if workers == 1:
        yield from (work(job, carry_on) for job in jobs)
        return

    with _pool(workers, join=False) as (pool, heartbeat):
        futures = (pool.submit(work, job, heartbeat) for job in jobs)
        running = deque(itertools.islice(futures, 2 * workers))
        while running:
            # On Windows, Ctrl-C does not interrupt a wait without a timeout.
            if wait([running[0]], timeout=0.2).done:
                running.extend(itertools.islice(futures, 1))
                yield running.popleft().result()


def side_by_side(work: Callable[[Job, Heartbeat], None], jobs: Sequence[Job]) -> None:
    """Do the first job here, and each other on a thread. None outlives the call, even on Ctrl-C."""
    with _pool(len(jobs) - 1, join=True) as (pool, heartbeat):
        others = [pool.submit(work, job, heartbeat) for job in jobs[1:]]
        work(jobs[0], carry_on)
        for other in others:
            other.result()


@contextlib.contextmanager
def _pool(threads: int, join: bool) -> Iterator[tuple[ThreadPoolExecutor, Heartbeat]]:
    pool, cancelled = ThreadPoolExecutor(threads), threading.Event()

    def heartbeat() -> None:
        if cancelled.is_set():
            raise CancelledError

    try:
        yield pool, heartbeat
    finally:
        cancelled.set()
        pool.shutdown(wait=join, cancel_futures=True)
