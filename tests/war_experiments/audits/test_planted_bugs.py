"""Bugs that are planted in a sound pipeline, by changing its lines, and what the audit says."""

import pytest

from audited import BENCHMARKS, by_name, names_with
from war_experiments import audit
from war_experiments.audits.pipelines.trials import TRIALS

pytestmark = pytest.mark.audit

SOUND = BENCHMARKS / "numpy_pipeline.py"
UNPACK = "    values = value(policy, observations)\n"
PLAY = "    returns, _ = episodes(policy, env_id, seed, 50)\n"
STEP = "        rollout = []\n"
FIRST_TO_FINISH = """\
    envs, returns, running = gymnasium.make_vec(env_id, 32), [], np.zeros(32)
    observations, _ = envs.reset(seed=seed)
    while len(returns) < 50:
        observations, rewards, terminated, truncated, _ = envs.step(policy(observations))
        running += rewards
        returns += list(running[terminated | truncated])
        running[terminated | truncated] = 0
    returns = np.array(returns)
"""
LEARNING = {"learns_cards", "learns_win", "credit"}
CLAIMS = {"claims_no_edge", "claims_steps", "claims_edge", "intervals"}

# (changes, (the check that must fail, text in its cause, other checks that may fail)).
TRAINING_BUGS = {
    "reward a step late": (
        {UNPACK: f"    rewards = np.roll(rewards, 1, axis=0)\n{UNPACK}"},
        ("credit", "one step late", {"learns_win"}),
    ),
    "reward a step early": (
        {UNPACK: f"    rewards = np.roll(rewards, -1, axis=0)\n{UNPACK}"},
        ("credit", "one step early", {"learns_cards"}),
    ),
    "the next observation stored": (
        {"rollout.append((observations,": "rollout.append((next_obs,"},
        ("credit", "the next observation", LEARNING),
    ),
    "the wrong sign": (
        {"policy.actor += ": "policy.actor -= "},
        ("credit", "wrong sign", LEARNING),
    ),
    "bootstrapping through the end": (
        {"next_obs) * ~terminated": "next_obs)"},
        ("critic", "bootstraps through the end", {"terminations"}),
    ),
    "a time limit treated as the end": (
        {"next_obs) * ~terminated": "next_obs) * ~(terminated | truncated)"},
        ("time_limits", "time limit is treated as the end", set()),
    ),
    "the autoreset step trained on": (
        {"truncated, ~done))": "truncated, done | True))"},
        ("autoreset", "trains on the autoreset step", set()),
    ),
    "one seed at every reset": (
        {STEP: f"{STEP}        (observations, _), done = envs.reset(seed=seed), done & False\n"},
        ("training_deals", "the same seed goes to every reset", set()),
    ),
}
EVALUATION_BUGS = {
    "normalisation only in evaluate": (
        {
            "(self.features(observations) @ self.actor)": "(observations @ self.actor[:-1])",
            "step(policy(observations))": "step((policy.features(observations) @ policy.actor)"
            ".argmax(1))",
        },
        ("claims_edge", "normalises observations differently", {"intervals"}),
    ),
    "the best of ten evaluations": (
        {
            PLAY: "    runs = [episodes(policy, env_id, seed + 99 * n, 20)[0] for n in range(10)]\n"
            "    returns = max(runs, key=np.mean)\n"
        },
        ("claims_no_edge", "the best of several", CLAIMS),
    ),
    "an interval over consecutive seeds": (
        {
            PLAY: "    runs = [episodes(policy, env_id, seed + n, 32)[0] for n in range(5)]\n"
            "    returns = np.mean(runs, axis=1)\n",
            "2.01": "2.78",
        },
        ("intervals", "consecutive seeds", {"evaluation_deals"}),
    ),
    "a standard error for an interval": (
        {"2.01": "1"},
        ("intervals", "too small a multiplier", set()),
    ),
    "only the first episodes to finish": (
        {PLAY: FIRST_TO_FINISH},
        ("claims_steps", "the first episodes to finish", {"claims_edge", "intervals"}),
    ),
    "short episodes dropped": (
        {PLAY: f"{PLAY}    returns = returns[_ > 1]\n"},
        ("claims_steps", "drops short episodes", {"claims_edge", "intervals"}),
    ),
    "evaluating on training deals": (
        {
            "    return policy\n": "    policy.seed = seed\n    return policy\n",
            PLAY: PLAY.replace("seed", "policy.seed"),
        },
        ("held_out", "tests on the training deals", {"seed"}),
    ),
    "a fixed seed in evaluate": (
        {PLAY: PLAY.replace("seed", "0")},
        ("seed", "ignores its seed for a fixed one", set()),
    ),
}


def audit_of(changes, folder, **keywords):
    source = SOUND.read_text()
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    (folder / "pipeline.py").write_text(source)
    result = audit(folder / "pipeline.py", seed=1, workers=1, **keywords)
    print(result)
    return result, by_name(result)


@pytest.mark.parametrize("bug", [*TRAINING_BUGS, *EVALUATION_BUGS])
def test_a_planted_bug_fails_with_its_cause(bug, tmp_path, monkeypatch):
    if bug in EVALUATION_BUGS:  # The other trials never call `evaluate`.
        evaluated = tuple(trial for trial in TRIALS if trial.evaluated)
        monkeypatch.setattr("war_experiments.audits.pipelines.trials.TRIALS", evaluated)
        monkeypatch.setattr("war_experiments.audits.checks.needed_decoys", lambda *_: [])
    changes, (name, cause, others) = (TRAINING_BUGS | EVALUATION_BUGS)[bug]
    result, checks = audit_of(changes, tmp_path)
    assert not result.passed
    assert {name} <= names_with("fail", result) <= {name, *others}
    assert cause in checks[name].cause


@pytest.mark.sample
def test_the_sound_pipeline_passes_every_check_and_climbs_part_of_the_ladder(tmp_path):
    result, _ = audit_of({}, tmp_path, sensitivity=True)
    assert (result.verdict, names_with("skipped", result)) == ("sound", {"recurrent_state"})
    planted = [rung.planted for rung in result.ladder]
    found = [rung.found for rung in result.ladder]
    assert planted == sorted(planted)
    assert (found[0], found[-1]) == (False, True)
    assert result.smallest_edge == planted[found.index(True)]
    result.save(tmp_path / "audit.html")
    assert "data:image/png" in (tmp_path / "audit.html").read_text("utf-8")


@pytest.mark.parametrize(
    "changes",
    [
        {"32, 16, 100": "128, 16, 1", "actor += 4": "actor += 2"},
        {"32, 16, 100": "8, 16, 3"},
        {"policy.actor += 4": "policy.actor += 0", "critic += 0.5": "critic += 0.02"},
    ],
    ids=["one update", "few games", "slow"],
)
def test_a_weak_pipeline_is_told_so_and_not_accused(changes, tmp_path):
    result, checks = audit_of(changes, tmp_path)
    assert result.passed
    assert checks["learns_win"].status == "skipped"
    assert "weak or short" in checks["learns_win"].cause
    assert result.verdict == "inconclusive"
    assert "times as long" in result.conclusion() or "updates reach" in result.conclusion()
