"""What the page draws for a decoy: its episode, and the sound choices over training."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from war_experiments.audits.choices import Curve
from war_experiments.audits.decoys import Decoy
from war_experiments.audits.envs.episode_specs import BLANK, Branch, EpisodeSpec
from war_experiments.audits.envs.trial_specs import EPISODE_SPECS, TRIAL_SPECS


class Node(NamedTuple):
    """A state in the diagram of a branch, with the label of the arrow that leads to it."""

    arrow: str
    state: str
    note: str = ""


class Line(NamedTuple):
    label: str
    style: str
    shares: tuple[float, ...]


class Picture(NamedTuple):
    decoy: Decoy
    sound: list[Node]
    bait: list[Node]
    lines: list[Line]


def picture_of(decoy: Decoy, curves: Sequence[Curve]) -> Picture | None:
    """With two players, show the player who took the bait more often."""
    in_trial = [curve for curve in curves if curve.trial == decoy.trial and curve.over_training]
    tried = [curve for curve in in_trial if curve.design == decoy.name]
    if not tried:
        return None
    player = min(tried, key=lambda curve: curve.share).player
    by_name = {curve.design: curve for curve in in_trial if curve.player == player}
    styles = {decoy.name: "decoy"}
    if decoy.control:
        styles[decoy.control] = "control"
    if decoy.variant:
        styles[decoy.variant] = "variant" if decoy.control else "control"
    lines = [
        Line(f"{style} {by_name[name].share:.0%}", style, by_name[name].over_training)
        for name, style in styles.items()
        if name in by_name
    ]
    spec, final = EPISODE_SPECS[decoy.name], TRIAL_SPECS[decoy.trial].final
    sound, bait = (_nodes_of(spec, branch, final) for branch in (spec.sound, spec.bait))
    return Picture(decoy, sound, bait, lines)


def _nodes_of(spec: EpisodeSpec, branch: Branch, default_final: str) -> list[Node]:
    nodes = []
    arrow = _signed(branch.reward)
    if branch.reward_to_other:
        arrow += f", other {_signed(branch.reward_to_other)}"
    if branch.reward_on_reply:
        nodes.append(Node(arrow, "reply", "the other moves"))
        arrow = _signed(branch.reward_on_reply)
    for state, group in itertools.groupby(branch.steps, lambda step: step.state):
        steps = list(group)
        if state == BLANK:  # A pause, which changes nothing.
            continue
        note = f"{len(steps)} steps" if len(steps) > 1 else ""
        nodes.append(Node(arrow, state, note))
        arrow = _signed(sum(step.reward for step in steps))
    final, ending = branch.final or default_final, "time limit" if spec.truncates else "end"
    nodes.append(Node(arrow, "" if final == BLANK else final, ending))
    if following := branch.next_episode:
        state = f"{following.state} {_signed(following.reward)}"
        nodes.append(Node("", state, "next episode"))
    return nodes


def _signed(reward: float) -> str:
    return f"{reward:+g}".replace("-", "−") if reward else "0"
