"""What the page draws for a decoy: its episode, and the sound choices over training."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from war_experiments.audits.checks import QUESTIONS
from war_experiments.audits.choices import Curve
from war_experiments.audits.decoy import Decoy
from war_experiments.audits.envs.episodes import REST, Branch, Episode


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
    check: str
    decoy: Decoy
    sound: list[Node]
    bait: list[Node]
    lines: list[Line]
    caption: str


def pictures_of(curves: Sequence[Curve], is_multi_agent: bool) -> Iterator[Picture]:
    """An earlier release's curves come from other episodes, so they get no pictures."""
    drawable = [curve for curve in curves if curve.over_training and curve.steps]
    for question in QUESTIONS:
        for decoy in question.decoys:
            if tried := [curve for curve in drawable if curve.design == decoy.name]:
                # The last training decides. Of its players, show the one who did worst.
                in_last = (curve for curve in tried if curve.trial == tried[-1].trial)
                worst = min(in_last, key=lambda curve: curve.share)
                lines = _lines_of(decoy, worst, drawable)
                whose = f" of player_{worst.player}" if is_multi_agent else ""
                caption = f"sound choices{whose} over {worst.steps:,} steps"
                episode, choice = decoy.choice(decoy.name)
                sound, bait = (_nodes_of(decoy, episode, b) for b in (choice.sound, choice.bait))
                yield Picture(question.name, decoy, sound, bait, lines, caption)


def _lines_of(decoy: Decoy, own: Curve, curves: Sequence[Curve]) -> list[Line]:
    beside = {c.design: c for c in curves if (c.trial, c.player) == (own.trial, own.player)}
    styles = zip(decoy.choice_names, ("decoy", "control", "variant"), strict=False)
    return [
        Line(f"{name} {beside[name].share:.0%}", style, beside[name].over_training)
        for name, style in styles
        if name in beside
    ]


def _nodes_of(decoy: Decoy, episode: Episode, branch: Branch) -> list[Node]:
    """A last pause after another state is left out."""
    nodes = []
    arrow = _signed(branch.reward * branch.chance)
    if branch.reward_to_other:
        arrow += f", other {_signed(branch.reward_to_other)}"
    if branch.reward_on_reply:
        nodes.append(Node(arrow, "reply", "the other moves"))
        arrow = _signed(branch.reward_on_reply)
    for state, group in itertools.groupby(branch.steps, lambda step: step.state):
        steps = list(group)
        reward = sum(step.reward for step in steps)
        if state != REST or not nodes:
            note = f"{len(steps)} steps" if len(steps) > 1 and state != REST else ""
            nodes.append(Node(arrow, state, note))
            arrow = _signed(reward)
    final, ending = (
        (branch.final or decoy.final).state,
        "time limit" if episode.truncates else "end",
    )
    nodes.append(Node(arrow, "" if final == REST else final, ending))
    for first in branch.next_episode[:1]:
        nodes.append(Node("", f"{first.state} {_signed(first.reward)}", "next episode"))
    return nodes


def _signed(reward: float) -> str:
    return f"{reward:+g}".replace("-", "−") if reward else "0"
