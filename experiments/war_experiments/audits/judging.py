"""Turning the learning curves of the decoys into checks.

A learner that learns nothing neither proves a bug nor rules one out. So a decoy passes or fails
only if its control was learnt.
"""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from war_experiments.audits.choices import MIN_CHOICES, Curve
from war_experiments.audits.decoys import DECOYS, Decoy
from war_experiments.audits.envs.trial_specs import EPISODE_SPECS
from war_experiments.audits.records import Check, unfinished

Curves = Mapping[tuple[str, str], Curve]
"""One player's curves, by the names of the trial and the episode."""

TRAIN_LONGER = "Train for more steps, or with a higher learning rate."
_NOT_LEARNING = (
    f"{TRAIN_LONGER} A learner that explores at random should do so in under half of its last "
    "steps. If that does not help, see whether its updates reach the policy: a bug that stops all "
    "learning looks just like this."
)
_IMPATIENT = (
    "Audit it with a discount of 0.5 or more. If it has that, train for more steps, so that its "
    "critic catches up, and see that a step bootstraps from the same agent's next observation."
)
_SOUND_CHOICES = "Sound choices:"
_ORDER = {"fail": 0, "skipped": 1, "pass": 2}
# Only Gymnasium has an autoreset step, and only in AEC does a reward come out of turn.
_LEFT_OUT = {
    "Gymnasium": ("swap", "second_swap", "reply"),
    "Parallel": ("autoreset", "reply"),
    "AEC": ("autoreset",),
}


def decoys_for(interface: str) -> list[Decoy]:
    return [decoy for decoy in DECOYS if decoy.name not in _LEFT_OUT[interface]]


def decoy_checks(curves: Sequence[Curve], interface: str, skip_reason: str) -> Iterator[Check]:
    """Each check is the worst result of its decoys, for any player.

    Args:
        skip_reason: If not empty, every check that has a finding is skipped for this reason.
    """
    results: dict[str, list[Check]] = {}
    players = sorted({curve.player for curve in curves}) or [0]
    for player in players:
        player_curves = {(c.trial, c.design): c for c in curves if c.player == player}
        for check in _judge_player(player_curves, decoys_for(interface), player):
            if len(players) > 1:
                finding = check.finding.replace(
                    _SOUND_CHOICES, f"Sound choices of player_{player}:"
                )
                check = dataclasses.replace(check, finding=finding)
            results.setdefault(check.name, []).append(check)
    for name, checks in results.items():
        worst = min(checks, key=lambda check: (_ORDER[check.status], not check.applies))
        if name == "credit":
            worst = _with_credit_figures(worst, curves)
        if skip_reason and worst.finding:
            worst = Check(name, "skipped", worst.finding, skip_reason, worst.figures)
        yield worst


def _with_credit_figures(check: Check, curves: Sequence[Curve]) -> Check:
    """One figure for each `credit` decoy: 1 if always sound, 0 if random, -1 if always bait."""
    shares = {
        name: min((curve.share for curve in curves if curve.design == name), default=0.5)
        for name in ("late", "early", "next")
    }
    check = dataclasses.replace(check, figures={name: 2 * s - 1 for name, s in shares.items()})
    if check.status != "pass":
        return check
    listed = ", ".join(f"{share:.0%} in {name}" for name, share in shares.items())
    return dataclasses.replace(check, finding=f"{_SOUND_CHOICES} {listed}.")


def _judge_player(curves: Curves, decoys: Sequence[Decoy], player: int) -> Iterator[Check]:
    if wrong_sign := _wrong_sign(curves):
        yield wrong_sign
    failed: dict[str, str] = {}
    for decoy in decoys:
        if player not in EPISODE_SPECS[decoy.name].players:
            continue
        check = _judge(decoy, curves)
        earlier_faults = [failed[name] for name in decoy.explained_by if name in failed]
        if wrong_sign:
            earlier_faults = ["credit"]
        if earlier_faults and check.status != "pass" and check.applies:
            cause = f"The audit cannot tell until the fault in {earlier_faults[0]} is mended."
            check = Check(check.name, "skipped", check.finding, cause, check.figures)
        if check.status == "fail":
            failed[decoy.name] = decoy.check
        yield check


def _wrong_sign(curves: Curves) -> Check | None:
    """These episodes reward a sound choice at once, so no discount explains losing in all three."""
    keys = ("memory", "echo"), ("memory", "next"), ("endings", "early")
    if not all(key in curves and curves[key].is_baited for key in keys):
        return None
    listed = ", ".join(f"{curves[key].share:.0%} in {key[1]}" for key in keys)
    return Check(
        "credit",
        "fail",
        f"{_SOUND_CHOICES} {listed}.",
        "It learns to lose, so the reward, the advantage or the loss has the wrong sign.",
        remedy="An optimiser minimises, so the loss is minus the objective.",
    )


def _judge(decoy: Decoy, curves: Curves) -> Check:
    if (curve := curves.get((decoy.trial, decoy.name))) is None:
        return unfinished(decoy.check)
    control = curves[decoy.trial, decoy.control] if decoy.control else None
    variant = curves[decoy.trial, decoy.variant] if decoy.variant else None
    shown = [other for other in (curve, control, variant) if other]
    listed = ", ".join(f"{other.share:.0%} in {other.design}" for other in shown)
    figures = {other.design: other.share for other in shown} | {"choices": curve.choices}
    check = partial(Check, decoy.check, finding=f"{_SOUND_CHOICES} {listed}.", figures=figures)
    skip = partial(check, "skipped")

    if (fewest := min(other.choices for other in shown)) < MIN_CHOICES:
        cause = f"Training is too short: its last fifth had {fewest} of the {MIN_CHOICES} "
        remedy = "Train for more steps; 40,000 suit most learners."
        return skip(finding="", cause=f"{cause}choices that are needed.", remedy=remedy)
    # Only `echo` tells a learner without a memory from one that learns nothing.
    if decoy.name == "leak" and not curve.is_baited and not curves["memory", "recall"].is_sound:
        control = curves["memory", "echo"]
        if control.is_sound:
            cause = "It showed no memory, even within an episode."
            remedy = "If it is recurrent, it has not learnt to remember, so train for more steps."
            return skip(cause=cause, remedy=remedy, applies=False)
    if control and not control.is_sound:
        impatient = control.is_baited and control.design == "patient"
        cause = f"It did not learn the control {control.design}."
        return skip(cause=cause, remedy=_IMPATIENT if impatient else _NOT_LEARNING)
    if reason := _other_explanation(decoy, curves):
        return skip(cause=reason[0], remedy=reason[1])
    if curve.is_baited:
        return check("fail", cause=decoy.fault, remedy=decoy.remedy)
    if _shows_no_fault(curve):
        return check("pass")
    return skip(cause="It has not settled on either choice.", remedy=TRAIN_LONGER)


def _shows_no_fault(curve: Curve) -> bool:
    if curve.design == "leak":  # At most three standard errors below random guessing.
        return bool(0.5 - curve.share < 1.5 / curve.choices**0.5)
    return curve.is_sound


def _other_explanation(decoy: Decoy, curves: Curves) -> tuple[str, str] | None:
    """A (cause, remedy) if something other than the decoy's fault may explain the choices."""
    trial = {curve.design: curve for curve in curves.values() if curve.trial == decoy.trial}
    baited = trial[decoy.name].is_baited
    match decoy.name:
        case "limit" if baited and trial["faint_limit"].share >= 0.5:
            return (
                "It may bootstrap at a time limit, with a critic that is still too low.",
                "Train for more steps, or give the critic a higher learning rate.",
            )
        # Without the last reward, the choices in `spill` tie, and a greedy learner may take either.
        case "spill" if baited and trial["late"].is_baited and not trial["end"].is_baited:
            return "It may only be losing an episode's last reward.", ""
        case "autoreset" if not trial["mirage"].is_baited:
            if (recall := curves.get(("memory", "recall"))) and recall.is_sound:
                return (
                    "Its memory tells it how it came to a state, so neither the bait in mirage "
                    "nor this fault could show.",
                    "To check the autoreset step, audit the same code without its memory.",
                )
            return (
                "It does not lean on its critic enough to take the bait in mirage, so this fault "
                "could not show.",
                "Audit it with a discount of 0.9 or more and, under GAE, a λ of 0.9 or less. If it "
                "has those, train for more steps.",
            )
    return None
