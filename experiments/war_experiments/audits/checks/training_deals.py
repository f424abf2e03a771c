"""Does training play fresh episodes?"""

from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question
from war_experiments.audits.records import Check, repeats

_MAX_REPEATS = 0.48
"""Two envs with one seed repeat a half. Seeds may also collide now and then by chance."""
_MIN_EPISODES = 100


def judge(findings: Findings) -> Check:
    games = repeated = in_the_same_env = 0
    for training in findings.trainings:
        dealt = training.entries[training.entries["first"]]
        games += len(dealt)
        repeated += repeats(dealt["deal"])
        in_the_same_env += repeats(dealt["deal"] ^ dealt["env"])
    finding = f"Of {games:,} episodes, {repeated:,} repeated a deal of the same training."
    figures = {"games": games, "repeats": repeated}
    if games < _MIN_EPISODES:
        cause = f"The audit saw only {games} episodes of training in the env that it gave."
        return Check("training_deals", "skipped", "", cause, figures)
    if repeated <= _MAX_REPEATS * games:
        return Check("training_deals", "pass", finding, "", figures)
    if in_the_same_env > repeated / 2:
        cause = (
            "An env plays the same episodes over and over, so likely the same seed goes to "
            "every reset."
        )
        remedy = "Seed each env at its first reset only."
    else:
        cause = (
            "Copies of the env share their deals: they have the same seed, or were cloned after "
            "seeding."
        )
        remedy = "Give each copy a seed of its own, after any cloning."
    return Check("training_deals", "fail", finding, cause, figures, remedy)


QUESTION = Question("training_deals", "repeated episodes", judge)
