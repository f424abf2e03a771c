"""Is the step in which a Gymnasium 1.x vector env only resets left out of training?"""

from war_experiments.audits.choices import Choices
from war_experiments.audits.decoy import (
    OPENING,
    PASS_LOOKS,
    PAUSE,
    PROMPT,
    Decoy,
    Outcome,
    has_had_time,
    read_plainly,
)
from war_experiments.audits.envs.episodes import Branch, Choice, Episode, Step
from war_experiments.audits.findings import Findings
from war_experiments.audits.question import Question, worst_of
from war_experiments.audits.records import Check, not_applicable

_STEPS_TO_PASS = 25_000
"""A learner with the bug first takes the small reward too, until its critic has learnt X and Y."""


def _episode(name: str) -> Episode:
    """Six steps follow, since at a high λ each step adds only a little of the critic's value."""

    def corridor(state: str) -> tuple[Step, ...]:
        return (*[Step(state)] * 5, Step(state, -1))

    # A chance, since clipping to its sign would make any small reward outweigh the critic.
    sound = Branch(0.5, corridor("Y"), chance=0.2)
    return Episode((), Choice(name, sound, Branch(0, corridor("X"))))


def _read(decoy: Decoy, choices: Choices) -> Outcome:
    outcome = read_plainly(decoy, choices)
    is_too_soon = outcome == Outcome.SOUND and choices.steps < _STEPS_TO_PASS
    return Outcome.OPEN if is_too_soon else outcome


def _read_mirage(decoy: Decoy, choices: Choices) -> Outcome:
    """Taking this bait is the pass: only a learner that does so could show the bug."""
    if not choices.is_sound(PROMPT.name, PASS_LOOKS):
        return Outcome.OPEN
    if choices.is_baited("mirage", PASS_LOOKS):
        return Outcome.SOUND
    is_resisting = all(not look.is_baited for look in choices.looks("mirage", PASS_LOOKS))
    if is_resisting and has_had_time(choices, PROMPT):
        return Outcome.BLIND
    return Outcome.OPEN


AUTORESET = Decoy(
    "autoreset",
    # Short episodes make X a final observation more often than a real state.
    (_episode("autoreset"), Episode((OPENING, PAUSE), weight=6)),
    PROMPT,
    "Is the autoreset step left out of training?",
    "A sound choice sometimes pays a little, and leads through Y; the bait leads through X. The "
    "two are worth the same, but X is also the final observation of every episode, so the "
    "autoreset step makes it look better.",
    _read,
    final=Step("X"),
)
MIRAGE = Decoy(
    "mirage",
    (_episode("mirage"), Episode((Step("X", +1), PAUSE), weight=3)),
    PROMPT,
    "Could training on the autoreset step have shown?",
    "Here other episodes really make X look better than Y. A learner that leans on its critic "
    "should take this bait.",
    _read_mirage,
    lambda choices: "It had not yet shown whether it leans on its critic.",
)
FAULT = (
    "The learner trains on the autoreset step, which leads from an episode's final observation to "
    "the next episode."
)
REMEDY = (
    "From Gymnasium 1.0 on, a vector env ignores the action after an episode's end, and only "
    'resets. Leave that step out of the buffer and the loss, or use autoreset_mode="SameStep".'
)
_IF_BLIND = (
    "It leans too little on its critic for this fault to show, as with a memory, a low discount "
    "or a λ near 1."
)


def _has_autoreset_step(findings: Findings) -> bool:
    return any(training.entries["autoreset"].any() for training in findings.with_decoys)


def judge(findings: Findings) -> Check:
    if not _has_autoreset_step(findings):
        return not_applicable("autoreset", "It uses no vector env with an autoreset step.")
    seen = map(findings.seen, (AUTORESET, MIRAGE))
    return worst_of([each.check("autoreset", FAULT, REMEDY, _IF_BLIND) for each in seen])


QUESTION = Question(
    "autoreset",
    "training on the autoreset step",
    judge,
    (AUTORESET, MIRAGE),
    explained_by=("credit", "episode_ends", "terminations", "future_rewards"),
    needs_decoys=_has_autoreset_step,
    interfaces=("Gymnasium",),
)
