"""The audit of functions: its envs, statistics and command."""

import json
import os
import signal
import subprocess

import gymnasium
import numpy as np
import pytest

from helpers import WAR, posix_only
from war_env import AgentError
from war_experiments import audit
from war_experiments.audits.checks.time_limits import LIMIT
from war_experiments.audits.envs import ledger
from war_experiments.audits.pipelines import claims
from war_experiments.audits.pipelines.pipeline import Pipeline
from war_experiments.audits.pipelines.run_trial import CALLS, run_trial
from war_experiments.audits.pipelines.trials import BY_NAME, env_id_of, registration_of
from war_experiments.audits.planning import spaced_seeds, trial_of
from war_experiments.audits.records import Claim, Evidence, Mean, deals_in

NO_DEALS = np.zeros(0, np.uint64)
OVERSTATES = """
import os, random
print("loading")
def train(env_id, seed):
    os.write(1, b"training")
    return lambda observations: observations[:, -4:].argmax(1)
def evaluate(policy, env_id, seed):
    return 5 + random.Random(seed).random()
"""
COUNTS_TRAININGS = """
import subprocess, sys
import gymnasium
import config
def train(env_id, seed):
    config.trainings += 1
    open(config.COUNTS, "a").write(str(config.trainings))
    gymnasium.make_vec(env_id, 2, "sync", wrappers=[gymnasium.wrappers.RecordEpisodeStatistics])
    in_a_new_process = f"import gymnasium; gymnasium.spec({env_id!r})"
    subprocess.run([sys.executable, "-c", in_a_new_process], check=True)
    return lambda observations: observations[:, -4:].argmax(1)
"""


@pytest.fixture
def assign(tmp_path, monkeypatch):
    """Set up this process like that of one training, and return the id of its env."""
    monkeypatch.setenv(ledger.FOLDER, str(tmp_path))

    def assign(name):
        trial, env_id = None if name in BY_NAME else trial_of([LIMIT]), env_id_of(name)
        ledger.assign(tmp_path, ledger.Assignment(trial, env_id))
        limit = trial.limit if trial else None
        spec = gymnasium.envs.registration.EnvSpec(
            env_id, max_episode_steps=limit, **registration_of(name)
        )
        monkeypatch.setitem(gymnasium.registry, env_id, spec)
        return env_id

    return assign


@pytest.fixture
def few_trials(monkeypatch):
    """Each starts a process, which takes a second. Code that learns nothing gets two more."""
    monkeypatch.setattr("war_experiments.audits.pipelines.trials.TRIALS", (BY_NAME["steps"],))


def blind(env_id, seed):
    return lambda observations: np.zeros(len(observations), int)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("name", ["no_edge", "steps", "ranks", "cards", "win", "limit"])
def test_the_native_vector_env_plays_and_logs_the_same_games_as_single_envs(
    name, mode, assign, tmp_path
):
    env_id, reader, played = assign(name), ledger.Reader(tmp_path), []
    assert gymnasium.spec(env_id).id in env_id
    for envs in (
        gymnasium.make_vec(env_id, 3, autoreset_mode=mode),
        gymnasium.make_vec(env_id, 3, "sync", {"autoreset_mode": mode}),
    ):
        steps = [np.c_[envs.reset(seed=5)[0]]]
        steps += [np.c_[envs.step((np.arange(3) + step) % 4)[:4]] for step in range(40)]
        played.append((np.hstack(steps), sorted(deals_in(reader.take()))))
    assert np.array_equal(played[0][0], played[1][0])
    assert played[0][1] == played[1][1] == sorted(set(played[0][1]))
    assert len(played[0][1]) > 3


def test_seeds_are_small_enough_and_far_apart():
    seeds = sorted(spaced_seeds(np.random.default_rng(1), 255))
    assert seeds[-1] < 2**31
    assert min(np.diff([0, *seeds])) > 4_000_000


@pytest.mark.parametrize(("shift", "alarms"), [(0, range(4)), (0.25, range(270, 301))])
def test_honest_textbook_claims_over_ten_skewed_returns_are_rarely_accused(shift, alarms):
    """The three checks of bias and that of intervals may fail 0.5% of honest pipelines in all."""
    rng, failed = np.random.default_rng(1), 0
    for _ in range(300):
        trials = {}
        for name in claims.CHECKS:
            shape = (CALLS, 10)
            returns = rng.choice([0, 2], shape) if name == "no_edge" else rng.exponential(1, shape)
            means, radii = returns.mean(1) + shift, 1.96 * returns.std(1, ddof=1) / 10**0.5
            calls = [Claim(m, (m - r, m + r), NO_DEALS) for m, r in zip(means, radii, strict=True)]
            trials[name] = Evidence(NO_DEALS, Mean(1), 0, tuple(calls), calls[0], None, ())
        failed += any(check.status == "fail" for check in claims.claim_checks(trials))
    assert failed in alarms


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ({"train": lambda env_id, seed: None}, "train must return an SB3 model.*not None"),
        ({"train": lambda env_id, seed: gymnasium.make(env_id, players=3)}, "raised TypeError"),
        ({"train": lambda env_id, seed: lambda seen: seen}, "is no policy: actions must have"),
        ({"train": lambda env_id, seed: lambda seen: 1 / 0}, "returned raised ZeroDivisionError"),
        ({"evaluate": lambda *_: np.mean([1, np.nan])}, "evaluate must return a finite mean"),
        ({"evaluate": lambda *_: (0.5, 0.1)}, r"not \(0.5, 0.1\)"),
        ({"evaluate": lambda *_: (0, 1, 2)}, r"\(mean, low, high\) around it"),
        ({"evaluate": lambda *_: exit(3)}, "evaluate raised SystemExit: 3"),
        ({"value": lambda policy, seen: seen}, r"value must return.*shape \(2000, 17\)"),
    ],
)
def test_a_pipeline_that_raises_or_returns_nonsense_is_reported_at_its_line(
    functions, message, assign
):
    assign("steps")
    line = next(iter(functions.values())).__code__.co_firstlineno
    pipeline = Pipeline(**{"train": blind, "evaluate": None, "value": None} | functions, gamma=0.9)
    with pytest.raises(AgentError, match=rf"{message}.* \(test_pipelines.py, line {line}\)$"):
        run_trial(pipeline, "steps", 1)


@pytest.mark.usefixtures("few_trials")
def test_functions_reach_the_other_process_and_its_end_is_reported():
    with pytest.raises(AgentError, match="exited with status 7"):
        audit(lambda env_id, seed: blind and os._exit(7), workers=1)
    with pytest.raises(ValueError, match="value needs its discount"):
        audit(blind, value=blind)


@pytest.mark.usefixtures("few_trials")
def test_a_crash_in_the_last_training_keeps_the_checks_of_the_others():
    def train(env_id, seed):
        return 1 / 0 if "early" in env_id else blind(env_id, seed)

    with pytest.raises(AgentError, match="train raised ZeroDivisionError") as caught:
        audit(train, lambda policy, env_id, seed: 5 + seed % 7, workers=1)
    status = {check.name: check.status for check in caught.value.audit.checks}
    assert (status["runs"], status["claims_steps"]) == ("skipped", "fail")
    assert status["time_limits"] == "skipped"


@pytest.mark.usefixtures("few_trials", "in_an_empty_folder")
def test_each_training_starts_afresh_and_its_subprocesses_know_the_id(tmp_path):
    (tmp_path / "config.py").write_text(f"trainings = 0\nCOUNTS = {str(tmp_path / 'counts')!r}")
    (tmp_path / "pipeline.py").write_text(COUNTS_TRAININGS)
    assert audit("pipeline.py", workers=1).trainings == 3
    assert (tmp_path / "counts").read_text() == "111"


@pytest.mark.usefixtures("few_trials", "in_an_empty_folder")
def test_a_file_that_is_saved_during_its_audit_is_audited_as_it_was(tmp_path):
    (file := tmp_path / "pipeline.py").write_text(
        "def train(env_id, seed):\n"
        f"    open({str(file)!r}, 'w').write('def train(env_id, seed): 1 / 0')\n"
        "    return lambda observations: observations[:, -4:].argmax(1)"
    )
    assert audit("pipeline.py", workers=1).checks[0].figures == {"planned": 3, "finished": 3}


@pytest.mark.slow
def test_the_command_fails_a_false_claim_and_skips_what_it_cannot_see(war, tmp_path):
    (tmp_path / "<b>.py").write_text(OVERSTATES)
    result = war("audit", "<b>.py", "--workers", 1, "--json", "--out", "a.html", status=1)
    found = json.loads(result.stdout)
    status = {check["name"]: check["status"] for check in found["checks"]}
    assert (found["passed"], found["trainings"], found["format"]) == (False, 7, 1)
    assert found["verdict"] == "faulty"
    assert (status["learns_win"], status["claims_no_edge"]) == ("pass", "fail")
    for name in ("credit", "seed", "training_deals", "evaluation_deals", "held_out"):
        assert status[name] == "skipped"
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "Audit of &lt;b&gt;.py" in page
    assert "<b>.py" not in page


@pytest.mark.slow
def test_a_pipeline_that_learns_nothing_does_not_exit_with_0(war, tmp_path):
    (tmp_path / "blind.py").write_text("train = lambda *_: lambda seen: seen.argmax(1) * 0")
    printed = war("audit", "blind.py", "--skip", "held_out", status=3).stdout
    assert printed.startswith("Inconclusive.")
    assert "waived   held_out" in printed


@posix_only
def test_ctrl_c_ends_the_pipeline(tmp_path):
    os.mkfifo(tmp_path / "alive")
    (tmp_path / "slow.py").write_text(
        "import time\ndef train(*_):\n  held = open('alive', 'w')\n  time.sleep(600)"
    )
    command = [*WAR, "audit", "slow.py", "--workers", "1"]
    with subprocess.Popen(command, cwd=tmp_path) as run, (tmp_path / "alive").open() as pipe:
        run.send_signal(signal.SIGINT)
        assert run.wait() == 130
        assert pipe.read() == ""  # It returns only when the pipeline's process has gone.
