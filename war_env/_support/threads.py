"""Running jobs on threads, in order, in constant memory, and so that Ctrl-C stops them."""

import functools
import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeAlias, TypeVar

from war_env._support.machine import MAX_WORKERS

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

    cancelled, heartbeat = _new_heartbeat()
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


def share_out(work: Callable[[Job, Heartbeat], None], jobs: Sequence[Job], workers: int) -> None:
    """Do short jobs on this thread and others, in any order. None runs on after a Ctrl-C."""
    waiting = iter(jobs)
    cancelled, heartbeat = _new_heartbeat()

    def take_jobs() -> None:
        for job in waiting:
            heartbeat()
            work(job, heartbeat)

    helpers = []
    try:
        for _ in range(min(workers, len(jobs)) - 1):
            helpers.append(_kept_threads(os.getpid()).submit(take_jobs))
        take_jobs()
        for helper in helpers:
            helper.result()
    finally:
        cancelled.set()
        wait(helpers)


@functools.cache
def _kept_threads(process: int) -> ThreadPoolExecutor:
    """Starting a thread can take longer than the jobs. A fork has no threads, so gets its own."""
    return ThreadPoolExecutor(MAX_WORKERS)


def _new_heartbeat() -> tuple[threading.Event, Heartbeat]:
    cancelled = threading.Event()

    def heartbeat() -> None:
        if cancelled.is_set():
            raise CancelledError

    return cancelled, heartbeat
