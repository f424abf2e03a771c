"""Finding each student, and their strategy, in a folder or a zip."""

import ast
import contextlib
import dataclasses
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePath

from war_agents.hand_ins.archives import Unpacker, is_litter, members
from war_agents.hand_ins.notebook import parsed
from war_agents.hand_ins.source import is_code, source_of
from war_agents.imports import helpers_of
from war_agents.loading import StoredAgent, find_agent
from war_env import AgentError
from war_env._support.checks import InputError

# How Moodle, Blackboard and Canvas name a student's folder or file. The loosest comes last.
_PLATFORMS = (
    re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"),
    re.compile(r"(?P<id>.+_(?P<name>[^_]+))_attempt_[\d-]+(?:_(?P<file>.+)|\.txt)"),
    re.compile(
        r"(?P<name>[^_]+)_(?:LATE_|late_)?(?P<id>\d+)_(?:\d+_(?P<file>.+)|(?:text|link)\.html)"
    ),
)
_THE_TEACHERS = re.compile(
    r"(readme|license|index|requirements)(\.\w+)?|.*\.(csv|xlsx)", re.IGNORECASE
)


def name_in(path: str) -> str | None:
    """The student's name, where a course platform has put it in the path."""
    found = (_platform(part) for part in reversed(PurePath(path).parts[-2:]))
    return next((own["name"] for own in found if own), None)


def stem_of(file: str) -> str:
    return re.sub(r"(\.py)?\.\w+$", "", PurePath(file).name) or file


def holds_hand_ins(path: Path) -> bool:
    """Whether this is a folder or a zip, and not a model. Only its list of files is read."""
    files: list[PurePath]
    if path.is_dir():
        return not (path / "policy.pth").exists()
    try:
        with zipfile.ZipFile(path) as archive:
            files = list(members(archive))
    except Exception:  # No zip, or a damaged one; loading it as a model says so.
        return False
    if not files or any(map(name_in, map(str, files))):
        return bool(files)
    top = PurePath(os.path.commonpath([file.parent for file in files]))
    zipped_again = len(files) == 1 and files[0].suffix.lower() == ".zip"
    return not (zipped_again or {top / "policy.pth", top / "data"} & set(files))


def hand_ins(path: Path, scratch: Path) -> list[tuple[str, StoredAgent]]:
    """Each student's name and agent. The agent of one without a strategy says why, as it loads."""
    unpacker, root = Unpacker(), path
    if not path.is_dir():
        unpacker.unpack(path, root := Path(tempfile.mkdtemp(dir=scratch)))
    found = []
    for name, entries in _students(root):
        label = str(path / entries[0].relative_to(root))
        try:
            file = _choose(_files_of(entries, scratch, unpacker))
            agent = find_agent(file)
            assert isinstance(agent, StoredAgent)
            sent = next(
                (own for own in entries if own.name.endswith(file.name)), entries[0] / file.name
            )
            label = str(path / sent.relative_to(root))
            found.append((name, dataclasses.replace(agent, name=label)))
        except AgentError as error:
            found.append((name, _Missing(label, label, str(error), b"", "none")))
    if not found:
        raise InputError(f"{path} holds no hand-ins")
    return found


class _Missing(StoredAgent):
    """No strategy was found, and `attribute` is the reason."""

    def __reduce__(self) -> tuple[object, ...]:
        return _Missing, (self.name, self.place, self.attribute, self.content, self.digest)

    @property
    def is_model(self) -> bool:
        return False

    def load(self) -> "StoredAgent":
        raise AgentError(f"agent {self.name}: {self.attribute}")


def _platform(name: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(name) for pattern in _PLATFORMS)), None)


def _listed(folder: Path) -> list[Path]:
    return sorted(own for own in folder.iterdir() if not is_litter(own.name))


def _entries(root: Path) -> list[Path]:
    """What is in it, but for the teacher's files. A folder that is a download gives its own."""
    found = []
    for own in _listed(root):
        if own.is_dir() and not _platform(own.name):
            inner = _entries(own) if not own.is_symlink() else []
            found += inner if inner and all(_platform(one.name) for one in inner) else [own]
        elif _platform(own.name) or not _THE_TEACHERS.fullmatch(own.name):
            found.append(own)
    return found


def _may_play(file: Path) -> bool:
    return is_code(file.name) or file.suffix.lower() == ".zip"


def _students(root: Path) -> list[tuple[str, list[Path]]]:
    """A student is a folder, a file, or all of those that a platform has named alike."""
    entries = _entries(root)
    work = [own for own in entries if own.is_dir() or _platform(own.name) or _may_play(own)]
    if len(work) == 1 and work[0].is_dir() and not _platform(work[0].name):
        inside = _students(work[0])
        if len(inside) > (work != entries):  # Beside a document, one student is no class.
            return inside
    loose = [own for own in entries if own.is_file() and own.suffix == ".py"]
    helpers = {own for file in loose for own in helpers_of(file.read_bytes(), file, root).values()}
    students: dict[object, tuple[str, list[Path]]] = {}
    for entry in entries:
        if entry in helpers and not _defines_strategy(entry):
            continue
        named = _platform(entry.name)
        name = named["name"] if named else entry.name if entry.is_dir() else stem_of(entry.name)
        students.setdefault((name, named["id"]) if named else entry, (name, []))[1].append(entry)
    return list(students.values())


def _files_of(entries: list[Path], scratch: Path, unpacker: Unpacker) -> list[Path]:
    """One student's files, under the names that the student gave them, and with zips unpacked."""
    files: list[Path] = []
    own_folder = Path(tempfile.mkdtemp(dir=scratch))
    for entry in entries:
        if entry.is_dir():
            files += _walk(entry)
        elif (named := _platform(entry.name)) and named["file"]:
            taken = (own_folder / named["file"]).exists()
            folder = Path(tempfile.mkdtemp(dir=own_folder)) if taken else own_folder
            files.append(Path(shutil.copyfile(entry, folder / named["file"])))
        else:
            files.append(entry)
    for place, file in enumerate([own for own in files if own.suffix.lower() == ".zip"]):
        if holds_hand_ins(file):
            try:
                unpacker.unpack(file, inner := own_folder / str(place))
            except InputError as error:
                raise AgentError(str(error)) from None
            files = [own for own in files if own != file] + list(_walk(inner))
    return files


def _walk(folder: Path) -> Iterator[Path]:
    for own in _listed(folder):
        if not own.is_symlink():
            yield from _walk(own) if own.is_dir() else [own]


def _choose(files: list[Path]) -> Path:
    """Where two files could be meant, the student is told so: a guess might score the wrong one."""
    code = [file for file in files if is_code(file.name)]
    models = [file for file in files if file.suffix.lower() == ".zip"]
    for group in (filter(_defines_strategy, code), models, filter(_has_one_function, code), code):
        different = list({file.read_bytes(): file for file in group}.values())
        if len(different) == 1:
            return different[0]
        if different:
            raise AgentError(f"it is not clear which file holds the strategy: {_names(different)}")
    raise AgentError(f"there is no .py or .ipynb file{f', only {_names(files)}' if files else ''}")


def _names(files: list[Path]) -> str:
    return ", ".join(file.name for file in files[:4]) + ", ..." * (len(files) > 4)


def _defines_strategy(file: Path) -> bool:
    """By its text, so that a strategy with a typo still counts, and gets its own error."""
    text = file.read_bytes().replace(b"\0", b"").decode("latin-1")
    return bool(
        re.search(
            r"""(^|\\n|["\r\xbf\xfe\xff])(def +|class +)strategy\b|(^|\\n|")strategy *=""",
            text,
            re.MULTILINE,
        )
    )


def _has_one_function(file: Path) -> bool:
    with contextlib.suppress(AgentError):
        if module := parsed(source_of(file.read_bytes(), file.name)):
            return sum(isinstance(node, ast.FunctionDef) for node in module.body) == 1
    return False
