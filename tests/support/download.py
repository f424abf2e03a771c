"""A class's hand-ins, good and bad, as a course platform would give them."""

import io
import json
import zipfile
from pathlib import Path

from war_experiments import duel, tournament


def plays(slot):
    return f"def strategy(view):\n    return {slot}\n"


def notebook(*cells):
    """Each cell is its source, or a dict with its source and more."""
    cells = [{"source": cell.splitlines(True)} if isinstance(cell, str) else cell for cell in cells]
    listed = [{"cell_type": "code", **cell} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "def strategy"}, *listed]})


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def slot_of(score, duel_seed, games):
    """The slot that gets this score against random, under ordered and with this seed."""
    duels = [duel(f"slot{slot}", "random", "ordered", games, int(duel_seed)) for slot in range(4)]
    (slot,) = (slot for slot, same in enumerate(duels) if same.score == float(score))
    return slot


def slots_played(path):
    """For each student of a download, the slot that they always play, or their error."""
    rows = tournament([path], "random", "ordered", 2000, seed=1).rows()
    return {
        row["name"]: row["error"] or slot_of(row["score"], row["duel_seed"], 2000) for row in rows
    }


EXPLODES = "raise SystemExit('this must not run')"
# Each student's files, and the slot that they play or a part of their error.
CLASS = {
    "Ann Lee": ({"strategy.py": plays(3)}, 3),
    "Bo Diaz": ({"strategy.py.txt": plays(2)}, 2),
    "Zoë Müller": ({"mine.py": f"# Zoë's €\r\n{plays(3)}".encode("cp1252")}, "in UTF-8"),
    "李雷": ({"策略.py": f"# coding: gbk\n名字 = '表'\n{plays(2)}".encode("gbk")}, 2),
    "Cy Okafor": ({"war.py": plays(3).encode("utf-16")}, "in UTF-8"),
    "Dee Shah": ({"war.py": plays(2).encode("utf-8-sig")}, 2),
    "Eli Cohen": ({"system.py": "from random import choice\ndef my_system(v):\n    return 3"}, 3),
    "Fay Wong": ({"a.py": "from helper import SLOT\n" + plays("SLOT"), "helper.py": "SLOT = 2"}, 2),
    "Gus Berg": ({"a.py": "from helper import SLOT\n" + plays("SLOT"), "helper.py": "SLOT = 3"}, 3),
    "Hana Sato": (
        {
            "lesson.ipynb": notebook(
                "%pip install war-env\nfrom war_experiments import duel\nTABLE = {}",
                plays(0),
                "for rank in range(15):\n    TABLE[rank] = 2",
                "def strategy(view):\n    slot = TABLE[view.tied_rank]\n    return slot",
                f"for slot in range(4):\n    duel(strategy, games=10)\n{EXPLODES}",
                "this cell is not Python",
            )
        },
        2,
    ),
    "Ivo Novak": ({"n.ipynb": notebook("pick = 3\ndef go(view):\n    return pick", EXPLODES)}, 3),
    "Jun Park": ({"work.zip": zipped({"work/strategy.py": plays(2), "work/.DS_Store": "x"})}, 2),
    "Kofi Mensah": (
        {
            "repo/strategy.py": plays(3),
            "repo/test_it.py": f"from strategy import strategy\ndef test():\n    pass\n{EXPLODES}",
            "repo/.ipynb_checkpoints/old.py": plays(0),
            "repo/venv/lib/strategy.py": plays(0),
            "repo/README.md": "mine",
        },
        3,
    ),
    "Lena Roth": ({"a.py": plays(2), "a (copy).py": plays(2), "._a.py": b"\0\5\26\7"}, 2),
    "Mo Ali": (
        {"a.py": "print('hi')\n" + plays(3) + f"if __name__ == '__main__':\n    {EXPLODES}"},
        3,
    ),
    "Nia Jones": ({"a.py": plays("2 if view.last_slot is None else view.last_slot")}, 2),
    "Maximiliana Fitzgerald-Wolfeschlegel the First": ({"a.py": plays(3)}, 3),
    "Maximiliana Fitzgerald-Wolfeschlegel the Second": ({"a.py": plays(2)}, 2),
    "Omar Aziz": ({"a.py": plays(4)}, "card 4 of the game is slot 3"),
    "Pia Lund": ({"a.py": plays("view.rank")}, "AttributeError"),
    "Quinn Roy": ({"a.py": "def strategy(view)\n    return 1", "notes.py": "x = 1"}, "SyntaxError"),
    "Rafa Cruz": ({"essay.pdf": "%PDF-1.7"}, "no .py or .ipynb file, only essay.pdf"),
    "Sol Kim": ({"a.py": "{\\rtf1\\ansi def strategy(view): return 1}"}, "SyntaxError"),
    "Tariq Noor": ({"v1.py": plays(0), "v2.py": plays(1)}, "not clear which file"),
    "Uma Rao": ({"a.py": ""}, "defines no 'strategy'"),
    "Vik Sorin": ({"n.ipynb": "{"}, "not a Jupyter notebook"),
    "Wen Li": ({"n.ipynb": notebook("x = 1", "def strategy(view)\n    return 1")}, "cell 2"),
    "Xena Pope": ({"a.py": "import os\n" + plays("os._exit(3)")}, "exited with status 3"),
    "Yara Haddad": ({"a.py": plays(0) + "strategy.observation_level = 'peek'"}, "barred"),
    "<b>Zed & Co": ({"a.py": plays("int(input())")}, "EOFError"),
}


def moodle_zip(students=CLASS):
    files = {"__MACOSX/._x": "x", ".DS_Store": "x", "index.html": "<p>"}
    for number, (name, (sent, _)) in enumerate(students.items(), 1001):
        files |= {f"{name}_{number}_assignsubmission_file_/{file}": sent[file] for file in sent}
    return zipped(files)


def write_files(folder, files):
    for name, content in files.items():
        (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)


def files_in(folder):
    """Everything in a folder, to compare with what it holds later."""
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}
