"""Agents that peek are ranked apart, or barred."""

import csv
from pathlib import Path

import pytest

from download import plays
from war_experiments import tournament
from war_experiments.tournaments.heat_map import plot_tournament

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


@pytest.mark.parametrize("most_allowed", ["table", "peek"])
@pytest.mark.parametrize("workers", [1, 2])
def test_a_strategy_that_peeks_only_from_its_second_load_on_is_barred(most_allowed, workers):
    loaded = repr(str(Path("loaded").absolute()))
    hand_in(
        ann=plays(3),
        cheat=plays("view.peek.index(max(view.peek)) if view.peek else 0")
        + f"import os\nif os.path.exists({loaded}): strategy.observation_level = 'peek'\n"
        + f"open({loaded}, 'w')",
    )
    played = tournament(
        ["class"], "random", games=200, workers=workers, max_observation=most_allowed
    )
    ann, cheat = played.standings
    assert (ann.name, ann.rank, cheat.score) == ("ann", 1, None)
    assert "is barred: it observes peek in play" in cheat.error
