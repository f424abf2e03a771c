"""The checks that any audit makes, from nothing but what its envs saw."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from war_experiments.audits.choices import FEWEST_CHOICES, Curve, curves_of
from war_experiments.audits.crashes import runs
from war_experiments.audits.deals import training_deals
from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.trial_specs import MIXES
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
    doubt: str
    """Why nothing that was learnt can be trusted; empty if it can."""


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
        if name in MIXES:
            found = curves_of(MIXES[name], entries[name], players)
            # One that crashed or was stopped is judged too, if it got far enough.
            if not training.problem or min(curve.choices for curve in found) >= FEWEST_CHOICES:
                curves += found
    deals = training_deals(entries.values())
    doubt = _REPEATS if deals.status == "fail" else ""
    decoys = decoy_checks(curves, ledger.INTERFACES[interface], doubt)
    checks = (runs(trainings, planned), deals, *decoys)
    if "autoreset" in entries and _resets_at_once(entries["autoreset"]):
        checks = tuple(_NO_AUTORESET if check.name == "autoreset" else check for check in checks)
    return Findings(checks, ledger.INTERFACES[interface], curves, doubt)


def _resets_at_once(entries: Entries) -> bool:
    """This shows only where several copies of the env share a process."""
    at_once = entries["at_once"][entries["event"] == ledger.DEALT]
    return bool(at_once.sum() > 0.9 * len(at_once))
