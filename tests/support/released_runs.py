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
_READS_ITS_SLOT = "SLOT = int(open('slot.txt').read())\n"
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
    "slot.txt": "2",
    "reads.py": _READS_ITS_SLOT + plays("SLOT"),
    "explores.py": f"{_READS_ITS_SLOT}import numpy as np\nrng = np.random.default_rng()\n"
    + plays("SLOT if rng.random() > 0.1 else rng.integers(4)"),
    "draws.py": "import random\n" + plays("random.choice([2, 3])"),
    "draws.ipynb": notebook(
        "import random", plays("random.choice([2, 3])"), "print(random.random())"
    ),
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
# These draw without a seed, or read a file, so a release could not always tell that they were the
# same. Each has played at least one chunk.
_ALL = ["draws.ipynb", "draws.py", "reads.py", "explores.py"]
UNSEEDED_RUNS = {
    "drawing-notebook": ("duel", {"a": "draws.ipynb", **_ORDERED}, 0.1),
    "exploring": ("duel", {"a": "explores.py", **_ORDERED}, 0.1),
    "drawing-class": ("tournament", {"agents": _ALL, "against": "random", **_ORDERED}, 0.8),
}


def write_files():
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, newline="\n")


def _store(folder):
    write_files()

    def keep(name, content):
        with contextlib.suppress(FileExistsError), (folder / name).open("xb") as file:
            file.write(content)

    figures = dict(released.stopped_runs(RUNS, keep))
    keep("resumed-user-code.json", json.dumps(figures).encode())
    list(released.stopped_runs(UNSEEDED_RUNS, keep))


if __name__ == "__main__":
    import released_runs  # By this name, which the checkpoints of its agents then hold.

    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
        released_runs._store(target)
