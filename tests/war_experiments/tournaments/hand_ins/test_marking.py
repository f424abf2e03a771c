"""A class is marked through one command."""

import csv

import pytest
from rich.cells import cell_len

from download import CLASS, moodle_zip, plays
from war_experiments import duel, tournament
from war_experiments.output.names import shorten_names
from war_experiments.tournaments.heat_map import plot_tournament


@pytest.mark.slow
@pytest.mark.sample
def test_a_download_of_thirty_hand_ins_goes_through_one_command(war, tmp_path):
    (tmp_path / "class.zip").write_bytes(moodle_zip())
    flags = "--against random --rules ordered --games 10000 --seed 1 --max-observation table"
    done = war("tournament", "class.zip", *flags.split(), "--out", "out")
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
        file.stem: " ".join(file.read_text("utf-8").split())
        for file in (tmp_path / "out/notes").iterdir()
    }
    assert len(notes) == 30
    assert f"scored {float(rows['Ann Lee']['score']):.2%} against random" in notes["Ann Lee"]
    assert "more than luck would give" in notes["Ann Lee"]
    assert "a.py, line 2: 2 | return view.rank The view's fields are" in notes["Pia Lund"]
    for name in ("Zoë Müller", "Cy Okafor", "Sol Kim"):
        assert "save it as plain text with the encoding UTF-8" in notes[name]
    assert all("View(tied_rank=" in notes[name] for name in ("Pia Lund", "Omar Aziz"))
    page = (tmp_path / "out/leaderboard.html").read_text("utf-8")
    assert (page.count('class="range"'), page.count("Zed"), page.count("14 more have")) == (
        16,
        0,
        1,
    )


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


def test_short_names_keep_what_tells_them_apart():
    names = [f"class/period-3/{name}/strategy.py" for name in ("ann", "anne", "bo")] + [
        "李" * 20 + last for last in "甲乙"
    ]
    short = shorten_names(names, 16)
    assert len(set(short)) == 5
    assert max(map(cell_len, short)) <= 16
    assert "bo/" in short[2]


def test_a_name_that_no_font_has_is_not_drawn_as_boxes_in_silence():
    played = tournament({"\U0010fffd": "slot0", "Zoë": "slot1"}, "random", games=2, seed=1)
    with pytest.warns(UserWarning, match="no installed font can draw"):
        labels = plot_tournament(played).axes[0].get_yticklabels()
    assert sorted(label.get_text()[:3] for label in labels) == ["Zoë", "row"]
