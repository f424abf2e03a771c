"""The plain layout: each student is a file, or a folder such as a repository."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from war_agents.user_code.source import is_code, python_sources
from war_experiments.output import earlier_results
from war_experiments.tournaments.hand_ins.listing import File, Listing
from war_experiments.tournaments.hand_ins.student import Student, SubmittedFile
from war_experiments.tournaments.hand_ins.uses import Mentions

_NOT_WORK = re.compile(r"(readme|license|index|requirements)(\.\w+)?|.*\.(csv|xlsx)", re.IGNORECASE)
_SHARED_REASON = "used by students' files beside it, so each of those students gets a copy"
_OUR_RESULTS = {"tournament.csv", "leaderboard.html"}
_BESIDE_OUR_RESULTS = {*_OUR_RESULTS, "tournament.png", "standings.csv", "notes"}
_CHECKPOINT = re.compile(rb'\{"format": \d+, "kind": "checkpoint"')
# For a loose file that no code mentions: one student's video must not be copied for all the others.
_MAX_UNMENTIONED_BYTES = 5_000_000


@dataclass(frozen=True)
class _Entry:
    """A file or a folder, with all its files."""

    path: PurePosixPath
    files: list[File]

    @property
    def is_file(self) -> bool:
        return any(file.path == self.path for file in self.files)

    @property
    def name(self) -> str:
        return stem_of(self.path.name) if self.is_file else self.path.name

    @property
    def has_program(self) -> bool:
        names = [file.path.name.lower() for file in self.files]
        return any(is_code(name) or name.endswith((".zip", "policy.pth")) for name in names)

    @property
    def is_our_results(self) -> bool:
        names = {file.path.name for file in self.files}
        return not self.has_program and (
            names >= _OUR_RESULTS or self.path.name == earlier_results.FOLDER
        )

    def is_mentioned_in(self, mentions: Mentions) -> bool:
        if self.has_program and self.name in mentions.modules:
            return True
        # A folder with code is a student's, whose name a classmate's code may well mention.
        return self.path.name in mentions.names and (self.is_file or not self.has_program)

    def as_submitted(self, inside: PurePosixPath) -> list[SubmittedFile]:
        return [
            SubmittedFile(file, file.path.relative_to(inside), self.path) for file in self.files
        ]


def stem_of(file: str) -> str:
    """A file's name without its suffix, or without both of `.py.txt`."""
    return re.sub(r"(\.py|\.ipynb)?\.\w+$", "", PurePosixPath(file).name) or file


def plain_students(
    listing: Listing,
    folder: PurePosixPath,
    taken: Container[PurePosixPath],
    named: Sequence[Student],
) -> list[Student]:
    """The students directly in `folder`, ignoring `taken` paths. Other entries are marked skipped.

    Also adds the folder's shared files to these students and to those that a platform has `named`.
    """
    entries = [entry for entry in _entries(listing, folder) if entry.path not in taken]
    for entry in _earlier_output(entries):
        listing.skipped[entry.path] = "the results of an earlier run"
        entries.remove(entry)
    if not entries:
        return []
    everyones_files = [
        *(student.files for student in named),
        *(entry.as_submitted(inside=folder) for entry in entries),
    ]
    missing = [_missing_from(files) for files in everyones_files]
    used = [entry for entry in entries if any(map(entry.is_mentioned_in, missing))]

    students: dict[tuple[str, bool], Student] = {}
    for entry in entries:
        if entry in used and not any(map(File.has_strategy, entry.files)):
            listing.skipped[entry.path] = _SHARED_REASON
        elif entry.is_file and not entry.has_program and _NOT_WORK.fullmatch(entry.path.name):
            listing.skipped[entry.path] = "a table or a page beside the students' work"
        else:  # ann.py and ann.pdf are one student's.
            student = Student(entry.name, None, entry.path)
            student = students.setdefault((entry.name, entry.is_file), student)
            student.files += entry.as_submitted(inside=folder if entry.is_file else entry.path)

    # A loose script may build a file name at run time, so it also gets data that no code mentions.
    authors = {entry.name for entry in entries if entry.is_file and entry.has_program}
    unmentioned = [
        submitted
        for entry in entries
        if not (entry.has_program or entry.name in authors)
        for submitted in entry.as_submitted(inside=folder)
        if entry.path in listing.skipped or submitted.file.size <= _MAX_UNMENTIONED_BYTES
    ]
    for student in (*named, *students.values()):
        own = _names_of(student.files)
        is_loose = any(s.file.path == s.entry and is_code(s.name.name) for s in student.files)
        for entry in used:
            has_own = (entry.name if entry.has_program else entry.path.name) in own
            if not has_own and (is_loose or entry.path in listing.skipped):
                student.shared += entry.as_submitted(inside=folder)
        if is_loose:
            student.shared += unmentioned
    return list(students.values())


def _missing_from(files: Sequence[SubmittedFile]) -> Mentions:
    """What one student's code imports or names, and is not among their own files."""
    code = (file for file in files if is_code(file.name.name))
    mentions = Mentions.of(
        source
        for submitted in code
        for source in python_sources(submitted.file.head(), submitted.name.name)
    )
    own = _names_of(files)
    return Mentions(mentions.modules - own, mentions.names - own)


def _names_of(files: Iterable[SubmittedFile]) -> set[str]:
    """The names of a student's files, folders and modules."""
    paths = [file.name for file in files]
    modules = {stem_of(path.name) for path in paths if is_code(path.name)}
    return modules.union(*(path.parts for path in paths))


def _earlier_output(entries: Sequence[_Entry]) -> list[_Entry]:
    """The entries that an earlier run wrote: results, a folder of results, or a checkpoint."""
    has_results = {entry.path.name for entry in entries} >= _OUR_RESULTS
    return [
        entry
        for entry in entries
        if entry.is_our_results
        or (has_results and not entry.has_program and entry.path.name in _BESIDE_OUR_RESULTS)
        or (entry.is_file and _CHECKPOINT.match(entry.files[0].head(50)))
    ]


def class_folder(listing: Listing) -> PurePosixPath:
    """The folder that holds the students: a download often wraps them in an outer folder."""
    folder = PurePosixPath()
    while True:
        entries = [entry for entry in _entries(listing, folder) if not entry.is_our_results]
        work = [entry for entry in entries if entry.has_program or not entry.is_file]
        if len(work) != 1 or work[0].is_file:
            return folder
        programs = sum(entry.has_program for entry in _entries(listing, work[0].path))
        # Beside a document, a folder with one program is one student's, and not the class.
        if programs < (1 if len(entries) == 1 else 2):
            return folder
        folder = work[0].path


def _entries(listing: Listing, folder: PurePosixPath) -> list[_Entry]:
    """The files and folders directly in a folder, in order."""
    depth = len(folder.parts)
    files: dict[str, list[File]] = {}
    for path in listing.folders:
        if folder in path.parents:
            files.setdefault(path.parts[depth], [])
    for file in listing.files:
        if folder in file.path.parents:
            files.setdefault(file.path.parts[depth], []).append(file)
    return [_Entry(folder / name, files[name]) for name in sorted(files)]
