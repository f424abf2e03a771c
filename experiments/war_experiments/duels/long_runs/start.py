"""Starting a run that has a checkpoint, or that plays on a cluster."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from war_agents.user_code.digests import identity
from war_agents.user_code.fingerprint import digests_now, fingerprint_of
from war_env import AgentError
from war_env.support.threads import Heartbeat
from war_experiments.duels.examination import Examination, examine
from war_experiments.duels.lineup import Lineup
from war_experiments.duels.long_runs.agent_changes import Present
from war_experiments.duels.long_runs.checkpoints import Checkpoint
from war_experiments.duels.long_runs.cluster import connect
from war_experiments.duels.plan import Plan
from war_experiments.duels.run import Run, Runner


@dataclass(frozen=True)
class _Identification(Examination):
    """The job of taking one agent's fingerprint."""

    identity: str
    known_files: Sequence[str]


class LongRunner(Runner):
    """Both need the agents' fingerprints: to tell that a later run, or a worker, has the same."""

    def __init__(
        self, workers: int | None, scheduler: str | None, checkpoint: str | os.PathLike[str] | None
    ) -> None:
        super().__init__(workers)
        self._scheduler = scheduler
        self._checkpoint = None if checkpoint is None else Checkpoint(checkpoint)
        self.saved_seed = self._checkpoint.seed if self._checkpoint else None

    def check_settings(self, command: str, plan: Plan) -> None:
        if self._checkpoint:
            self._checkpoint.check_settings(command, plan.settings())

    @contextlib.contextmanager
    def start(self, command: str, plan: Plan, lineup: Lineup) -> Iterator[Run]:
        self.check_settings(command, plan)
        jobs = self._identifications(command, plan, lineup)
        with contextlib.ExitStack() as stack:
            run = stack.enter_context(super().start(command, plan, lineup))
            present = list(run.workers.map(_identify, jobs))
            if self._scheduler is not None:
                fingerprints = [agent.fingerprint for agent in present]
                cluster = stack.enter_context(connect(self._scheduler, lineup, fingerprints))
                # An agent that cannot be loaded here may have what it needs on the workers.
                examined = list(run.examined)
                for index in [index for index, found in enumerate(examined) if found.failure]:
                    (examined[index],) = cluster.map(examine, [jobs[index]])
                    (present[index],) = cluster.map(_identify, [jobs[index]])
                run = dataclasses.replace(run, workers=cluster, examined=examined)
            if checkpoint := self._checkpoint:
                checkpoint.take_over(command, plan.settings(), lineup.names, present)
                stack.callback(checkpoint.close)
                plan = dataclasses.replace(plan, as_format_1=checkpoint.begun_in == 1)
                run = dataclasses.replace(run, plan=plan, tallies=checkpoint, notes_files=True)
            yield run

    def _identifications(self, command: str, plan: Plan, lineup: Lineup) -> list[_Identification]:
        identities = list(map(identity, lineup.agents))
        known_files: dict[int, list[str]] = {}
        if checkpoint := self._checkpoint:
            places = checkpoint.find(command, lineup.names, identities)
            known_files = {index: checkpoint.files_of(place) for index, place in places.items()}
        return [
            _Identification((index,), plan.rules, plan.seed, each, known_files.get(index, ()))
            for index, each in enumerate(identities)
        ]


def _identify(lineup: Lineup, job: _Identification, heartbeat: Heartbeat) -> Present:
    with contextlib.suppress(AgentError), lineup.seated(job.sides, job.seed) as (agent,):
        fingerprint = fingerprint_of(agent, job.rules, lineup.generators)
        return Present(job.identity, fingerprint, digests_now(agent, job.known_files))
    return Present(job.identity, None, {})
