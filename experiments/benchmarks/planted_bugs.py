"""Plant each bug in both small learners, on several seeds, and count the right diagnoses."""

import functools
import os
import tempfile
from typing import NamedTuple

import small_learners
import typer

from war_experiments import Audit
from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.multi_agent import AECTrialEnv, ParallelTrialEnv
from war_experiments.audits.envs.single_agent import TrialEnv
from war_experiments.audits.envs.trial_specs import FOR_ONE_AGENT, FOR_TWO_AGENTS
from war_experiments.audits.findings import findings_of
from war_experiments.audits.records import Training


class Bug(NamedTuple):
    name: str
    interface: str
    check: str
    """The only check that may fail."""
    cause: str
    """Text that the check's cause must contain."""

    @property
    def arguments(self) -> list[str]:
        frames = "3" if self.check == "recurrent_state" else "1"
        return ["--bug", self.name, "--interface", self.interface, "--frames", frames]


_AS_THE_END = "time_limits", "treated as the end"
_NEXT_EPISODES = "final_observation", "next episode's first observation"
_RUNS_ON = "episode_ends", "off by one step, or a trace"
_WRONG_AGENT = "whose_reward", "wrong agent"
_OUT_OF_TURN = "turn_rewards", "on another agent's turn"
BUGS = (
    Bug("time limit treated as the end", "vector", *_AS_THE_END),
    Bug("earlier observation at a time limit", "single", "time_limits", "before the last step"),
    Bug("reset observation at a time limit", "single", *_NEXT_EPISODES),
    Bug("bootstrap through the end", "vector", "terminations", "through the end"),
    Bug("autoreset step trained on", "vector", "autoreset", "trains on the autoreset step"),
    Bug("ends a step late", "single", *_RUNS_ON),
    Bug("ends a step early", "single", *_RUNS_ON),
    Bug("return crosses the end", "single", *_RUNS_ON),
    Bug("return crosses a time limit", "single", "truncated_returns", "At a time limit, a trace"),
    Bug("state never reset", "single", "recurrent_state", "outlives its episode"),
    Bug("state reset a step late", "single", "recurrent_state", "outlives its episode"),
    Bug("reward a step late", "single", "credit", "one step late"),
    Bug("reward a step early", "single", "credit", "one step early"),
    Bug("next observation stored", "single", "credit", "the next observation"),
    Bug("wrong sign", "single", "credit", "wrong sign"),
    Bug("one seed at every reset", "single", "training_deals", "every reset"),
    Bug("copies share a seed", "vector", "training_deals", "Copies of the env share"),
    Bug("rewards swapped", "Parallel", *_WRONG_AGENT),
    Bug("first agent's reward for all", "Parallel", *_WRONG_AGENT),
    Bug("reward a step late", "Parallel", "credit", "one step late"),
    Bug("time limit treated as the end", "Parallel", *_AS_THE_END),
    Bug("rewards swapped", "AEC", *_WRONG_AGENT),
    Bug("reward of last() given to the next move", "AEC", "credit", "one step late"),
    Bug("reward on another's turn lost", "AEC", *_OUT_OF_TURN),
    Bug("reply left out of the move", "AEC", *_OUT_OF_TURN),
    Bug("time limit treated as the end", "AEC", *_AS_THE_END),
)
_ENVS = {"Parallel": ParallelTrialEnv, "AEC": AECTrialEnv}


def audit_in_process(arguments: list[str], seed: int) -> Audit:
    """Like `audit_command` on a small learner, but without starting four processes."""
    settings = small_learners.read_settings(["", *arguments, "--seed", str(seed)])
    trainings = {}
    for trial in FOR_TWO_AGENTS if settings.interface in _ENVS else FOR_ONE_AGENT:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            os.environ[ledger.FOLDER] = folder
            try:
                env_class = _ENVS.get(settings.interface, TrialEnv)
                small_learners.train(settings, functools.partial(env_class, trial.name))
            finally:
                del os.environ[ledger.FOLDER]
            trainings[trial.name] = Training(ledger.Reader(folder).take())
    checks, interface, curves, _ = findings_of(trainings, len(trainings))
    return Audit(" ".join(arguments), seed, len(trainings), checks, (), interface, curves)


def is_found(bug: Bug, result: Audit) -> bool:
    failed = [check for check in result.checks if check.status == "fail"]
    return [check.name for check in failed] == [bug.check] and bug.cause in failed[0].cause


def main(seeds: int = 5, only: str = "") -> None:
    for bug in BUGS:
        if only not in bug.name:
            continue
        for learner in small_learners.LEARNERS:
            arguments = [*bug.arguments, "--learner", learner]
            audits = [audit_in_process(arguments, seed) for seed in range(1, seeds + 1)]
            missed = [result for result in audits if not is_found(bug, result)]
            found = f"{seeds - len(missed)} of {seeds}"
            print(f"{found}  {learner:3}{bug.interface:9}{bug.name}", flush=True)
            for result in missed:
                print(f"Seed {result.seed}: {result}")


if __name__ == "__main__":
    typer.run(main)
