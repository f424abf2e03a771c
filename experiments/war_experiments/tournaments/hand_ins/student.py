"""A student's files, as a layout sorts them."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from war_experiments.tournaments.hand_ins.listing import File


@dataclass(frozen=True)
class Sent:
    """One file of a student's."""

    file: File
    name: PurePosixPath
    """Its path in the student's own folder."""
    entry: PurePosixPath
    """The file or folder of the download that bears the student's name, and holds this."""
    attempt: str = ""
    """Sorts from the first attempt to the last."""


@dataclass
class Student:
    name: str
    id: str | None
    entry: PurePosixPath
    """The first file or folder of the download that bears their name."""
    sent: list[Sent] = field(default_factory=list)
    shared: list[Sent] = field(default_factory=list)
    """Files that lie beside theirs and that they may use, such as the teacher's `helper.py`."""

    @property
    def attempts(self) -> int:
        return len({sent.attempt for sent in self.sent}) or 1
