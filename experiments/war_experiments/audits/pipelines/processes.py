"""A pipeline's trials, each in a new process."""

import contextlib
import dataclasses
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

from war_agents.user_code.child import Child, ChildEnded
from war_agents.user_code.imports import module_file
from war_agents.user_code.program import Program, pickled
from war_env import AgentError
from war_env.failures import as_agent_error
from war_env.support.checks import InputError
from war_experiments.audits.envs.ledger import Assignment
from war_experiments.audits.pipelines.pipeline import Pipeline, load_file
from war_experiments.audits.pipelines.run_trial import run_trial
from war_experiments.audits.pipelines.trials import env_id_of, registration_of
from war_experiments.audits.planning import Plan
from war_experiments.audits.records import Evidence
from war_experiments.audits.trainings import Exit, Launch, Process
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


def launcher(program: Program) -> Launch:
    def launch(plan: Plan, workspace: Workspace, cleanup: contextlib.ExitStack) -> Process:
        registration = registration_of(plan.name)
        workspace.assign(Assignment(plan.trial, env_id_of(plan.name), registration=registration))
        in_copy = dataclasses.replace(program, place=workspace.path_of(program.place))
        caller = cleanup.enter_context(ThreadPoolExecutor(1))
        child = Child(workspace.copy, workspace.variables, may_fork=False)
        cleanup.callback(child.close, gently=True)  # So that libraries remove temporary files.
        call = caller.submit(child.call, _load_and_run, in_copy, plan.name, plan.seed)

        def wait(seconds: float) -> Exit | None:
            try:
                return Exit(evidence=call.result(seconds))
            except TimeoutError:
                return None
            except ChildEnded as error:
                return Exit(f"the pipeline's process {error}")
            except AgentError as error:
                return Exit(str(error), error.line or "")

        return Process(wait)

    return launch


def _load_and_run(program: Program, name: str, seed: int) -> Evidence | None:
    """This runs in the trial's process."""
    if program.kind == "object":
        with as_agent_error("loading the pipeline in a new process"):
            pipeline = pickle.loads(program.content)
    else:
        pipeline = load_file(program)
    return run_trial(pipeline, name, seed)
