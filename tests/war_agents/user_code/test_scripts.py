"""A .py file runs as Python would run it, and errors point to the user's own line."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from download import plays
from war_agents import make_agent
from war_env import AgentError
from war_experiments import duel

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def score(agent):
    return duel(agent, "slot0", "ordered", 200, 1).score


ENCODINGS = [
    ("gbk", "表"),
    ("big5", "表"),
    ("shift_jis", "表"),
    ("cp1250", "ř"),
    ("cp1251", "ж"),
    ("cp1252", "é"),
]


@pytest.mark.parametrize(("encoding", "letter"), [*ENCODINGS, ("utf-8", "🎉"), ("utf-8-sig", "ß")])
def test_a_file_that_python_can_read_is_read_as_python_reads_it(encoding, letter):
    heading = "" if encoding.startswith("utf") else f"# -*- coding: {encoding} -*-\n"
    text = heading + plays(f"2 if ord('{letter}') == {ord(letter)} else 0")
    Path("a.py").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert score("a.py") == score("slot2")


@pytest.mark.parametrize(("encoding", "letter"), [*ENCODINGS, ("utf-16", "a")])
def test_a_file_that_python_refuses_is_refused_with_how_to_save_it(encoding, letter):
    Path("a.py").write_bytes(plays(f"len('{letter}')").encode(encoding))
    assert subprocess.run([sys.executable, "a.py"], capture_output=True).returncode == 1
    with pytest.raises(AgentError, match="Python cannot read it; save it as plain text, in UTF-8"):
        score("a.py")


@pytest.mark.parametrize(
    ("code", "error", "line"),
    [
        ("\ndef strategy():\n    return 1", "takes 0 positional arguments", 2),
        ("import random\n" + plays("random.choice(view.laid)"), "TypeError", 3),
        ("import numpy as np\n" + plays("np.random.choice([])"), "ValueError", 3),
        ("def strategy(view):\n    view.laid = 1", "FrozenInstanceError", 2),
        ("import json\njson.loads('{')", "JSONDecodeError", 2),
        ("x = 1\neval('1 +')", "SyntaxError", 2),
        ("def strategy(view):\nreturn 1", "IndentationError", 2),
        ("class strategy:\n    def __init__(self, slot): ...", "missing 1 required", 2),
        ("def strategy(view):\n    raise KeyboardInterrupt", "raised KeyboardInterrupt", 2),
    ],
)
def test_an_error_points_to_the_users_own_line(code, error, line):
    Path("a.py").write_text(code)
    with pytest.raises(AgentError, match=rf"^agent a.py.* \(a.py, line {line}\)$") as caught:
        score("a.py")
    assert error in str(caught.value)
    assert caught.value.line == code.split("\n")[line - 1].strip()


def test_an_error_in_a_helper_quotes_the_helpers_line():
    Path("kit.py").write_text("def pick():\n    return [][1]")
    Path("a.py").write_text("import kit\n" + plays("kit.pick()"))
    with pytest.raises(
        AgentError, match=r"\(kit.py, line 2, called from a.py, line 3\)$"
    ) as caught:
        score("a.py")
    assert caught.value.line == "return [][1]"


@pytest.mark.parametrize(
    "code",
    [
        "import argparse\nparser = argparse.ArgumentParser()\n"
        "parser.add_argument('--slot', default=2)\nSLOT = parser.parse_args().slot",
        "import pickle\nclass Table: slot = 2\nSLOT = pickle.loads(b'c__main__\\nTable\\n.').slot",
        "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()\nSLOT = 2",
        "SLOT = 2\nif __name__ == '__main__':\n    SLOT = 0",
        "from war_experiments import duel\nSLOT = duel(lambda view: 0, games=2).games",
    ],
    ids=["its arguments", "its pickles", "a plot", "a main block", "a duel"],
)
def test_a_script_runs_as_it_does_under_plain_python(code):
    Path("a.py").write_text(f"{code}\n{plays('SLOT')}")
    assert score("a.py") == score("slot2")


def test_a_helper_can_be_imported_in_play_and_leaves_no_bytecode():
    Path("kit.py").write_text("SLOT = 2")
    Path("a.py").write_text("def strategy(view):\n    import kit\n    return kit.SLOT")
    assert score("a.py") == score("slot2")
    assert sorted(path.name for path in Path().iterdir()) == ["a.py", "kit.py"]


def test_a_users_own_file_prints_to_stderr_and_may_close_its_files(capfd):
    Path("a.py").write_text(
        "print('hello')\nlog = open('log', 'w')\nlog.write('kept')\n" + plays(0)
    )
    score("a.py")
    assert (capfd.readouterr(), Path("log").read_text()) == (("", f"hello{os.linesep}"), "kept")


def test_a_file_from_torch_or_another_library_is_refused_with_instructions():
    with zipfile.ZipFile("net.pt", "w") as archive:
        archive.writestr("net/data.pkl", b"")
    Path("table.pkl").touch()
    for name in ("net.pt", "table.pkl"):
        with pytest.raises(ValueError, match=r"write a \.py file that loads it"):
            make_agent(name)
