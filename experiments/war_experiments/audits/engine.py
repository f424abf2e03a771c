"""An audit's trainings, in rounds: each round trains what the checks still need."""

import contextlib
import dataclasses
import statistics
from collections.abc import Callable, Collection, Sequence

import numpy as np

from war_env.support.checks import InputError
from war_env.support.seeds import derive
from war_experiments.audits import checks, planning
from war_experiments.audits.decoy import Control, Decoy, Outcome
from war_experiments.audits.envs.episode_runner import JUDGED_PLAYERS
from war_experiments.audits.findings import Findings
from war_experiments.audits.planning import Plan
from war_experiments.audits.records import Env, Training
from war_experiments.audits.trainings import Trainer
from war_experiments.output.progress import Progress

STEPS = 200_000
"""The default budget of one training. An ε that falls over 250,000 steps is low enough by then."""
_MAX_TRAININGS = 64
_STEPS_TO_FIND_ENV = 20
_SECONDS_TO_FIND_ENV = 120
"""A script whose env the audit cannot reach would otherwise train until the timeout."""
_GUESSED_STEPS = 20_000
"""For the progress bar, until a training has ended."""


class Engine:
    """Plans and runs the trainings.

    Args:
        version: Returns a digest of the user's code, if that may be edited during the audit.
        env: The env that the code trains in. If that is not known, call `find_env` first.
    """

    def __init__(
        self,
        trainer: Trainer,
        seed: int,
        steps: int = STEPS,
        skip: Collection[str] = (),
        version: Callable[[], object] | None = None,
        env: Env | None = None,
    ) -> None:
        self._trainer, self._env, self._steps, self._skip = trainer, env, steps, skip
        self._version = version or str
        self._first_version = self._version()
        rng = np.random.default_rng(derive(seed, "audit"))
        self._seeds = iter(planning.spaced_seeds(rng, _MAX_TRAININGS))
        self._plans: list[Plan] = []
        self._ended: dict[str, Training] = {}
        self._foreseen, self._share_shown = 0, 0.0

    def find_env(self) -> Training:
        """Run the code for a few steps. If it took none in a decoy, the result has no `env`."""
        plan = Plan("start", next(self._seeds), planning.SIMPLEST_TRIAL, steps=_STEPS_TO_FIND_ENV)
        limit = self._trainer.timeout
        timeout = min(limit, max(_SECONDS_TO_FIND_ENV, limit / 5))
        (training,) = dataclasses.replace(self._trainer, timeout=timeout).run(
            [plan], lambda _: None
        )
        self._env = training.env
        return training

    def findings(self, is_stopped: bool = False) -> Findings:
        """A script may play a few games through another interface than it trains through."""
        ended = [self._ended[plan.name] for plan in self._plans if plan.name in self._ended]
        env = next((each.env for each in ended if each.env and each.plan.decoys), self._env)
        assert env
        return Findings(env, ended, is_stopped)

    def run(self, further: Sequence[Plan], progress: Progress) -> None:
        """`further` trainings have no decoys."""
        plans = [*further, *self._next_plans()]
        self._foreseen += len(further)
        while plans:
            self._run_round(plans, progress)
            plans = self._next_plans()

    def _next_plans(self) -> list[Plan]:
        """The first round has one training for each control. If nothing is learnt, it is the last.

        Repeats come before new decoys, since a fault that they confirm may explain those.
        """
        findings = self.findings()
        if findings.with_decoys and not any(each.has_learnt for each in findings.with_decoys):
            return []
        needed = checks.needed_decoys(findings, self._skip)
        untrained = [decoy for decoy in needed if not findings.trainings_of(decoy)]
        groups = planning.group(untrained, findings.env.capacity)
        repeats: dict[Plan, list[Decoy]] = {}
        for decoy in filter(findings.needs_repeat, needed):
            repeats.setdefault(findings.trainings_of(decoy)[-1].plan, []).append(decoy)
        self._foreseen = len(self._plans) + len(repeats) + len(groups)
        if repeats:
            return [self._repeat(plan, decoys) for plan, decoys in repeats.items()]
        if not findings.with_decoys:
            first_with: dict[Control, tuple[Decoy, ...]] = {}
            for decoys in groups:
                first_with.setdefault(decoys[0].control, decoys)
            groups = list(first_with.values())
        players = JUDGED_PLAYERS if findings.env.is_multi_agent else 1
        return [planning.new_plan(each, next(self._seeds), self._steps, players) for each in groups]

    def _repeat(self, plan: Plan, decoys: list[Decoy]) -> Plan:
        """After a bait, it starts from the same network. Otherwise it gets a new chance."""
        outcomes = [self._ended[plan.name].outcome(decoy)[0] for decoy in decoys]
        seed = plan.seed if Outcome.BAITED in outcomes else next(self._seeds)
        return planning.repeat_of(plan, decoys, seed)

    def _run_round(self, plans: Sequence[Plan], progress: Progress) -> None:
        self._plans += plans
        ending = self._trainer.run(plans, lambda steps: progress(self._share_done(steps)))
        with contextlib.closing(ending):
            for training in ending:
                if self._version() != self._first_version:
                    raise InputError("the code was edited during its audit, so run that again")
                self._ended[training.plan.name] = training

    def _share_done(self, running_steps: list[int]) -> float:
        """One more training than is planned is assumed, since a later round may need it."""
        lengths = [training.steps for training in self._ended.values() if training.plan.decoys]
        usual = max(statistics.fmean(lengths or [_GUESSED_STEPS]), 1)
        done = len(self._ended) + sum(steps / (steps + usual / 2) for steps in running_steps)
        self._share_shown = max(self._share_shown, done / (self._foreseen + 1))
        return self._share_shown
