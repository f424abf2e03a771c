"""What the page draws for a decoy: its design, and the sound choices over training."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from war_experiments.audits.choices import Curve
from war_experiments.audits.decoys import Decoy
from war_experiments.audits.envs.episode_specs import BLANK, Branch, Design
from war_experiments.audits.envs.trial_specs import DESIGNS, MIXES


class Stop(NamedTuple):
    """A state on the way of a branch, with the words on the arrow that leads to it."""

    arrow: str
    state: str
    note: str = ""


class Line(NamedTuple):
    label: str
    style: str
    shares: tuple[float, ...]


class Picture(NamedTuple):
    decoy: Decoy
    sound: list[Stop]
    bait: list[Stop]
    lines: list[Line]


def picture_of(decoy: Decoy, curves: Sequence[Curve]) -> Picture | None:
    """With two players, it shows the one who took more of the bait."""
    in_trial = [curve for curve in curves if curve.trial == decoy.trial and curve.over_training]
    tried = [curve for curve in in_trial if curve.design == decoy.design]
    if not tried:
        return None
    player = min(tried, key=lambda curve: curve.share).player
    by_design = {curve.design: curve for curve in in_trial if curve.player == player}
    styles = {decoy.design: "decoy"}
    if decoy.control:
        styles[decoy.control] = "control"
    if decoy.beside:
        styles[decoy.beside] = "variant" if decoy.control else "control"
    lines = [
        Line(f"{style} {by_design[name].share:.0%}", style, by_design[name].over_training)
        for name, style in styles.items()
        if name in by_design
    ]
    design, final = DESIGNS[decoy.design], MIXES[decoy.trial].final
    sound, bait = (_way(design, branch, final) for branch in (design.sound, design.bait))
    return Picture(decoy, sound, bait, lines)


def _way(design: Design, branch: Branch, usual_final: str) -> list[Stop]:
    stops = []
    arrow = _signed(branch.pay)
    if branch.pay_to_other:
        arrow += f", other {_signed(branch.pay_to_other)}"
    if branch.pay_on_reply:
        stops.append(Stop(arrow, "reply", "the other moves"))
        arrow = _signed(branch.pay_on_reply)
    for state, group in itertools.groupby(branch.steps, lambda step: step.state):
        steps = list(group)
        if state == BLANK:  # A pause, which changes nothing.
            continue
        note = f"{len(steps)} steps" if len(steps) > 1 else ""
        stops.append(Stop(arrow, state, note))
        arrow = _signed(sum(step.pay for step in steps))
    final, ending = branch.final or usual_final, "time limit" if design.truncates else "end"
    stops.append(Stop(arrow, "" if final == BLANK else final, ending))
    if following := branch.next_episode:
        state = f"{following.state} {_signed(following.pay)}"
        stops.append(Stop("", state, "next episode"))
    return stops


def _signed(pay: float) -> str:
    return f"{pay:+g}".replace("-", "−") if pay else "0"
