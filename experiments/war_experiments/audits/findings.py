"""The checks that every audit makes, from the ledgers alone."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from war_experiments.audits.choices import MIN_CHOICES, Curve, curves_of
from war_experiments.audits.crashes import runs
from war_experiments.audits.deals import training_deals
from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.trial_specs import TRIAL_SPECS
from war_experiments.audits.judging import decoy_checks
from war_experiments.audits.records import Check, Entries, Training

_REPEATS = "The audit cannot tell while training repeats its deals."
_NO_AUTORESET = Check(
    "autoreset",
    "skipped",
    cause="Its envs are reset in the step that ends an episode, so there is no autoreset step.",
    applies=False,
)


class Findings(NamedTuple):
    checks: tuple[Check, ...]
    interface: str
    curves: tuple[Curve, ...]
    skip_reason: str
    """Why the checks of learning must be skipped; empty if they need not be."""


def findings_of(trainings: Mapping[str, Training], planned: int) -> Findings:
    # A script may train through one interface, and then play a few games through another.
    used = np.concatenate([training.entries["interface"] for training in trainings.values()])
    interface = int(np.bincount(used).argmax()) if len(used) else ledger.GYMNASIUM
    entries = {
        name: training.entries[training.entries["interface"] == interface]
        for name, training in trainings.items()
    }
    players = 1 if interface == ledger.GYMNASIUM else 2
    curves: tuple[Curve, ...] = ()
    for name, training in trainings.items():
        if name in TRIAL_SPECS:
            trial_curves = curves_of(TRIAL_SPECS[name], entries[name], players)
            # A training that crashed or was stopped is judged too, if it got far enough.
            fewest = min(curve.choices for curve in trial_curves)
            if not training.problem or fewest >= MIN_CHOICES:
                curves += trial_curves
    deals = training_deals(entries.values())
    skip_reason = _REPEATS if deals.status == "fail" else ""
    decoys = decoy_checks(curves, ledger.INTERFACES[interface], skip_reason)
    checks = (runs(trainings, planned), deals, *decoys)
    if "autoreset" in entries and _has_same_step_autoreset(entries["autoreset"]):
        checks = tuple(_NO_AUTORESET if check.name == "autoreset" else check for check in checks)
    return Findings(checks, ledger.INTERFACES[interface], curves, skip_reason)


def _has_same_step_autoreset(entries: Entries) -> bool:
    """Detectable only if several copies of the env share a process."""
    same_step = entries["same_step"][entries["event"] == ledger.DEALT]
    return bool(same_step.sum() > 0.9 * len(same_step))
