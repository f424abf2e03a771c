"""A score belongs to the bytes that earned it. Doubt about one agent costs nobody else's games."""

import json
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest

import released
import released_runs
import war_experiments
from download import files_in, plays, write_files
from helpers import DATA, RELEASES, Recorder, stop_after
from war_env import AgentError
from war_experiments import duel, tournament
from war_experiments.duels import run as runs

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
SETTINGS = {"rules": "ordered", "games": 400, "seed": 1, "workers": 1}
RESUMES = SETTINGS | {"checkpoint": "c.json"}

EXPLORES = plays("SLOT if chance() > 0.1 else int(4 * chance())")
SEEDED, UNSEEDED = "numpy.random.default_rng().random", "random.SystemRandom().random"
READS = "int(open('slot.txt').read())"
AGENTS = {
    "explores": f"import numpy\nchance, SLOT = {SEEDED}, {READS}\n{EXPLORES}",
    "never repeats": f"import random\nchance, SLOT = {UNSEEDED}, {READS}\n{EXPLORES}",
    "reads it only in a rare war": plays(f"{READS} if view.depth > 2 else 0"),
    "reads it where Python does not see": (
        "import ctypes, os, random\nbyte = ctypes.create_string_buffer(1)\n"
        "libc, _ = (ctypes.cdll.msvcrt, '_') if os.name == 'nt' else (ctypes.CDLL(None), '')\n"
        "libc[_ + 'read'](libc[_ + 'open']('slot.txt'.encode(), 0), byte, 1)\n"
        f"chance, SLOT = {UNSEEDED}, int(byte.raw)\n{EXPLORES}"
    ),
}


@pytest.fixture
def chunks(monkeypatch):
    """The sides and the first deal of each chunk that is played."""
    played, play_chunk = [], runs.play_chunk

    def noting(lineup, chunk, heartbeat):
        played.append((*(Path(lineup.names[side]).stem for side in chunk.sides), chunk.deals.start))
        return play_chunk(lineup, chunk, heartbeat)

    monkeypatch.setattr(runs, "play_chunk", noting)
    return played


@pytest.mark.parametrize("code", AGENTS.values(), ids=AGENTS)
def test_a_duel_resumes_until_a_file_that_its_agent_read_is_replaced(chunks, code):
    write_files(".", {"a.py": code, "slot.txt": "0"})
    settings = RESUMES | {"games": 4000}
    first = duel("a.py", **settings)
    assert (duel("a.py", **settings), len(chunks)) == (first, 1)

    Path("slot.txt").write_text("3")
    Path("c.json").write_text(Path("c.json").read_text().replace('"version": "', '"version": "x'))
    before = files_in(".")
    with pytest.raises(ValueError, match=r"a\.py as it was then, and slot\.txt has changed"):
        duel("a.py", **settings)
    assert files_in(".") == before


def test_a_file_that_an_agent_looked_for_in_vain_counts_once_it_is_there():
    Path("a.py").write_text(
        f"import os\nSLOT = {READS} if os.path.exists('slot.txt') else 0\n"
        + plays("SLOT if view.depth > 5 else 0")
    )
    duel("a.py", **RESUMES)
    Path("slot.txt").write_text("3")
    with pytest.raises(ValueError, match=r"slot\.txt has changed"):
        duel("a.py", **RESUMES)


@pytest.mark.parametrize("run", [duel, lambda a, **more: tournament([a], "random", **more)])
def test_what_an_agent_writes_for_itself_does_not_count_as_a_change(chunks, run):
    Path("a.py").write_text(
        "import os, time\nopen('log.txt', 'a').write(str(time.time()))\n"
        "if not os.path.exists('slot.txt'): open('slot.txt', 'w').write('2')\n"
        f"SLOT = {READS}\n{plays('SLOT')}"
    )
    assert run("a.py", **RESUMES) == run("a.py", **RESUMES)
    assert len(chunks) == 1


def test_a_file_that_an_agent_saves_again_counts_by_its_bytes(chunks):
    saves = f"SLOT = {READS}\nopen('slot.txt', 'w').write(str(SLOT))\n"
    write_files(".", {"a.py": saves + plays("SLOT if view.depth > 5 else 0"), "slot.txt": "2"})
    assert (duel("a.py", **RESUMES), len(chunks)) == (duel("a.py", **RESUMES), 1)
    Path("slot.txt").write_text("3")
    with pytest.raises(ValueError, match=r"slot\.txt has changed"):
        duel("a.py", **RESUMES)


def test_an_agent_in_the_callers_process_is_known_by_the_files_that_it_reads_too():
    class Explorer:
        observation_level, step_unit = "table", "war"

        def start(self, rules, num_games, rng):
            slot, own = int(Path("slot.txt").read_text()), np.random.default_rng()
            return lambda seen, ids, first: np.where(own.random(len(ids)) > 0.1, slot, 1)

    Path("slot.txt").write_text("0")
    assert duel(Explorer(), **RESUMES) == duel(Explorer(), **RESUMES)
    Path("slot.txt").write_text("3")
    with pytest.raises(ValueError, match=r"slot\.txt has changed"):
        duel(Explorer(), **RESUMES)


@pytest.mark.usefixtures("small_chunks")
def test_a_file_that_is_replaced_in_mid_duel_gives_no_mixed_score():
    code = f"import itertools\ncalls, SLOT = itertools.count(), {READS}\n"
    write_files(".", {"a.py": code + plays("next(calls) * 0 + SLOT"), "slot.txt": "0"})
    with pytest.raises(AgentError, match=r"no one score, since slot\.txt changed while it played"):
        duel("a.py", **SETTINGS, progress=lambda share: Path("slot.txt").write_text("3"))


def hand_in(name, slot):
    write_files(f"class/{name}", {f"{name}.py": AGENTS["explores"], "slot.txt": str(slot)})


@pytest.mark.parametrize(
    ("against", "again"),
    [("random", [("bo", "random", 0)]), (None, [("al", "bo", 0), ("bo", "cy", 0)])],
)
@pytest.mark.parametrize("edited", ["slot.txt", "bo.py"])
def test_in_a_tournament_only_a_changed_agent_plays_again(chunks, edited, against, again):
    for name in ("al", "bo", "cy"):
        hand_in(name, 0)
    tournament(["class"], against, **RESUMES)
    saved = Path("c.json").read_bytes()
    Path("class/bo", edited).write_text("3" if edited == "slot.txt" else plays(3))
    chunks.clear()
    with pytest.warns(UserWarning, match="plays its duels again|was copied to") as told:
        resumed = tournament(["class"], against, **RESUMES)
    assert chunks == again
    assert resumed == tournament(["class"], against, **SETTINGS)
    (earlier,) = Path().glob("earlier-results/*/c.json")
    assert earlier.read_bytes() == saved
    assert str(told[0].message).startswith(f"{Path('class/bo/bo.py')} plays its duels again, since")
    assert (len(told), str(earlier) in str(told[1].message)) == (2, True)


@pytest.mark.filterwarnings("ignore:the checkpoint was copied")
def test_a_student_who_joins_or_leaves_costs_the_others_nothing(chunks):
    for name in ("bo", "cy", "di"):
        hand_in(name, 2)
    tournament(["class"], "random", **RESUMES)
    hand_in("al", 3)
    shutil.rmtree("class/cy")
    chunks.clear()
    resumed = tournament(["class"], "random", **RESUMES)
    assert chunks == [("al", "random", 0)]
    assert resumed == tournament(["class"], "random", **SETTINGS)


def test_another_tournaments_checkpoint_is_refused_before_any_code_runs(tmp_path):
    tournament(["slot0", "slot1"], "random", **RESUMES)
    Path("a.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n{plays(0)}")
    before = files_in(".")
    with pytest.raises(ValueError, match=r"with agents=slot0, and this run has agents=a\.py"):
        tournament(["a.py"], "random", **RESUMES)
    with pytest.raises(ValueError, match="with command=leaderboard"):
        duel("a.py", **RESUMES)
    assert files_in(".") == before


@pytest.mark.usefixtures("small_chunks")
def test_a_checkpoint_resumes_after_its_folder_has_moved(chunks, monkeypatch):
    write_files("here", {"a.py": AGENTS["explores"], "slot.txt": "2"})
    monkeypatch.chdir("here")
    with pytest.raises(KeyboardInterrupt):
        duel("a.py", **RESUMES, progress=stop_after(0.5))
    monkeypatch.chdir(shutil.copytree(".", "../there"))
    shutil.rmtree("../here")
    resumed = duel("a.py", **RESUMES)
    assert [first for *_, first in chunks] == [0, 64, 128, 192]
    assert resumed == duel("a.py", **SETTINGS)


# What the releases stored


def resume(release, name, runs):
    """Lay out its files, and return the function that resumes it."""
    released_runs.write_files()
    Path("mine.py").write_text(released.AGENT_FILE, newline="\n")
    shutil.copy(DATA / release / f"checkpoint-{name}.json", "run.json")
    function, arguments, _ = runs[name]
    return lambda: getattr(war_experiments, function)(**arguments, checkpoint="run.json")


def told_by(run):
    with warnings.catch_warnings(record=True, action="always") as told:
        run()
    return [str(warning.message) for warning in told]


@pytest.mark.parametrize("name", ["file", "function"])
@pytest.mark.parametrize("release", RELEASES)
def test_a_released_checkpoints_games_are_kept(chunks, release, name):
    assert told_by(resume(release, name, released.RUNS)) == []
    assert [first for *_, first in chunks] == [32_768]


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_released_checkpoint_of_a_notebook_that_draws_resumes(chunks, release):
    assert told_by(resume(release, "drawing-notebook", released_runs.UNSEEDED_RUNS)) == []
    assert [first for *_, first in chunks] == [32_768]


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES[1:])
@pytest.mark.parametrize("slot", ["2", "3"])
def test_a_released_class_keeps_the_games_of_all_who_are_shown_to_be_the_same(
    chunks, release, slot
):
    run = resume(release, "drawing-class", released_runs.UNSEEDED_RUNS)
    Path("slot.txt").write_text(slot)
    # Its actions never repeated, and the release did not record the file that it read.
    again = ["explores"] if slot == "2" else ["reads", "explores"]
    *lines, _ = told_by(run)
    assert [line.partition(".py plays its duels again")[0] for line in lines] == again
    assert chunks == [(name, "random", first) for name in again for first in (0, 32_768)]
    assert json.loads(Path("run.json").read_text())["format"] == 3


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_released_duel_gives_a_retrained_agent_its_new_score(release):
    run = resume(release, "exploring", released_runs.UNSEEDED_RUNS)
    Path("slot.txt").write_text("3")
    with pytest.warns(UserWarning, match="plays its duels again|was copied to"):
        assert run() == duel("explores.py", rules="ordered", games=70_000, seed=1)


def test_an_agent_that_changes_the_working_folder_as_it_loads_does_not_move_the_checkpoint(
    tmp_path, monkeypatch
):
    class MovesAway(Recorder):
        def __init__(self):
            super().__init__()
            monkeypatch.chdir(tmp_path / "elsewhere")

    Path("elsewhere").mkdir()
    monkeypatch.setattr("helpers.MovesAway", MovesAway, raising=False)
    duel("helpers:MovesAway", games=2, checkpoint="c.json")
    assert list(tmp_path.rglob("c.json")) == [tmp_path / "c.json"]
