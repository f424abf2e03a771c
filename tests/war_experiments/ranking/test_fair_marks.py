"""Those who peek are ranked apart, and a folder of results holds only the latest run's."""

import csv
from pathlib import Path

import pytest

from download import plays
from war_experiments import tournament
from war_experiments.ranking.heat_map import plot_tournament

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
PEEKS = plays("view.peek.index(max(view.peek))") + "strategy.observation_level = 'peek'"


def hand_in(**programs):
    Path("class").mkdir(exist_ok=True)
    for name, code in programs.items():
        Path("class", f"{name}.py").write_text(code)


def test_a_strategy_that_peeks_is_marked_everywhere_and_never_tops_the_honest(war):
    hand_in(ann=plays(3), bo=plays(2), cheat=PEEKS)
    flags = "--against random --rules ordered --games 2000 --seed 1 --out out"
    honest, apart = war("tournament", "class", *flags.split()).stdout.split("ranked apart")
    assert ("cheat" in honest, "cheat" in apart) == (False, True)
    rows = list(csv.DictReader(Path("out/tournament.csv").read_text().splitlines()))
    assert [(row["name"], row["rank"], row["peeks"]) for row in rows] == [
        ("ann", "1", "False"),
        ("bo", "2", "False"),
        ("cheat", "3", "True"),
    ]
    assert float(rows[2]["score"]) > 0.9
    assert "It peeks at its face-down" in " ".join(Path("out/notes/cheat.txt").read_text().split())
    page = Path("out/leaderboard.html").read_text("utf-8")
    assert page.index(">bo<") < page.index(">cheat<") < page.index("peeks, so not ranked")


def test_in_a_round_robin_a_cheat_lowers_nobodys_mark():
    hand_in(ann=plays(3), bo=plays(2), cheat=PEEKS, failed=plays("1 / 0"))
    played = tournament(["class"], rules="ordered", games=2000, seed=1)
    ann, bo, cheat, _ = played.standings
    assert (ann.name, ann.score) == ("ann", played.table()[ann.agent, bo.agent][0])
    assert (cheat.rank, cheat.score > 0.9) == (3, True)
    labels = plot_tournament(played).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == ["ann", "bo", "cheat (peeks)"]


def test_a_second_run_leaves_only_its_own_results_and_the_teachers_files(war):
    hand_in(**{name: plays(1) for name in ("ann", "bo", "left", "discussed")})
    war("tournament", "class", "--games", 2, "--out", "class/out")
    notes = Path("class/out/notes")
    (notes / "left, as sent.txt").write_bytes((notes / "left.txt").read_bytes())
    (notes / "plan.txt").write_text("For Monday, on the board")
    with (notes / "discussed.txt").open("a") as note:
        note.write("We spoke about this.")
    for name in ("left", "discussed"):
        Path("class", f"{name}.py").unlink()

    war("tournament", "class", "--against", "random", "--games", 2, "--out", "class/out")
    assert {file.stem for file in Path("class/out").rglob("*.*")} == {
        *("tournament", "leaderboard", "ann", "bo"),
        *("left, as sent", "plan", "discussed"),
    }
    Path("class/out/standings.csv").write_text("name,mark\nann,A\n")
    war("tournament", "class", "--against", "random", "--games", 2, "--out", "class/out")
    assert Path("class/out/standings.csv").read_text() == "name,mark\nann,A\n"
