"""The checks that need a pipeline's policy, its `evaluate` or its `value`."""

from collections.abc import Iterator, Mapping

from war_experiments.audits import deals
from war_experiments.audits.pipelines import claims, critic, learning
from war_experiments.audits.records import Check, Trials, unfinished


def pipeline_checks(
    trials: Trials, others: Mapping[str, Check], skip_reason: str
) -> Iterator[Check]:
    """`others` are the checks that every audit makes, by name."""
    yield learning.learns(trials, "cards", others["credit"])
    yield learning.learns(trials, "win", others["credit"])
    yield critic.critic(trials, others["terminations"], skip_reason)
    yield from claims.claim_checks(trials)
    if any(name in trials for name in claims.CHECKS):
        yield from (deals.evaluation_deals(trials), deals.held_out(trials))
    else:
        yield from map(unfinished, ("evaluation_deals", "held_out"))
