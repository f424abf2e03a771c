"""A tournament's entries and their names."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from war_agents.baselines import BASELINES
from war_agents.loading import find_agent, process_agent_for
from war_agents.user_code.program import Program, program_of
from war_env import Agent
from war_env.agent import agent_name
from war_experiments.duels.duel import AnyAgent
from war_experiments.tournaments.hand_ins.download import (
    Download,
    HandIn,
    holds_hand_ins,
    read_download,
    read_own_files,
    students_of,
)
from war_experiments.tournaments.hand_ins.plain import stem_of
from war_experiments.tournaments.hand_ins.platforms import Layout


@dataclass(frozen=True)
class OwnFiles:
    """Files that a student is about to hand in. They enter a tournament as one hand-in."""

    paths: tuple[Path, ...]


class Entry(NamedTuple):
    agent: Agent
    label: str
    """The agent's own name, such as its path."""
    name: str
    """The student's name, or else the file's name without its suffix."""
    is_student: bool = False
    student_id: str | None = None
    remarks: tuple[str, ...] = ()


def make_entries(
    agents: Iterable[AnyAgent | OwnFiles] | Mapping[str, AnyAgent],
    layout: Layout | None,
    scratch: Path,
) -> tuple[list[Entry], list[Download]]:
    """The entries, not yet loaded, and their downloads. Labels and names are unique."""
    if isinstance(agents, str) or not isinstance(agents, Iterable):
        raise TypeError(f"agents must be a list of agents or names, not {agents!r}")
    if isinstance(agents, Mapping):
        named = [Entry(find_agent(agent), str(key), str(key)) for key, agent in agents.items()]
        return _with_unique_names(named), []
    entries, downloads = [], []
    for given in agents:
        if isinstance(given, OwnFiles):
            entries.append(_student_entry(*read_own_files(given.paths, scratch)))
        elif is_download(given):
            download, programs = read_download(Path(str(given)), layout, scratch)
            entries += map(_student_entry, download.hand_ins, programs)
            downloads.append(download)
        else:
            entries.append(_agent_entry(find_agent(given)))
    return _with_unique_names(_with_students_names(entries)), downloads


def is_download(given: object) -> bool:
    is_path = isinstance(given, str | os.PathLike) and given not in BASELINES
    return is_path and holds_hand_ins(Path(str(given)))


def _student_entry(hand_in: HandIn, program: Program) -> Entry:
    agent = process_agent_for(program)
    return Entry(agent, program.name, hand_in.name, True, hand_in.student_id, hand_in.remarks)


def _agent_entry(agent: Agent) -> Entry:
    label, program = agent_name(agent), program_of(agent)
    is_file = program is not None and program.kind != "module"
    return Entry(agent, label, stem_of(Path(label).name) if is_file else label)


def _with_students_names(entries: list[Entry]) -> list[Entry]:
    """Take students' names from a platform's file names, for files given as by `download/*.py`."""
    files = [Path(entry.label) for entry in entries if not entry.is_student]
    students = students_of([file for file in files if os.path.isfile(file)])
    return [
        entry._replace(name=student.name, is_student=True, student_id=student.id)
        if (student := students.get(Path(entry.label)))
        else entry
        for entry in entries
    ]


def _with_unique_names(entries: list[Entry]) -> list[Entry]:
    name_counts = Counter(entry.name for entry in entries)
    names = []
    for entry in entries:
        is_file_stem = not entry.is_student and entry.name == stem_of(Path(entry.label).name)
        if name_counts[entry.name] > 1 and is_file_stem:
            names.append(Path(entry.label).parent.name or entry.name)  # ann/strategy.py is ann.
        else:
            names.append(entry.name)
    labels = [entry.label for entry in entries]
    return [
        entry._replace(label=label, name=name)
        for entry, label, name in zip(entries, _numbered(labels), _numbered(names), strict=True)
    ]


def _numbered(names: Iterable[str]) -> Iterator[str]:
    seen = Counter[str]()
    for name in names:
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} #{seen[name]}"
