"""What runs on a Dask worker. It keeps a run's agents for as long as that run sends jobs."""

import pickle
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

from war_env import AgentError, __version__
from war_env._support.checks import InputError
from war_experiments.running.isolation import dismiss_idle_processes
from war_experiments.running.marks import Entrant

# A client that was killed cannot say that its run is over.
_IDLE_SECONDS = 30


@dataclass(frozen=True)
class Forgotten:
    """The answer of a worker that must be sent the agents again."""

    worker: str


@dataclass(frozen=True)
class Failed:
    """An agent's failure is an answer: the cluster is not at fault, and need not log it."""

    error: Exception


@dataclass
class _Run:
    pickles: list[bytes]
    entrants: list[Entrant] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)
    working: list[None] = field(default_factory=list)  # An entry for each job in hand.
    timer: threading.Timer | None = None


_RUNS: dict[str, _Run] = {}


def receive(name: str, pickles: list[bytes]) -> str:
    """Keep a run's agents, and return the version of the code that is running here."""
    _forget_when_idle(name, _RUNS.setdefault(name, _Run(pickles)))
    return __version__


def forget(name: str) -> None:
    _RUNS.pop(name, None)
    dismiss_idle_processes()


def attempt(name: str, work: Callable[..., Any], job: Any) -> Any:
    from distributed import get_worker

    def heartbeat() -> None:
        if name not in _RUNS:
            raise CancelledError

    if (run := _RUNS.get(name)) is None:
        return Forgotten(get_worker().address)
    run.working.append(None)
    try:
        with run.lock:
            run.entrants = run.entrants or list(map(_unpickled, run.pickles))
        return work(run.entrants, job, heartbeat)
    except CancelledError:
        return Forgotten(get_worker().address)
    except (InputError, ImportError) as error:
        return Failed(error)
    finally:
        run.working.pop()
        _forget_when_idle(name, run)
        if name not in _RUNS:
            dismiss_idle_processes()


def _unpickled(content: bytes) -> Entrant:
    try:
        entrant: Entrant = pickle.loads(content)
    except Exception as error:
        raise AgentError(f"a worker cannot unpickle an agent: {error}") from None
    return entrant


def _forget_when_idle(name: str, run: _Run) -> None:
    if run.timer:
        run.timer.cancel()
    run.timer = timer = threading.Timer(
        _IDLE_SECONDS, lambda: None if run.working else forget(name)
    )
    timer.daemon = True
    timer.start()
