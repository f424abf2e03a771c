import importlib
import pickle
import sys
import zipfile
from pathlib import Path

import pytest

from war_agents import make_agent
from war_agents.loading import find_agent
from war_experiments import duel

CODE = """
from dataclasses import dataclass
import numpy as np
from neighbour_of_the_agent import SLOT

def strategy(view):
    return SLOT

@dataclass
class Whole:
    observation_level: "str" = "table"
    step_unit: "str" = "flip"

    def start(self, rules, num_games, rng):
        return lambda observations, game_ids, first: np.full(len(game_ids), SLOT)

instance = Whole()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("neighbour_of_the_agent.py").write_text("SLOT = 3")
    Path("my_war_agent.py").write_text(CODE, "utf-8-sig")


def score(agent):
    return duel(agent, "slot0", "ordered", 200, seed=1).score


@pytest.mark.parametrize(
    "name",
    [
        "my_war_agent.py",
        Path("my_war_agent.py"),
        "my_war_agent.py:Whole",
        "my_war_agent.py:instance",
        "my_war_agent:strategy",
    ],
)
def test_a_users_agent_plays_as_its_code_says(name):
    assert score(name) == score("slot3") != score("slot2")


def test_a_pickled_file_agent_plays_without_its_file():
    sent = pickle.dumps(make_agent("my_war_agent.py"))
    Path("my_war_agent.py").unlink()
    assert score(pickle.loads(sent)) == score("slot3")


def test_an_edited_file_is_read_again_and_may_share_a_name_with_a_module():
    for slot in (1, 2):
        Path("random.py").write_text(
            f"import random\nrandom.Random\nstrategy = lambda view: {slot}"
        )
        assert score("random.py") == score(f"slot{slot}")


@pytest.mark.parametrize(
    ("name", "code", "message"),
    [
        ("conter", "", "no agent is named 'conter' .did you mean 'counter'.*file.py"),
        ("absent.py", "", "cannot read absent.py: No such file"),
        ("absent_module:f", "", "No module named 'absent_module'"),
        (
            "a.py",
            "def stratgy(view): ...\ndef other(): ...",
            "a.py: it defines no 'strategy' .did you mean 'stratgy'",
        ),
        ("a.py", "def strategy(view)\n", r"SyntaxError: .*a.py, line 1"),
        ("a.py", "\nraise KeyError('x')", r"loading it raised KeyError: 'x' \(a.py, line 2\)"),
        ("a.py", "import sys; sys.exit(1)", "SystemExit"),
        (
            "a.py",
            "class strategy:\n    start = observation_level = property(lambda self: {}[1])",
            r"raised KeyError: 1 \(a.py, line 2\)",
        ),
        ("a.py", "strategy = 2", "a.py: 2 is not an agent"),
        (
            "a.py",
            "def strategy(v): ...\nstrategy.observation_level = 'x'",
            "observation_level .* not 'x'",
        ),
        ("a.zip", "not a zip", "a.zip: the file is damaged, or is not a model"),
    ],
)
def test_what_cannot_be_loaded_is_named_with_the_cause(name, code, message):
    if code:
        Path(name).write_text(code)
    with pytest.raises(ValueError, match=message):
        make_agent(name)


def test_a_model_of_a_later_format_asks_for_an_upgrade():
    with zipfile.ZipFile("new.zip", "w") as archive:
        archive.writestr("data", "{}")
        archive.writestr("war_env.json", '{"format": 3}')
    with pytest.raises(ValueError, match="has format 3, and this war-env reads up to 2: upgrade"):
        make_agent("new.zip")


@pytest.mark.parametrize("helper", ["helper.py", "helper/__init__.py"])
def test_each_file_imports_the_modules_beside_it(helper):
    for slot in (2, 3):
        Path(f"s{slot}", helper).parent.mkdir(parents=True)
        Path(f"s{slot}", helper).write_text(f"SLOT = {slot}")
        Path(f"s{slot}/agent.py").write_text(
            "from helper import SLOT\nstrategy = lambda view: SLOT"
        )
        assert score(f"s{slot}/agent.py") == score(f"slot{slot}")


def test_an_edited_module_is_read_again_wherever_its_agent_is_sent():
    Path("changing_agent.py").write_text("strategy = lambda view: 2")
    assert score("changing_agent:strategy") == score("slot2")
    Path("changing_agent.py").write_text("strategy = lambda view: 3")
    sent = pickle.loads(pickle.dumps(find_agent("changing_agent:strategy")))
    assert score(sent) == score("slot3")


@pytest.mark.parametrize("place", ["", "lib"])
@pytest.mark.parametrize("add", ["insert(0, place)", "append(place)"])
def test_a_folder_that_one_agent_puts_on_the_path_does_not_reach_the_next(monkeypatch, place, add):
    monkeypatch.setattr("sys.path", sys.path.copy())
    for slot in (2, 3):
        Path(f"s{slot}", place).mkdir(parents=True)
        Path(f"s{slot}", place, "helper.py").write_text(f"SLOT = {slot}")
        code = f"import os, sys\nplace = os.path.join(os.path.dirname(__file__), {place!r})\n"
        if slot == 2 or place:
            code += f"sys.path.{add}\n"
        code += "from helper import SLOT\nstrategy = lambda view: SLOT"
        Path(f"s{slot}/agent.py").write_text(code)
        assert score(f"s{slot}/agent.py") == score(f"slot{slot}")


def test_the_callers_own_helper_is_neither_used_nor_lost(monkeypatch):
    Path("s").mkdir()
    Path("s/agent.py").write_text("from helper import SLOT\nstrategy = lambda view: SLOT")
    Path("s/helper.py").write_text("SLOT = 2")
    Path("helper.py").write_text("SLOT = 3")
    monkeypatch.syspath_prepend(Path.cwd())
    assert score("s/agent.py") == score("slot2")
    callers = importlib.import_module("helper")
    assert score("s/agent.py") == score("slot2")
    assert (sys.modules.pop("helper"), callers.SLOT) == (callers, 3)


def test_an_agent_that_changes_the_folder_moves_no_other_file():
    Path("s").mkdir()
    Path("s/agent.py").write_text(
        "import os\nos.chdir(os.path.dirname(__file__))\nstrategy = lambda view: 0"
    )
    here = Path.cwd()
    duel("s/agent.py", "my_war_agent.py", games=2, checkpoint="run.json")
    assert (here / "run.json").exists()
