"""Each student's code runs whole, alone, and in a copy of their own folder."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from download import notebook, plays, zipped
from helpers import WAR, wait_until
from war_experiments import duel, tournament

# Programs as lists of cells. Each needs every one of its statements.
PROGRAMS = {
    "trains": [
        "class Model:\n    slot = 0\n    def fit(self):\n        self.slot = 3\n        return []",
        "model = Model()",
        "history = model.fit()",
        plays("model.slot"),
    ],
    "seeds": [
        "import random\nimport numpy as np",
        "random.seed(4)\nnp.random.seed(4)",
        "print(random.random())",
        "TABLE = np.random.randint(4, size=15)",
        plays("(TABLE[view.tied_rank] + random.randrange(2)) % 4"),
    ],
    "reads": [
        "import json, helper",
        "try:\n    TABLE = json.load(open('table.json'))\nexcept OSError:\n    TABLE = [0]",
        "kept = helper.remember(TABLE[0])",
        plays("helper.SLOTS[-1]"),
    ],
}
BESIDE = {"table.json": "[2]", "helper.py": "SLOTS = [0]\nremember = SLOTS.append"}
ORDERED = {"rules": "ordered", "games": 1000, "seed": 1}

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def hand_in(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


def test_the_same_programs_score_the_same_as_scripts_and_as_notebooks():
    rows = {}
    for suffix, joined in ((".py", "\n".join), (".ipynb", lambda cells: notebook(*cells))):
        for name, cells in PROGRAMS.items():
            hand_in(Path(suffix[1:], name), {f"work{suffix}": joined(cells), **BESIDE})
        rows[suffix] = {r["name"]: r for r in tournament([suffix[1:]], "random", **ORDERED).rows()}

    # Each row has its own luck, so each is compared with a duel of the script under its seed.
    for name, slot in (("trains", "slot3"), ("reads", "slot2"), ("seeds", "py/seeds/work.py")):
        for row in (rows[".py"][name], rows[".ipynb"][name]):
            assert (row["error"], row["passed_over"]) == (None, None)
            assert row["score"] == duel(slot, "random", "ordered", 1000, row["duel_seed"]).score


def test_in_a_round_robin_nobody_touches_anothers_modules_chance_or_files():
    writes = "open('notes.txt', 'a').write({0!r})\n"
    checks = "open('notes.txt').read() == {0!r} or 1 / 0"
    hand_in(
        "class",
        {
            "ann/a.py": "import random, numpy\nrandom.seed = 42\nnumpy.random = None\n" + plays(0),
            "bo/a.py": "import random\nrandom.seed(1)\n" + plays("random.randrange(4)"),
            **{
                f"{name}/a.py": writes.format(name) + plays(f"0 * ({checks.format(name)})")
                for name in ("cy", "dee")
            },
        },
    )
    before = sorted(Path().rglob("*"))
    played = tournament(["class"], games=20, workers=2)
    assert [pairing.error for pairing in played.pairings] == [None] * 6
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize(
    ("accident", "cause"),
    [
        ("os._exit(7)", "exited with status 7"),
        ("os.kill(os.getpid(), 11)", "exited with status -11"),
        ("1 / 0", "raised ZeroDivisionError"),
        ("setattr(numpy, 'zeros', None) or 0", "raised TypeError"),
    ],
)
@pytest.mark.parametrize("culprit", ["ann", "bo"])
def test_a_failure_is_charged_to_its_author_on_either_side(culprit, accident, cause):
    hand_in("class", {"ann.py": plays(0), "bo.py": plays(0), "cy.py": plays(0)})
    hand_in("class", {f"{culprit}.py": "import numpy, os\n" + plays(accident)})
    played = tournament(["class"], games=200)
    failed = {row.name: row.error for row in played.standings if row.error}
    assert list(failed) == [culprit]
    assert cause in failed[culprit]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_keeps_its_finished_rows_and_leaves_no_students_code(tmp_path, how):
    stuck = f"def strategy(view):\n    while True: open({str(tmp_path / 'stuck')!r}, 'w').close()"
    Path("class.zip").write_bytes(zipped({"ann.py": plays(0), "bo.py": stuck}))
    Path("temporary").mkdir()
    flags = ["--against", "random", "--games", "10", "--json", "--out", "out"]
    with subprocess.Popen(
        [*WAR, "tournament", "class.zip", *flags],
        env=os.environ | {"TMPDIR": str(tmp_path / "temporary")},
        stdout=subprocess.PIPE,
    ) as run:
        wait_until(Path("stuck").exists)
        assert list(Path("temporary").rglob("bo.py"))
        run.send_signal(how)
        printed = json.loads(run.communicate()[0])
    assert run.returncode == 130
    assert [(row["name"], row["games"]) for row in printed["rows"]] == [("ann", 10)]
    assert printed["standings"][1]["error"] == "the run was stopped first"
    assert len(Path("out/tournament.csv").read_text().splitlines()) == 2
    assert list(Path("temporary").iterdir()) == []
