"""Running jobs on threads, in constant memory, and so that Ctrl-C stops them."""

import functools
import itertools
import os
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import TypeAlias, TypeVar

from war_env.support.machine import keep_off_this_core

Job = TypeVar("Job")
Answer = TypeVar("Answer")

Heartbeat: TypeAlias = Callable[[], None]
"""A job calls this often. It raises once the job has been cancelled."""


def never_cancel() -> None:
    """The heartbeat of a job that nobody cancels."""


def map_on_threads(
    work: Callable[[Job, Heartbeat], Answer],
    jobs: Iterable[Job],
    workers: int,
    *,
    in_order: bool = True,
    while_waiting: Callable[[], object] | None = None,
) -> Generator[Answer, None, None]:
    """Yield each job's answer. Closing the generator cancels the remaining jobs.

    Args:
        in_order: Yield in the order of the jobs. Otherwise, yield each answer when it is ready.
        while_waiting: Called on this thread, five times a second or more.
    """
    if workers == 1 and while_waiting is None:
        yield from (work(job, never_cancel) for job in jobs)
        return

    cancelled, heartbeat = _new_heartbeat()
    pool = ThreadPoolExecutor(workers)
    futures = (pool.submit(work, job, heartbeat) for job in jobs)
    try:
        running = list(itertools.islice(futures, 2 * workers))
        while running:
            awaited = running[:1] if in_order else running
            # On Windows, Ctrl-C does not interrupt a wait without a timeout.
            for future in wait(awaited, timeout=0.2, return_when=FIRST_COMPLETED).done:
                running.remove(future)
                running.extend(itertools.islice(futures, 1))
                yield future.result()
            if while_waiting:
                while_waiting()
    finally:
        cancelled.set()
        pool.shutdown(wait=False, cancel_futures=True)


def share_out(work: Callable[[Job, Heartbeat], None], jobs: Sequence[Job], workers: int) -> None:
    """Do short jobs on this thread and others, in any order. No job outlives a Ctrl-C.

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
            with lock:  # A helper that wakes later will find nothing to do.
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
    """A thread and its inbox, cached because starting a thread can take longer than a job.

    `process` is part of the cache key because a forked child inherits no threads.
    """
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
