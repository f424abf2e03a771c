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
    parcel = _pickled(lineup, fingerprints)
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
    with client, contextlib.closing(_Cluster(client, address, parcel, portable)) as cluster:
        yield cluster


def _is_portable(agent: Agent) -> bool:
    """An object travels as bytecode, which crashes another Python."""
    program = program_of(agent)
    return program.kind != "object" if program else isinstance(agent, Baseline)


def _pickled(lineup: Lineup, fingerprints: Sequence[Fingerprint | None]) -> cluster_worker.Parcel:
    """What each worker is sent, once. A module that this process has imported goes by its name."""
    pickles = []
    for agent, program in zip(lineup.agents, lineup.programs, strict=True):
        seed = agent.seed if isinstance(agent, ProcessAgent) else None
        try:
            sent = ProcessAgent(program, seed=seed, reloads=True) if program else agent
            pickles.append(cloudpickle.dumps(sent))
        except Exception as error:
            raise AgentError(f"agent {agent_name(agent)} cannot be pickled: {error}") from None
    return cluster_worker.Parcel(pickles, lineup.factory(), list(fingerprints))


class _Refusal(ConnectionError):
    """The cluster cannot be used, though its scheduler answers."""


class _Cluster:
    """Only workers that were checked and sent the agents get jobs. An answer is the same on any."""

    def __init__(
        self, client: Any, address: str, parcel: cluster_worker.Parcel, portable: bool
    ) -> None:
        self._client, self._address = client, address
        self._parcel, self._portable = parcel, portable
        self._run = secrets.token_hex(8)
        self._admitted: dict[str, int] = {}  # The threads of each worker.

    def map(self, work: Callable[..., Any], jobs: Iterable[Any]) -> Generator[Any, None, None]:
        from distributed import KilledWorker

        def submit(job: Any) -> tuple[Any, list[str], Any]:
            workers = list(self._admitted)
            future = self._client.submit(
                cluster_worker.attempt, self._run, work, job, workers=workers, pure=False
            )
            return job, workers, future

        waiting, running = iter(jobs), deque[tuple[Any, list[str], Any]]()
        try:
            while True:
                self._admit_workers()
                room = max(3 * sum(self._admitted.values()) - len(running), 0)
                running.extend(map(submit, itertools.islice(waiting, room)))
                if not running:
                    return
                job, workers, future = running[0]
                try:
                    answer = future.result(timeout=1)
                except TimeoutError:
                    # Dask plays a job again if its worker dies, but only on those it was given to.
                    for place, (job, workers, future) in enumerate(list(running)):
                        if self._admitted.keys().isdisjoint(workers):
                            future.release()
                            running[place] = submit(job)
                    continue
                if isinstance(answer, cluster_worker.Forgotten):
                    self._admitted.pop(answer.worker, None)
                    self._admit_workers()
                    running[0] = submit(job)
                    continue
                running.popleft()
                if isinstance(answer, cluster_worker.Failed):
                    raise answer.error
                yield answer
        except KilledWorker:
            raise ConnectionError("one chunk of games killed every worker that tried it") from None
        except _Refusal:
            raise
        except (CancelledError, OSError) as error:
            raise ConnectionError(f"lost the Dask scheduler at {self._address}: {error}") from None
        finally:
            for *_, future in running:
                future.release()

    def close(self) -> None:
        """Have the workers drop the agents and end their processes, without waiting for long."""

        def tell() -> None:
            with contextlib.suppress(Exception):  # They do so by themselves, a little later.
                self._ask(list(self._admitted), cluster_worker.forget, self._run)

        thread = threading.Thread(target=tell, daemon=True)
        thread.start()
        thread.join(_CONNECT_SECONDS)

    def _admit_workers(self) -> None:
        while True:
            present = self._client.nthreads() or self._wait_for_a_worker()
            self._admitted = {name: present[name] for name in self._admitted if name in present}
            if new := [worker for worker in present if worker not in self._admitted]:
                self._check(new, "war-env", importlib.metadata.version, "war-env")
                if not self._portable:
                    self._check(new, "Python", platform.python_version)
                answered = self._check(
                    new, "war-env", cluster_worker.receive, self._run, self._parcel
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
            raise _Refusal(
                f"the scheduler at {self._address} has no workers; start one with "
                f"`dask worker {self._address}`, and run this again"
            ) from None
        return self._client.nthreads()

    def _check(self, workers: list[str], what: str, *call: Any) -> list[str]:
        """Raise unless the call gives our version of `what`. Return the workers that answered."""
        ours, parts = (platform.python_version(), 2) if what == "Python" else (__version__, None)
        # A worker that has just gone answers with the error of its connection.
        answers = {w: a for w, a in self._ask(workers, *call).items() if not isinstance(a, OSError)}
        for worker, answer in answers.items():
            theirs = answer if isinstance(answer, str) else "none"
            if theirs.split(".")[:parts] != ours.split(".")[:parts]:
                raise _Refusal(f"the Dask worker at {worker} needs {what} {ours}, but has {theirs}")
        return list(answers)

    def _ask(self, workers: list[str], *call: Any) -> Any:
        return self._client.run(*call, workers=workers, on_error="return") if workers else {}
