"""Did every training run to its end?"""

from collections.abc import Mapping

from war_experiments.audits.records import Check, Training, deals_in


def runs(trainings: Mapping[str, Training], planned: int) -> Check:
    unfinished = {name: training for name, training in trainings.items() if training.problem}
    figures = {"planned": planned, "finished": len(trainings) - len(unfinished)}
    finding = f"Of {planned} trainings, {figures['finished']} ran to their end."
    crashed = [name for name, training in unfinished.items() if training.crashed]
    if not unfinished and len(trainings) == planned:
        return Check("runs", "pass", finding, "", figures)
    if not unfinished:
        return Check("runs", "skipped", finding, "The audit was stopped.", figures)

    name = (crashed or list(unfinished))[0]
    training = unfinished[name]
    episodes = len(deals_in(training.entries))
    cause = f"In the trial {name}, at episode {episodes:,}, {training.problem}."
    if not crashed:
        remedy = "Give it fewer steps, or raise the timeout."
        return Check("runs", "skipped", finding, cause, figures, remedy, output=training.output)
    if crashed == ["limits"]:
        remedy = "Only this trial truncates episodes, so see what the code does at a time limit."
    else:
        remedy = "Mend the error. If trainings clash over a port, pass --workers 1."
    return Check("runs", "fail", finding, cause, figures, remedy, output=training.output)
