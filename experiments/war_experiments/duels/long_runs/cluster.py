"""Sending a run's jobs to a Dask cluster. `cluster_worker.py` is the other end."""

import contextlib
import importlib.metadata
import itertools
import logging
import platform
import secrets
import threading
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle

from war_agents.baselines import Baseline
from war_agents.user_code.fingerprint import Fingerprint
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import program_of
from war_env import Agent, AgentError, __version__
from war_env.agent import agent_name
from war_env.support.checks import InputError
from war_env.support.extras import require
from war_experiments.duels.lineup import Lineup
from war_experiments.duels.long_runs import cluster_worker

_CONNECT_SECONDS = 4
SECONDS_WITHOUT_WORKERS = 30


def check_scheduler(address: str) -> None:
    require("distributed", "cluster")
    if not isinstance(address, str) or not address.rpartition(":")[2].isdigit():
        raise InputError(f"scheduler must be an address like tcp://127.0.0.1:8786, not {address!r}")


@contextlib.contextmanager
def connect(
    address: str, lineup: Lineup, fingerprints: Sequence[Fingerprint | None]
) -> Iterator["_Cluster"]:
    distributed = require("distributed", "cluster")
    payload = _make_payload(lineup, fingerprints)
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings():  # The versions that matter are checked below.
            warnings.filterwarnings("ignore", "Mismatched versions")
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"cannot reach a Dask scheduler at {address} ({error}); start one with `dask scheduler`"
        ) from None
    portable = all(map(_is_portable, lineup.agents))
    with client, contextlib.closing(_Cluster(client, address, payload, portable)) as cluster:
        yield cluster


def _is_portable(agent: Agent) -> bool:
    """An object is pickled as bytecode, which crashes other versions of Python."""
    program = program_of(agent)
    return program.kind != "object" if program else isinstance(agent, Baseline)


def _make_payload(
    lineup: Lineup, fingerprints: Sequence[Fingerprint | None]
) -> cluster_worker.Payload:
    """Each worker gets this once. A module that this process has imported is sent by name."""
    pickles = []
    for agent, program in zip(lineup.agents, lineup.programs, strict=True):
        seed = agent.seed if isinstance(agent, ProcessAgent) else None
        try:
            sent = ProcessAgent(program, seed=seed, reloads=True) if program else agent
            pickles.append(cloudpickle.dumps(sent))
        except Exception as error:
            raise AgentError(f"agent {agent_name(agent)} cannot be pickled: {error}") from None
    return cluster_worker.Payload(pickles, lineup.factory(), list(fingerprints))


class _UnusableClusterError(ConnectionError):
    """The cluster cannot be used, though its scheduler answers."""


class _Cluster:
    """Sends jobs only to workers that passed the version checks and received the payload."""

    def __init__(
        self, client: Any, address: str, payload: cluster_worker.Payload, portable: bool
    ) -> None:
        self._client, self._address = client, address
        self._payload, self._portable = payload, portable
        self._run_id = secrets.token_hex(8)
        self._admitted: dict[str, int] = {}  # The thread count of each worker.

    def map(self, work: Callable[..., Any], jobs: Iterable[Any]) -> Generator[Any, None, None]:
        from distributed import KilledWorker

        def submit(job: Any) -> tuple[Any, list[str], Any]:
            workers = list(self._admitted)
            future = self._client.submit(
                cluster_worker.attempt, self._run_id, work, job, workers=workers, pure=False
            )
            return job, workers, future

        waiting, running = iter(jobs), deque[tuple[Any, list[str], Any]]()
        try:
            while True:
                self._admit_workers()
                free_slots = max(3 * sum(self._admitted.values()) - len(running), 0)
                running.extend(map(submit, itertools.islice(waiting, free_slots)))
                if not running:
                    return
                job, workers, future = running[0]
                try:
                    result = future.result(timeout=1)
                except TimeoutError:
                    # Dask retries a dead worker's job, but only on the workers named in `submit`.
                    for index, (job, workers, future) in enumerate(list(running)):
                        if self._admitted.keys().isdisjoint(workers):
                            future.release()
                            running[index] = submit(job)
                    continue
                if isinstance(result, cluster_worker.PayloadMissing):
                    self._admitted.pop(result.worker, None)
                    self._admit_workers()
                    running[0] = submit(job)
                    continue
                running.popleft()
                if isinstance(result, cluster_worker.Failed):
                    raise result.error
                yield result
        except KilledWorker:
            raise ConnectionError("one chunk of games killed every worker that tried it") from None
        except _UnusableClusterError:
            raise
        except (CancelledError, OSError) as error:
            raise ConnectionError(f"lost the Dask scheduler at {self._address}: {error}") from None
        finally:
            for *_, future in running:
                future.release()

    def close(self) -> None:
        """Have the workers drop the agents and end their processes, without waiting for long."""

        def send_forget() -> None:
            with contextlib.suppress(Exception):  # Idle workers clean up by themselves later.
                self._run_on(list(self._admitted), cluster_worker.forget, self._run_id)

        thread = threading.Thread(target=send_forget, daemon=True)
        thread.start()
        thread.join(_CONNECT_SECONDS)

    def _admit_workers(self) -> None:
        while True:
            present = self._client.nthreads() or self._wait_for_a_worker()
            self._admitted = {name: present[name] for name in self._admitted if name in present}
            if new := [worker for worker in present if worker not in self._admitted]:
                self._require_version(new, "war-env", importlib.metadata.version, "war-env")
                if not self._portable:
                    self._require_version(new, "Python", platform.python_version)
                answered = self._require_version(
                    new, "war-env", cluster_worker.receive, self._run_id, self._payload
                )
                self._admitted |= {worker: present[worker] for worker in answered}
            if self._admitted:
                return

    def _wait_for_a_worker(self) -> Any:
        if self._admitted:
            warnings.warn(
                f"the cluster lost all its workers; waiting {SECONDS_WITHOUT_WORKERS} s for one",
                stacklevel=1,
            )
        try:
            self._client.wait_for_workers(1, timeout=SECONDS_WITHOUT_WORKERS)
        except TimeoutError:
            raise _UnusableClusterError(
                f"the scheduler at {self._address} has no workers; start one with "
                f"`dask worker {self._address}`, and run this again"
            ) from None
        return self._client.nthreads()

    def _require_version(self, workers: list[str], what: str, *call: Any) -> list[str]:
        """Raise unless the call gives our version of `what`. Return the workers that answered."""
        ours, parts = (platform.python_version(), 2) if what == "Python" else (__version__, None)
        # A worker that has just gone answers with a connection error.
        answers = {
            w: a for w, a in self._run_on(workers, *call).items() if not isinstance(a, OSError)
        }
        for worker, result in answers.items():
            theirs = result if isinstance(result, str) else "none"
            if theirs.split(".")[:parts] != ours.split(".")[:parts]:
                raise _UnusableClusterError(
                    f"the Dask worker at {worker} needs {what} {ours}, but has {theirs}"
                )
        return list(answers)

    def _run_on(self, workers: list[str], *call: Any) -> Any:
        return self._client.run(*call, workers=workers, on_error="return") if workers else {}
