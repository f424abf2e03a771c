"""Did every training get as far as its checks needed?"""

from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check, Ending, Training

_LACKS_ATTRIBUTE = "DecoyEnv' object has no attribute"
"""The script reads something that only its real env has."""


def judge(findings: Findings) -> Check:
    trainings = findings.trainings
    cut_short = [training for training in trainings if training.problem]
    figures = {"planned": len(trainings), "finished": len(trainings) - len(cut_short)}
    finding = f"Of {len(trainings)} trainings, {figures['finished']} ran for as long as needed."
    if not cut_short:
        if findings.is_stopped:
            return Check("runs", "skipped", finding, "The audit was stopped.", figures)
        return Check("runs", "pass", finding, "", figures)

    crashed = [training for training in cut_short if training.ending == Ending.CRASHED]
    training = (crashed or cut_short)[0]
    problem = f"{training.problem} ({training.line})" if training.line else training.problem
    if _crashes_at_time_limits(findings):
        cause = f"It crashes when an episode is truncated: {problem}."
        remedy = "See what the code does at a time limit. It ran in every env that has none."
        return Check("runs", "fail", finding, cause, figures, remedy, output=training.output)
    cause = f"In the trial {training.plan.name}, after {training.steps:,} steps, {problem}."
    if crashed:
        remedy = "Mend the error, or leave out what needs the real env."
    else:
        remedy = "Raise --timeout."
    return Check("runs", "skipped", finding, cause, figures, remedy, output=training.output)


def _crashes_at_time_limits(findings: Findings) -> bool:
    """Any other crash may only mean that the script does not fit the decoys."""
    truncating = [each for each in findings.with_decoys if each.plan.decoys[0].truncates]
    others = [each for each in findings.with_decoys if not each.plan.decoys[0].truncates]
    if not truncating or not others or any(each.ending == Ending.CRASHED for each in others):
        return False
    return all(
        training.ending == Ending.CRASHED
        and _LACKS_ATTRIBUTE not in training.problem
        and _met_a_time_limit(training)
        and not training.has_learnt
        and training.steps < min(each.steps for each in others)
        for training in truncating
    )


def _met_a_time_limit(training: Training) -> bool:
    trial = training.plan.trial
    assert trial
    names = {each.choice.name for each in trial.episodes if each.truncates and each.choice}
    return any(trial.choices.index(name) in training.entries["choice"] for name in names)


QUESTION = Question("runs", "a crash at a time limit", judge)
