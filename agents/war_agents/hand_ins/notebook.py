"""Taking a strategy out of a notebook, without the experiments around it."""

import ast
import contextlib
import dis
import json
import re
import textwrap
import types
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from war_env import AgentError

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_FUNCTIONS = (ast.FunctionDef, ast.Lambda)
_ONLY_LOOK = ("print", "display", "help", "plt.", "ax")
_PLAYS_GAMES = {"war_experiments", "simulate", "play_game"}
_TAKE_OR_PUT = ("pop", "popitem", "popleft", "setdefault")
_MAGIC = re.compile(r"^([ \t]*)[%!][A-Za-z%].*$|^[\w.]+\?+$|^(pip|conda) \w.*$", re.MULTILINE)
_SETS = re.compile(r"^\s*(?:(?:def|class) +(\w+)|(\w+)(?:\[.*\])? *[-+*/]?=(?!=))", re.MULTILINE)


@dataclass(frozen=True)
class _Statement:
    cell: int
    text: str
    node: ast.stmt
    reads: frozenset[str]
    binds: frozenset[str]
    globals: frozenset[str]
    """Names that a function in it binds, by `global`."""
    changes: frozenset[str]
    """Names that it alters in place, as in `table[2] = 0` or `table.append(0)`."""
    hands_over: frozenset[str]
    """Names that it gives to a call whose result it drops, as in `shuffle(table)`."""
    passes: frozenset[str] = frozenset()
    """Names that it gives to any call."""
    fault: str = ""
    """Why its cell does not compile. `binds` is then a guess from the text."""


def strategy_source(text: str, wanted: str) -> str:
    """The statements that make `wanted`, as it stands at the notebook's end, and all it needs."""
    statements = list(_statements(text))
    if not any(wanted in own.binds for own in statements):
        functions = {own.node.name for own in statements if isinstance(own.node, ast.FunctionDef)}
        if len(functions) != 1:
            raise AgentError(
                f"the notebook defines no {wanted!r}, and has {len(functions)} functions"
            )
        (wanted,) = functions
    kept = {at for at, own in enumerate(statements) if re.fullmatch(r"from .* import \*", own.text)}
    sets, experiments = _effects(statements)

    # From the end back, so that a name which is set again does not bring its earlier values along.
    waiting = [(wanted, len(statements))]
    asked = set(waiting)
    while waiting:
        name, before = waiting.pop()
        for at in (at for at in reversed(range(before)) if name in sets[at]):
            own = statements[at]
            if own.fault:
                raise AgentError(own.fault)
            if at in experiments:
                raise AgentError(
                    f"the strategy needs {name}, which cell {own.cell} sets in an experiment; "
                    "give it a plain value"
                )
            kept.add(at)
            # A function looks its names up when it is called, and so finds their last values too.
            lazy = any(isinstance(part, _FUNCTIONS) for part in ast.walk(own.node))
            needs = {(read, end) for read in own.reads for end in (at, len(statements))[: 1 + lazy]}
            waiting += needs - asked
            asked |= needs
            if name in own.binds and isinstance(own.node, (*_DEFINITIONS, ast.Assign)):
                break
    return "\n".join(statements[at].text for at in sorted(kept)) + "\n"


def _effects(statements: list[_Statement]) -> tuple[list[set[str]], set[int]]:
    """The names that each statement may set or alter, and the places of those that play games."""
    players, imported, experiments = set(_PLAYS_GAMES), set[str](), set()
    altered_by: dict[str, set[str]] = {}  # By a call of each of the notebook's functions.
    fillers = set[str]()  # The notebook's functions that alter an argument.
    same_as: dict[str, set[str]] = {}  # As after `alias = table`, or `for row in table`.
    sets = []
    for at, own in enumerate(statements):
        shared = _shared(own.node)
        shared = shared.union(*(same_as.get(name, ()) for name in shared))
        same_as |= dict.fromkeys(own.binds, shared)
        direct = set(own.changes | own.passes if own.reads & fillers else own.changes)
        direct = direct.union(*(same_as.get(name, ()) for name in direct))
        altered = direct.union(*(altered_by.get(name, ()) for name in own.reads))
        if isinstance(own.node, _DEFINITIONS):
            is_import = isinstance(own.node, ast.Import | ast.ImportFrom)
            if own.reads & players or (is_import and "war_experiments" in own.text):
                players |= own.binds
            arguments = {part.arg for part in ast.walk(own.node) if isinstance(part, ast.arg)}
            fillers |= own.binds if arguments & direct - {"self"} else set()
            imported |= own.binds if is_import else set()
            altered_by |= dict.fromkeys(own.binds, altered & own.reads | own.globals)
            altered = set()
        elif own.reads & players:
            experiments.add(at)
            # What the strategy itself notes down as it is played does not count.
            altered = direct.union(*(altered_by.get(name, ()) for name in own.reads & players))
        else:
            altered |= own.hands_over
        sets.append((altered - imported) | own.binds)
    return sets, experiments


def _shared(node: ast.stmt) -> set[str]:
    """Names whose value, or a part of it, the statement may give another name."""
    sources = [
        part.iter if isinstance(part, ast.For) else part.value
        for part in ([] if isinstance(node, _DEFINITIONS) else ast.walk(node))
        if isinstance(part, ast.For)
        or (isinstance(part, ast.Assign) and isinstance(part.value, ast.Name | ast.Subscript))
    ]
    return {own.id for source in sources for own in ast.walk(source) if isinstance(own, ast.Name)}


def _statements(text: str) -> Iterator[_Statement]:
    try:
        cells = [own["source"] for own in json.loads(text)["cells"] if own["cell_type"] == "code"]
        sources = ["".join(cell) for cell in cells]
    except (KeyError, RecursionError, TypeError, ValueError):
        raise AgentError("it is damaged, or is not a Jupyter notebook") from None
    for number, source in enumerate(sources, 1):
        code = textwrap.dedent(re.sub(r"^([ \t]*)%time +", r"\1", source, flags=re.MULTILINE))
        if not parsed(code):
            code = _MAGIC.sub(lambda found: f"{found[1] or ''}pass", code)
        try:
            with warnings.catch_warnings(action="ignore"):
                found = [_read(number, code, node) for node in ast.parse(code).body]
        except (SyntaxError, ValueError, RecursionError) as error:
            # A broken cell is a concern only where the strategy would fall back on an older value.
            names, none = frozenset(map("".join, _SETS.findall(code))), frozenset[str]()
            fault = f"SyntaxError in cell {number}: {error}".replace("<unknown>, ", "")
            found = [_Statement(number, "", ast.Pass(), none, names, none, none, none, fault=fault)]
        yield from found


def parsed(source: str) -> ast.Module | None:
    with (
        contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return ast.parse(source)
    return None


def _read(cell: int, code: str, node: ast.stmt) -> _Statement:
    compiled = compile(ast.Module([node], []), "", "exec", dont_inherit=True)
    binds = {own.argval for own in dis.get_instructions(compiled) if own.opname == "STORE_NAME"}
    changed: list[ast.expr] = []
    handed: list[ast.expr] = []
    passed: list[ast.expr] = []
    for part in ast.walk(node):
        if isinstance(part, ast.Subscript | ast.Attribute) and not isinstance(part.ctx, ast.Load):
            changed.append(part)
        elif isinstance(part, ast.Expr) and isinstance(call := part.value, ast.Call):
            changed += [call.func] if isinstance(call.func, ast.Attribute) else []
            handed += [] if ast.unparse(call.func).startswith(_ONLY_LOOK) else call.args
        elif isinstance(part, ast.Call):
            changed += [part.func] if getattr(part.func, "attr", "") in _TAKE_OR_PUT else []
            passed += [*part.args, *(own.value for own in part.keywords)]
    first = min(own.lineno for own in (node, *getattr(node, "decorator_list", ())))
    decorators = "".join(f"{line}\n" for line in code.split("\n")[first - 1 : node.lineno - 1])
    return _Statement(
        cell,
        decorators + (ast.get_source_segment(code, node) or ""),
        node,
        reads=frozenset(_names(compiled, "LOAD_NAME", "LOAD_GLOBAL")),
        binds=frozenset(binds),
        globals=frozenset(_names(compiled, "STORE_GLOBAL")),
        changes=frozenset(re.split(r"\W", ast.unparse(part))[0] for part in changed),
        hands_over=frozenset(own.id for own in handed if isinstance(own, ast.Name)),
        passes=frozenset(own.id for own in passed if isinstance(own, ast.Name)),
    )


def _names(code: types.CodeType, *operations: str) -> Iterator[str]:
    """The global names that some code uses so; a function's own variables are not among them."""
    yield from (own.argval for own in dis.get_instructions(code) if own.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant, *operations)
