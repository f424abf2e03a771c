"""Taking a strategy out of a notebook, without the experiments around it."""

import ast
import dis
import json
import re
import types
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from war_env import AgentError

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_PLAYS_GAMES = {"war_experiments", "simulate", "play_game"}
_MAGIC = re.compile(r"^([ \t]*)[%!][A-Za-z%].*$|^[\w.]+\?+$", re.MULTILINE)


@dataclass(frozen=True)
class _Statement:
    cell: int
    text: str
    node: ast.stmt
    reads: frozenset[str]
    binds: frozenset[str]
    changes: frozenset[str]
    """Names that it alters in place, as in `table[2] = 0` or `table.append(0)`."""


def strategy_source(text: str, wanted: str) -> str:
    """The statements that make `wanted`, as it stands at the notebook's end, and all it needs."""
    statements = list(_statements(text, wanted))
    if not any(wanted in own.binds for own in statements):
        functions = {own.node.name for own in statements if isinstance(own.node, ast.FunctionDef)}
        if len(functions) != 1:
            raise AgentError(
                f"the notebook defines no {wanted!r}, and has {len(functions)} functions"
            )
        (wanted,) = functions
    imports = [own for own in statements if isinstance(own.node, ast.Import | ast.ImportFrom)]
    imported = {name for own in imports for name in own.binds}
    players = {
        n for own in imports if "war_experiments" in own.text for n in own.binds
    } | _PLAYS_GAMES
    for own in statements:  # A function that plays games is an experiment's tool.
        players |= (
            own.binds if isinstance(own.node, ast.FunctionDef) and own.reads & players else set()
        )

    # From the end back, so that a name which is set again does not bring its earlier values along.
    kept: set[int] = {at for at, own in enumerate(statements) if own in imports and "*" in own.text}
    waiting = [(wanted, len(statements))]
    asked = set(waiting)
    while waiting:
        name, before = waiting.pop()
        for at in reversed(range(before)):
            own = statements[at]
            if name not in own.binds and (name not in own.changes or name in imported):
                continue
            if not isinstance(own.node, _DEFINITIONS) and own.reads & players:
                raise AgentError(
                    f"the strategy needs {name}, which cell {own.cell} sets in an experiment; "
                    "give it a plain value"
                )
            kept.add(at)
            # A function looks its names up when it is called, and so finds their last values too.
            lazy = any(
                isinstance(part, ast.FunctionDef | ast.Lambda) for part in ast.walk(own.node)
            )
            needs = {(read, end) for read in own.reads for end in (at, len(statements))[: 1 + lazy]}
            waiting += needs - asked
            asked |= needs
            if name in own.binds and isinstance(
                own.node, (*_DEFINITIONS, ast.Assign, ast.AnnAssign)
            ):
                break
    return "\n".join(statements[at].text for at in sorted(kept)) + "\n"


def _statements(text: str, wanted: str) -> Iterator[_Statement]:
    try:
        cells = [own["source"] for own in json.loads(text)["cells"] if own["cell_type"] == "code"]
        sources = ["".join(cell) for cell in cells]
    except (KeyError, RecursionError, TypeError, ValueError):
        raise AgentError("it is damaged, or is not a Jupyter notebook") from None
    for number, source in enumerate(sources, 1):
        code = _MAGIC.sub(lambda found: f"{found[1] or ''}pass", source)
        try:
            with warnings.catch_warnings(action="ignore"):
                found = [_read(number, code, node) for node in ast.parse(code).body]
        except (SyntaxError, ValueError, RecursionError) as error:
            # Another cell is no concern, but a broken strategy must not fall back on an older one.
            if re.search(rf"^(def +|class +)?{wanted}\b", code, re.MULTILINE):
                raise AgentError(
                    f"SyntaxError in cell {number}: {error}".replace("<unknown>, ", "")
                ) from None
        else:
            yield from found


def _read(cell: int, code: str, node: ast.stmt) -> _Statement:
    compiled = compile(ast.Module([node], []), "", "exec", dont_inherit=True)
    binds = {own.argval for own in dis.get_instructions(compiled) if own.opname == "STORE_NAME"}
    changed: list[ast.expr] = []
    for part in () if isinstance(node, _DEFINITIONS) else ast.walk(node):
        if isinstance(part, ast.Subscript | ast.Attribute) and not isinstance(part.ctx, ast.Load):
            changed.append(part)
        elif (
            isinstance(part, ast.Expr)
            and isinstance(part.value, ast.Call)
            and isinstance(part.value.func, ast.Attribute)
        ):
            changed.append(part.value.func)
    changes = {re.split(r"\W", ast.unparse(part))[0] for part in changed}
    first = min(own.lineno for own in (node, *getattr(node, "decorator_list", ())))
    decorators = "".join(f"{line}\n" for line in code.split("\n")[first - 1 : node.lineno - 1])
    text = decorators + (ast.get_source_segment(code, node) or "")
    return _Statement(
        cell, text, node, frozenset(_reads(compiled)), frozenset(binds), frozenset(changes)
    )


def _reads(code: types.CodeType) -> Iterator[str]:
    """The global names that some code looks up; a function's own variables are not among them."""
    yield from (
        own.argval
        for own in dis.get_instructions(code)
        if own.opname in ("LOAD_NAME", "LOAD_GLOBAL")
    )
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _reads(constant)
