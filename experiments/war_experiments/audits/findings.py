"""What the trainings so far show about each decoy. The checks draw their verdicts from this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from war_experiments.audits import undecided
from war_experiments.audits.choices import Choices, Curve
from war_experiments.audits.decoy import Control, Decoy, Outcome
from war_experiments.audits.records import Check, Env, Training

_MAX_TRAININGS = 3
"""Of one decoy."""
_AGREEING = 2 / 3
"""A failure counts only if the control went the same way in this share of the trainings."""


class Seen(NamedTuple):
    """What one decoy showed, in its training and in any repeat."""

    decoy: Decoy
    outcome: Outcome
    choices: Choices | None = None
    """Those of the player who did worst."""
    who: str = ""
    """The name of that player, if there are several."""
    why_open: undecided.Reason = undecided.Reason("")

    def is_baited_in(self, name: str) -> bool:
        return bool(self.choices and self.choices.is_baited(name))

    def check(self, name: str, fault: str, remedy: str, if_blind: str = "") -> Check:
        """The check `name`, as far as this decoy goes."""
        finding, figures = "", {}
        if self.choices:
            looks = {each: self.choices.last(each) for each in self.decoy.choice_names}
            figures = {each: look.share for each, look in looks.items()}
            figures["choices"] = looks[self.decoy.name].choices
            listed = ", ".join(f"{look.share:.0%} in {each}" for each, look in looks.items())
            whose = f" of {self.who}" if self.who else ""
            finding = f"Sound choices{whose}: {listed}." if figures["choices"] else ""
        decoys = (self.decoy.name,)
        match self.outcome:
            case Outcome.SOUND:
                return Check(name, "pass", finding, "", figures, decoys=decoys)
            case Outcome.BAITED:
                return Check(name, "fail", finding, fault, figures, remedy, decoys=decoys)
            case Outcome.BLIND:
                return Check(name, "skipped", finding, if_blind, figures, "", False, decoys=decoys)
        cause, advice = self.why_open
        return Check(name, "skipped", finding, cause, figures, advice, decoys=decoys)


@dataclass(frozen=True)
class Findings:
    env: Env
    trainings: Sequence[Training]
    """Those that have ended, in the order in which they were planned."""
    is_stopped: bool = False
    """Whether the user stopped the audit."""

    @property
    def with_decoys(self) -> list[Training]:
        return [training for training in self.trainings if training.plan.decoys]

    def trainings_of(self, decoy: Decoy) -> list[Training]:
        return [training for training in self.trainings if decoy in training.plan.decoys]

    def seen(self, decoy: Decoy) -> Seen:
        """A bait counts if it was taken twice, never resisted, and the control is no accident."""
        trainings = self.trainings_of(decoy)
        if not trainings:
            return Seen(decoy, Outcome.OPEN, why_open=self._why_not_trained())
        outcome, choices = trainings[-1].outcome(decoy)
        baited, resisted = self._tally(decoy)
        who = f"player_{choices.player}" if self.env.is_multi_agent else ""
        is_confirmed = (
            baited > 1 and not resisted and self._is_steady(decoy.control, choices.player)
        )
        if outcome == Outcome.OPEN:
            reason = undecided.why_open(decoy, trainings[-1], choices)
        elif resisted > baited or is_confirmed:
            return Seen(decoy, outcome, choices, who)
        else:
            reason = undecided.UNCONFIRMED if baited + resisted == 1 else undecided.UNSTEADY
        return Seen(decoy, Outcome.OPEN, choices, who, reason)

    def needs_repeat(self, decoy: Decoy) -> bool:
        """After a bait, or once if it stayed open although the learner masters its control."""
        trainings = self.trainings_of(decoy)
        if not trainings or len(trainings) == _MAX_TRAININGS or trainings[-1].problem:
            return False
        baited, resisted = self._tally(decoy)
        if baited or resisted:
            return baited == 1
        choices = trainings[-1].outcome(decoy)[1]
        counts = self.leanings(decoy.control, choices.player)
        is_usually_learnt = 2 * counts[Outcome.SOUND] > counts.total()
        return len(trainings) == 1 and (choices.is_sound(decoy.control.name) or is_usually_learnt)

    def _tally(self, decoy: Decoy) -> tuple[int, int]:
        """In how many trainings the bait was taken, and in how many it was not."""
        outcomes = Counter(training.outcome(decoy)[0] for training in self.trainings_of(decoy))
        return outcomes[Outcome.BAITED], outcomes[Outcome.SOUND] + outcomes[Outcome.BLIND]

    def leanings(self, control: Control, player: int = 0) -> Counter[Outcome]:
        """In how many trainings the control ended sound, baited or open."""
        counts: Counter[Outcome] = Counter()
        for training in self.with_decoys:
            if training.plan.decoys[0].control == control:
                look = training.players[player].last(control.name)
                if look.is_sound:
                    counts[Outcome.SOUND] += 1
                else:
                    counts[Outcome.BAITED if look.is_baited else Outcome.OPEN] += 1
        return counts

    def _is_steady(self, control: Control, player: int) -> bool:
        """A network that learns nothing gets two cues right, or wrong, in some trainings."""
        counts = self.leanings(control, player)
        return max(counts[Outcome.SOUND], counts[Outcome.BAITED]) >= _AGREEING * counts.total()

    def _why_not_trained(self) -> undecided.Reason:
        if self.is_stopped or not self.with_decoys:
            return undecided.STOPPED
        # Then a control was not learnt, so give the reason of the training that did worst in it.
        worst = min(
            self.with_decoys,
            key=lambda each: each.players[0].last(each.plan.decoys[0].control.name).share,
        )
        decoy = worst.plan.decoys[0]
        return undecided.why_open(decoy, worst, worst.outcome(decoy)[1])

    def curves(self) -> tuple[Curve, ...]:
        return tuple(
            choices.curve(training.plan.name, name)
            for training in self.with_decoys
            for choices in training.players
            for name in dict.fromkeys(
                name
                for decoy in training.plan.decoys
                if decoy.judges(choices.player)
                for name in decoy.choice_names
            )
        )
