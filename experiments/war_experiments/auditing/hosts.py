"""Running the trials in processes of their own, none of which outlives the audit."""

import contextlib
import pickle
import queue
import subprocess
import sys
import tempfile
from collections.abc import Sequence

import cloudpickle

from war_agents.user_code import module_file
from war_env import AgentError
from war_env._support.checks import InputError
from war_env._support.threads import Heartbeat, map_on_threads
from war_experiments.auditing.evidence import Evidence, Trials
from war_experiments.auditing.pipeline import Pipeline
from war_experiments.auditing.trials import Trial
from war_experiments.running.leash import start_leashed
from war_experiments.running.progress import Progress

# The trials run side by side, so each keeps to one thread. NumPy reads that as it is imported.
_START = """
import os, sys
os.environ.setdefault("OMP_NUM_THREADS", "1")
from war_experiments.auditing.host import serve
serve(sys.argv[1])
"""


def run_trials(
    pipeline: Pipeline | str, trials: Sequence[Trial], seed: int, workers: int, progress: Progress
) -> Trials:
    """Try a pipeline, or the one in the file with this path, in each trial."""
    source = pipeline if isinstance(pipeline, str) else _pickled(pipeline)
    idle: queue.SimpleQueue[_Host] = queue.SimpleQueue()

    def run(trial: Trial, heartbeat: Heartbeat) -> Evidence:
        host = idle.get()
        try:
            return host.ask((sys.path, source, trial, seed))
        finally:
            idle.put(host)

    found = {}
    with contextlib.ExitStack() as stack:
        hosts = [_Host(stack) for _ in range(min(workers, len(trials)))]
        for host in hosts:
            idle.put(host)
        answers = stack.enter_context(contextlib.closing(map_on_threads(run, trials, len(hosts))))
        for trial, evidence in zip(trials, answers, strict=True):
            found[trial.name] = evidence
            progress(len(found) / len(trials))
        for host in hosts:
            host.dismiss()
    return found


class _Host:
    """A running `host.py`, which ends with the `stack`."""

    def __init__(self, stack: contextlib.ExitStack) -> None:
        folder = tempfile.TemporaryDirectory(prefix="war-audit-", ignore_cleanup_errors=True)
        command = [sys.executable, "-P", "-c", _START, stack.enter_context(folder)]
        self._process, end = start_leashed(command)
        stack.callback(self._close)
        stack.callback(end)

    def ask(self, request: object) -> Evidence:
        assert self._process.stdin
        assert self._process.stdout
        try:
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()
            answer: Evidence | Exception = pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self._process.wait()
            raise AgentError(f"the pipeline's process exited with status {status}") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def dismiss(self) -> None:
        """Give it a moment to end by itself, so that libraries remove their temporary files."""
        assert self._process.stdin
        self._process.stdin.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(2)

    def _close(self) -> None:
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()


def _pickled(pipeline: Pipeline) -> bytes:
    """Functions go whole if another process could not import their module, as with some tests."""
    names = {getattr(own, "__module__", "") for own in vars(pipeline).values()}
    hidden = names & set(sys.modules) - set(cloudpickle.list_registry_pickle_by_value())
    with contextlib.ExitStack() as stack:
        for module in (sys.modules[name] for name in hidden if module_file(name) is None):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(cloudpickle.dumps(pipeline))
        except Exception as error:
            raise InputError(
                f"the pipeline cannot be sent to another process ({error}): "
                "put it in a file, and pass the file's path"
            ) from error
