"""Although the audit looks many times, luck does not pass or fail a decoy."""

import numpy as np
import pytest
from planted_bugs import audit_in_process

from war_experiments.audits import planning
from war_experiments.audits.checks.episode_ends import SPILL
from war_experiments.audits.choices import Choices, look_times
from war_experiments.audits.decoy import Outcome
from war_experiments.audits.envs import ledger
from war_experiments.audits.records import Ending, Training

TRIAL = planning.trial_of([SPILL])


def entries_of(rng, steps, share_at):
    """Of a learner that has mastered the control. A choice comes every 12 steps."""
    entries = np.zeros(steps, ledger.ENTRY)
    entries["choice"], entries["cue"] = rng.integers(12, size=steps), rng.integers(2, size=steps)
    is_control = entries["choice"] == TRIAL.choices.index("patient")
    entries["sound"] = is_control | (rng.random(steps) < share_at(np.arange(steps)))
    return entries


def outcomes(rng, steps, share_at):
    """At every look."""
    entries = entries_of(rng, steps, share_at)
    looks = (Choices(TRIAL, entries[:look], 0) for look in look_times(steps))
    return [SPILL.read(SPILL, choices) for choices in looks]


def test_random_choices_never_settle():
    rng = np.random.default_rng(1)
    seen = {each for _ in range(500) for each in outcomes(rng, 15_000, lambda step: 0.5)}
    assert seen == {Outcome.OPEN}


def test_a_bait_that_is_taken_for_a_while_is_no_failure():
    """As a sound learner does until its critic catches up."""

    def share_at(step):
        return np.select([step < 6_000, step < 11_000], [0.5, 0.02], 0.98)

    seen = outcomes(np.random.default_rng(1), 40_000, share_at)
    assert Outcome.BAITED not in seen
    assert seen[-1] == Outcome.SOUND


def test_a_bait_that_lasts_is_one():
    seen = outcomes(np.random.default_rng(1), 40_000, lambda step: np.where(step < 6_000, 0.5, 0.2))
    assert seen[-1] == Outcome.BAITED


@pytest.mark.parametrize(("last_share", "has_stalled"), [(0.5, True), (0.1, False)])
def test_a_training_goes_on_if_it_has_just_begun_to_take_the_bait(last_share, has_stalled):
    rng = np.random.default_rng(1)
    entries = entries_of(rng, 50_000, lambda step: np.where(step < 40_000, 0.5, last_share))
    training = Training(planning.Plan("spill", 1, TRIAL, (SPILL,)), entries, Ending.SETTLED)
    assert not training.has_settled
    assert training.has_stalled == has_stalled


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_greedy_network_that_never_learns_gets_no_verdict(seed):
    """It gets both cues of a choice right, or both wrong, about half of the time."""
    arguments = "--learner Q --interface single --rate 0 --exploration 1 --steps 5000"
    assert audit_in_process(arguments.split(), "CartPole-v1", seed).verdict == "inconclusive"


def test_no_bait_counts_in_a_short_training():
    """A correct PPO may take a bait for its first few updates."""
    arguments = ["--bug", "bootstrap through the end", "--steps", "11000"]
    assert audit_in_process(arguments, "War", seed=1).verdict == "inconclusive"
