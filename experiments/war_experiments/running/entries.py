"""Who is in a tournament, and what each is called."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from war_agents.baselines import BASELINES
from war_agents.hand_ins.students import hand_ins, holds_hand_ins, name_in, stem_of
from war_agents.loading import StoredAgent, find_agent
from war_env import Agent
from war_env.agent import agent_name
from war_experiments.duels import AnyAgent


class Entry(NamedTuple):
    agent: Agent
    label: str
    """The agent's own name, such as its path."""
    name: str
    """The student's, where the path tells it."""
    handed_in: bool = False


def enter(agents: Iterable[AnyAgent] | Mapping[str, AnyAgent], scratch: Path) -> list[Entry]:
    """The agents, not yet loaded. No two share a label or a name. Zips unpack into `scratch`."""
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise TypeError(f"agents must be a list of agents or names, not {agents!r}")
    if isinstance(agents, Mapping):
        entries = [Entry(find_agent(own), str(key), str(key)) for key, own in agents.items()]
    else:
        entries = [entry for own in agents for entry in _entries(own, scratch)]
    stems = Counter(entry.name for entry in entries)
    names = (
        # Many a `strategy.py`, each in a folder of its own.
        Path(entry.label).parent.name or entry.name
        if stems[entry.name] > 1 and entry.name == stem_of(entry.label) and not entry.handed_in
        else entry.name
        for entry in entries
    )
    numbered = zip(
        entries, _numbered(entry.label for entry in entries), _numbered(names), strict=True
    )
    return [entry._replace(label=label, name=name) for entry, label, name in numbered]


def _entries(given: AnyAgent, scratch: Path) -> list[Entry]:
    if (
        isinstance(given, str | os.PathLike)
        and given not in BASELINES
        and holds_hand_ins(Path(given))
    ):
        return [
            Entry(agent, agent.name, name, True) for name, agent in hand_ins(Path(given), scratch)
        ]
    label = agent_name(agent := find_agent(given))
    if not isinstance(agent, StoredAgent) or agent.content is None:
        return [Entry(agent, label, label)]
    student = name_in(label)
    return [Entry(agent, label, student or stem_of(label), bool(student))]


def _numbered(names: Iterable[str]) -> Iterable[str]:
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"
