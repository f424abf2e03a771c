"""Resuming a checkpoint of format 1 or 2. docs/commands.md says what each format lacks."""

import dataclasses
import re

from war_experiments.duels.long_runs.agent_changes import CurrentAgent, StoredAgent
from war_experiments.duels.plan import Plan
from war_experiments.stats.intervals import sequential_interval
from war_experiments.stats.tally import Tally
from war_experiments.stats.verdicts import ALPHA


class _Format1Plan(Plan):
    """One seed for all rows, and equal stakes on all of a sequential interval's bets."""

    def for_row(self, *row: str) -> Plan:
        return self

    def betting_interval(self, tally: Tally) -> tuple[float, float]:
        if self.until_decided:
            return sequential_interval(tally, ALPHA / self.comparisons)
        return super().betting_interval(tally)


def as_format_1(plan: Plan) -> Plan:
    """A run that began in format 1 must finish by the methods that it began with."""
    return dataclasses.replace(_Format1Plan(**vars(plan)), max_width=1.0, matches=1)


def name_in(identity: str) -> str:
    """These formats store each agent's identity, but no list of names."""
    return re.sub(r" \((\w{16}|none|)\)$", "", identity)


def doubt_about(then: StoredAgent, now: CurrentAgent) -> str | None:
    """Like `describe_change`, for formats that do not record the files that an agent read."""
    if then.identity != now.identity:
        return "its code or its weights have changed"
    if (fingerprint := now.fingerprint) is None:
        return None
    same_sources = fingerprint.sources == then.sources or (
        then.sources is None and not fingerprint.has_sources
    )
    if then.actions is not None and len(then.actions) == 1:
        same_data = then.actions == fingerprint.actions
    else:
        same_data = not fingerprint.data and not fingerprint.named_files
    if same_sources and same_data:
        return None
    return "an earlier release wrote that file, which cannot show that the agent is the same"
