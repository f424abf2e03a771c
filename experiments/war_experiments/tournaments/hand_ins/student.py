"""A student and their submitted files."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from war_experiments.tournaments.hand_ins.listing import File


@dataclass(frozen=True)
class SubmittedFile:
    file: File
    name: PurePosixPath
    """The file's path in the student's own folder."""
    entry: PurePosixPath
    """The download's file or folder that is named after the student and contains this file."""
    attempt: str = ""
    """Sorts from the first attempt to the last."""


@dataclass
class Student:
    name: str
    id: str | None
    entry: PurePosixPath
    """The first file or folder of the download that is named after the student."""
    files: list[SubmittedFile] = field(default_factory=list)
    shared: list[SubmittedFile] = field(default_factory=list)
    """Other files that the student's code may use, such as the teacher's `helper.py`."""

    @property
    def attempts(self) -> int:
        return len({submitted.attempt for submitted in self.files}) or 1
