import json
import os
import random
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass

import numpy as np
import pytest

from helpers import DATA, WAR, Recorder, posix_only
from war_agents import PolicyAgent
from war_experiments import duel, no_edge

CHANGED = "is from a run with agents="


@pytest.mark.slow
@pytest.mark.parametrize("until_decided", [False, True])
@pytest.mark.parametrize("how", [pytest.param("SIGKILL", marks=pytest.mark.sample), "SIGINT"])
@posix_only
def test_a_killed_run_resumes_to_the_same_figures(war, tmp_path, how, until_decided):
    # This agent plays as slot0, but stalls once games are saved, for as long as `stall` exists.
    (tmp_path / "agent.py").write_text(
        "import os, time, numpy as np\n"
        "class strategy:\n"
        "    observation_level, step_unit = 'table', 'war'\n"
        "    def start(self, rules, num_games, rng):\n"
        "        has_played = os.path.exists('run.json') and os.path.getsize('run.json') > 800\n"
        "        while has_played and os.path.exists('stall'):\n"
        "            open('stalled', 'w').close(); time.sleep(0.05)\n"
        "        return lambda seen, ids, first: np.zeros(len(ids), int)\n"
    )
    (tmp_path / "stall").touch()
    command = ["duel", "agent.py", "--games", "300000", "--checkpoint", "run.json", "--json"]
    command += ["--until-decided"] * until_decided
    with subprocess.Popen([*WAR, *command, "--workers", "1", "--seed", "8"], cwd=tmp_path) as run:
        while not (tmp_path / "stalled").exists():
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(getattr(signal, how))
    saved = json.loads((tmp_path / "run.json").read_text())
    (tmp_path / "stall").unlink()
    whole = duel("slot0", games=300_000, seed=8, until_decided=until_decided)
    assert 0 < 2 * np.sum(saved["duels"]["0-1"]["counts"]) < whole.games
    resumed = json.loads(war(*command).stdout)
    assert {key: resumed[key] for key in ("seed", *whole.figures())} == {
        "seed": 8,
        **whole.figures(),
    }


def test_finished_deals_are_not_played_again(tmp_path):
    agent = Recorder()
    first = duel(agent, games=100, checkpoint=tmp_path / "run.json")
    agent.calls.clear()
    assert duel(agent, games=100, checkpoint=tmp_path / "run.json") == first
    assert not agent.calls


def test_a_checkpoint_of_format_1_opens_whole(tmp_path):
    saved = shutil.copy(DATA / "release-0.1.0/checkpoint-finished.json", tmp_path)
    result = duel("counter", "random", "ordered", 1000, checkpoint=saved)
    assert (result.seed, result.games, result.score) == (1, 1000, 0.963)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "with seed=1, and this run has seed=2"),
        ({"rules": "ordered"}, "with war_flip=mixed, and this run has war_flip=in_order"),
        ({"b": "slot1"}, "with agents=random, and this run has agents=slot1"),
        ({"games": 20}, "with games=10, and this run has games=20"),
        ({"peek_rate": 0.5}, "with peek_rate=1.0"),
    ],
)
def test_other_settings_are_refused_by_name(tmp_path, change, message):
    settings = {"games": 10, "seed": 1, "checkpoint": tmp_path / "run.json"}
    duel("slot0", **settings)
    before = settings["checkpoint"].read_bytes()
    with pytest.raises(ValueError, match=message):
        duel("slot0", **settings | change)
    assert settings["checkpoint"].read_bytes() == before


def test_an_edited_agent_is_refused(tmp_path):
    agent, settings = tmp_path / "a.py", {"games": 10, "checkpoint": tmp_path / "run.json"}
    agent.write_text("strategy = lambda view: 0")
    duel(agent, **settings)
    agent.write_text("strategy = lambda view: 1")
    with pytest.raises(ValueError, match=r"is from a run with agents=.*a\.py"):
        duel(agent, **settings)


def test_an_agent_with_other_parameters_is_refused(tmp_path):
    def closure(slot):
        return lambda view: slot

    def policy(slot):
        weights = np.array([slot])
        return PolicyAgent(lambda seen: weights.repeat(len(seen)))

    for make in (closure, policy):
        settings = {"games": 10, "checkpoint": tmp_path / make.__name__}
        assert duel(make(2), **settings) == duel(make(2), **settings)
        with pytest.raises(ValueError, match="is from a run with agents="):
            duel(make(3), **settings)


@pytest.mark.parametrize("content", ["my notes", "[1]", '{"format": 1}', '{"format": 4}'])
def test_a_file_that_is_no_checkpoint_is_left_alone(tmp_path, content):
    (path := tmp_path / "notes.txt").write_text(content)
    with pytest.raises(ValueError, match=r"notes\.txt"):
        duel("slot0", games=10, checkpoint=path)
    assert path.read_text() == content


@pytest.mark.slow
def test_a_half_finished_checkpoint_of_format_2_resumes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DATA / "release-0.2.0" / "checkpoint", ".", dirs_exist_ok=True)
    settings = {"a": "mine.py", "rules": "ordered", "games": 100_000}
    assert json.loads((tmp_path / "run.json").read_text())["duels"]["0-1"]["matches"] == 1
    assert duel(**settings, checkpoint="run.json") == duel(**settings, seed=1)


READS_A_FILE = (
    "import pathlib\nSLOT = int(pathlib.Path(__file__).with_name('slot.txt').read_text())\n"
)
PLAYS = "def strategy(view):\n    return SLOT"
RARELY = "def strategy(view):\n    return SLOT if view.depth == 6 else 0"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "edited", "content"),
    [
        ("from helper import SLOT\n" + PLAYS, "helper.py", "SLOT = {}"),
        ("from kit.deep import SLOT\n" + RARELY, "kit/deep.py", "SLOT = {}"),
        (READS_A_FILE + PLAYS, "slot.txt", "{}"),
        (
            READS_A_FILE + "import random\nstrategy = lambda view: random.choice([SLOT, 3])",
            "slot.txt",
            "{}",
        ),
    ],
    ids=["a helper", "a helper that probes miss", "a data file", "a data file and random"],
)
def test_an_edit_to_what_an_agent_uses_is_refused(tmp_path, code, edited, content):
    (tmp_path / "kit").mkdir()
    (agent := tmp_path / "mine.py").write_text(code)
    settings = {
        "rules": "ordered",
        "games": 400,
        "seed": 1,
        "workers": 1,
        "checkpoint": tmp_path / "c.json",
    }
    (tmp_path / edited).write_text(content.format(0))
    first, saved = duel(agent, **settings), settings["checkpoint"].read_bytes()
    (tmp_path / edited).write_text(content.format(2))
    with pytest.raises(ValueError, match=CHANGED):
        duel(agent, **settings)
    assert settings["checkpoint"].read_bytes() == saved
    (tmp_path / edited).write_text(content.format(0))
    assert duel(agent, **settings) == first


def test_a_helper_edited_within_a_second_gives_the_new_score(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", False)
    (agent := tmp_path / "mine.py").write_text("from helper import SLOT\n" + PLAYS)
    second = time.time_ns() // 10**9 * 10**9
    for slot in (0, 2):
        (tmp_path / "helper.py").write_text(f"SLOT = {slot}")
        os.utime(tmp_path / "helper.py", ns=(second, second + slot * 10**8))
        assert (
            duel(agent, "random", "ordered", 400, 1).score
            == duel(f"slot{slot}", "random", "ordered", 400, 1).score
        )
        for cached in tmp_path.rglob("*.pyc"):
            os.utime(cached, ns=(second, second + 1))


@dataclass(slots=True)
class Slotted:
    slot: int

    def __call__(self, view):
        return self.slot if view.depth == 6 else 0


def by_keyword(view, *, slot=0):
    return slot if view.depth == 6 else 0


WEIGHT = 0


def by_comprehension(view):
    return max([WEIGHT * (view.depth == 6) for _ in range(2)])


def test_an_edit_that_no_probe_meets_is_refused_too(tmp_path, monkeypatch):
    slotted = Slotted(0)
    for agent, edit in (
        (slotted, lambda: setattr(slotted, "slot", 2)),
        (by_keyword, lambda: monkeypatch.setitem(by_keyword.__kwdefaults__, "slot", 2)),
        (by_comprehension, lambda: monkeypatch.setitem(globals(), "WEIGHT", 2)),
    ):
        settings = {"games": 10, "checkpoint": tmp_path / str(id(agent))}
        assert duel(agent, **settings) == duel(agent, **settings)
        edit()
        with pytest.raises(ValueError, match=CHANGED):
            duel(agent, **settings)


@pytest.mark.parametrize(
    "code",
    [
        "import random\nstrategy = lambda view: random.randrange(4)",
        "import numpy as np\nstrategy = lambda view: np.random.randint(4)",
        "import numpy as np\nown = np.random.default_rng()\nstrategy = lambda v: own.integers(4)",
        "import secrets\nstrategy = lambda view: secrets.randbelow(4)",
        "import itertools\nturns = itertools.count()\nstrategy = lambda view: next(turns) % 4",
    ],
)
def test_an_agent_with_chance_or_state_of_its_own_resumes(tmp_path, code):
    (agent := tmp_path / "mine.py").write_text(code)
    settings = {"games": 100, "checkpoint": tmp_path / "c.json"}
    assert duel(agent, **settings) == duel(agent, **settings)


def test_probes_leave_the_global_generators_as_they_were(tmp_path):
    before = random.getstate()
    duel(lambda view: 0, games=10, checkpoint=tmp_path / "c.json")
    assert random.getstate() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda c: c["duels"]["0-1"]["counts"].append([0, 0, 0, 0, 500]),
        lambda c: c["duels"]["0-1"]["counts"].pop(0),
        lambda c: c["duels"]["0-1"]["counts"].__setitem__(0, [0, 0, 0, 0, 1.5]),
        lambda c: c["duels"]["0-1"].update(unfinished=-5),
        lambda c: c["duels"]["0-1"].update(unfinished=101),
        lambda c: c["duels"]["0-1"].update(score_squares=float("nan")),
        lambda c: c["settings"].update(seed="1"),
        lambda c: c["settings"].update(players=10**6),
        lambda c: c.update(marks=[None]),
        lambda c: c.update(duels=[]),
        lambda c: c.update(duels={"0-7": c["duels"]["0-1"]}),
        lambda c: c["duels"]["0-1"].update(seconds="long"),
        lambda c: c.update(names=["slot0"]),
    ],
)
def test_a_damaged_checkpoint_is_refused_and_left_alone(tmp_path, damage):
    duel("slot0", games=100, checkpoint=(path := tmp_path / "c.json"))
    damage(content := json.loads(path.read_text()))
    for text in (json.dumps(content), "[" * 100_000):
        path.write_text(text)
        with pytest.raises(ValueError, match=r"c\.json is damaged"):
            duel("slot0", games=100, checkpoint=path)
        assert path.read_text() == text


def test_a_second_run_on_a_new_checkpoint_is_refused_while_the_first_plays(tmp_path):
    settings, refusals = {"games": 100, "seed": 1, "checkpoint": tmp_path / "c.json"}, []

    class First(Recorder):
        def start(self, rules, num_games, rng):  # No deal has been played yet.
            if num_games == 100:
                with pytest.raises(ValueError, match=CHANGED) as refusal:
                    duel("slot1", **settings)
                refusals.append(refusal)
            return super().start(rules, num_games, rng)

    duel(First(), **settings)
    assert len(refusals) == 1


def test_a_run_that_got_nowhere_leaves_no_checkpoint(tmp_path):
    with pytest.raises(ValueError, match="ZeroDivisionError"):
        duel(lambda view: 1 // 0, checkpoint=tmp_path / "c.json")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_the_main_job_resumes(tmp_path):
    settings, shares = {"seed": 1, "margin": 0.02, "until_decided": True, "rules": "declare"}, []

    def stop(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        no_edge(**settings, checkpoint=tmp_path / "c.json", progress=stop)
    assert len(json.loads((tmp_path / "c.json").read_text())["duels"]) == 5
    resumed = no_edge(**settings, checkpoint=tmp_path / "c.json", progress=shares.append)
    assert resumed == no_edge(**settings)
    assert not [
        share for share in shares if 0.1 < share < 0.5 and round(share, 9) != round(share, 1)
    ]
