"""The checks that need a pipeline's policy, its `evaluate` or its `value`."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from war_experiments.audits.checks import waived
from war_experiments.audits.pipelines import claims, critic, deals, learning
from war_experiments.audits.records import Check, Trials, unfinished

NAMES = (
    "learns_cards",
    "learns_win",
    "critic",
    *claims.CHECKS.values(),
    "intervals",
    "seed",
    "evaluation_deals",
    "held_out",
)


def judge(trials: Trials, others: Sequence[Check], skip: Collection[str]) -> tuple[Check, ...]:
    """`others` are the checks that every audit makes."""
    checks = _checks(trials, {check.name: check for check in others})
    return tuple(waived(check.name) if check.name in skip else check for check in checks)


def _checks(trials: Trials, others: Mapping[str, Check]) -> Iterator[Check]:
    yield learning.learns(trials, "cards", others["credit"])
    yield learning.learns(trials, "win", others["credit"])
    yield critic.critic(trials, others["terminations"], others["training_deals"])
    yield from claims.claim_checks(trials)
    if any(name in trials for name in claims.CHECKS):
        yield from (deals.evaluation_deals(trials), deals.held_out(trials))
    else:
        yield from map(unfinished, ("evaluation_deals", "held_out"))
