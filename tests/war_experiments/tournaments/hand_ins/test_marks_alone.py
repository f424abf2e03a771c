"""Each student's mark is the one that they get alone, in any class, layout and run."""

import itertools
import json
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from download import notebook, plays, write_files, zipped
from helpers import posix_only
from war_experiments import duel, tournament
from war_experiments.tournaments.hand_ins.platforms import LAYOUTS

pytestmark = pytest.mark.usefixtures("in_an_empty_folder", "small_chunks")
SETTINGS = {"rules": "ordered", "games": 512, "seed": 1}
SAMPLE = [("plain", 0), ("canvas", 0)]  # Each case takes about 20 seconds.
NAMES = ("ann", "bo", "cy", "dee", "eli")
KILLS_ITSELF = """
import json, os, signal, sys
from war_experiments import tournament
from war_experiments.duels.long_runs import checkpoints
from war_experiments.duels import chunks

chunks._LARGEST, checkpoints._SECONDS_BETWEEN_SAVES = 64, 0
die = lambda share: share > float(sys.argv[1]) and os.kill(os.getpid(), signal.SIGKILL)
tournament(["class.zip"], "random", **json.loads(sys.argv[2]), checkpoint="c", progress=die)
"""

# Each gives the table a value. All students use the same names for their files.
TABLES = (
    lambda table: (f"TABLE = {table}", {}),
    lambda table: ("from helper import TABLE", {"helper.py": f"TABLE = {table}"}),
    lambda table: ("TABLE = json.load(open('table.json'))", {"table.json": f"{table}"}),
    lambda table: (
        "from helper import TABLE",
        {"helper.py": "TABLE = eval(open('table.json').read())", "table.json": f"{table}"},
    ),
    lambda table: (
        f"if not os.path.exists('kept.json'): open('kept.json', 'w').write('{table}')\n"
        "TABLE = json.load(open('kept.json'))",
        {},
    ),
    lambda table: (
        f"TABLE = [random.choice([slot, np.random.randint(4)]) for slot in {table}]",
        {},
    ),
)
CHANCES = (
    ("", "False"),
    ("", "random.random() < 0.3"),
    ("", "np.random.rand() < 0.3"),
    ("rng = np.random.default_rng()", "rng.random() < 0.3"),
    ("rng = random.Random(7)", "rng.random() < 0.3"),
    ("calls = []", "calls.append(0) or len(calls) % 3 == 0"),
)


def an_attempt(rng, file):
    table, files = rng.choice(TABLES)([rng.randrange(4) for _ in range(15)])
    start, chance = rng.choice(CHANCES)
    cells = ["import json, os, random\nimport numpy as np", table, start]
    cells.append(plays(f"(TABLE[view.tied_rank] + ({chance})) % 4"))
    return {file: notebook(*cells) if file.endswith("nb") else "\n".join(cells), **files}


def a_student(rng):
    """Their attempts, and the files that they have at home after the last one."""
    file = rng.choice(["strategy.py", "strategy.py", "strategy.ipynb"])
    attempts = [an_attempt(rng, file) for _ in range(rng.randint(1, 3))]
    if len(attempts) > 1 and rng.random() < 0.5:  # They sent only the file that they had changed.
        attempts[-1] = {file: attempts[-2][file].replace(") % 4", " + 1) % 4")}
    return attempts, {name: content for files in attempts for name, content in files.items()}


def as_downloaded(layout, name, attempts, at_home):
    """One student's files, as the platform names them. Only two platforms keep old attempts."""
    number, files = 100 + NAMES.index(name), {}
    if layout in ("blackboard", "brightspace"):
        for day, sent in enumerate(attempts, 1):
            for file, content in sent.items():
                again = (
                    file.replace(".", f"({day - 1}).") if file in attempts[0] and day > 1 else file
                )
                path = {
                    "blackboard": f"War_{name}_attempt_2026-01-0{day}-10-11-12_{again}",
                    "brightspace": f"{number}-9 - {name} - Sep {day + 8}, 2025 11:59 PM - {file}",
                }[layout]
                files[path] = content
        return files
    for upload, (file, content) in enumerate(at_home.items()):
        again = file.replace(".", f"-{len(attempts) - 1}.") if len(attempts) > 1 else file
        path = {
            "moodle": f"{name}_{number}_assignsubmission_file/{file}",
            "canvas": f"{name}_{number}_{number}{upload}_{again}",
            "gradescope": f"submission_{number}/{file}",
            "plain": f"{name}/{file}",
        }[layout]
        files[path] = content
    return files


def marks(**more):
    rows = tournament(["class.zip"], "random", **SETTINGS, **more).rows()
    assert [row["error"] or row["passed_over"] for row in rows] == [None] * len(rows)
    return {row["agent"]: (row["score"], row["duel_seed"]) for row in rows}


@pytest.mark.slow
@pytest.mark.filterwarnings("error::UserWarning")  # Such as a warning of replayed duels.
@pytest.mark.parametrize(
    ("layout", "seed"),
    [
        pytest.param(*case, marks=[pytest.mark.sample] if case in SAMPLE else [])
        for case in itertools.product(LAYOUTS, range(3))
    ],
)
@posix_only
def test_each_mark_is_the_one_that_the_student_gets_alone(tmp_path, monkeypatch, layout, seed):
    rng = random.Random(f"{layout} {seed}")
    students = {name: a_student(rng) for name in NAMES}
    downloads = {name: as_downloaded(layout, name, *students[name]) for name in NAMES}

    alone = {}
    for name, (_, at_home) in students.items():
        # A zip with a single plain folder is taken for a class's folder, so `zed` comes along.
        Path("class.zip").write_bytes(zipped(downloads[name] | {"zed/a.py": plays(0)}))
        found = marks(layout=layout, workers=1).items()
        ((agent, (score, duel_seed)),) = (item for item in found if "zed" not in item[0])
        alone[agent] = score, duel_seed
        write_files(home := tmp_path / "homes" / name, at_home)
        with monkeypatch.context() as patch:
            patch.chdir(home)
            (file,) = Path().glob("strategy.*")
            assert duel(file, **SETTINGS | {"seed": duel_seed}).score == score, name

    everything = {path: content for files in downloads.values() for path, content in files.items()}
    Path("class.zip").write_bytes(zipped(everything))
    assert marks(workers=1) == marks(workers=rng.choice([2, 3, 8])) == alone

    command = [sys.executable, "-c", KILLS_ITSELF, str(rng.uniform(0.1, 0.8)), json.dumps(SETTINGS)]
    killed = subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path / "homes")})
    assert killed.returncode == -signal.SIGKILL
    assert json.loads(Path("c").read_text())["duels"]
    assert marks(checkpoint="c") == alone
