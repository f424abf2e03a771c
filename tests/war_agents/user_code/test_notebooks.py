"""A notebook runs as Jupyter would run it, and cells that fail are reported."""

import shutil
from pathlib import Path

import pytest

import war_experiments
from download import EXPLODES, notebook, plays
from war_agents import make_agent
from war_env import AgentError
from war_experiments import duel, tournament

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def written(*cells):
    Path("n.ipynb").write_text(notebook(*cells))
    return "n.ipynb"


def score(agent):
    return duel(agent, "slot0", "ordered", 200, 1).score


def standing_of(file, **limits):
    """The file's standing in a tournament, and the slot that its score shows it played."""
    played = tournament([file], "slot0", "ordered", 200, 1, **limits)
    (row,), (standing,) = played.rows(), played.standings
    assert row["passed_over"] == ("; ".join(standing.passed_over) or None)
    scores = [duel(f"slot{slot}", "slot0", "ordered", 200, row["duel_seed"]) for slot in range(4)]
    (slot,) = (slot for slot, same in enumerate(scores) if same.score == row["score"])
    return standing, slot


@pytest.mark.parametrize(
    "cells",
    [
        ["SLOT = 1", plays("SLOT"), "SLOT = 2"],
        ["SLOT = 1", "SLOT += 1", plays("SLOT")],
        ["SLOT = 1\ndef choose():\n    global SLOT\n    SLOT = 2", "choose()", plays("SLOT")],
        ["T = [1]\ndef fill():\n    T[0] = 2", plays("T[0]"), "fill()\nprint(T, 1 / 0)"],
        ["import heapq\nT = [3, 2]\nheapq.heapify(T)", plays("T[0]")],
        [
            "from war_experiments import duel",
            "SLOT = duel('slot0').games",
            "SLOT = 2",
            plays("SLOT"),
        ],
        ["def make(n):\n    return lambda view: n", "strategy = make(2)"],
        [
            "from math import *",
            "slots = []\nslots.append(floor(2.5))",
            "%%time\n" + plays("slots[0]"),
        ],
        ["import functools\n@functools.cache\ndef two():\n    return 2", plays("two()"), "duel?"],
        ["T = [[0]]", "for row in T:\n    row[0] = 2", plays("T[0][0]")],
        ["T = [0]", "same = T\nsame[0] = 2", plays("T[0]")],
        ["T = [0]\ndef fill(table):\n    table[0] = 2", "done = fill(T)", plays("T[0]")],
        ["T = [0, 2]", "first = T.pop(0)", plays("T[0]")],
        [plays(0), " def strategy(view):\n     return 2"],
        ["SLOT = 0", "pip install numpy", "SLOT = 1", "%time SLOT += 1", plays("SLOT")],
        ["N = 4", plays("(6\n        %N)")],
        ["SLOT = 1 +", "SLOT = 2", plays("SLOT")],
        [
            "from war_experiments import duel\nT = [0]",
            plays("T[0]"),
            "T[0] = duel('slot0', games=2).games",
        ],
        [plays(2), "%%script false\n" + plays(0)],
        ["listing = !ls\n" + plays("2 + len(listing)")],
        ["! pip install numpy\n" + plays(2)],
        ["import asyncio\nSLOT = await asyncio.sleep(0, 2)\n" + plays("SLOT")],
        ["SLOT: int = 2\ndef strategy(view: 'View') -> int:\n    return SLOT"],
        ["%%writefile kit.py\nSLOT = 2", "from kit import SLOT", plays("SLOT")],
        [
            "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()",
            plays(2),
        ],
        ["%load_ext autoreload\n%autoreload 2", "display(1)", "len?", plays(2)],
        ["if __name__ == '__main__':\n    SLOT = 2", plays("SLOT")],
    ],
)
def test_a_notebook_gives_its_strategy_as_it_stands_at_the_end(cells):
    with pytest.warns(UserWarning, match=f"plays although cell {len(cells) + 1} raised SystemExit"):
        assert score(written(*cells, EXPLODES)) == score("slot2")


def test_shell_lines_and_installs_are_not_run():
    cells = ["!touch ran", "x = !touch ran", "%sx touch ran", "%%bash\ntouch ran", "%mkdir ran"]
    cells += ["%%script sh\ntouch ran", "%pip install --log ran --no-index nothing"]
    standing, slot = standing_of(written(*cells, plays(2)))
    assert (standing.passed_over, slot, Path("ran").exists()) == ((), 2, False)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("T = [3]\nprint(T", r"cell 3 raised SyntaxError: .* never closed .* cell 3, line 2"),
        ("T = [int(input())]", r"cell 3 raised EOFError: .* \(n.ipynb, cell 3, line 1\)"),
        ("%%capture\nT = [1 // 0]", "cell 3 raised ZeroDivisionError"),
        ("%%time\nT = [1 // 0]", "cell 3 raised ZeroDivisionError"),
        ("%nothing\nT = [3]", "cell 3 raised .*UsageError"),
        ({"source": "T = [unknown]", "execution_count": 9}, r"cell 3 \[9\] raised NameError"),
        ("import os\nT = [3]\nos._exit(5)", "cell 3 exited with status 5, and was left out"),
    ],
)
def test_a_failed_cell_that_leaves_an_older_value_causes_a_warning(cell, message):
    with pytest.warns(UserWarning, match=f"n.ipynb plays although {message}"):
        assert score(written("T = [2]", plays("T[0]"), cell)) == score("slot2")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("endless", "message", "slot"),
    [
        ("while True: pass", "cell 2 was stopped after 2 s", 3),
        ("import time\ntime.sleep(600)", "cell 2 was stopped after 2 s", 3),
        ("sum(range(10**13))", "cell 2 gave no answer within 2 s, and was left out", 2),
    ],
)
def test_a_cell_that_outlasts_its_time_is_passed_over(endless, message, slot):
    file = written("SLOT = 2", f"SLOT = 3\n{endless}", plays("SLOT"))
    standing, played = standing_of(file, timeout=2)
    assert (standing.passed_over, played) == ((message,), slot)


def test_a_cell_that_fails_only_in_the_process_that_plays_is_reported(tmp_path):
    second_time = f"import os\nos.mkdir({str(tmp_path / 'made')!r})\nSLOT = 3"
    standing, slot = standing_of(written("SLOT = 2", second_time, plays("SLOT")))
    assert (standing.passed_over[0][:29], slot) == ("cell 2 raised FileExistsError", 2)


@pytest.mark.parametrize("line", ["%run kit.ipynb", "%run -i ./kit.ipynb"])
def test_a_notebook_may_run_another(line):
    Path("kit.ipynb").write_text(notebook("SLOT = 1", "%time SLOT += 1"))
    assert score(written(line, plays("SLOT"))) == score("slot2")


def test_an_error_in_a_notebook_that_was_run_names_both_cells():
    Path("kit.ipynb").write_text(notebook("SLOT = 2", "SLOT = 1 // 0", "SLOT = 3"))
    with pytest.warns(UserWarning, match=r"cell 1 raised ZeroDiv.*\(kit.ipynb, cell 2, line 1\)"):
        assert score(written("%run kit.ipynb", plays("SLOT"))) == score("slot2")


@pytest.mark.parametrize("other_cells", [(), ("def helper(view):\n    return 0",)])
def test_a_notebook_that_writes_its_strategy_to_a_file_plays_that_file(other_cells):
    cells = f"%%writefile strategy.py\n{plays(0)}", f"%%writefile strategy.py\n{plays(2)}"
    standing, slot = standing_of(written(*other_cells, *cells))
    assert (standing.error, slot, Path("strategy.py").exists()) == (None, 2, False)


def test_a_tagged_cell_is_skipped():
    tagged = {"source": plays(0), "metadata": {"tags": ["skip-execution"]}}
    standing, slot = standing_of(written(plays(2), tagged))
    assert (standing.passed_over, standing.skipped_cells, slot) == ((), (2,), 2)


def test_without_a_strategy_the_cell_that_should_define_it_is_named():
    file = written("import absent", "def strategy(view)\n    return 1")
    with pytest.raises(AgentError, match="no 'strategy'; cell 2 raised SyntaxError") as caught:
        make_agent(file)
    assert caught.value.line == "def strategy(view)"


def test_an_error_in_play_names_the_cell_and_its_line():
    with pytest.raises(AgentError, match=r"\(n.ipynb, cell 2, line 2\)$") as caught:
        score(written("x = 1", plays("view.rank")))
    assert caught.value.line == "return view.rank"


@pytest.mark.slow
def test_lesson_1_can_be_handed_in_as_it_is_and_runs_no_experiment():
    (lesson,) = Path(war_experiments.__file__).parent.glob("teaching/notebooks/1_*.ipynb")
    (standing,) = tournament([shutil.copy(lesson, ".")], "random", games=2).standings
    assert (standing.error, standing.passed_over) == (None, ())
    assert standing.skipped_cells == (3, 4, 5, 6, 7, 8)
