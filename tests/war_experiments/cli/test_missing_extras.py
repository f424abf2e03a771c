"""A missing extra gets its install command before any work starts, and never a student's row."""

import subprocess
import sys
from pathlib import Path

import pytest

from download import notebook, plays, zipped
from helpers import DATA
from war_experiments import tournament

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

EXTRAS = "IPython yaml uvicorn starlette segno stable_baselines3 distributed"
WITHOUT_EXTRAS = f"""
import sys
sys.modules.update(dict.fromkeys({EXTRAS.split()}))  # Python then takes them for not installed.
from war_experiments.cli import main
main()
"""
LEAVES_A_TRACE = "open({trace!r}, 'w')\n" + plays(1)
SB3 = "from stable_baselines3 import PPO"
MODEL = (DATA / "release-0.3.0/model.zip").read_bytes()


def war_without(code, command):
    Path("mine.py").write_text(agent := LEAVES_A_TRACE.format(trace=str(Path("ran").absolute())))
    Path("mine.ipynb").write_text(notebook(plays(1)))
    Path("model.zip").write_bytes(MODEL)
    Path("class.zip").write_bytes(zipped({"ann.py": agent, "bo.py": plays(2)}))
    Path("models.zip").write_bytes(zipped({"ann.py": agent, "bo.zip": MODEL}))
    Path("imports.zip").write_bytes(zipped({"ann.py": agent, "bo.py": f"{SB3}\n{plays(2)}"}))
    arguments = [sys.executable, "-c", code, *command.split()]
    return subprocess.run(arguments, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("command", "module", "extra"),
    [
        ("train --opponent mine.py --out results", "stable_baselines3", "train"),
        ("duel mine.py model.zip", "stable_baselines3", "train"),
        ("tournament models.zip --against random --out results", "stable_baselines3", "train"),
        ("tournament imports.zip --against random --out results", "stable_baselines3", "train"),
        ("duel mine.py --scheduler 127.0.0.1:1", "distributed", "cluster"),
        ("class --port 0", "uvicorn", "classroom"),
        ("duel mine.py mine.ipynb", "IPython", "classroom"),
        ("tournament mine.py mine.ipynb --out results", "IPython", "classroom"),
        ("tournament class.zip --against random --out results", "IPython", "classroom"),
        ("check mine.py", "IPython", "classroom"),
    ],
)
def test_a_missing_extra_gets_one_line_before_any_code_runs(command, module, extra):
    code = WITHOUT_EXTRAS.replace("'IPython', 'yaml', ", "") if extra == "train" else WITHOUT_EXTRAS
    done = war_without(code, command)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == (
        f"war: error: {module} is not installed; in the war-env folder, "
        f'run: pip install ".[{extra}]"\n'
    )
    assert not Path("ran").exists()
    assert not Path("results").exists()


@pytest.mark.parametrize("command", ["duel mine.py random", "tournament mine.py slot0"])
def test_a_file_plays_without_any_extra(command):
    done = war_without(WITHOUT_EXTRAS, f"{command} --games 2")
    assert (done.returncode, done.stderr) == (0, "")
    assert "undecided" in done.stdout
    assert Path("ran").exists()


def test_an_extra_that_a_hand_in_needs_as_it_loads_is_not_the_students_error():
    lacks = "from war_env.support.extras import require\nrequire('no_such_library', 'train')\n"
    Path("class.zip").write_bytes(zipped({"ann.py": plays(1), "bo.py": lacks + plays(2)}))
    with pytest.raises(ImportError, match="no_such_library is not installed"):
        tournament(["class.zip"], "random", games=2)


@pytest.mark.parametrize("member", [{"data": '["abc"]'}, {"war_env.json": '{"format": 99}'}])
def test_a_model_that_no_extra_could_load_is_one_row(member):
    model = zipped({"data": "{}", "policy.pth": "x"} | member)
    Path("class.zip").write_bytes(zipped({"ann.py": plays(1), "bo.zip": model}))
    rows = tournament(["class.zip"], "random", games=2).rows()
    assert [(row["name"], row["verdict"]) for row in rows] == [
        ("ann", "undecided"),
        ("bo", "error"),
    ]
