"""Each bug, in both small learners, on one seed. The benchmarks try more seeds."""

import pytest
from planted_bugs import BUGS, audit_in_process, is_found

pytestmark = pytest.mark.audit


@pytest.mark.parametrize("learner", ["PG", "Q"])
@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: f"{bug.interface}, {bug.name}")
def test_a_planted_bug_fails_its_check_alone_and_with_its_cause(bug, learner):
    result = audit_in_process([*bug.arguments, "--learner", learner], seed=1)
    assert is_found(bug, result), str(result)


@pytest.mark.parametrize("learner", ["PG", "Q"])
@pytest.mark.parametrize("interface", ["vector", "Parallel", "AEC"])
@pytest.mark.sample
def test_a_learner_without_a_bug_is_sound(interface, learner):
    result = audit_in_process(["--interface", interface, "--learner", learner], seed=1)
    assert result.verdict == "sound", str(result)


def test_a_learner_that_clears_its_memory_passes_every_check():
    result = audit_in_process(["--interface", "Parallel", "--frames", "3"], seed=1)
    assert {check.status for check in result.checks} == {"pass"}, str(result)


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        ("--rate 0", "see whether its updates reach the policy"),
        ("--steps 500", "40,000 suit most learners"),
        ("--interface AEC --gamma 0.1", "a discount of 0.5 or more"),
        ("--gamma 0.5 --trace 0.95", "a λ of 0.9 or less"),
    ],
)
def test_a_learner_that_could_not_have_taken_a_bait_is_told_what_to_try(arguments, remedy):
    result = audit_in_process(arguments.split(), seed=1)
    assert result.verdict == "inconclusive", str(result)
    assert remedy in result.conclusion()
