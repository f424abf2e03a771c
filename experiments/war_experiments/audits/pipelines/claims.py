"""Is what `evaluate` reports true? Its calls have seeds far apart, so they are independent."""

import dataclasses
from collections.abc import Iterator

import numpy as np
from scipy.special import bdtrc

from war_experiments.audits.deals import evaluation_deals, no_evaluate, repeats
from war_experiments.audits.records import Check, Evidence, Mean, Trials, unfinished

# Standard errors. For normal means 3.5 would give one false alarm in 1,000; the rest is for the
# skew of an `evaluate` that plays only a few episodes.
BIASED = 4.5
# A textbook 95% interval over ten skewed returns holds the truth only about this often.
_LEAST_COVERAGE, _COVERAGE_ALARMS = 0.85, 0.002
_MOST_SHARED = 0.1

CHECKS = {"no_edge": "claims_no_edge", "steps": "claims_steps", "ranks": "claims_edge"}
"""By the trial in which `evaluate` is called."""
_WHERE = {
    "no_edge": "With no edge",
    "steps": "With a reward for each step",
    "ranks": "With a planted edge",
}
_OTHER_POLICY = (
    "Likely evaluate does not play the policy that train returned: it normalises observations "
    "differently, or samples where the returned policy takes its likeliest action."
)
# By trial, for a claim that is too low and for one that is too high. A fault that shows in one
# trial shows in those after it too, so the first to fail names the cause.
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
    if stuck := _same_for_every_seed(evaluated):
        for name in (*CHECKS.values(), "intervals"):
            yield Check(name, "skipped", cause=_NOT_INDEPENDENT)
        yield stuck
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
    allowed = BIASED * float(np.hypot(means.std(ddof=1) / len(means) ** 0.5, truth.error))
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
    held = [
        _holds(*claim.interval, evidence.earned)
        for evidence in evaluated
        for claim in evidence.claims
        if claim.interval
    ]
    if not held:
        return Check("intervals", "skipped", cause="evaluate returns no interval.", applies=False)
    misses = len(held) - sum(held)
    figures = {"intervals": len(held), "misses": misses}
    finding = f"Of {len(held)} intervals at 95%, {misses} clearly missed the truth."
    if bdtrc(misses - 1, len(held), 1 - _LEAST_COVERAGE) >= _COVERAGE_ALARMS:
        return Check("intervals", "pass", finding, "", figures)
    cause = "Likely they count results as independent that are not, or use too small a multiplier."
    remedy = "Take the mean ± about two standard errors, over independent episodes."
    return Check("intervals", "fail", finding, cause, figures, remedy)


def _holds(low: float, high: float, truth: Mean) -> bool:
    """Widened so that it keeps its coverage even if the audit's truth is 3.5 errors off."""
    return bool(abs((low + high) / 2 - truth.value) <= np.hypot((high - low) / 2, 7 * truth.error))


def _same_for_every_seed(evaluated: list[Evidence]) -> Check | None:
    deals = [
        np.concatenate([np.unique(claim.deals) for claim in evidence.claims])
        for evidence in evaluated
    ]
    games, shared = sum(map(len, deals)), sum(map(repeats, deals))
    if shared > _MOST_SHARED * games:
        finding = f"Of {games:,} deals of evaluate, {shared:,} came up under another seed too."
    elif all(len({claim.mean for claim in evidence.claims}) == 1 for evidence in evaluated):
        finding = "evaluate returned the same mean for every seed."
    else:
        return None
    cause = "Likely evaluate ignores its seed for a fixed one, so that its luck never averages out."
    return Check("seed", "fail", finding, cause, {"deals": games, "shared": shared}, _USE_THE_SEED)


def _repeatable(evaluated: list[Evidence]) -> Check:
    """Deals are compared and not means, which a policy that samples may change."""
    pairs = [
        (evidence.claims[0].deals, evidence.repeated.deals)
        for evidence in evaluated
        if evidence.repeated
    ]
    again = np.concatenate([np.isin(second, first) for first, second in pairs])
    if not len(again):
        return Check("seed", "skipped", cause="The audit saw no game of evaluate.")
    figures = {"games": len(again), "same": int(again.sum())}
    finding = f"Given a seed again, evaluate replayed {again.sum():,} of {len(again):,} deals."
    if again.any():
        return Check("seed", "pass", f"Other seeds gave other deals. {finding}", "", figures)
    cause = "Likely evaluate ignores its seed and leaves its env unseeded, so no result repeats."
    return Check("seed", "fail", finding, cause, figures, _USE_THE_SEED)
