"""Auditing a user's own training and evaluation, in envs whose true values are known."""

import contextlib
import dataclasses
import math
import os
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from war_agents.user_code.folders import snapshot_of
from war_agents.user_code.program import Program
from war_env import AgentError
from war_env.agent import agent_name
from war_env.support.checks import InputError, one_of, seconds, whole_number
from war_env.support.machine import worker_count
from war_env.support.seeds import as_seed
from war_experiments.audits import checks
from war_experiments.audits.commands import Command
from war_experiments.audits.engine import STEPS, Engine
from war_experiments.audits.findings import Findings
from war_experiments.audits.pipelines import checks as pipeline_checks
from war_experiments.audits.pipelines import processes, trials
from war_experiments.audits.pipelines.pipeline import Pipeline
from war_experiments.audits.planning import Plan
from war_experiments.audits.records import Ending, Training, evidence_of
from war_experiments.audits.result import Audit
from war_experiments.audits.sensitivity import rungs_of
from war_experiments.audits.trainings import Launch, Trainer
from war_experiments.output.progress import Progress, no_progress

COMMAND_TIMEOUT = 900.0
_STEPS_RANGE = 1_000, 10_000_000


def audit_command(
    command: str | Sequence[str | os.PathLike[str]],
    *,
    seed: int | None = None,
    workers: int | None = None,
    steps: int = STEPS,
    skip: Collection[str] = (),
    timeout: float | None = COMMAND_TIMEOUT,
    in_place: bool = False,
    progress: Progress = no_progress,
) -> Audit:
    """Run a training script several times, in decoy envs where its actions reveal its bugs.

    After a Ctrl-C, the `KeyboardInterrupt` has the finished checks as its `audit`.

    Args:
        command: A list of arguments or one string, run without a shell. Every env that it makes
            is a decoy. Or else `{env}` becomes a Gymnasium id, or `{module}` the name of a module
            like PettingZoo's own, and only that env is. `{seed}` becomes a seed.
        seed: Makes the audit repeatable, if the script is; None draws a new seed.
        workers: Trainings to run side by side; None for one on each core.
        steps: The steps after which a training is stopped, if its checks have not settled.
        skip: The names of checks to waive.
        timeout: The seconds after which a training is stopped; None for no limit.
        in_place: Train in the working folder itself, where the code can replace your files.
            Otherwise each training works in a copy of it.
        progress: Called now and then with the share of the work that is done.

    Raises:
        ValueError: The working folder is too large to copy, or the command could not run. Then
            the error has an `audit` with that verdict.
    """
    seed, script = as_seed(seed), Command(command)
    skip = _names_of_checks(skip, [question.name for question in checks.QUESTIONS])
    steps = whole_number("steps", steps, *_STEPS_RANGE)

    def judge(findings: Findings) -> Audit:
        return summarise(script.name, seed, findings, skip)

    with _trainer(script.launch, script.scripts(), workers, timeout, in_place) as trainer:
        engine = Engine(trainer, seed, steps, skip, script.version if in_place else None)
        trial_run = engine.find_env()
        if trial_run.env is None:
            no_step = "" if trial_run.ending == Ending.CRASHED else script.why_it_cannot_run()
            raise _could_not_run(script.name, seed, trial_run, no_step)
        findings = _run(engine, [], judge, progress)
    crashed = [training for training in findings.trainings if training.ending == Ending.CRASHED]
    result = judge(findings)
    if crashed and result.passed and not any(each.has_learnt for each in findings.with_decoys):
        raise _could_not_run(script.name, seed, crashed[0])
    return result


def audit(
    train: Callable[[str, int], Any] | str | os.PathLike[str],
    evaluate: Callable[[Any, str, int], Any] | None = None,
    *,
    value: Callable[[Any, Any], Any] | None = None,
    gamma: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    sensitivity: bool = False,
    steps: int = STEPS,
    skip: Collection[str] = (),
    timeout: float | None = None,
    in_place: bool = False,
    progress: Progress = no_progress,
) -> Audit:
    """Train a pipeline as a script is trained and five times more, and check what it reports.

    The functions run in other processes, where what they print is dropped. An `AgentError`, or
    the `KeyboardInterrupt` of a Ctrl-C, has the finished checks as its `audit`, if there are any.

    Args:
        train: `train(env_id, seed)` returns an SB3 model, an agent, a torch module, or a function
            from [k, size] observations to [k] slots. Or the path of a file that defines `train`,
            and any of `evaluate`, `value` and `GAMMA`.
        evaluate: `evaluate(policy, env_id, seed)` returns the mean episode return that you would
            report, or `(mean, low, high)` at 95%. Its `policy` is what `train` returned.
        value: `value(policy, observations)` returns [k] values, in the reward's units.
        gamma: The discount of those values.
        seed: Makes the audit repeatable, if the pipeline is; None draws a new seed.
        workers: Trainings to run side by side; None for one on each core.
        sensitivity: Train four more times, to find the smallest edge that the pipeline learns.
        steps: The steps after which a training in decoys is stopped, if it has not settled.
        skip: The names of checks to waive.
        timeout: The seconds after which a trial is stopped; None for no limit.
        in_place: Train in the working folder itself, where the code can replace your files.
            Otherwise each training works in a copy of it.
        progress: Called now and then with the share of the work that is done.

    Raises:
        AgentError: The pipeline raised, exited or returned nonsense.
    """
    seed = as_seed(seed)
    if isinstance(train, str | os.PathLike):
        if any(part is not None for part in (evaluate, value, gamma)):
            raise InputError("a pipeline's file defines its own evaluate, value and GAMMA")
        file = Path(train)
        program = Program.of_file(file.name, file, file.read_bytes(), "train")
    else:
        program = processes.as_program(agent_name(train), Pipeline(train, evaluate, value, gamma))
    names = [*(question.name for question in checks.QUESTIONS), *pipeline_checks.NAMES]
    skip = _names_of_checks(skip, names)
    steps = whole_number("steps", steps, *_STEPS_RANGE)

    def judge(findings: Findings) -> Audit:
        result = summarise(program.name, seed, findings, skip)
        evidence = evidence_of(findings.trainings)
        for text in dict.fromkeys(text for each in evidence.values() for text in each.warnings):
            warnings.warn(f"the model may not play as it did in training: {text}", stacklevel=3)
        further = pipeline_checks.judge(evidence, result.checks, skip)
        ladder = rungs_of(evidence) if sensitivity else ()
        return dataclasses.replace(result, checks=result.checks + further, ladder=ladder)

    scripts = [Path(program.place)] if program.place else []
    with _trainer(processes.launcher(program), scripts, workers, timeout, in_place) as trainer:
        version = program.helpers_digest if in_place else None
        engine = Engine(trainer, seed, steps, skip, version, trials.ENV)
        findings = _run(engine, trials.further_plans(seed, sensitivity), judge, progress)
    # Raised only now, so that a crash loses no other training's checks.
    for training in findings.trainings:
        if training.ending == Ending.CRASHED:
            error = AgentError(training.problem)
            error.line = training.line or None
            _attach(error, findings, judge)
            raise error
    return judge(findings)


def summarise(name: str, seed: int, findings: Findings, skip: Collection[str] = ()) -> Audit:
    """The checks that every audit makes."""
    return Audit(
        name,
        seed,
        len(findings.trainings),
        checks.judge(findings, skip),
        interface=findings.env.interface,
        curves=findings.curves(),
        spaces=findings.env.spaces,
        steps=sum(training.steps for training in findings.with_decoys),
    )


@contextlib.contextmanager
def _trainer(
    launch: Launch,
    scripts: Sequence[Path],
    workers: int | None,
    timeout: float | None,
    in_place: bool,
) -> Iterator[Trainer]:
    """Unless `in_place`, the folders of `scripts` are copied, with the working folder."""
    limit = math.inf if timeout is None else seconds("timeout", timeout)
    workers = worker_count(workers)
    with contextlib.nullcontext() if in_place else snapshot_of(scripts) as snapshot:
        yield Trainer(launch, snapshot, workers, limit)


def _run(
    engine: Engine, further: Sequence[Plan], judge: Callable[[Findings], Audit], progress: Progress
) -> Findings:
    try:
        engine.run(further, progress)
    except KeyboardInterrupt as stop:
        _attach(stop, engine.findings(is_stopped=True), judge)
        raise
    return engine.findings()


def _attach(error: BaseException, findings: Findings, judge: Callable[[Findings], Audit]) -> None:
    """Give the error the finished checks as its `audit`, if there are any."""
    if any(len(training.entries) or training.evidence for training in findings.trainings):
        error.audit = judge(findings)  # type: ignore[attr-defined]


def _could_not_run(name: str, seed: int, training: Training, no_step: str = "") -> InputError:
    """`no_step` says where a script has to get its env, if that may be the reason."""
    problem = training.problem
    if no_step:
        problem = f"{problem or 'the command ended'}, and {no_step}"
    elif training.steps:
        problem += f", after {training.steps:,} steps and before it had learnt anything"
    error = InputError(f"{problem} ({training.line})" if training.line else problem)
    if training.output:
        error.add_note(training.output)
    details = {"problem": problem, "line": training.line, "output": training.output}
    error.audit = Audit(name, seed, 0, (), **details)  # type: ignore[attr-defined, arg-type]
    return error


def _names_of_checks(skip: Collection[str], names: Collection[str]) -> frozenset[str]:
    given = [skip] if isinstance(skip, str) else skip
    return frozenset(one_of("a check to skip", name, names) for name in given)
