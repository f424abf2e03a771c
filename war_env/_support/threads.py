"""Running jobs on threads, in order, in constant memory, and so that Ctrl-C stops them."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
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

    cancelled = threading.Event()

    def heartbeat() -> None:
        if cancelled.is_set():
            raise CancelledError

    pool = ThreadPoolExecutor(workers)
    futures = (pool.submit(work, job, heartbeat) for job in jobs)
    try:
        running = deque(itertools.islice(futures, 2 * workers))
        while running:
            # On Windows, Ctrl-C does not interrupt a wait without a timeout.
            if wait([running[0]], timeout=0.2).done:
                running.extend(itertools.islice(futures, 1))
                yield running.popleft().result()
    finally:
        cancelled.set()
        pool.shutdown(wait=False, cancel_futures=True)
