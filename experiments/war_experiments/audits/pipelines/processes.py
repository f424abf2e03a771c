"""A pipeline's trials, each in a new process."""

import contextlib
import dataclasses
import pickle
import sys
from collections.abc import Callable

from war_agents.user_code.child import Child, ChildEnded, ChildTimedOut
from war_agents.user_code.imports import module_file
from war_agents.user_code.program import Program, pickled
from war_env import AgentError
from war_env.failures import as_agent_error
from war_env.support.checks import InputError
from war_experiments.audits.pipelines.pipeline import Pipeline, load_file
from war_experiments.audits.pipelines.run_trial import run_trial
from war_experiments.audits.pipelines.trials import Trial
from war_experiments.audits.records import Training
from war_experiments.audits.workspace import Workspace


def as_program(name: str, pipeline: Pipeline) -> Program:
    """Pickles functions by value if their module cannot be imported, as with some tests."""
    names = {getattr(part, "__module__", "") for part in vars(pipeline).values()} & set(sys.modules)
    by_value = [sys.modules[name] for name in names if module_file(name) is None]
    try:
        return Program("object", name, "", pickled(pipeline, by_value), "")
    except Exception as error:
        raise InputError(
            f"the pipeline cannot be sent to another process ({error}): "
            "put it in a file, and pass the file's path"
        ) from error


def start_trial(
    program: Program,
    trial: Trial,
    seed: int,
    timeout: float,
    workspace: Workspace,
    cleanup: contextlib.ExitStack,
) -> Callable[[], Training]:
    workspace.register(**trial.registration)
    if program.place:
        program = dataclasses.replace(program, place=workspace.path_of(program.place))
    child = Child(workspace.copy, workspace.variables, may_fork=False)
    cleanup.callback(child.close)

    def wait_for_end() -> Training:
        try:
            return child.call(_load_and_run, program, trial, seed, timeout=timeout)
        except ChildEnded as error:
            problem = f"the pipeline's process {error}"
            return Training(workspace.entries(), None, problem, isinstance(error, ChildTimedOut))
        except AgentError as error:
            return Training(workspace.entries(), None, str(error), output=error.line or "")
        finally:
            child.close(gently=True)  # So that libraries remove their temporary files.

    return wait_for_end


def _load_and_run(program: Program, trial: Trial, seed: int) -> Training:
    """This runs in the trial's process."""
    if program.kind == "object":
        with as_agent_error("loading the pipeline in a new process"):
            pipeline = pickle.loads(program.content)
    else:
        pipeline = load_file(program)
    return run_trial(pipeline, trial, seed)
