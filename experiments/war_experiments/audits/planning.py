"""Packing decoys into trainings: as many in each as the env's observations have room for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from war_experiments.audits.decoy import PAUSE, PROMPT, Decoy, with_following
from war_experiments.audits.envs import episodes
from war_experiments.audits.envs.episodes import Episode, Step, Trial

_SHORTEST_LIMIT = 5


@dataclass(frozen=True)
class Plan:
    """One training. It is stopped when its `decoys` have settled; with none, it runs to its end."""

    name: str
    seed: int
    trial: Trial | None = None
    decoys: tuple[Decoy, ...] = ()
    steps: int | None = None
    """The most steps that it may take."""
    players: int = 1
    """How many are judged."""


def group(decoys: Iterable[Decoy], capacity: int) -> list[tuple[Decoy, ...]]:
    """Decoys that truncate stay apart, so that a crash at a time limit loses no other check."""
    groups: list[tuple[Decoy, ...]] = []
    for decoy in decoys:
        for index, others in enumerate(groups):
            joined = (*others, decoy)
            is_alike = len({(each.control, each.truncates, each.final) for each in joined}) == 1
            if is_alike and len(trial_of(joined).states) <= capacity:
                groups[index] = joined
                break
        else:
            groups.append((decoy,))
    return groups


def new_plan(decoys: Sequence[Decoy], seed: int, steps: int, players: int) -> Plan:
    """Which actions are sound is drawn at random, so that no lean of a new network favours them."""
    trial, rng = trial_of(decoys), np.random.default_rng(seed)
    swapped = frozenset(name for name in trial.choices if rng.integers(2))
    name = "_".join(decoy.name for decoy in decoys[:2])
    return Plan(name, seed, trial._replace(swapped=swapped), tuple(decoys), steps, players)


def repeat_of(plan: Plan, decoys: Sequence[Decoy], seed: int) -> Plan:
    """The training again, for these decoys alone, and so that any luck leans the other way.

    It has the same observations, but the other actions are sound, and the states that
    lay opposite each other change places.
    """
    assert plan.trial
    names = {name for decoy in decoys for name in decoy.choice_names} - {decoys[0].control.name}
    cues = [episodes.cue_state(name, cue) for name in plan.trial.choices for cue in (0, 1)]
    states = [state for state in plan.trial.states if state in cues]
    for index in range(len(states), len(plan.trial.states), 2):
        states += reversed(plan.trial.states[index : index + 2])
    trial = trial_of(decoys)._replace(states=tuple(states), swapped=plan.trial.swapped ^ names)
    name = decoys[0].name + "_again" * (1 + plan.name.count("_again"))
    return Plan(name, seed, trial, tuple(decoys), plan.steps, plan.players)


def trial_of(decoys: Sequence[Decoy]) -> Trial:
    """The decoys have the same control and the same final observation."""
    control, final = decoys[0].control, decoys[0].final
    drawn = (*control.episodes, *(episode for decoy in decoys for episode in decoy.episodes))
    return _trial_with(drawn, final)


def _trial_with(drawn: tuple[Episode, ...], final: Step) -> Trial:
    played = with_following(drawn)
    choices = [episode.choice for episode in played if episode.choice]
    # The cues come first, since the first observations are the easiest to tell apart.
    states = [
        episodes.cue_state(episode.choice.cues, cue)
        for episode in played
        if episode.choice and episodes.CUE in _states_of(episode)
        for cue in (0, 1)
    ]
    others = [*(state for episode in played for state in _states_of(episode)), final.state]
    set_apart = {episodes.BLANK, episodes.CUE, episodes.OTHER_CUE, episodes.REST}
    states += [state for state in others if state not in set_apart]
    return Trial(
        drawn,
        tuple(dict.fromkeys(choice.name for choice in choices)),
        (*dict.fromkeys(states), episodes.REST),
        final,
        max(_SHORTEST_LIMIT, *(episode.length + 1 for episode in played)),
        frozenset(),
    )


def _states_of(episode: Episode) -> list[str]:
    steps = list(episode.lead_in)
    if choice := episode.choice:
        steps.append(Step(choice.state))
        for branch in (choice.sound, choice.bait):
            steps += [*branch.steps, branch.final or Step(), *branch.next_episode]
    return [step.state for step in steps]


SIMPLEST_TRIAL = _trial_with(PROMPT.episodes, PAUSE)


def spaced_seeds(rng: np.random.Generator, count: int) -> list[int]:
    """Seeds below 2**31 and millions apart, because `make_vec` seeds env i with seed + i."""
    blocks = 1 + rng.choice(255, count, replace=False)
    seeds: list[int] = (blocks * 2**23 + rng.integers(2**22, size=count)).tolist()
    return seeds
