"""Auditing a user's own training and evaluation, in envs whose true values are known."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from war_env._support.checks import InputError
from war_env._support.files import write_atomically
from war_env._support.machine import worker_count
from war_env._support.seeds import as_seed
from war_env.agent import agent_name
from war_experiments.auditing import claims, critic, deals, learning
from war_experiments.auditing.evidence import Check
from war_experiments.auditing.hosts import run_trials
from war_experiments.auditing.pipeline import Pipeline
from war_experiments.auditing.sensitivity import Rung, describe_ladder, rungs_of, smallest_found
from war_experiments.auditing.trials import LADDER, TRIALS
from war_experiments.running.progress import Progress, no_progress


@dataclass(frozen=True)
class Audit:
    """What an audit found. Print it to read it.

    Attributes:
        pipeline: The name of the file, or of the function `train`.
        seed: The seed that all the pipeline's seeds came from.
        trainings: How often `train` was called.
        checks: Every `Check`, whatever its status.
        ladder: With `sensitivity`, a rung for each `peek_rate`: the edge `planted`, that
            `recovered` with its 95% interval from `low` to `high`, and whether it was `found`.
    """

    pipeline: str
    seed: int
    trainings: int
    checks: tuple[Check, ...]
    ladder: tuple[Rung, ...] = ()

    @property
    def passed(self) -> bool:
        """Whether no check failed. A skipped check does not fail, and shows nothing."""
        return all(check.status != "fail" for check in self.checks)

    @property
    def smallest_edge(self) -> float | None:
        """The smallest edge of the ladder that was found, with all above it; None if none was."""
        return rung.planted if (rung := smallest_found(self.ladder)) else None

    def conclusion(self) -> str:
        """The outcome in a few sentences."""
        failed, skipped = (
            [check.name for check in self.checks if check.status == status]
            for status in ("fail", "skipped")
        )
        if failed:
            return f"The audit failed on {', '.join(failed)}."
        if not skipped:
            return f"All {len(self.checks)} checks passed."
        weak = {"learns_cards", "learns_win", "credit"}.intersection(skipped)
        return (
            f"No check failed, but {len(skipped)} of {len(self.checks)} could not tell: "
            f"{', '.join(skipped)}."
            + " It played or learnt too little to show that its learning is sound."
            * bool(weak)
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the audit to `path`, as one HTML page that needs no other file."""
        from war_experiments.output.audit_page import audit_page

        write_atomically(path, audit_page(self))

    def __str__(self) -> str:
        rows = [f"{c.status:8}{c.name:18}{f'{c.finding} {c.cause}'.strip()}" for c in self.checks]
        ladder = [describe_ladder(self.ladder)] if self.ladder else []
        return "\n".join([*rows, *ladder, self.conclusion()])


def audit(
    train: Callable[[str, int], Any] | str | os.PathLike[str],
    evaluate: Callable[[Any, str, int], Any] | None = None,
    *,
    value: Callable[[Any, Any], Any] | None = None,
    gamma: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    sensitivity: bool = False,
    progress: Progress = no_progress,
) -> Audit:
    """Train a pipeline eight times, and check what it learns and reports against the truth.

    The functions run in other processes, where what they print is dropped.

    Args:
        train: `train(env_id, seed)` returns an SB3 model, an agent, a torch module, or a function
            from [k, size] observations to [k] slots. Or the path of a file that defines `train`,
            and any of `evaluate`, `value` and `GAMMA`.
        evaluate: `evaluate(policy, env_id, seed)` returns the mean episode return that you would
            report, or `(mean, low, high)` at 95%. Its `policy` is what `train` returned.
        value: `value(policy, observations)` returns [k] values, in the reward's units.
        gamma: The discount of those values.
        seed: Makes the audit repeatable, if the pipeline is; None draws a new one.
        workers: Trainings to run side by side; None for one on each core.
        sensitivity: Train four more times, to find the smallest edge that the pipeline learns.
        progress: Called now and then with the share of the work that is done.

    Raises:
        AgentError: The pipeline raised, exited or returned nonsense.
    """
    seed, workers = as_seed(seed), worker_count(workers)
    pipeline: Pipeline | str
    if isinstance(train, str | os.PathLike):
        if any(own is not None for own in (evaluate, value, gamma)):
            raise InputError("a pipeline's file defines its own evaluate, value and GAMMA")
        Path(train).read_bytes()  # To fail here, with the system's own words.
        name, pipeline = Path(train).name, str(Path(train).absolute())
    else:
        name, pipeline = agent_name(train), Pipeline(train, evaluate, value, gamma)

    trials = run_trials(pipeline, TRIALS + LADDER * sensitivity, seed, workers, progress)
    for doubt in dict.fromkeys(doubt for own in trials.values() for doubt in own.doubts):
        warnings.warn(f"the model may not play as it did in training: {doubt}", stacklevel=2)
    usual = {trial.name: trials[trial.name] for trial in TRIALS}
    checks = (
        learning.learns(usual, "cards"),
        learning.learns(usual, "win"),
        learning.credit(usual),
        *claims.claim_checks(usual),
        critic.critic(usual),
        critic.time_limits(usual),
        deals.training_deals(usual),
        deals.evaluation_deals(usual),
        deals.held_out(usual),
    )
    return Audit(name, seed, len(trials), checks, rungs_of(trials) if sensitivity else ())
