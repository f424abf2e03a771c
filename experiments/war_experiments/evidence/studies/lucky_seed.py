"""The best of many worthless policies looks like a winner, until it plays fresh deals."""

import math
from dataclasses import dataclass

import numpy as np

from war_env import Rules, View
from war_env.rules import as_rules
from war_env.support.checks import InputError, whole_number
from war_env.support.seeds import as_seed, derive
from war_experiments.duels.duel import duel
from war_experiments.duels.results import DuelResult
from war_experiments.evidence.studies.study import PLOT_WIDTH, Study
from war_experiments.output import plots
from war_experiments.output.progress import Progress, no_progress


@dataclass(frozen=True)
class _ArbitraryPolicy:
    """A slot for each tied rank, drawn at random."""

    name: str
    slots: tuple[int, ...]

    def __call__(self, view: View) -> int:
        return self.slots[view.tied_rank]


def study_lucky_seed(
    rules: Rules | str = "choose",
    games: int = 200,
    seed: int | None = None,
    workers: int | None = None,
    *,
    policies: int = 20,
    progress: Progress = no_progress,
) -> Study:
    """Pick the best of some random policies on a few games, then test it on fresh ones.

    Args:
        rules: A `Rules`, or a preset's name.
        games: The games of each policy's trial.
        seed: Makes the run repeatable; None draws a new one.
        workers: Threads to play on, by default one for each core.
        policies: The number of policies to try.
        progress: Called now and then with the share of the work that is done.
    """
    rules, seed = as_rules(rules), as_seed(seed)
    if rules.has_choice and rules.war_flip == "in_order":
        raise InputError(
            "lucky-seed needs worthless policies, and with war_flip=in_order they differ"
        )
    rng = np.random.default_rng(derive(seed, "policies"))
    shape = whole_number("policies", policies, 2, 10_000), rules.top_rank + 1
    candidates = [
        _ArbitraryPolicy(f"policy {number}", tuple(slots))
        for number, slots in enumerate(rng.integers(rules.war_cards, size=shape).tolist(), 1)
    ]
    trials = [
        duel(policy, "random", rules, games, derive(seed, policy.name), workers=1)
        for policy in candidates
    ]
    best = max(range(len(trials)), key=lambda index: trials[index].score)
    retest = duel(
        candidates[best],
        "random",
        rules,
        None,
        derive(seed, "fresh"),
        workers=workers,
        progress=progress,
    )

    findings = [
        f"Of {len(trials)} worthless strategies, the best scored {trials[best].score:.1%} over "
        f"{trials[best].games:,} games, where {retest.fair:.1%} is fair.",
        f"On {retest.games:,} fresh games the same strategy scored {retest.score:.2%}: "
        f"{retest.words()}.",
        "Picking the best picks its luck too, so judge a winner on games that did not choose it.",
    ]
    rows = [
        {
            "policy": result.agent,
            "deals": "fresh" if result is retest else "trial",
            **result.figures(),
        }
        for result in (*trials, retest)
    ]
    return Study(
        "lucky-seed", rules, seed, findings, {"scores": rows}, {"scores": _plot(trials, retest)}
    )


def _plot(trials: list[DuelResult], retest: DuelResult) -> plots.Plot:
    figure, (panel,) = plots.new_plot(PLOT_WIDTH, 3.4)
    ranked = sorted(trials, key=lambda result: result.score)
    retest_place = len(ranked) + math.ceil(len(ranked) / 4)
    for place, result in (*enumerate(ranked), (retest_place, retest)):
        colour = plots.ORANGE if place >= len(ranked) - 1 else plots.GREY
        panel.plot([place] * 2, [result.low, result.high], color=colour, alpha=0.45)
        panel.plot(place, result.score, "o", color=colour)
    for place, result in ((len(ranked) - 1, ranked[-1]), (retest_place, retest)):
        panel.annotate(
            f"{result.score:.1%}",
            (place, result.score),
            (6, 6),
            textcoords="offset points",
            color=plots.ORANGE,
        )
    panel.axhline(retest.fair, color=plots.GREY, linestyle="--", linewidth=1)
    ticks = [
        f"{len(ranked)} strategies,\n{ranked[0].games:,} games each",
        f"the best again,\n{retest.games:,} games",
    ]
    panel.set_xticks([(len(ranked) - 1) / 2, retest_place], ticks)
    panel.set_xlim(-1, retest_place * 1.25)
    plots.in_percent(panel.yaxis)
    plots.label(panel, "The best was only the luckiest", y="score, with 95% interval")
    return figure
