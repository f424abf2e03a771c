"""Running jobs on threads, in constant memory, and so that Ctrl-C stops them."""

import functools
import itertools
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import TypeAlias, TypeVar

from war_env.support.machine import keep_off_this_core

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
    """Do short jobs on this thread and others, in any order. None runs on after a Ctrl-C.

    This uses bare locks and not `concurrent.futures`. A Ctrl-C inside a `Future` can leave it
    locked for good, and an executor takes no more work once the main thread has ended, which would
    stop an env that trains on another thread.
    """
    waiting, failures = iter(jobs), []
    cancelled, heartbeat = _new_heartbeat()
    at_work = [threading.Lock() for _ in range(min(workers, len(jobs)) - 1)]

    def take_jobs() -> None:
        for job in waiting:
            heartbeat()
            work(job, heartbeat)

    def help_out(lock: threading.Lock) -> None:
        with lock:
            try:
                take_jobs()
            except BaseException as failure:
                failures.append(failure)

    def wait_for_helpers() -> None:
        for lock in at_work:
            with lock:  # One that has yet to wake will find nothing to do.
                pass

    try:
        for number, lock in enumerate(at_work):
            thread, inbox = _helper(os.getpid(), number)
            keep_off_this_core(thread)
            inbox.put(functools.partial(help_out, lock))
        take_jobs()
        wait_for_helpers()
    except BaseException:
        cancelled.set()
        wait_for_helpers()
        raise
    if failures:
        raise failures[0]


@functools.cache
def _helper(process: int, number: int) -> tuple[threading.Thread, SimpleQueue[Callable[[], None]]]:
    """A thread and its inbox, kept as starting one can take longer than a job. A fork has none."""
    inbox: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def serve() -> None:
        while True:
            inbox.get()()

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    return thread, inbox


def _new_heartbeat() -> tuple[threading.Event, Heartbeat]:
    cancelled = threading.Event()

    def heartbeat() -> None:
        if cancelled.is_set():
            raise CancelledError

    return cancelled, heartbeat
