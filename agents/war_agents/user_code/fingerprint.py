"""Checking that an agent is the same as in an earlier run, or on another machine.

Digests of its code and of the files that it reads catch most changes. But compiled code can open a
file unseen by Python, and an agent may read environment variables. So copies of the agent also play
a few fixed deals, the *probes*, and their actions are compared.
"""

import contextlib
import copy
import hashlib
import itertools
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from war_agents.baselines import BASELINES, Baseline
from war_agents.user_code.digests import digest_of_parts, has_further_parts
from war_agents.user_code.generators import BorrowedGenerators
from war_agents.user_code.imports import strings_in
from war_agents.user_code.opened_files import MISSING, OpenedFiles
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import Program, digest_of, program_of
from war_agents.user_code.source import python_sources
from war_env import Act, Agent, AgentError, Rules
from war_env.match import play_deals

_DEALS, _MAX_STEPS, _MAX_TRIES = 128, 500, 6


@dataclass(frozen=True)
class Fingerprint:
    sources: str
    """A digest of the user modules that the agent imports or, for an object, the values it uses."""
    has_sources: bool
    """Whether there are any such modules or values."""
    actions: tuple[str, ...]
    """The distinct digests of the probes' actions: one, unless some randomness is unseeded."""
    files: Mapping[str, str]
    """The digests of the files that the agent read, except its own file and those modules."""
    named_files: Mapping[str, str]
    """The digests of other files named in its code, which catch changes that the probes miss."""

    def matches_actions(self, actions: Iterable[str]) -> bool:
        """Whether the probes could have come from one agent."""
        theirs = set(actions)
        return (len(self.actions) > 1 and len(theirs) > 1) or not theirs.isdisjoint(self.actions)

    @property
    def data(self) -> set[str]:
        """The digests of the files that the agent reads, whatever their paths."""
        return set(self.files.values()) - {MISSING}


def fingerprint_of(
    agent: Agent, rules: Rules, generators: BorrowedGenerators
) -> Fingerprint | None:
    """None for a baseline, whose name identifies it."""
    if isinstance(agent, Baseline):
        return None
    first_actions, files_read = _probe(agent, rules, generators)
    actions = {first_actions, _probe(agent, rules, generators)[0]}
    if len(actions) > 1:  # The actions may vary only rarely, so collect more samples.
        actions |= {_probe(agent, rules, generators)[0] for _ in range(2, _MAX_TRIES)}

    program, code, named = program_of(agent), set(), {}
    if program and program.kind != "object":
        helpers = [file.read_bytes() for file in program.helpers().values()]
        code = {program.digest, *map(digest_of, helpers)}
        sources, has_sources = program.helpers_digest(), bool(helpers)
        named = current_digests(agent, _names_in(program, helpers))
    elif isinstance(agent, ProcessAgent):
        sources, has_sources = agent.apply(digest_of_parts), agent.apply(has_further_parts)
    else:
        sources, has_sources = digest_of_parts(agent), has_further_parts(agent)
    files = {name: digest for name, digest in files_read.items() if digest not in code}
    named = {name: digest for name, digest in named.items() if digest not in {*code, MISSING}}
    return Fingerprint(sources, has_sources, tuple(sorted(actions)), files, named)


def current_digests(agent: Agent, names: Iterable[str]) -> dict[str, str]:
    """The digests of these files, as the agent would find them."""
    if isinstance(agent, ProcessAgent):
        return agent.current_digests(names)
    return OpenedFiles().current_digests(names)


def _names_in(program: Program, helpers: list[bytes]) -> list[str]:
    """Each string in the code, as a path relative to the working folder and to the program."""
    own = [] if program.kind == "model" else python_sources(program.content, program.place)
    strings = [text for text in strings_in([*own, *helpers]) if text.isprintable()]
    if program.folder or program.kind == "module":
        return strings
    beside = (os.path.join(os.path.dirname(program.place), text) for text in strings)
    here = Path.cwd()
    return strings + [
        os.path.relpath(path) if Path(path).is_relative_to(here) else path for path in beside
    ]


def _probe(
    agent: Agent, rules: Rules, generators: BorrowedGenerators
) -> tuple[str, dict[str, str]]:
    """Digests of the actions and of the files read. A copy plays, so the agent is unchanged."""
    if isinstance(agent, ProcessAgent):
        with contextlib.suppress(AgentError), contextlib.closing(agent.fresh_copy(seed=0)) as clone:
            return _actions_of(clone, rules), clone.opened_files()
        return "not loaded", {}
    with contextlib.suppress(Exception):  # Not everything can be copied.
        agent = copy.deepcopy(agent)
    opened = OpenedFiles()
    with generators.seeded(0), opened.on_this_thread():
        return _actions_of(agent, rules), opened.digests()


def _actions_of(agent: Agent, rules: Rules) -> str:
    steps, recorded = itertools.count(), _Recorded(agent)

    def heartbeat() -> None:
        if next(steps) >= _MAX_STEPS:
            raise CancelledError

    # If the agent fails, its actions so far count. The duel itself reports the failure.
    with contextlib.suppress(AgentError, CancelledError):
        play_deals(recorded, BASELINES["slot0"], rules, 0, range(_DEALS), 0.5, heartbeat)
    return recorded.actions.hexdigest()[:16]


class _Recorded:
    """An agent whose actions go into a digest."""

    def __init__(self, agent: Agent) -> None:
        self._agent, self.actions = agent, hashlib.sha256()
        self.observation_level, self.step_unit = agent.observation_level, agent.step_unit

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        act = self._agent.start(rules, num_games, rng)

        def recorded_act(*arguments: Any) -> Any:
            actions = act(*arguments)
            self.actions.update(np.asarray(actions, np.int64).tobytes())
            return actions

        return recorded_act
