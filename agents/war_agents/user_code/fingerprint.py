"""Telling whether an agent still plays as it did: in an earlier run, or on another machine.

Its code and the files that it reads tell most of it. But a library's compiled code can open a file
without Python seeing it, and an agent may read the environment. So copies of the agent also play a
few fixed deals, the *probes*, and their actions are compared.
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

_DEALS, _MOST_STEPS, _MOST_TRIES = 128, 500, 6


@dataclass(frozen=True)
class Fingerprint:
    sources: str
    """A digest of the user's modules that it imports or, for an object, of the values it uses."""
    has_sources: bool
    """Whether there are any such modules or values."""
    actions: tuple[str, ...]
    """The digests of its actions: one, unless it has chance that no seed controls."""
    files: Mapping[str, str]
    """The digests of the files that it read, but for its own file and those modules."""
    named_files: Mapping[str, str]
    """The digests of the other files that its code names. They count where the probes cannot."""

    def plays_like(self, actions: Iterable[str]) -> bool:
        """Whether the probes could have come from one agent."""
        theirs = set(actions)
        return (len(self.actions) > 1 and len(theirs) > 1) or not theirs.isdisjoint(self.actions)

    @property
    def data(self) -> set[str]:
        """The digests of what it reads, wherever that lies."""
        return set(self.files.values()) - {MISSING}


def fingerprint_of(
    agent: Agent, rules: Rules, generators: BorrowedGenerators
) -> Fingerprint | None:
    """None for a baseline, which its name tells."""
    if isinstance(agent, Baseline):
        return None
    first_actions, files_read = _probe(agent, rules, generators)
    actions = {first_actions, _probe(agent, rules, generators)[0]}
    if len(actions) > 1:  # It may vary only now and then. More tries show that.
        actions |= {_probe(agent, rules, generators)[0] for _ in range(2, _MOST_TRIES)}

    program, code, named = program_of(agent), set(), {}
    if program and program.kind != "object":
        helpers = [file.read_bytes() for file in program.helpers().values()]
        code = {program.digest, *map(digest_of, helpers)}
        sources, has_sources = program.helpers_digest(), bool(helpers)
        named = digests_now(agent, _names_in(program, helpers))
    elif isinstance(agent, ProcessAgent):
        sources, has_sources = agent.apply(digest_of_parts), agent.apply(has_further_parts)
    else:
        sources, has_sources = digest_of_parts(agent), has_further_parts(agent)
    files = {name: digest for name, digest in files_read.items() if digest not in code}
    named = {name: digest for name, digest in named.items() if digest not in {*code, MISSING}}
    return Fingerprint(sources, has_sources, tuple(sorted(actions)), files, named)


def digests_now(agent: Agent, names: Iterable[str]) -> dict[str, str]:
    """The digests of these files, as the agent would find them."""
    if isinstance(agent, ProcessAgent):
        return agent.digests_now(names)
    return OpenedFiles().digests_now(names)


def _names_in(program: Program, helpers: list[bytes]) -> list[str]:
    """Each string in its code, as a path from the working folder, and as one from its file."""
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
    """A digest of a copy's actions, and those of the files that it read. It leaves no trace."""
    if isinstance(agent, ProcessAgent):
        with contextlib.suppress(AgentError), contextlib.closing(agent.afresh(seed=0)) as twin:
            return _actions_of(twin, rules), twin.opened_files()
        return "not loaded", {}
    with contextlib.suppress(Exception):  # Not everything can be copied.
        agent = copy.deepcopy(agent)
    opened = OpenedFiles()
    with generators.seeded(0), opened.on_this_thread():
        return _actions_of(agent, rules), opened.digests()


def _actions_of(agent: Agent, rules: Rules) -> str:
    steps, recorded = itertools.count(), _Recorded(agent)

    def heartbeat() -> None:
        if next(steps) >= _MOST_STEPS:
            raise CancelledError

    # An agent that fails is known by its actions so far. The duel itself reports the failure.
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
