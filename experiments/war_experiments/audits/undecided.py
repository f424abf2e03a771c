"""Why a decoy showed nothing, and what the user can try."""

import math
from typing import NamedTuple

from war_experiments.audits.choices import MIN_CHOICES, Choices
from war_experiments.audits.decoy import FAIL_LOOKS, USUAL_STEPS, Decoy
from war_experiments.audits.records import Ending, Training


class Reason(NamedTuple):
    cause: str
    remedy: str = ""


STOPPED = Reason("The audit was stopped before this training.")
UNCONFIRMED = Reason("It took the bait, but in one training only.")
_EXPLORE = "If its policy collapses early, audit it with a lower learning rate or more exploration."
UNSTEADY = Reason("It learns different things from one training to the next.", _EXPLORE)
_CHECK_THE_UPDATES = (
    "See whether its updates reach the policy: a bug that stops all learning looks just like this."
)


def why_open(decoy: Decoy, training: Training, choices: Choices) -> Reason:
    """`choices` are those of the player whose outcome is open."""
    steps, control = training.steps, decoy.control
    if training.ending == Ending.TIMEOUT:
        return Reason(f"After {steps:,} steps, {training.problem}.", "Raise --timeout.")
    if training.ending == Ending.CRASHED:
        return Reason("Its training crashed before this had settled: see the check runs.")
    if choices.is_baited(control.name, FAIL_LOOKS):
        return Reason(
            f"It learnt the opposite of the control {control.name}, which is {control.lesson}.",
            "A discount under 0.3 does that. If yours is higher, see whether a return holds the "
            "rewards after its step, and whether the critic's targets are ever renewed.",
        )
    if not steps:
        return Reason("It took no step in the env that it was given.")
    state = _state_of(decoy, choices)
    if training.ending == Ending.EXITED and steps < USUAL_STEPS:
        factor = math.ceil(USUAL_STEPS / steps)
        return Reason(
            f"The script ended after {steps:,} steps. {state}",
            f"Have it train at least {factor:,} times as long. The audit stops it in time. A "
            "budget in episodes runs out early here, since an episode has about four steps.",
        )
    cause = f"After {steps:,} steps, {state[0].lower()}{state[1:]}"
    if training.ending == Ending.STALLED:
        return Reason(f"{cause} It had long learnt the control.", _EXPLORE)
    if training.ending == Ending.EXITED:
        longer = "If it is still learning when it ends, have it train twice as long."
        return Reason(cause, longer if training.has_learnt else _CHECK_THE_UPDATES)
    if not training.has_learnt:
        return Reason(
            cause,
            "If its exploration or its warm-up is scheduled over its own budget of steps, cut "
            f"that budget to about {steps // 2:,}. Otherwise, s{_CHECK_THE_UPDATES[1:]}",
        )
    return Reason(cause, "If it is still learning, raise --steps. Otherwise let it explore more.")


def _state_of(decoy: Decoy, choices: Choices) -> str:
    is_control_learnt = choices.is_sound(decoy.control.name)
    if is_control_learnt and (explanation := decoy.explain_open(choices)):
        return explanation
    name = decoy.name if is_control_learnt else decoy.control.name
    look, where = choices.last(name), name if is_control_learnt else f"the control {name}"
    if look.choices < MIN_CHOICES:
        return "It had made too few choices to be judged."
    if look.is_sound or look.is_baited:
        return f"Its choices in {where} had not lasted long enough."
    low, high = sorted(look.by_cue)
    if high - low > 0.3:
        return f"In {where}, it was {high:.0%} sound for one cue, but only {low:.0%} for the other."
    return f"Its choices in {where} were still nearly random ({look.share:.0%} sound)."
