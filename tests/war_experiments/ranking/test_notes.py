"""A note gives a beginner their own line, the cause and the remedy."""

import json
from pathlib import Path

import pytest

from download import notebook, plays
from war_experiments import tournament
from war_experiments.ranking.notes import note_for

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
SOMETIMES = "def strategy(view):\n    if view.tied_rank > 99:\n        return 1"


@pytest.mark.parametrize(
    ("code", "line", "remedy"),
    [
        ("def strategy(view):\n    print(1)", "print(1)", "does not return it"),
        (SOMETIMES, "if view.tied_rank > 99:", "Every way through it must end in"),
        (plays("view.tied_rank / 4"), "return view.tied_rank / 4", "write `//` for `/`"),
        (plays("'1'"), "return '1'", "without quotes"),
        (plays("view.tied_rank"), "return view.tied_rank", "Slots count from 0"),
        (plays("[1]"), "return [1]", "one whole number"),
        (plays("int(input('Slot?'))"), "return int(input('Slot?'))", "waits for someone to type"),
        (
            "get_ipython().system('ls')\n" + plays(1),
            "get_ipython().system('ls')",
            "the .ipynb file",
        ),
        ("!pip install numpy\n" + plays(1), "!pip install numpy", "the .ipynb file"),
        (plays("“1”"), "return “1”", "curly quote"),
        ("def strategy(view):\nreturn 1", "return 1", "four more spaces"),
        ("def strategy(view)\n    return 1", "def strategy(view)", "missing `:`"),
        ("def strategy():\n    return 1", "def strategy():", "begin with `def strategy(view):`"),
        (plays("view.rank"), "return view.rank", "It has tied_rank, laid"),
        (plays("view['pot']"), "return view['pot']", "with a dot"),
        (plays("view.last_slot + 1"), "return view.last_slot + 1", "no last slot yet"),
        (plays("view.last_slot"), "return view.last_slot", "no last slot yet"),
        (plays("view.opponent_cards > 9"), "return view.opponent_cards > 9", "put `[0]` after it"),
        (
            "import random\n" + plays("random.randint(3)"),
            "return random.randint(3)",
            "too few or too many values",
        ),
        (
            plays("view.peek[4]") + "strategy.observation_level = 'peek'",
            "return view.peek[4]",
            "range(view.laid)",
        ),
        (plays("max(view.expected)"), "return max(view.expected)", 'observation_level = "memory"'),
        (
            "import random\n" + plays("random.choice(view.laid)"),
            "return random.choice(view.laid)",
            "random.randrange(view.laid)",
        ),
        ("n = 0\ndef strategy(view):\n    n += 1", "n += 1", "`global name`"),
        (plays("random.randrange(4)"), "return random.randrange(4)", "that it is imported"),
        ("import absent\n" + plays(1), "import absent", "hand it in too"),
        ("open('C:/me/t.json')\n" + plays(1), "open('C:/me/t.json')", "by its name alone"),
        (plays("[0, 1][view.tied_rank]"), "return [0, 1][view.tied_rank]", "Ranks go from 2 to 14"),
        (plays(1) + "exit()", "exit()", "ends the program"),
        ("def one(v): ...\ndef two(v): ...", None, "exactly that name"),
    ],
)
def test_a_usual_slip_gets_its_line_and_its_remedy(code, line, remedy):
    Path("class/ann").mkdir(parents=True)
    Path("class/ann/a.py").write_text(code, "utf-8")
    played = tournament(["class"], "random", games=20, seed=1)
    note = note_for(played, played.standings[0])
    assert (f"The line:\n    {line}\n" in note) == (line is not None)
    assert remedy in " ".join(note.split())


def test_a_students_check_gives_the_note_that_the_marking_gives(war):
    Path("class/ann").mkdir(parents=True)
    failing = {"source": "SLOT = unknown", "execution_count": 7}
    Path("class/ann/n.ipynb").write_text(notebook("import kit", failing, plays("kit.N / 2")))
    Path("class/ann/kit.py").write_text("N = 2")
    Path("class/bo.py").write_text(plays(1))
    war("tournament", "class", "--against", "random", "--games", 20_000, "--seed", 1, "--out", ".")
    marked = Path("notes/ann.txt").read_text("utf-8")
    checked = war("check", "class/ann/n.ipynb", "class/ann/kit.py", "--seed", 1, status=1).stdout
    # The view that failed first depends on the row's luck, and the heading on the student's name.
    paragraphs = [
        [part for part in note.split("\n\n")[1:] if "View(" not in part]
        for note in (marked, checked)
    ]
    assert paragraphs[0] == paragraphs[1]
    for part in ("(n.ipynb, cell 3, line 2)", "write `//` for `/`", "cell 2 [7] raised NameError"):
        assert part in " ".join(checked.split())


def test_a_check_sees_only_the_files_that_will_be_handed_in(war):
    Path("mine.py").write_text("from kit import N\n" + plays("N"))
    Path("kit.py").write_text("N = 2")
    assert "hand it in too" in " ".join(war("check", "mine.py", status=1).stdout.split())
    found = json.loads(war("check", "mine.py", "kit.py", "--games", 200, "--json").stdout)
    assert (found["games"], found["error"]) == (200, None)
    assert f"Your strategy scored {found['score']:.2%}" in found["note"]
    assert "absent.py: No such file" in war("check", "absent.py", status=2).stderr
