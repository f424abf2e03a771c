"""Results that a new run would replace are moved aside, whoever edited them."""

from pathlib import Path

import pytest

from download import files_in, plays, write_files
from war_experiments import Audit, read_hand_ins
from war_experiments.output.earlier_results import move_aside

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def contents(folder):
    return {str(p.relative_to(folder)): data for p, data in files_in(folder).items() if data}


def test_a_second_period_keeps_the_first_ones_marks_and_comments_and_says_where(war):
    write_files("period1", {"ann.py": plays(1), "bo.py": plays(2)})
    write_files("period2", {"cy.py": plays(1)})
    assert "earlier" not in war("tournament", "period1", "--games", 2, "--out", "out").stderr
    table, note = Path("out/standings.csv"), Path("out/notes/ann.txt")
    table.write_text(table.read_text().replace("name,", "mark,name,"))
    note.write_text(note.read_text().replace("\n\n", "\n\nWell done!\n\n", 1))
    first = contents("out")
    Path("out/plan.docx").write_text("the teacher's own")

    for _ in range(2):
        done = war("tournament", "period2", "--against", "random", "--games", 2, "--out", "out")
    earlier, later = sorted(Path("out/earlier-results").iterdir())
    assert contents(earlier) == first
    assert f"the earlier results were moved to {later}\n" in done.stderr
    assert {name for name in contents("out") if not name.startswith("earlier")} == {
        *("tournament.csv", "tournament.png", "leaderboard.html", "notes/cy.txt", "plan.docx")
    }


@pytest.mark.parametrize("out", ["class", "class/out"])
def test_results_and_a_checkpoint_among_the_hand_ins_do_not_become_students(war, out):
    write_files("class", {"ann.py": plays(1), "bo.py": plays(2)})
    for _ in range(2):
        war("tournament", "class", "--games", 2, "--out", out, "--checkpoint", "class/run.json")
    assert [hand_in.name for hand_in in read_hand_ins("class").hand_ins] == ["ann", "bo"]


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("study luck --games 10 --out out", "out/luck-aces.csv"),
        ("watch --ranks 3 --save out/game.html", "out/game.html"),
        ("class --save out/war.html", "out/war.html"),
    ],
)
def test_other_commands_move_an_earlier_file_aside_too(war, command, file):
    write_files(".", {file: "edited"})
    told = war(*command.split()).stderr
    (earlier,) = Path("out").glob("earlier-results/*/*")
    assert (earlier.read_text(), str(earlier.parent) in told) == ("edited", True)
    assert Path(file).read_text("utf-8") != "edited"


def test_a_page_that_is_saved_again_as_it_was_is_not_moved():
    Path("a.html").write_text("edited")
    audit = Audit("train.py", 1, 0, ())
    with pytest.warns(UserWarning, match="the earlier a.html was moved to earlier-results"):
        audit.save("a.html")
    audit.save("a.html")
    assert [file.read_text() for file in Path().glob("earlier-results/*/*")] == ["edited"]


def test_a_file_that_cannot_be_moved_is_copied(monkeypatch):
    """Simulates Windows, which cannot move an open file."""

    def held(*_):
        raise PermissionError

    Path("t.csv").write_text("marks")
    monkeypatch.setattr(Path, "rename", held)
    with pytest.warns(UserWarning, match="moved to"):
        move_aside(Path(), ["t.csv"])
    assert [file.read_text() for file in Path().glob("earlier-results/*/t.csv")] == ["marks"]
