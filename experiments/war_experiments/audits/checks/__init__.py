"""The questions of every audit. Each file has one, with its decoys, its judgement and its words."""

import dataclasses
from collections.abc import Collection

from war_experiments.audits.checks import (
    autoreset,
    credit,
    episode_ends,
    final_observation,
    first_step,
    future_rewards,
    recurrent_state,
    runs,
    terminations,
    time_limits,
    training_deals,
    truncated_returns,
    truncated_steps,
    turn_rewards,
    whose_reward,
)
from war_experiments.audits.decoy import Decoy
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check

QUESTIONS = (
    runs.QUESTION,
    training_deals.QUESTION,
    whose_reward.QUESTION,
    credit.QUESTION,
    first_step.QUESTION,
    episode_ends.QUESTION,
    turn_rewards.QUESTION,
    terminations.QUESTION,
    future_rewards.QUESTION,
    truncated_steps.QUESTION,
    truncated_returns.QUESTION,
    final_observation.QUESTION,
    time_limits.QUESTION,
    autoreset.QUESTION,
    recurrent_state.QUESTION,
)
"""A question comes after those that may explain its failure."""


def _asked(findings: Findings) -> list[Question]:
    return [question for question in QUESTIONS if findings.env.interface in question.interfaces]


def needed_decoys(findings: Findings, skip: Collection[str]) -> list[Decoy]:
    """Those of the checks that are open, and that no known fault explains."""
    checks = {check.name: check for check in judge(findings, skip)}
    return [
        decoy
        for question in _asked(findings)
        if question.name not in skip and question.needs_decoys(findings)
        if checks[question.name].status != "fail" and not _explanation(question, checks)
        for decoy in question.decoys
    ]


def judge(findings: Findings, skip: Collection[str]) -> tuple[Check, ...]:
    checks: dict[str, Check] = {}
    for question in _asked(findings):
        check = waived(question.name) if question.name in skip else question.judge(findings)
        earlier = _explanation(question, checks)
        if earlier and check.applies and check.status != "pass":
            cause = f"The audit cannot tell until the fault in {earlier} is mended."
            check = dataclasses.replace(check, status="skipped", cause=cause, remedy="")
        checks[question.name] = check
    return tuple(checks.values())


def waived(name: str) -> Check:
    return Check(name, "skipped", cause="Waived by --skip.", applies=False, waived=True)


def _explanation(question: Question, checks: dict[str, Check]) -> str | None:
    """The name of a failed check that may explain this one. Repeated deals explain any decoy."""
    names = (training_deals.QUESTION.name, *question.explained_by) if question.decoys else ()
    return next((name for name in names if name in checks and checks[name].status == "fail"), None)
