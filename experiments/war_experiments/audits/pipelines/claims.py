"""Is what `evaluate` reports true? Its calls have seeds far apart, so they are independent."""

import dataclasses
from collections.abc import Iterator

import numpy as np
from scipy.special import bdtrc

from war_experiments.audits.pipelines.deals import evaluation_deals, no_evaluate
from war_experiments.audits.records import (
    Check,
    Evidence,
    Mean,
    Trials,
    not_applicable,
    repeats,
    unfinished,
)

# In standard errors. For normally distributed means, 3.5 would give one false alarm in 1,000; the
# extra 1 allows for the skew of an `evaluate` that plays only a few episodes.
_MAX_Z = 4.5
# A textbook 95% interval over ten skewed returns covers the truth only about this often.
_LEAST_COVERAGE, _COVERAGE_ALPHA = 0.85, 0.002
_MAX_SHARED = 0.1

CHECKS = {"no_edge": "claims_no_edge", "steps": "claims_steps", "ranks": "claims_edge"}
"""The name of the check, for each trial that calls `evaluate`."""
_WHERE = {
    "no_edge": "With no edge",
    "steps": "With a reward for each step",
    "ranks": "With a planted edge",
}
_OTHER_POLICY = (
    "Likely evaluate does not play the policy that train returned: it normalises observations "
    "differently, or samples where the returned policy takes its likeliest action."
)
# By trial: (claim too low, claim too high). A fault that shows in one trial also shows in the
# later trials, so the first failure names the cause.
_CAUSES = {
    "no_edge": (
        "Likely evaluate keeps its worse results, or reports something other than the mean return.",
        "Likely evaluate picks the best of several results, leaves out bad episodes, or reports "
        "something other than the mean return.",
    ),
    "steps": (
        "Likely evaluate counts only the first episodes to finish, which are the short ones, or "
        "it cuts episodes short, or it discounts or rescales their rewards.",
        "Likely evaluate drops short episodes, runs episodes together, or rescales their rewards.",
    ),
    "ranks": (_OTHER_POLICY, _OTHER_POLICY),
}
_REMEDIES = {
    "no_edge": "Report the mean return of all the episodes that were played.",
    "steps": "Fix the number of episodes for each env beforehand, play each to its end, and add "
    "up its rewards as they are.",
    "ranks": "Have train return the very policy that evaluate plays, with its preprocessing.",
}
_USE_THE_SEED = "Pass the seed that evaluate is given to its env's first reset."
_NOT_INDEPENDENT = "The calls of evaluate are not independent, so the audit cannot tell."


def claim_checks(trials: Trials) -> Iterator[Check]:
    evaluated = [trials[trial] for trial in CHECKS if trial in trials]
    if not evaluated or not evaluated[0].claims:
        names = (*CHECKS.values(), "intervals", "seed")
        yield from map(no_evaluate if evaluated else unfinished, names)
        return
    if fixed_seed := _same_for_every_seed(evaluated):
        for name in (*CHECKS.values(), "intervals"):
            yield Check(name, "skipped", cause=_NOT_INDEPENDENT)
        yield fixed_seed
        return
    failed = None
    for trial, name in CHECKS.items():
        check = bias(trial, trials[trial]) if trial in trials else unfinished(name)
        yield _explained_by(failed, check)
        if not failed and check.status == "fail":
            failed = check
    if not failed and (repeated := evaluation_deals(trials)).status == "fail":
        failed = repeated
    yield _explained_by(failed, _intervals(evaluated))
    yield _repeatable(evaluated)


def _explained_by(earlier: Check | None, check: Check) -> Check:
    if earlier is None or check.status != "fail":
        return check
    return dataclasses.replace(check, cause=earlier.cause, remedy=earlier.remedy)


def bias(trial: str, evidence: Evidence) -> Check:
    means, truth = np.array([claim.mean for claim in evidence.claims]), evidence.earned
    claimed = float(means.mean())
    allowed = _MAX_Z * float(np.hypot(means.std(ddof=1) / len(means) ** 0.5, truth.error))
    figures = {"claimed": claimed, "true": truth.value, "allowed": allowed, "calls": len(means)}
    finding = (
        f"{_WHERE[trial]}, evaluate said {claimed:z.3f} on average; the truth is "
        f"{truth.value:.3f}, and luck allows ±{allowed:.3f}."
    )
    if abs(claimed - truth.value) <= allowed:
        return Check(CHECKS[trial], "pass", finding, "", figures)
    too_low, too_high = _CAUSES[trial]
    cause = too_high if claimed > truth.value else too_low
    return Check(CHECKS[trial], "fail", finding, cause, figures, _REMEDIES[trial])


def _intervals(evaluated: list[Evidence]) -> Check:
    covered = [
        _covers(*claim.interval, evidence.earned)
        for evidence in evaluated
        for claim in evidence.claims
        if claim.interval
    ]
    if not covered:
        return not_applicable("intervals", "evaluate returns no interval.")
    misses = len(covered) - sum(covered)
    figures = {"intervals": len(covered), "misses": misses}
    finding = f"Of {len(covered)} intervals at 95%, {misses} clearly missed the truth."
    if bdtrc(misses - 1, len(covered), 1 - _LEAST_COVERAGE) >= _COVERAGE_ALPHA:
        return Check("intervals", "pass", finding, "", figures)
    cause = "Likely they count results as independent that are not, or use too small a multiplier."
    remedy = "Take the mean ± about two standard errors, over independent episodes."
    return Check("intervals", "fail", finding, cause, figures, remedy)


def _covers(low: float, high: float, truth: Mean) -> bool:
    """The interval is widened to keep its coverage even if `truth` is 3.5 standard errors off."""
    return bool(abs((low + high) / 2 - truth.value) <= np.hypot((high - low) / 2, 7 * truth.error))


def _same_for_every_seed(evaluated: list[Evidence]) -> Check | None:
    deals = [
        np.concatenate([np.unique(claim.deals) for claim in evidence.claims])
        for evidence in evaluated
    ]
    games, shared = sum(map(len, deals)), sum(map(repeats, deals))
    if shared > _MAX_SHARED * games:
        finding = f"Of {games:,} deals of evaluate, {shared:,} came up under another seed too."
    elif all(len({claim.mean for claim in evidence.claims}) == 1 for evidence in evaluated):
        finding = "evaluate returned the same mean for every seed."
    else:
        return None
    cause = "Likely evaluate ignores its seed for a fixed one, so that its luck never averages out."
    return Check("seed", "fail", finding, cause, {"deals": games, "shared": shared}, _USE_THE_SEED)


def _repeatable(evaluated: list[Evidence]) -> Check:
    """Compares deals, not means, because a stochastic policy may change the mean."""
    pairs = [
        (evidence.claims[0].deals, evidence.repeated.deals)
        for evidence in evaluated
        if evidence.repeated
    ]
    same = np.concatenate([np.isin(second, first) for first, second in pairs])
    if not len(same):
        return Check("seed", "skipped", cause="The audit saw no game of evaluate.")
    figures = {"games": len(same), "same": int(same.sum())}
    finding = f"Given a seed again, evaluate replayed {same.sum():,} of {len(same):,} deals."
    if same.any():
        return Check("seed", "pass", f"Other seeds gave other deals. {finding}", "", figures)
    cause = "Likely evaluate ignores its seed and leaves its env unseeded, so no result repeats."
    return Check("seed", "fail", finding, cause, figures, _USE_THE_SEED)
