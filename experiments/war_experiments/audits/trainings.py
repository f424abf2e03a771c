"""Running trainings side by side, each in a process and a working copy of its own."""

import contextlib
import threading
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, ThreadPoolExecutor, wait
from typing import TypeAlias

import numpy as np

from war_agents.user_code.folders import Snapshot
from war_experiments.audits.records import Training
from war_experiments.audits.workspace import Workspace
from war_experiments.output.progress import Progress

Start: TypeAlias = Callable[[Workspace, contextlib.ExitStack], Callable[[], Training]]
"""Starts a training's process, leaves its end to the stack, and returns what waits for it."""


def run_trainings(
    starts: Mapping[str, Start], snapshot: Snapshot | None, workers: int, progress: Progress
) -> Generator[tuple[str, Training], None, None]:
    """Yield each training as it ends. No process outlives the generator, however that ends."""
    lock, stopped = threading.Lock(), threading.Event()
    running: dict[Workspace, contextlib.ExitStack] = {}
    final_sizes: list[int] = []

    def run(start: Start) -> Training:
        with lock, contextlib.ExitStack() as starting:
            if stopped.is_set():
                raise CancelledError
            workspace = Workspace(snapshot, starting)
            wait_for_end = start(workspace, starting)
            running[workspace] = cleanup = starting.pop_all()
        training = wait_for_end()
        with lock, cleanup:
            final_sizes.append(workspace.ledger_size())
            del running[workspace]
        return training

    def share_done() -> float:
        """A training under way is taken to be as long as the longest so far."""
        with lock:
            longest = max(final_sizes, default=0)
            parts = [min(w.ledger_size() / longest, 0.9) for w in running] if longest else []
            return (len(final_sizes) + sum(parts)) / len(starts)

    pool = ThreadPoolExecutor(workers)
    try:
        names = {pool.submit(run, start): name for name, start in starts.items()}
        shown = 0.0
        while names:
            # On Windows, Ctrl-C does not interrupt a wait without a timeout.
            for future in wait(names, timeout=0.2, return_when=FIRST_COMPLETED).done:
                yield names.pop(future), future.result()
            progress(shown := max(shown, share_done()))
    finally:
        with lock:
            stopped.set()
            for cleanup in running.values():
                cleanup.close()
        pool.shutdown(wait=False, cancel_futures=True)


def far_apart(rng: np.random.Generator, count: int) -> list[int]:
    """Seeds below 2**31, with millions between any two: `make_vec` uses those that follow."""
    blocks = 1 + rng.choice(255, count, replace=False)
    seeds: list[int] = (blocks * 2**23 + rng.integers(2**22, size=count)).tolist()
    return seeds
