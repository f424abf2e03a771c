"""Plant each bug in both small learners and in three spaces, and count the right diagnoses."""

import contextlib
import itertools
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import gymnasium
import small_learners
import typer

from war_experiments import Audit
from war_experiments.audits.audit import summarise
from war_experiments.audits.engine import STEPS, Engine
from war_experiments.audits.envs import ledger, pettingzoo_env
from war_experiments.audits.envs.gymnasium_env import DecoyEnv
from war_experiments.audits.envs.layout import Layout
from war_experiments.audits.envs.single_agent import new_runner, war_layout
from war_experiments.audits.planning import Plan
from war_experiments.audits.trainings import Exit, Process, Trainer
from war_experiments.audits.workspace import Workspace
from war_experiments.output.progress import no_progress

SPACES = ("War", "CartPole-v1", "Pendulum-v1")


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
    Bug("last step left out", "single", "credit", "not at the last step"),
    Bug("first step left out", "single", "first_step", "not at the first step"),
    Bug("observation from reset dropped", "single", "first_step", "reset() is dropped"),
    Bug("truncated steps dropped", "single", "truncated_steps", "truncated steps are dropped"),
    Bug("done mask inverted", "single", "terminations", "done mask is inverted"),
    Bug("returns reversed inside the loop", "single", "credit", "in the wrong order"),
    Bug("returns never reversed", "single", "credit", "in the wrong order"),
    Bug("returns add up the past", "single", "future_rewards", "add up the past"),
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
_FOR_TWO = {"Parallel": pettingzoo_env.ParallelDecoyEnv, "AEC": pettingzoo_env.AECDecoyEnv}


def layout_of(space: str) -> Layout:
    if space == "War":
        return war_layout(gymnasium.spaces)
    real = gymnasium.make(space)
    return Layout(real.observation_space, real.action_space)


def decoy_maker(interface: str, layout: Layout) -> Callable[[], Any]:
    def make() -> Any:
        if interface in _FOR_TWO:
            return _FOR_TWO[interface]({"player_0": layout, "player_1": layout})
        trial = ledger.assignment().trial
        assert trial
        env = DecoyEnv(new_runner([layout], "Gymnasium"), layout)
        env.spec = gymnasium.envs.registration.EnvSpec("Decoy-v0")
        return gymnasium.wrappers.TimeLimit(env, trial.limit)

    return make


def audit_in_process(
    arguments: list[str], space: str, seed: int, steps: int = STEPS, skip: tuple[str, ...] = ()
) -> Audit:
    """Like `audit_command` on a small learner, but without starting a process for each training."""

    def launch(plan: Plan, workspace: Workspace, cleanup: contextlib.ExitStack) -> Process:
        workspace.assign(ledger.Assignment(plan.trial, ""))
        os.environ[ledger.FOLDER] = workspace.variables[ledger.FOLDER]
        cleanup.callback(os.environ.pop, ledger.FOLDER)
        settings = small_learners.read_settings(["", *arguments, "--seed", str(plan.seed)])
        make_env = decoy_maker(settings.interface, layout_of(space))
        rollouts = small_learners.rollouts_of(settings, make_env)
        return Process(lambda seconds: None if list(itertools.islice(rollouts, 3)) else Exit())

    engine = Engine(Trainer(launch, None, workers=1), seed, steps, skip)
    engine.find_env()
    engine.run([], no_progress)
    return summarise(" ".join(arguments), seed, engine.findings(), skip)


def is_found(bug: Bug, result: Audit) -> bool:
    failed = [check for check in result.checks if check.status == "fail"]
    return [check.name for check in failed] == [bug.check] and bug.cause in failed[0].cause


def _audit(case: tuple[Bug, str, str, int]) -> Audit:
    bug, learner, space, seed = case
    return audit_in_process([*bug.arguments, "--learner", learner], space, seed)


def main(seeds: int = 1, first_seed: int = 1, only: str = "", workers: int | None = None) -> None:
    """`only` is a part of the names of the bugs to plant."""
    bugs = [bug for bug in BUGS if only in bug.name]
    all_seeds = range(first_seed, first_seed + seeds)
    cases = list(itertools.product(bugs, small_learners.LEARNERS, SPACES, all_seeds))
    found = 0
    with ProcessPoolExecutor(workers) as pool:
        for (bug, learner, space, seed), result in zip(cases, pool.map(_audit, cases), strict=True):
            found += is_found(bug, result)
            if not is_found(bug, result):
                print(f"{bug.name}, {bug.interface}, {learner}, {space}, seed {seed}: {result}\n")
    print(f"{found} of {len(cases)} audits failed the right check alone, with the right cause.")


if __name__ == "__main__":
    typer.run(main)
