"""Starting a run that has a checkpoint, or that plays on a cluster.

Both need the agents' fingerprints, to verify that a later run or a worker has the same agents.
"""

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from war_agents.user_code.digests import identity
from war_agents.user_code.fingerprint import current_digests, fingerprint_of
from war_env import AgentError
from war_env.support.threads import Heartbeat
from war_experiments.duels.chunks import Job, inspect_one
from war_experiments.duels.lineup import Lineup
from war_experiments.duels.long_runs.agent_changes import CurrentAgent
from war_experiments.duels.long_runs.checkpoints import Checkpoint
from war_experiments.duels.long_runs.cluster import check_scheduler, connect
from war_experiments.duels.long_runs.old_formats import as_format_1
from war_experiments.duels.plan import Plan
from war_experiments.duels.run import Run, StartRun, start_local_run


@dataclass(frozen=True)
class _FingerprintJob(Job):
    identity: str
    known_files: Sequence[str]


def prepare_long_run(
    plan: Plan,
    seed: int | None,
    workers: int,
    scheduler: str | None,
    path: str | os.PathLike[str] | None,
) -> tuple[Plan, StartRun]:
    if scheduler is not None:
        check_scheduler(scheduler)
    checkpoint = None if path is None else Checkpoint(path)
    if checkpoint:
        if seed is None and checkpoint.seed is not None:
            plan = dataclasses.replace(plan, seed=checkpoint.seed)
        checkpoint.check_settings(plan)
    return plan, lambda lineup: _start(plan, lineup, workers, scheduler, checkpoint)


@contextlib.contextmanager
def _start(
    plan: Plan, lineup: Lineup, workers: int, scheduler: str | None, checkpoint: Checkpoint | None
) -> Iterator[Run]:
    jobs = _fingerprint_jobs(plan, lineup, checkpoint)
    lineup.tracks_files = True
    with contextlib.ExitStack() as stack:
        run = stack.enter_context(start_local_run(plan, lineup, workers))
        present = list(run.map_jobs(_fingerprint, jobs))
        if scheduler is not None:
            fingerprints = [agent.fingerprint for agent in present]
            run.map_jobs = stack.enter_context(connect(scheduler, lineup, fingerprints)).map
            # An agent that cannot be loaded here may find what it needs on the workers.
            for index, job in enumerate(jobs):
                if run.infos[index].failure:
                    (run.infos[index],) = run.map_jobs(inspect_one, [job])
                    (present[index],) = run.map_jobs(_fingerprint, [job])
        if checkpoint:
            checkpoint.take_over(plan, lineup.names, present)
            stack.callback(checkpoint.close)
            run.tallies = checkpoint
            if checkpoint.begun_in == 1:
                run.plan = as_format_1(plan)
        yield run


def _fingerprint_jobs(
    plan: Plan, lineup: Lineup, checkpoint: Checkpoint | None
) -> list[_FingerprintJob]:
    identities = list(map(identity, lineup.agents))
    known_files: dict[int, list[str]] = {}
    if checkpoint:
        places = checkpoint.find(plan.command, lineup.names, identities)
        known_files = {index: checkpoint.files_of(place) for index, place in places.items()}
    return [
        _FingerprintJob((index,), plan, each, known_files.get(index, ()))
        for index, each in enumerate(identities)
    ]


def _fingerprint(lineup: Lineup, job: _FingerprintJob, heartbeat: Heartbeat) -> CurrentAgent:
    with contextlib.suppress(AgentError), lineup.seated(job.sides, job.plan.seed) as (agent,):
        fingerprint = fingerprint_of(agent, job.plan.rules, lineup.generators)
        return CurrentAgent(job.identity, fingerprint, current_digests(agent, job.known_files))
    return CurrentAgent(job.identity, None, {})
