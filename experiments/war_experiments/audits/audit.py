"""Auditing a user's own training and evaluation, in envs whose true values are known."""

import contextlib
import dataclasses
import math
import os
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from war_agents.user_code.folders import snapshot_of
from war_agents.user_code.program import Program
from war_env import AgentError
from war_env.agent import agent_name
from war_env.support.checks import InputError, seconds
from war_env.support.machine import worker_count
from war_env.support.seeds import as_seed
from war_experiments.audits.choices import Curve
from war_experiments.audits.commands import Command
from war_experiments.audits.findings import findings_of
from war_experiments.audits.pipelines.checks import pipeline_checks
from war_experiments.audits.pipelines.pipeline import Pipeline
from war_experiments.audits.pipelines.processes import as_program, start_trial
from war_experiments.audits.pipelines.trials import LADDER, TRIALS
from war_experiments.audits.records import Check, Training, evidence_of
from war_experiments.audits.sensitivity import Rung, rungs_of, smallest_found
from war_experiments.audits.tables import finding_lines
from war_experiments.audits.trainings import Start, run_trainings
from war_experiments.output.earlier_results import write_result
from war_experiments.output.progress import Progress, no_progress

COMMAND_TIMEOUT = 900.0


@dataclass(frozen=True)
class Audit:
    """What an audit found. Print it to read it.

    Attributes:
        pipeline: The command, or the name of the file or of the function `train`.
        seed: The seed that all the trainings' seeds came from.
        trainings: The number of trainings.
        checks: Every `Check`, whatever its status.
        ladder: With `sensitivity`, a rung for each `peek_rate`: the edge `planted`, the edge
            `recovered` with its 95% interval from `low` to `high`, and whether it was `found`.
        interface: The API that the trainings used most: "Gymnasium", "Parallel" or "AEC".
        curves: For each `trial`, `design` (kind of episode) and `player`, the `share` of sound
            choices at the end of training, and `over_training`.
    """

    pipeline: str
    seed: int
    trainings: int
    checks: tuple[Check, ...]
    ladder: tuple[Rung, ...] = ()
    interface: str = "Gymnasium"
    curves: tuple[Curve, ...] = ()

    @property
    def verdict(self) -> Literal["sound", "faulty", "inconclusive"]:
        """`faulty` if a check failed, `sound` if all that apply passed, else `inconclusive`."""
        if not self.passed:
            return "faulty"
        # An audit that was stored before there were controls has no curves.
        return "sound" if self.curves and not self._undecided() else "inconclusive"

    @property
    def passed(self) -> bool:
        """Whether no check failed. A pipeline that learns nothing passes too: see `verdict`."""
        return all(check.status != "fail" for check in self.checks)

    @property
    def smallest_edge(self) -> float | None:
        """The smallest edge that was found along with all larger edges, or None."""
        rung = smallest_found(self.ladder)
        return rung.planted if rung else None

    def conclusion(self) -> str:
        """The verdict in a few sentences."""
        if not self.passed:
            failed = [check.name for check in self.checks if check.status == "fail"]
            return f"Faulty. The audit failed on {', '.join(failed)}."
        if undecided := self._undecided():
            remedies = Counter(check.remedy for check in undecided if check.remedy)
            return (
                f"Inconclusive. No check failed, but {len(undecided)} of {len(self.checks)} could "
                f"not tell: {', '.join(check.name for check in undecided)}. "
                + "".join(remedy for remedy, _ in remedies.most_common(1))
            ).strip()
        if not self.curves:
            return "Inconclusive. No check failed, but this audit had no controls: run it again."
        passed = sum(check.status == "pass" for check in self.checks)
        text = f"Sound. It passed the {passed} checks that apply to it."
        if any(check.name == "recurrent_state" and not check.applies for check in self.checks):
            text += " It showed no memory; if it is recurrent, its state went unchecked."
        return text

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the audit to `path`, as one HTML page. An earlier file there is moved aside."""
        from war_experiments.audits.page import audit_page

        fields = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        page = audit_page(**fields, verdict=self.verdict, conclusion=self.conclusion())
        write_result(path, page)

    def _undecided(self) -> list[Check]:
        return [check for check in self.checks if check.status == "skipped" and check.applies]

    def __str__(self) -> str:
        conclusion = self.conclusion()
        lines = [conclusion, *finding_lines(self.checks, self.ladder, conclusion, width=100)]
        return "\n".join(str(line).rstrip() for line in lines)


def audit_command(
    command: str | Sequence[str | os.PathLike[str]],
    *,
    seed: int | None = None,
    workers: int | None = None,
    timeout: float | None = COMMAND_TIMEOUT,
    in_place: bool = False,
    progress: Progress = no_progress,
) -> Audit:
    """Run a training script four times, in small envs where its actions reveal its bugs.

    After a Ctrl-C, the `KeyboardInterrupt` has the finished checks as its `audit`.

    Args:
        command: A list of arguments or one string, run without a shell. `{env}` becomes a
            Gymnasium id, or `{module}` the name of a module like PettingZoo's own. `{seed}`
            becomes a seed.
        seed: Makes the audit repeatable, if the script is; None draws a new seed.
        workers: Trainings to run side by side; None for one on each core.
        timeout: The seconds after which a training is stopped; None for no limit.
        in_place: Train in the working folder itself, where the code can replace your files.
            Otherwise each training works in a copy of it.
        progress: Called now and then with the share of the work that is done.

    Raises:
        ValueError: The command cannot run or never uses the env, or the working folder is too
            large to copy.
    """
    seed, script = as_seed(seed), Command(command)
    starts = script.starts(seed, _seconds(timeout))

    def judge(trainings: Mapping[str, Training]) -> Audit:
        checks, interface, curves, _ = findings_of(trainings, len(starts))
        return Audit(script.name, seed, len(trainings), checks, (), interface, curves)

    check = script.raise_if_nothing_to_judge
    return _run(starts, script.scripts(), script.version, check, judge, workers, in_place, progress)


def audit(
    train: Callable[[str, int], Any] | str | os.PathLike[str],
    evaluate: Callable[[Any, str, int], Any] | None = None,
    *,
    value: Callable[[Any, Any], Any] | None = None,
    gamma: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    sensitivity: bool = False,
    timeout: float | None = None,
    in_place: bool = False,
    progress: Progress = no_progress,
) -> Audit:
    """Train a pipeline nine times, and check what it learns and reports against the truth.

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
        program = as_program(agent_name(train), Pipeline(train, evaluate, value, gamma))
    limit = _seconds(timeout)
    planned = TRIALS + LADDER if sensitivity else TRIALS
    starts = {trial.name: partial(start_trial, program, trial, seed, limit) for trial in planned}

    def judge(trainings: Mapping[str, Training]) -> Audit:
        checks, interface, curves, skip_reason = findings_of(trainings, len(starts))
        trials = evidence_of(trainings)
        for text in dict.fromkeys(text for trial in trials.values() for text in trial.warnings):
            warnings.warn(f"the model may not play as it did in training: {text}", stacklevel=4)
        by_name = {check.name: check for check in checks}
        checks += tuple(pipeline_checks(trials, by_name, skip_reason))
        ladder = rungs_of(trials) if sensitivity else ()
        return Audit(program.name, seed, len(trainings), checks, ladder, interface, curves)

    scripts = [Path(program.place)] if program.place else []
    version = program.helpers_digest
    return _run(starts, scripts, version, _raise_first_crash, judge, workers, in_place, progress)


def _raise_first_crash(trainings: Mapping[str, Training], planned: int) -> None:
    """Waits until all trainings have ended, so that a crash loses no other trial's checks."""
    crashes = [training for training in trainings.values() if training.crashed]
    if crashes and len(trainings) == planned:
        error = AgentError(crashes[0].problem)
        error.line = crashes[0].output or None
        raise error


def _run(
    starts: Mapping[str, Start],
    scripts: Sequence[Path],
    version: Callable[[], object],
    check: Callable[[Mapping[str, Training], int], None],
    judge: Callable[[Mapping[str, Training]], Audit],
    workers: int | None,
    in_place: bool,
    progress: Progress,
) -> Audit:
    """Run and judge the trainings. If stopped, the exception gets the finished checks as `audit`.

    Args:
        scripts: Their folders are copied, with the working folder.
        version: Returns a digest of the user's code, to detect edits when `in_place`.
        check: Gets the trainings so far and the number planned. Raises to stop the audit.
    """
    workers = worker_count(workers)
    ended: dict[str, Training] = {}
    try:
        with contextlib.ExitStack() as stack:
            snapshot = None if in_place else stack.enter_context(snapshot_of(scripts))
            first_version = version() if in_place else None
            finishing = run_trainings(starts, snapshot, workers, progress)
            for name, training in stack.enter_context(contextlib.closing(finishing)):
                if in_place and version() != first_version:
                    raise InputError("the code was edited during its audit, so run that again")
                ended[name] = training
                ended = {name: ended[name] for name in starts if name in ended}
                check(ended, len(starts))
    except (KeyboardInterrupt, InputError) as stop:
        if any(len(training.entries) or training.evidence for training in ended.values()):
            stop.audit = judge(ended)  # type: ignore[union-attr]
        raise
    return judge(ended)


def _seconds(timeout: float | None) -> float:
    return math.inf if timeout is None else seconds("timeout", timeout)
