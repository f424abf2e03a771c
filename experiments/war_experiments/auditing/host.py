"""The process that a pipeline runs in.

It reads pickled requests from stdin, and answers each on stdout with `Evidence` or an exception.
"""

import os
import pickle
import sys
import traceback

from war_env._support.checks import InputError
from war_experiments.auditing import ledger
from war_experiments.auditing.evidence import Evidence
from war_experiments.auditing.gathering import gather
from war_experiments.auditing.pipeline import blaming, load_file
from war_experiments.auditing.trials import Trial


def serve(folder: str) -> None:
    os.environ[ledger.FOLDER] = folder
    # The pipes move out of the way of code that prints or asks for input.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    if hasattr(os, "register_at_fork"):  # A fork that held the pipe would hide this one's end.
        os.register_at_fork(after_in_child=lambda: os.dup2(nowhere, answers.fileno()))
    while requests.peek(1):
        sys.path[:], source, trial, seed = pickle.load(requests)
        answers.write(pickle.dumps(_answer(source, trial, seed)))
        answers.flush()


def _answer(source: str | bytes, trial: Trial, seed: int) -> Evidence | Exception:
    """The pipeline is loaded anew, so that its variables carry nothing from trial to trial."""
    try:
        if isinstance(source, str):
            return gather(load_file(source), trial, seed)
        with blaming("loading the pipeline in a new process"):
            pipeline = pickle.loads(source)
        return gather(pipeline, trial, seed)
    except InputError as error:
        return error
    except Exception:
        return RuntimeError(f"the process that runs trials failed:\n{traceback.format_exc()}")
