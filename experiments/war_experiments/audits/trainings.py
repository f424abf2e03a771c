"""Running trainings side by side, each in a process and a working copy of its own."""

import contextlib
import threading
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import CancelledError
from typing import TypeAlias

import numpy as np

from war_agents.user_code.folders import Snapshot
from war_env.support.threads import Heartbeat, map_on_threads
from war_experiments.audits.records import Training
from war_experiments.audits.workspace import Workspace
from war_experiments.output.progress import Progress

Start: TypeAlias = Callable[[Workspace, contextlib.ExitStack], Callable[[], Training]]
"""Starts a training's process, puts its cleanup on the stack, and returns a function to wait."""


def run_trainings(
    starts: Mapping[str, Start], snapshot: Snapshot | None, workers: int, progress: Progress
) -> Generator[tuple[str, Training], None, None]:
    """Yield each training as it ends. No process outlives the generator, even after an error."""
    lock, stopped = threading.Lock(), threading.Event()
    running: dict[Workspace, contextlib.ExitStack] = {}
    final_sizes: list[int] = []
    share_shown = 0.0

    def train(name: str, heartbeat: Heartbeat) -> tuple[str, Training]:
        with lock, contextlib.ExitStack() as starting:
            if stopped.is_set():
                raise CancelledError
            workspace = Workspace(snapshot, starting)
            wait_for_end = starts[name](workspace, starting)
            running[workspace] = cleanup = starting.pop_all()
        training = wait_for_end()
        with lock, cleanup:
            final_sizes.append(workspace.ledger_size())
            del running[workspace]
        return name, training

    def show_progress() -> None:
        """A running training is assumed to be as long as the longest finished training."""
        nonlocal share_shown
        with lock:
            longest = max(final_sizes, default=0)
            parts = [min(w.ledger_size() / longest, 0.9) for w in running] if longest else []
            share_shown = max(share_shown, (len(final_sizes) + sum(parts)) / len(starts))
        progress(share_shown)

    try:
        yield from map_on_threads(
            train, starts, workers, in_order=False, while_waiting=show_progress
        )
    finally:
        with lock:
            stopped.set()
            for cleanup in running.values():
                cleanup.close()


def spaced_seeds(rng: np.random.Generator, count: int) -> list[int]:
    """Seeds below 2**31 and millions apart, because `make_vec` seeds env i with seed + i."""
    blocks = 1 + rng.choice(255, count, replace=False)
    seeds: list[int] = (blocks * 2**23 + rng.integers(2**22, size=count)).tolist()
    return seeds
