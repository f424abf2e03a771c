import csv
import json
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest
from rich.cells import cell_len

import war_experiments
from download import CLASS, EXPLODES, moodle_zip, notebook, plays, zipped
from helpers import WAR, wait_until
from war_agents import make_agent
from war_agents.hand_ins import archives
from war_agents.hand_ins.students import hand_ins
from war_experiments import duel, tournament
from war_experiments.output.heat_map import plot_tournament
from war_experiments.output.names import told_apart


@pytest.mark.slow
def test_a_download_of_thirty_hand_ins_goes_through_one_command(war, tmp_path):
    (tmp_path / "class.zip").write_bytes(moodle_zip())
    flags = "--against random --rules ordered --games 10000 --seed 1 --max-observation table"
    done = war("tournament", "class.zip", *flags.split(), "--time-limit", 15, "--out", "out")
    table = (tmp_path / "out/tournament.csv").read_text("utf-8-sig").splitlines()
    rows = {row["name"]: row for row in csv.DictReader(table)}
    assert len(rows) == 30
    for name, (_, wanted) in CLASS.items():
        row = rows[name]
        assert (row["rules"], row["seed"]) == ("ordered", "1")
        if isinstance(wanted, str):
            assert wanted in row["error"], name
        else:
            same = duel(f"slot{wanted}", "random", "ordered", 10_000, int(row["duel_seed"]))
            assert float(row["score"]) == same.score, name

    assert max(map(cell_len, done.stdout.splitlines())) <= 100
    assert all(part in done.stdout for part in ("the First", "the Second", "李雷"))
    notes = {
        own.stem: " ".join(own.read_text("utf-8").split())
        for own in (tmp_path / "out/notes").iterdir()
    }
    assert len(notes) == 30
    assert f"scored {float(rows['Ann Lee']['score']):.2%} against random" in notes["Ann Lee"]
    assert "more than luck would give" in notes["Ann Lee"]
    assert "(a.py, line 2) The line: return view.rank The view" in notes["Pia Lund"]
    assert all("View(tied_rank=" in notes[name] for name in ("Pia Lund", "Omar Aziz"))
    page = (tmp_path / "out/leaderboard.html").read_text("utf-8")
    assert (page.count('class="range"'), page.count("&lt;b&gt;Zed")) == (18, 1)


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            ["leeann_12_345_a.py", "leeann_12_346_helper.py", "diazbo_LATE_13_347_a-1.py"],
            ["diazbo", "leeann"],
        ),
        (["Ann_1_assignsubmission_file_a.py", "Ann_2_assignsubmission_file_/a.py"], ["Ann", "Ann"]),
        (
            ["War_ann_attempt_2026-01-02-10-11-12_a.py", "War_ann_attempt_2026-01-02-10-11-12.txt"],
            ["ann"],
        ),
        (["all/war-ann/src/a.py", "all/war-bo/a.py", "all/README.md"], ["war-ann", "war-bo"]),
        (["ann.py", "bo.py.txt", "helper.py", "grades.csv", "Thumbs.db"], ["ann", "bo"]),
        (["ann_2026_10_05.py", "bo_2026_10_05.py"], ["ann", "bo"]),
        ([f"Lab_1_{own}_attempt_2026-01-02_a.py" for own in (2011, 2022)], ["2011", "2022"]),
        ([f"HW_{own}_lee_attempt_2026-01-02_a.py" for own in "aj"], ["lee", "lee"]),
        (["p1/al_1_5_a.py", "p1/bo_2_6_a.py", "p2/cy_3_7_a.py"], ["al", "bo", "cy"]),
        (["all/ann.py", "all/bo.py", "task.pdf"], ["ann", "bo"]),
    ],
)
@pytest.mark.parametrize("as_zip", [False, True])
def test_each_layout_gives_each_student_once(tmp_path, files, names, as_zip):
    uses_helper = any("helper" in name for name in files)
    content = {
        name: "SLOT = 2"
        if "helper" in name
        else "from helper import SLOT\n" * (uses_helper and "ann" in name) + plays(2)
        for name in files
    }
    (path := tmp_path / "class.zip").write_bytes(zipped(content))
    if not as_zip:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path := tmp_path / "class")
    found = hand_ins(path, tmp_path)
    assert [name for name, _ in found] == names
    assert {duel(agent, "slot0", "ordered", 20, 1).score for _, agent in found} == {
        duel("slot2", "slot0", "ordered", 20, 1).score
    }


def test_no_file_hides_another_and_an_empty_folder_gets_a_row(tmp_path):
    files = {"al_1_5_a.py": plays(1), "al_1_6_a.py": plays(2), "bo/.gitignore": "", "cy/": ""}
    (tmp_path / "z.zip").write_bytes(zipped(files))
    causes = {"al": "not clear which file", "bo": "there is no .py", "cy": "there is no .py"}
    found = dict(hand_ins(tmp_path / "z.zip", tmp_path))
    assert list(found) == list(causes)
    for name, cause in causes.items():
        with pytest.raises(ValueError, match=cause):
            make_agent(found[name])


def test_a_zip_writes_nothing_outside_its_folder(tmp_path):
    names = ["../out.py", "a/../../../out.py", f"{tmp_path}/out.py", "..\\out.py", "C:/out.py"]
    (tmp_path / "z.zip").write_bytes(zipped(dict.fromkeys(names, "x")))
    archives.Unpacker().unpack(tmp_path / "z.zip", folder := tmp_path / "a/b/c")
    written = list(tmp_path.rglob("out.py"))
    assert len(written) == 4
    assert all(path.is_relative_to(folder) for path in written)


@pytest.mark.parametrize(("limit", "value"), [("MOST_FILES", 1), ("MOST_BYTES", 1000)])
def test_a_zip_past_a_limit_is_refused_before_anything_is_written(
    tmp_path, monkeypatch, limit, value
):
    monkeypatch.setattr(archives, limit, value)
    (tmp_path / "z.zip").write_bytes(zipped({"ann.py": " " * 600, "bo.py": " " * 600}))
    with pytest.raises(ValueError, match=r"z\.zip makes 2 files of 0 MB; the most is"):
        hand_ins(tmp_path / "z.zip", tmp_path)
    assert not list(tmp_path.rglob("*.py"))


@pytest.mark.parametrize(
    "cells",
    [
        ["SLOT = 1", plays("SLOT"), "SLOT = 2"],
        ["SLOT = 1", "SLOT += 1", plays("SLOT")],
        ["SLOT = 1\ndef choose():\n    global SLOT\n    SLOT = 2", "choose()", plays("SLOT")],
        ["T = [1]\ndef fill():\n    T[0] = 2", plays("T[0]"), "fill()\nprint(T, 1 / 0)"],
        ["import heapq\nT = [3, 2]\nheapq.heapify(T)", plays("T[0]")],
        [
            "from war_experiments import duel",
            "SLOT = duel('slot0').games",
            "SLOT = 2",
            plays("SLOT"),
        ],
        ["def make(n):\n    return lambda view: n", "strategy = make(2)"],
        [
            "from math import *",
            "slots = []\nslots.append(floor(2.5))",
            "%%time\n" + plays("slots[0]"),
        ],
        ["import functools\n@functools.cache\ndef two():\n    return 2", plays("two()"), "duel?"],
        ["T = [[0]]", "for row in T:\n    row[0] = 2", plays("T[0][0]")],
        ["T = [0]", "same = T\nsame[0] = 2", plays("T[0]")],
        ["T = [0]\ndef fill(table):\n    table[0] = 2", "done = fill(T)", plays("T[0]")],
        ["T = [0, 2]", "first = T.pop(0)", plays("T[0]")],
        [plays(0), " def strategy(view):\n     return 2"],
        ["SLOT = 0", "pip install numpy\nSLOT = 1", "%time SLOT += 1", plays("SLOT")],
        ["N = 4", plays("(6\n        %N)")],
        ["SLOT = 1 +", "SLOT = 2", plays("SLOT")],
    ],
)
def test_a_notebook_gives_its_strategy_as_it_stands_at_the_end(tmp_path, cells):
    (path := tmp_path / "n.ipynb").write_text(notebook(*cells, EXPLODES))
    assert (
        duel(path, "slot0", "ordered", 40, 1).score
        == duel("slot2", "slot0", "ordered", 40, 1).score
    )


def test_a_value_that_only_an_experiment_sets_is_not_guessed(tmp_path):
    cells = (
        "from war_experiments import duel\nSLOT = 0",
        plays("SLOT"),
        "for SLOT in 1, 2:\n    duel(strategy)",
    )
    (path := tmp_path / "n.ipynb").write_text(notebook(*cells))
    with pytest.raises(ValueError, match="needs SLOT, which cell 3 sets in an experiment"):
        make_agent(path)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("T = [2]\nprint(T", "SyntaxError in cell 3"),
        ("def train():\n    T[0] = duel('slot0').games\ntrain()", "sets in an experiment"),
    ],
)
def test_a_notebook_does_not_fall_back_on_an_older_value(tmp_path, cell, cause):
    cells = "from war_experiments import duel\nT = [0]", plays("T[0]"), cell
    (path := tmp_path / "n.ipynb").write_text(notebook(*cells))
    with pytest.raises(ValueError, match=cause):
        make_agent(path)


def test_a_round_robin_writes_a_row_for_each_student(war, tmp_path):
    for name, code in (("ann", plays(0)), ("bo", plays("1 / 0")), ("cy", plays(2))):
        (tmp_path / f"{name}.py").write_text(code)
    war("tournament", ".", "--games", 10, "--out", "out")
    rows = csv.DictReader((tmp_path / "out/standings.csv").read_text("utf-8-sig").splitlines())
    found = {row["name"]: (bool(row["score"]), bool(row["error"])) for row in rows}
    assert found == {"ann": (True, False), "bo": (False, True), "cy": (True, False)}


def test_progress_names_who_plays_and_files_of_one_name_go_by_their_folders(tmp_path):
    for name in ("ann", "bo"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "strategy.py").write_text(plays(0))
    heard = []
    played = tournament(sorted(tmp_path.glob("*/*.py")), "random", games=2, playing=heard.append)
    assert heard == sorted(row["name"] for row in played.rows()) == ["ann", "bo"]


def test_ctrl_c_prints_and_writes_the_rows_that_are_finished(tmp_path):
    (tmp_path / "ann.py").write_text(plays(0))
    (tmp_path / "bo.py").write_text(
        "def strategy(view):\n    while True: open('stuck', 'w').close()"
    )
    command = [
        *WAR,
        "tournament",
        ".",
        "--against",
        "random",
        "--games",
        "10",
        "--json",
        "--out",
        "out",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as run:
        wait_until((tmp_path / "stuck").exists)
        run.send_signal(signal.SIGINT)
        printed = json.loads(run.communicate()[0])
    assert run.returncode == 130
    assert [(row["name"], row["games"]) for row in printed["rows"]] == [("ann", 10)]
    assert printed["standings"][1]["error"] == "the run was stopped first"
    assert len((tmp_path / "out/tournament.csv").read_text().splitlines()) == 2


def test_short_names_keep_what_tells_them_apart():
    names = [f"class/period-3/{own}/strategy.py" for own in ("ann", "anne", "bo")] + [
        "李" * 20 + own for own in "甲乙"
    ]
    short = told_apart(names, 16)
    assert len(set(short)) == 5
    assert max(map(cell_len, short)) <= 16
    assert "bo/" in short[2]


def test_a_name_that_no_font_has_is_not_drawn_as_boxes_in_silence():
    played = tournament({"\U0010fffd": "slot0", "Zoë": "slot1"}, "random", games=2, seed=1)
    with pytest.warns(UserWarning, match="no installed font can draw"):
        labels = plot_tournament(played).axes[0].get_yticklabels()
    assert sorted(label.get_text()[:3] for label in labels) == ["Zoë", "row"]


def test_lesson_1_can_be_handed_in_as_it_is():
    (lesson,) = Path(war_experiments.__file__).parent.glob("lessons/1_*.ipynb")
    source = make_agent(lesson).source()
    assert "def strategy" in source
    assert "duel" not in source
