"""What import-linter cannot see: imports inside functions, and private attributes."""

import ast
from pathlib import Path

import pytest

import war_agents
import war_env
import war_experiments
from helpers import ROOT, run_python

A_PLAIN_DUEL = """
import sys
from war_experiments import duel
duel("slot0", lambda view: 0, games=2)
duel(sys.argv[1], games=2)
print(*sys.modules)
"""


def test_a_plain_duel_imports_nothing_of_long_runs_audits_models_or_the_classroom(tmp_path):
    (agent := tmp_path / "mine.py").write_text("strategy = lambda view: 0")
    parts = {
        part for name in run_python("-c", A_PLAIN_DUEL, agent).split() for part in name.split(".")
    }
    assert "duels" in parts
    ours = {"long_runs", "audits", "sb3", "teaching", "tournaments", "notebook_shell"}
    assert not parts & {*ours, "IPython", "distributed", "matplotlib", "torch"}


def private_attributes(package):
    """Those that a package sets or defines, and those that it uses on anything but `self`."""
    defined, used = set(), set()
    for file in Path(package.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                defined.add(node.name)
            elif isinstance(node, ast.Attribute):
                (defined if ast.unparse(node.value) == "self" else used).add(node.attr)
    return ({name for name in names if name[0] == "_" != name[1]} for names in (defined, used))


def test_no_package_uses_a_private_attribute_of_another():
    below = set()
    for package in (war_env, war_agents, war_experiments):
        defined, used = private_attributes(package)
        assert (used - defined) & below == set(), package.__name__
        below |= defined


@pytest.mark.slow
def test_the_tests_can_be_collected_without_the_signals_that_windows_lacks():
    code = (
        "import signal, pytest\n"
        "del signal.SIGKILL, signal.SIGHUP, signal.SIGSTOP\n"
        f"raise SystemExit(pytest.main(['--collect-only', '-q', {str(ROOT / 'tests')!r}]))"
    )
    assert " tests collected" in run_python("-c", code)
