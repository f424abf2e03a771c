"""What runs on a Dask worker. It keeps a run's agents for as long as that run sends jobs."""

import pickle
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Any

from war_agents.user_code.fingerprint import Fingerprint, fingerprint_of
from war_agents.user_code.fork_server import stop_servers
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import program_of
from war_env import Agent, AgentError, __version__
from war_env.agent import agent_name
from war_env.support.checks import InputError
from war_experiments.duels.lineup import Lineup, charged_to

# A client that was killed cannot say that its run is over.
_IDLE_SECONDS = 30


@dataclass(frozen=True)
class Payload:
    """What a worker needs for a run."""

    pickled_agents: list[bytes]
    make_lineup: Callable[[Sequence[Agent]], Lineup]
    fingerprints: list[Fingerprint | None]


@dataclass(frozen=True)
class PayloadMissing:
    """The answer of a worker that must be sent the agents again."""

    worker: str


@dataclass(frozen=True)
class Failed:
    """An agent's error is returned, not raised, so that Dask does not log it as a task failure."""

    error: Exception


@dataclass
class _Run:
    payload: Payload
    lineup: Lineup | None = None
    checked: set[int] = field(default_factory=set)
    lock: threading.Lock = field(default_factory=threading.Lock)
    active_jobs: list[None] = field(default_factory=list)  # A thread-safe counter.
    timer: threading.Timer | None = None


_RUNS: dict[str, _Run] = {}


def receive(name: str, payload: Payload) -> str:
    """Keep a run's agents, and return the version of the code that is running here."""
    _forget_when_idle(name, _RUNS.setdefault(name, _Run(payload)))
    return __version__


def forget(name: str) -> None:
    if run := _RUNS.pop(name, None):
        _end_processes(run)


def attempt(name: str, work: Callable[..., Any], job: Any) -> Any:
    from distributed import get_worker

    def heartbeat() -> None:
        if name not in _RUNS:
            raise CancelledError

    if (run := _RUNS.get(name)) is None:
        return PayloadMissing(get_worker().address)
    run.active_jobs.append(None)
    try:
        with run.lock:
            if run.lineup is None:
                agents = [_unpickled(content) for content in run.payload.pickled_agents]
                run.lineup = run.payload.make_lineup(agents)
                run.lineup.tracks_files = True
            _check_fingerprints(run, run.lineup, job)
        return work(run.lineup, job, heartbeat)
    except CancelledError:
        return PayloadMissing(get_worker().address)
    except (InputError, ImportError, ChildProcessError) as error:
        return Failed(error) if name in _RUNS else PayloadMissing(get_worker().address)
    finally:
        run.active_jobs.pop()
        _forget_when_idle(name, run)
        if name not in _RUNS:
            _end_processes(run)


def _check_fingerprints(run: _Run, lineup: Lineup, job: Any) -> None:
    """Raise unless each of the job's agents is the same here as where the run was started."""
    for side, index in enumerate(job.sides):
        if index in run.checked or (expected := run.payload.fingerprints[index]) is None:
            continue
        with charged_to(side):
            with lineup.seated([index], job.plan.seed) as (agent,):
                here = fingerprint_of(agent, job.plan.rules, lineup.generators)
            assert here is not None
            # A pickled object does not carry its source.
            program = program_of(agent)
            has_source = program is not None and program.kind != "object"
            same_sources = here.sources == expected.sources or not has_source
            same_data = expected.data <= here.data
            if not (same_sources and same_data and here.matches_actions(expected.actions)):
                raise AgentError(
                    f"agent {agent_name(agent)} is not the same on a worker as here: "
                    "give the worker the same modules and files"
                )
        run.checked.add(index)


def _unpickled(content: bytes) -> Agent:
    try:
        agent: Agent = pickle.loads(content)
    except Exception as error:
        raise InputError(f"a worker cannot unpickle an agent: {error}") from None
    return agent


def _end_processes(run: _Run) -> None:
    if run.lineup:
        run.lineup.close()
        for agent in run.lineup.agents:
            if isinstance(agent, ProcessAgent):
                agent.close()
    stop_servers()


def _forget_when_idle(name: str, run: _Run) -> None:
    def forget_unless_busy() -> None:
        if not run.active_jobs:
            forget(name)

    if run.timer:
        run.timer.cancel()
    run.timer = timer = threading.Timer(_IDLE_SECONDS, forget_unless_busy)
    timer.daemon = True
    timer.start()
