"""Where jobs run: on this machine's threads, or on a Dask cluster."""

import contextlib
import importlib.metadata
import itertools
import logging
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import Any, Protocol, TypeVar

from war_env import __version__
from war_env._support.checks import InputError
from war_env._support.extras import require
from war_env._support.machine import worker_count
from war_env._support.threads import Heartbeat, carry_on, map_on_threads
from war_experiments.running.chunks import compile_now

Job = TypeVar("Job")
Answer = TypeVar("Answer")

_CONNECT_SECONDS = 4
_FIRST_WORKER_SECONDS = 30


class Workforce(Protocol):
    def map(
        self, work: Callable[[Job, Heartbeat], Answer], jobs: Iterable[Job]
    ) -> Generator[Answer, None, None]:
        """Yield each job's answer, in the jobs' order. Closing the generator cancels the rest."""
        ...


@contextlib.contextmanager
def hire(workers: int | None, scheduler: str | None) -> Iterator[Workforce]:
    """`workers` threads, or the cluster behind a scheduler's address."""
    count = worker_count(workers)
    if scheduler is None:
        compile_now()
        yield _Threads(count)
    else:
        with _connect(scheduler) as client:
            yield _Cluster(client, scheduler)


class _Threads:
    def __init__(self, count: int) -> None:
        self._count = count

    def map(
        self, work: Callable[[Job, Heartbeat], Answer], jobs: Iterable[Job]
    ) -> Generator[Answer, None, None]:
        return map_on_threads(work, jobs, self._count)


def _connect(address: str) -> Any:
    distributed = require("distributed", "cluster")
    if not isinstance(address, str) or not address.rpartition(":")[2].isdigit():
        raise InputError(f"scheduler must be an address like tcp://127.0.0.1:8786, not {address!r}")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConnectionError(
            f"cannot reach a Dask scheduler at {address} ({error}); start one with `dask scheduler`"
        ) from None


class _Cluster:
    """Dask plays a job again if its worker dies, and a job's answer is the same anywhere."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        try:
            client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise ConnectionError(
                f"the scheduler at {address} has no workers; start one with `dask worker {address}`"
            ) from None
        versions = client.run(importlib.metadata.version, "war-env", on_error="return")
        for worker, version in versions.items():
            if version != __version__:
                raise ConnectionError(
                    f"the Dask worker at {worker} needs war-env {__version__}, "
                    f"but has {version if isinstance(version, str) else 'none'}"
                )

    def map(
        self, work: Callable[[Job, Heartbeat], Answer], jobs: Iterable[Job]
    ) -> Generator[Answer, None, None]:
        from distributed import KilledWorker

        futures = (self._client.submit(_attempt, work, job, pure=False) for job in jobs)
        running: deque[Any] = deque()
        try:
            while True:
                # Asked each time, so that workers who join late get jobs too.
                wanted = 3 * max(sum(self._client.nthreads().values()), 1)
                running.extend(itertools.islice(futures, max(wanted - len(running), 0)))
                if not running:
                    return
                answer, error = running.popleft().result()
                if error is not None:
                    raise error
                yield answer
        except KilledWorker:
            raise ConnectionError("one chunk of games killed every worker that tried it") from None
        except (CancelledError, OSError) as error:
            raise ConnectionError(f"lost the Dask scheduler at {self._address}: {error}") from None
        finally:
            for future in running:
                future.release()


def _attempt(
    work: Callable[[Job, Heartbeat], Answer], job: Job
) -> tuple[Answer | None, Exception | None]:
    """An agent's failure is an answer: the cluster is not at fault, and need not log it."""
    try:
        return work(job, carry_on), None
    except (ValueError, ImportError) as error:
        return None, error
