"""Half-finished runs of users' code of every kind. `python released_runs.py FOLDER` stores them."""

import contextlib
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import released
from download import notebook, plays

_WHOLE_AGENT = """
import numpy as np
class strategy:
    observation_level, step_unit = "table", "war"
    def start(self, rules, num_games, rng):
        return lambda seen, ids, first: rng.integers(2, size=len(ids))
"""
FILES = {
    "helper.py": "SLOT = 2\n",
    "kit/__init__.py": "",
    "kit/mine.py": "from helper import SLOT\n" + plays("SLOT"),
    "lesson.ipynb": notebook("%matplotlib inline\nfrom helper import SLOT", plays("SLOT")),
    "whole.py": _WHOLE_AGENT,
    "class/ann/a.py": "from helper import SLOT\n" + plays("SLOT"),
    "class/ann/helper.py": "SLOT = 3\n",
    "class/bo/b.ipynb": notebook("SLOT = 1", plays("SLOT")),
    "class/cy/essay.txt": "No code.",
}


class Fixed:
    observation_level, step_unit = "table", "war"

    def __init__(self, slot):
        self.slot = slot

    def start(self, rules, num_games, rng):
        return lambda seen, ids, first: np.full(len(ids), self.slot)


# Each is the function that runs, its arguments, and the progress at which it is stopped.
_ORDERED = {"rules": "ordered", "games": 70_000, "workers": 1}
RUNS = {
    "notebook": ("duel", {"a": "lesson.ipynb", **_ORDERED}, 0.1),
    "module": ("duel", {"a": "kit.mine:strategy", **_ORDERED}, 0.1),
    "whole-agent": ("duel", {"a": "whole.py", **_ORDERED}, 0.1),
    "object": ("duel", {"a": Fixed(2), **_ORDERED}, 0.1),
    "hand-ins": ("tournament", {"agents": ["class"], "against": "random", **_ORDERED}, 0.4),
}


def write_files():
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def _store(folder):
    write_files()

    def keep(name, content):
        (folder / name).write_bytes(content)

    figures = dict(released.stopped_runs(RUNS, keep))
    with (folder / "resumed-user-code.json").open("x") as file:
        json.dump(figures, file)


if __name__ == "__main__":
    import released_runs  # By this name, which the checkpoints of its agents then hold.

    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
        released_runs._store(target)
