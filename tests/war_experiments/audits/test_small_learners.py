"""Each bug, in both small learners, with the spaces in turn. The benchmarks try every space."""

import pytest
from planted_bugs import BUGS, SPACES, audit_in_process, is_found

from audited import BENCHMARKS, by_name, names_with, script
from war_experiments import audit_command
from war_experiments.audits.checks import QUESTIONS

pytestmark = pytest.mark.audit
KNOWN_MISS = "reply left out of the move", "PG", "Pendulum-v1"


@pytest.mark.parametrize(("learner", "shift"), [("PG", 0), ("Q", 1)])
@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: f"{bug.interface}, {bug.name}")
def test_a_planted_bug_fails_its_check_alone_and_with_its_cause(bug, learner, shift, request):
    space = SPACES[(BUGS.index(bug) + shift) % len(SPACES)]
    result = audit_in_process([*bug.arguments, "--learner", learner], space, seed=1)
    assert result.verdict == "faulty", str(result)
    if (bug.name, learner, space) == KNOWN_MISS:
        reason = "Its script ends before turn_rewards settles, so future_rewards takes the blame."
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert is_found(bug, result), str(result)


@pytest.mark.parametrize("learner", ["PG", "Q"])
@pytest.mark.parametrize(
    ("interface", "space"), list(zip(["vector", "Parallel", "AEC"], reversed(SPACES), strict=True))
)
@pytest.mark.sample
def test_a_learner_without_a_bug_is_sound(interface, space, learner):
    result = audit_in_process(["--interface", interface, "--learner", learner], space, seed=1)
    assert result.verdict == "sound", str(result)


@pytest.mark.parametrize(
    "arguments",
    [
        "--learner Q --interface single --count-steps",
        "--learner Q --clip-rewards",
        "--interface AEC --gamma 0.4",
        "--interface Parallel --team-reward",
        "--trace 1",
    ],
)
def test_other_correct_ways_are_sound(arguments):
    result = audit_in_process(arguments.split(), "CartPole-v1", seed=1)
    assert result.verdict == "sound", str(result)


@pytest.mark.parametrize("bug", BUGS[:15], ids=lambda bug: bug.name)
def test_clipping_rewards_hides_no_bug(bug):
    arguments = [*bug.arguments, "--learner", "Q", "--clip-rewards"]
    result = audit_in_process(arguments, "CartPole-v1", seed=1)
    assert is_found(bug, result), str(result)


@pytest.mark.usefixtures("in_an_empty_folder")
@pytest.mark.parametrize("seed", [1, 3, 5])
def test_a_correct_ppo_with_a_slow_critic_is_not_accused(seed):
    trains = (
        f"import sys; sys.path.append({str(BENCHMARKS)!r})\n"
        "import sound_learners as learners\n"
        "learners.rng = learners.np.random.default_rng(int(sys.argv[1]))\n"
        "learners.ppo('Acrobot-v1', (3e-3, 1e-4), 0.99, 0.95, 512, 4)"
    )
    others = [each.name for each in QUESTIONS if each.decoys and each.name != "time_limits"]
    result = audit_command(script(trains, "{seed}", start=""), seed=seed, skip=others)
    assert result.passed, str(result)


def test_a_learner_that_clears_its_memory_passes_every_check():
    result = audit_in_process(["--interface", "Parallel", "--frames", "3"], "War", seed=1)
    assert {check.status for check in result.checks} == {"pass"}, str(result)


def test_sound_says_what_was_looked_for_and_what_was_not():
    result = audit_in_process(["--interface", "single"], "War", seed=1)
    _, looked_for, not_looked_for = result.explanation()
    assert "a time limit treated as the end" in looked_for
    for unchecked in ("the autoreset step", "memory", "own cap", "wrong clip", "rollout's end"):
        assert unchecked in not_looked_for
        assert unchecked not in looked_for


def test_a_waived_check_is_shown_and_does_not_count():
    arguments = ["--bug", "time limit treated as the end"]
    result = audit_in_process(arguments, "War", seed=1, skip=("time_limits",))
    assert (result.verdict, by_name(result)["time_limits"].waived) == ("sound", True)
    assert "a time limit treated as the end (waived)" in result.explanation()[-1]
    assert "waived   time_limits" in str(result)


def test_the_page_shows_the_player_who_took_the_bait(tmp_path):
    arguments = ["--interface", "Parallel", "--bug", "first agent's reward for all"]
    result = audit_in_process(arguments, "War", seed=1)
    result.save(tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text("utf-8")
    evidence = page.partition("The evidence")[2].partition("How the audit knows")[0]
    assert evidence.count("<figure>") == 1
    assert "sound choices of player_1" in evidence
    assert by_name(result)["whose_reward"].figures["second_swap"] < 0.35


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--rate 0", "see whether its updates reach the policy"),
        ("--learner Q --exploration 5000000", "cut that budget to about 20,000"),
        ("--steps 500", "at least 82 times as long"),
        ("--gamma 0.15", "A discount under 0.3 does that"),
    ],
)
def test_a_learner_that_shows_too_little_is_told_why(arguments, advice):
    result = audit_in_process(arguments.split(), "War", seed=1, steps=40_000)
    assert result.verdict == "inconclusive", str(result)
    assert advice in result.conclusion()
    assert not names_with("fail", result)
