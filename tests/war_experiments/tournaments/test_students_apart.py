"""Each student's code runs whole, alone, and in a copy of their own folder."""

import json
from pathlib import Path

import pytest

from download import files_in, notebook, plays, slot_of, write_files
from helpers import needs_links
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


def test_the_same_programs_score_the_same_as_scripts_and_as_notebooks():
    rows = {}
    for suffix, joined in ((".py", "\n".join), (".ipynb", lambda cells: notebook(*cells))):
        for name, cells in PROGRAMS.items():
            write_files(Path(suffix[1:], name), {f"work{suffix}": joined(cells), **BESIDE})
        rows[suffix] = {r["name"]: r for r in tournament([suffix[1:]], "random", **ORDERED).rows()}

    # Each row has its own seed, so compare each row with a duel of the script under that seed.
    for name, slot in (("trains", "slot3"), ("reads", "slot2"), ("seeds", "py/seeds/work.py")):
        for row in (rows[".py"][name], rows[".ipynb"][name]):
            assert (row["error"], row["passed_over"]) == (None, None)
            assert row["score"] == duel(slot, "random", "ordered", 1000, row["duel_seed"]).score


def test_in_a_round_robin_nobody_touches_anothers_modules_chance_or_files():
    writes = "open('notes.txt', 'a').write({0!r})\n"
    checks = "open('notes.txt').read() == {0!r} or 1 / 0"
    write_files(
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
    write_files("class", {"ann.py": plays(0), "bo.py": plays(0), "cy.py": plays(0)})
    write_files("class", {f"{culprit}.py": "import numpy, os\n" + plays(accident)})
    played = tournament(["class"], games=200)
    failed = {row.name: row.error for row in played.standings if row.error}
    assert list(failed) == [culprit]
    assert cause in failed[culprit]


KEEPS_A_TABLE = """
import json, os, pathlib
file = {file}
if not os.path.exists(file):
    with open(file, "w") as table:
        json.dump({slot}, table)
SLOT = json.load(open(file))
""" + plays("SLOT")


def slots_of(agents, **more):
    rows = tournament(agents, "random", "ordered", 2000, 1, **more).rows()
    return {r["name"]: r["error"] or slot_of(r["score"], r["duel_seed"], 2000) for r in rows}


@pytest.mark.parametrize(
    "file", ["'table.json'", "pathlib.Path(__file__).resolve().with_name('t.json')", "'../t.json'"]
)
@pytest.mark.parametrize("working_folder", ["term", "term/class", "elsewhere"])
def test_files_that_are_named_one_by_one_are_kept_apart(
    tmp_path, monkeypatch, working_folder, file
):
    programs = {
        f"{n}.py": KEEPS_A_TABLE.format(file=file, slot=s) for n, s in (("al", 2), ("bo", 3))
    }
    write_files("term/class", programs)
    Path("elsewhere").mkdir()
    monkeypatch.chdir(working_folder)
    before = files_in(tmp_path)
    assert slots_of(sorted(tmp_path.glob("term/class/*.py")), workers=1) == {"al": 2, "bo": 3}
    assert files_in(tmp_path) == before


@needs_links
def test_files_that_are_named_one_by_one_find_what_they_find_in_place(tmp_path, monkeypatch):
    reads = {
        "working": "open('slot.txt').read()",
        "below": "open('class/data/slot.txt').read()",
        "beside": "pathlib.Path(__file__).with_name('slot.txt').read_text()",
        "above": "open('../shared/slot.txt').read()",
        "linked": "open('link/slot.txt').read()",
        "imports": "__import__('helper').SLOT",
    }
    slots = dict(zip(reads, (0, 1, 2, 3, 3, 2), strict=True))
    write_files(
        ".", {"term/slot.txt": "0", "term/class/data/slot.txt": "1", "shared/slot.txt": "3"}
    )
    write_files("term/class", {"slot.txt": "2", "helper.py": "SLOT = 2"})
    for name, code in reads.items():
        Path(f"term/class/{name}.py").write_text(f"import pathlib\nS = int({code})\n{plays('S')}")
    Path("term/link").symlink_to(tmp_path / "shared")
    monkeypatch.chdir("term")
    files = [f"class/{name}.py" for name in reads]
    assert slots_of(files) == slots_of(files, in_place=True) == slots


def test_a_working_folder_that_is_too_large_to_copy_is_refused_before_any_code_runs(war, tmp_path):
    Path("a.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n{plays(0)}")
    with Path("video.mp4").open("wb") as video:
        video.truncate(600_000_000)
    command = "tournament", "a.py", "random", "--games", 2
    refusal = war(*command, status=2).stderr
    assert all(part in refusal for part in ("too large to copy", "500 MB", "--in-place"))
    assert (refusal.count("\n"), Path("ran").exists()) == (1, False)
    war(*command, "--in-place")
    assert Path("ran").exists()


@pytest.mark.parametrize("module", ["helper", "queue", "secrets"])
@pytest.mark.parametrize("folder", ["", "src/"])
def test_a_students_modules_come_before_the_teachers_and_ours(monkeypatch, folder, module):
    write_files("teacher", {"helper.py": "SLOT = 0"})
    monkeypatch.syspath_prepend("teacher")
    own = {
        f"{folder}a.py": f"from {module} import SLOT\n{plays('SLOT')}",
        f"{module}.py": "SLOT = 3",
    }
    write_files("class/ann", own)
    write_files("class/bo", {"a.py": plays(1)})
    assert slots_of(["class"]) == {"ann": 3, "bo": 1}


def test_modules_that_are_named_one_by_one_are_kept_apart_too(war, tmp_path):
    keeps = "import os\nif not os.path.exists('slot'): open('slot', 'w').write('{}')\n"
    for name, slot in (("ann", 0), ("bo", 3)):
        code = keeps.format(slot) + "N = int(open('slot').read())\nstrategy = lambda view: N"
        (tmp_path / f"{name}.py").write_text(code)
    settings = "--against", "random", "--rules", "ordered", "--games", 400, "--seed", 1, "--json"
    both = json.loads(war("tournament", "ann:strategy", "bo:strategy", *settings).stdout)["rows"]
    assert not (tmp_path / "slot").exists()
    (bo,) = (row for row in both if row["agent"] == "bo:strategy")
    assert bo["score"] == duel("slot3", rules="ordered", games=400, seed=bo["duel_seed"]).score
