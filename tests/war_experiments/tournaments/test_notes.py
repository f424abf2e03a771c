"""A note gives a beginner their own lines and Python's words, and only advice that is certain."""

import dataclasses
import json
import re
from pathlib import Path

import pytest

from download import notebook, plays, write_files
from war_env import View
from war_experiments import tournament
from war_experiments.tournaments.notes import file_names, note_for
from war_experiments.tournaments.results import Standing

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
SOMETIMES = "def strategy(view):\n    if view.tied_rank > 99:\n        return 1"


def note_on(code, **other_files):
    write_files("class/ann", {"a.py": code, **{f"{n}.py": c for n, c in other_files.items()}})
    played = tournament(["class"], "random", games=20, seed=1)
    return note_for(played, played.standings[0])


def advice_in(note):
    """The paragraphs that are neither the error, nor code, nor the view."""
    starts = ("For ", "There is no score", "a.py, line", "The view that", "Rules: ")
    return " ".join(" ".join(p.split()) for p in note.split("\n\n") if not p.startswith(starts))


@pytest.mark.parametrize(
    ("code", "line", "fact"),
    [
        ("def strategy(view):\n    print(1)", "    print(1)", "does not return it"),
        (SOMETIMES, "    if view.tied_rank > 99:", "when it ends without a `return`"),
        (plays("view.tied_rank / 4"), "    return view.tied_rank / 4", "`/` always gives"),
        (plays("'1'"), "    return '1'", "without quotes"),
        (plays("int(input('Slot?'))"), "    return int(input('Slot?'))", "waits for someone"),
        ("get_ipython().system('ls')\n" + plays(1), "get_ipython().system('ls')", ".ipynb file"),
        ("!pip install numpy\n" + plays(1), "!pip install numpy", "the .ipynb file"),
        ("def strategy():\n    return 1", "def strategy():", "as in `def strategy(view):`"),
        (plays("view['pot']"), "    return view['pot']", "with a dot"),
        (plays("view.last_slot + 1"), "    return view.last_slot + 1", "no last slot yet"),
        (plays("view.last_slot"), "    return view.last_slot", "no last slot yet"),
        (plays("view.opponent_cards > 9"), "    return view.opponent_cards > 9", "is a tuple"),
        (plays("max(view.expected)"), "    return max(view.expected)", '_level = "memory"'),
        ("open('C:/me/t.json')\n" + plays(1), "open('C:/me/t.json')", "that you handed in"),
        ("def one(v): ...\ndef two(v): ...", None, "exactly that name"),
    ],
)
def test_a_slip_whose_cause_is_certain_gets_its_line_and_that_cause(code, line, fact):
    note = note_on(code)
    assert (f" | {line}\n" in note) == (line is not None)
    assert fact in advice_in(note)


@pytest.mark.parametrize(
    ("code", "line", "pythons_words"),
    [
        (plays("view.tied_rank"), "    return view.tied_rank", "a whole number from 0 to 3"),
        (plays("[1]"), "    return [1]", "a whole number from 0 to 3, not [1]"),
        (plays("“1”"), "    return “1”", "invalid character '“'"),
        ("def strategy(view)\n    return 1", "def strategy(view)", "expected ':'"),
        ("if 1:\n    pass\nelse if 2:\n    pass\n" + plays(1), "else if 2:", "SyntaxError"),
        ("def strategy(view):\n    slot = 1\nreturn slot", "return slot", "outside function"),
        ("import random\n" + plays("random.randint(3)"), "    return random.randint(3)", "missing"),
        ("n = 0\ndef strategy(view):\n    n += 1", "    n += 1", "UnboundLocalError"),
        ("slot = 1\n" + plays("sloot"), "    return sloot", "Did you mean: 'slot'?"),
        (plays("[0, 1][view.tied_rank]"), "    return [0, 1][view.tied_rank]", "out of range"),
        (plays(1) + "exit()", "exit()", "SystemExit"),
        (
            "class strategy:\n    def __init__(self, n): ...",
            "    def __init__(self, n): ...",
            "'n'",
        ),
        (plays(1) + "raise ValueError('FileNotFoundError')", "raise ValueError(", "ValueError"),
    ],
)
def test_any_other_slip_gets_its_line_and_pythons_words_and_no_guess(code, line, pythons_words):
    note = note_on(code)
    assert f" | {line}" in note
    assert pythons_words in " ".join(note.split())
    assert advice_in(note) == ""


def test_a_misspelt_module_is_not_blamed_on_the_teacher():
    advice = advice_in(note_on("import Random\n" + plays(1)))
    assert "exactly that name, capitals included" in advice
    assert "mistake" not in advice


def test_a_note_shows_all_of_the_students_own_frames():
    note = note_on(plays("view.tied_rank % 4") + "\nprint(strategy(5))")
    assert "(a.py, line 2, called from line 4)" in " ".join(note.split())
    assert (
        "a.py, line 4:\n     4 | print(strategy(5))\n"
        "a.py, line 2:\n     2 |     return view.tied_rank % 4\n"
    ) in note


def test_a_misspelt_field_gets_pythons_hint_and_every_field():
    note = " ".join(note_on(plays("view.took_last_pots")).split())
    assert re.search(r"Did you mean:? '\.?took_last_pot'", note)  # Python 3.15 words it anew.
    fields = note.partition("The view's fields are ")[2].partition(".")[0]
    assert fields.split(", ") == [field.name for field in dataclasses.fields(View)]


def test_a_wrong_indent_is_quoted_as_it_is_beside_the_line_before():
    note = note_on("def strategy(view):\n\nreturn 1")
    assert "     1 | def strategy(view):\n     3 | return 1\n" in note


def test_a_syntax_error_has_its_place_marked():
    assert "     1 | x = (1 ? 2)\n       |        ^\n" in note_on("x = (1 ? 2)\n" + plays(1))


@pytest.mark.parametrize("encoding", ["gbk", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("file", ["a", "kit"])
def test_a_file_that_python_refuses_gets_a_note_on_how_to_save_it(file, encoding):
    files = {
        "a": "import kit\n" + plays("len('表')"),
        "kit": "X = '表'",
        "starter": "def f(v): ...",
    }
    files[file] = files[file].encode(encoding)
    assert "as plain text with the encoding UTF-8" in advice_in(note_on(files.pop("a"), **files))


def test_a_notes_file_keeps_the_whole_of_a_name_in_any_script():
    names = ["प्रिया शर्मा", "สมชาย ใจดี", "Zoe\u0308", "Zoë", "a/../b", "Aux"]
    assert file_names([Standing(name, None) for name in names]) == [
        *("प्रिया शर्मा.txt", "สมชาย ใจดี.txt", "Zoë.txt", "Zoë (2).txt", "a_b.txt", "Aux_.txt")
    ]


def test_a_students_check_gives_the_note_that_the_marking_gives(war):
    Path("class/ann").mkdir(parents=True)
    failing = {"source": "SLOT = unknown", "execution_count": 7}
    Path("class/ann/n.ipynb").write_text(notebook("import kit", failing, plays("kit.N / 2")))
    Path("class/ann/kit.py").write_text("N = 2")
    Path("class/bo.py").write_text(plays(1))
    war("tournament", "class", "--against", "random", "--games", 20_000, "--seed", 1, "--out", ".")
    marked = Path("notes/ann.txt").read_text("utf-8")
    checked = war("check", "class/ann/n.ipynb", "class/ann/kit.py", "--seed", 1, status=1).stdout
    # The view that failed first depends on the duel's seed, and the heading on the student's name.
    paragraphs = [
        [part for part in note.split("\n\n")[1:] if "View(" not in part]
        for note in (marked, checked)
    ]
    assert paragraphs[0] == paragraphs[1]
    for part in ("(n.ipynb, cell 3, line 2)", "`/` always gives", "cell 2 [7] raised NameError"):
        assert part in " ".join(checked.split())


def test_a_check_sees_only_the_files_that_will_be_handed_in(war):
    Path("mine.py").write_text("from kit import N\n" + plays("N"))
    Path("kit.py").write_text("N = 2")
    assert "No module named 'kit'" in " ".join(war("check", "mine.py", status=1).stdout.split())
    found = json.loads(war("check", "mine.py", "kit.py", "--games", 200, "--json").stdout)
    assert (found["games"], found["error"]) == (200, None)
    assert f"Your strategy scored {found['score']:.2%}" in found["note"]
    assert "absent.py: No such file" in war("check", "absent.py", status=2).stderr
