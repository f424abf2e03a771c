"""Which of a student's files holds the strategy."""

import ast
from collections.abc import Sequence
from pathlib import Path

from war_agents.user_code.imports import helpers_of, parsed
from war_agents.user_code.source import (
    defines_strategy,
    is_code,
    is_notebook,
    python_sources,
    without_magics,
    writes_strategy,
)
from war_env import AgentError
from war_experiments.tournaments.hand_ins.unpacking import Unpacked, brief_list
from war_experiments.tournaments.hand_ins.uses import Mentions


def choose(unpacked: Unpacked) -> Path:
    """The file to score, from the last attempt that has a program. Never guesses between two.

    Raises:
        AgentError: There is no program, or two different files could be meant.
    """
    files = sorted(unpacked.origins)
    sources = {
        file: python_sources(file.read_bytes(), file.name) for file in files if is_code(file.name)
    }
    mentions = {file: Mentions.of(sources[file]) for file in sources}
    helpers = {
        file
        for file in sources
        for other, by_other in mentions.items()
        if other != file and (file.stem in by_other.modules or file.name in by_other.names)
    }
    attempts = {submitted.attempt for submitted in unpacked.origins.values()}
    for attempt in sorted(attempts, reverse=True):
        in_attempt = [file for file in files if unpacked.origins[file].attempt == attempt]
        code = [file for file in in_attempt if file in sources]
        no_helpers = [file for file in code if file not in helpers]
        candidates = (
            [file for file in code if defines_strategy(file.read_bytes(), file.name)]
            or [file for file in code if writes_strategy(file.read_bytes())]
            or [file for file in in_attempt if file.suffix.lower() == ".zip"]
            or [file.parent for file in in_attempt if file.name == "policy.pth"]
            or [file for file in no_helpers if _count_functions(sources[file]) == 1]
            or no_helpers
        )
        if candidates:
            return _only_candidate(candidates, sources, unpacked)
    if sources:
        return _only_candidate(list(sources), sources, unpacked)
    if lost := unpacked.remarks():
        raise AgentError("; ".join(lost))
    others = f", only {brief_list([file.name for file in files])}" if files else ""
    raise AgentError(f"there is no .py or .ipynb file{others}")


def _only_candidate(
    candidates: Sequence[Path], sources: dict[Path, list[str]], unpacked: Unpacked
) -> Path:
    """Copies count as one file. So do a notebook and its export, and the notebook is chosen."""
    if len(candidates) == 1:
        return candidates[0]
    notebooks_last = sorted(
        candidates, key=lambda file: file in sources and is_notebook(file.read_bytes(), file.name)
    )
    different = list({_program_key(file, sources): file for file in notebooks_last}.values())
    if len(different) > 1:
        names = brief_list(sorted(map(unpacked.name_of, different)))
        raise AgentError(f"it is not clear which file holds the strategy: {names}")
    return different[0]


def _program_key(file: Path, sources: dict[Path, list[str]]) -> object:
    """A key that is equal for files with the same statements, helpers and data."""
    if file.is_dir():
        return (file / "policy.pth").read_bytes()
    cells = [without_magics(source) for source in sources.get(file, ())]
    statements = [node for cell in cells for node in parsed(cell).body]
    code = tuple(ast.dump(node) for node in statements if not _is_only_for_jupyter(node))
    # A cell with a syntax error has no statements, so compare its text.
    broken = tuple(filter(_is_broken, cells))
    helpers = helpers_of(cells, file, file.parent).values()
    others = (path for path in file.parent.rglob("*") if path.is_file() and path not in sources)
    data = [path for path in others if any(path.name in cell for cell in cells)]
    used = frozenset(path.read_bytes() for path in (*helpers, *data))
    return code or file.read_bytes(), broken, used


def _is_broken(source: str) -> bool:
    lines = [line for line in source.split("\n") if line.strip() and not line.startswith("#")]
    return bool(lines) and not parsed(source).body


def _is_only_for_jupyter(node: ast.stmt) -> bool:
    """An export turns text cells into strings, and may drop magics and shell lines."""
    if not isinstance(node, ast.Expr):
        return False
    calls = ("get_ipython().run_line_magic(", "get_ipython().system(")
    return isinstance(node.value, ast.Constant) or ast.unparse(node).startswith(calls)


def _count_functions(sources: list[str]) -> int:
    statements = [node for source in sources for node in parsed(source).body]
    return sum(isinstance(node, ast.FunctionDef) for node in statements)
