"""Starting a run that has a checkpoint, or that plays on a cluster."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator

from war_agents.user_code.fingerprint import Fingerprint, fingerprint_of
from war_env import AgentError
from war_env.support.threads import Heartbeat
from war_experiments.long_runs.checkpoints import Checkpoint
from war_experiments.long_runs.cluster import connect
from war_experiments.running.examination import Examination, examine
from war_experiments.running.lineup import Lineup
from war_experiments.running.plan import Plan
from war_experiments.running.runs import Run, Runner


class LongRunner(Runner):
    """Both need the agents' fingerprints: to tell that a later run, or a worker, has the same."""

    def __init__(
        self, workers: int | None, scheduler: str | None, checkpoint: str | os.PathLike[str] | None
    ) -> None:
        super().__init__(workers)
        self._scheduler = scheduler
        self._checkpoint = None if checkpoint is None else Checkpoint(checkpoint)
        self.saved_seed = self._checkpoint.seed if self._checkpoint else None

    @contextlib.contextmanager
    def start(self, command: str, plan: Plan, lineup: Lineup) -> Iterator[Run]:
        with contextlib.ExitStack() as stack:
            if checkpoint := self._checkpoint:
                checkpoint.claim(command, lineup.agents, plan.settings())
                stack.callback(checkpoint.close)
            run = stack.enter_context(super().start(command, plan, lineup))
            jobs = [Examination((index,), plan.rules) for index in range(len(lineup.agents))]
            fingerprints = list(run.workers.map(_fingerprint, jobs))
            if checkpoint:
                checkpoint.check_fingerprints(lineup.agents, fingerprints)
                plan = dataclasses.replace(plan, as_format_1=checkpoint.begun_in == 1)
                run = dataclasses.replace(run, plan=plan, tallies=checkpoint)
            if self._scheduler is not None:
                cluster = stack.enter_context(connect(self._scheduler, lineup, fingerprints))
                # An agent that cannot be loaded here may have what it needs on the workers.
                examined = list(run.examined)
                again = [job for job in jobs if examined[job.sides[0]].failure]
                for job, found in zip(again, cluster.map(examine, again), strict=True):
                    examined[job.sides[0]] = found
                run = dataclasses.replace(run, workers=cluster, examined=examined)
            yield run


def _fingerprint(lineup: Lineup, job: Examination, heartbeat: Heartbeat) -> Fingerprint | None:
    """None for a baseline, and for an agent that cannot be loaded."""
    with contextlib.suppress(AgentError), lineup.seated(job.sides) as (agent,):
        return fingerprint_of(agent, job.rules)
    return None
