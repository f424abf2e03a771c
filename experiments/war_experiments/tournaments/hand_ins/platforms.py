"""How course platforms name a student's file or folder. docs/hand-ins.md gives the sources."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

Layout: TypeAlias = Literal["moodle", "canvas", "blackboard", "brightspace", "gradescope", "plain"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)

_CANVAS_FILE = r"_(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"

# Each pattern is for one part of a path. Its groups are the fields of `ParsedName`.
_PATTERNS: dict[Layout, tuple[str, ...]] = {
    # Ann Lee_4711_assignsubmission_file/, with or without _strategy.py in place of the slash.
    "moodle": (r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)",),
    # anon_qR7xZ_501_a.py and leeann_LATE_102_9003_a.py. A group's name may end in a small number.
    "canvas": (
        r"(?:LATE_)?(?P<name>anon_(?P<id>[A-Za-z0-9]+))" + _CANVAS_FILE,
        r"(?P<name>.+?(?:_\d\d?)?)_(?:LATE_|late_)?(?P<id>\d+)" + _CANVAS_FILE,
    ),
    # War_alee_attempt_2026-01-02-10-11-12_a.py, in any language. The .txt is its receipt.
    "blackboard": (
        r"(?P<id>.+_[^_]+)_(?:attempt|[^\W\d_]+(?=_[\d-]{19}))_(?P<attempt>\d{4}(?:-\d\d){2,5})"
        r"(?:_(?P<file>.+)|\.txt)",
    ),
    # 12345-67890 - Ann Lee - Sep 5, 2025 1159 PM/, or with " - a.py" in place of the slash. A
    # username may come before the name, and the space after the name may be missing.
    "brightspace": (
        r"(?P<id>\d+)-\d+ - (?:\S*\d\S* - )?(?P<name>.+?) ?- "
        r"(?P<attempt>(?:(?!- ).)*(?<!\w)\d{4}(?!\d)(?:(?! - ).)*)(?: - (?P<file>.+))?",
    ),
    # submission_111/, with the names in submission_metadata.yml.
    "gradescope": (r"(?P<name>submission_(?P<id>\d+))",),
}


@dataclass(frozen=True)
class ParsedName:
    """The fields in a platform's name for a file or a folder. Missing fields are empty."""

    name: str = ""
    id: str = ""
    """On Blackboard, the assignment's title and then the username."""
    attempt: str = ""
    """The time of the attempt."""
    upload: str = ""
    """Canvas's number for the file."""
    file: str = ""
    """The student's own name for the file."""


def parse_name(layout: Layout, part: str) -> ParsedName | None:
    """Parse one part of a path; None if this platform did not name it."""
    for pattern in _PATTERNS.get(layout, ()):
        if found := re.fullmatch(pattern, part):
            return ParsedName(**found.groupdict(default=""))
    return None


def title_of(layout: Layout) -> str:
    return "Plain files and folders" if layout == "plain" else layout.title()
