"""A student's mess affects only their row, and the marking's limits are reported as such."""

import os
import zipfile
from pathlib import Path

import pytest

from download import notebook, plays, slots_played, zipped
from helpers import posix_only
from war_experiments import read_hand_ins, tournament
from war_experiments.tournaments.hand_ins import unpacking
from war_experiments.tournaments.notes import note_for

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def notes_of(path):
    played = tournament([path], "random", games=2)
    return {row.name: " ".join(note_for(played, row).split()) for row in played.standings}


def test_a_zip_writes_nothing_outside_its_folder(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "a/b/c"))
    Path("a/b/c").mkdir(parents=True)
    names = ["../out.py", "a/../../../out.py", f"{tmp_path}/out.py", "..\\out.py", "C:/out.py"]
    escapes = dict.fromkeys(names, "x")
    Path("z.zip").write_bytes(zipped(escapes | {"ann/work.zip": zipped(escapes)}))
    written = []
    tournament(
        ["z.zip"], "random", games=2, reading=lambda _: written.extend(tmp_path.rglob("out.py"))
    )
    assert len(written) == 10
    assert all(path.relative_to(tmp_path).parts[5] == "hand-in" for path in written)


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 1), ("MAX_BYTES", 1000)])
def test_a_limit_holds_for_each_student_and_leaves_out_what_matters_least(
    monkeypatch, limit, value
):
    monkeypatch.setattr(unpacking, limit, value)
    padded = plays(2) + " " * 600
    files = {"ann/a.py": padded, "bo/a.py": padded, "bo/0.mp4": " " * 600}
    Path("z.zip").write_bytes(zipped(files))
    assert slots_played("z.zip") == {"ann": 2, "bo": 2}
    notes = notes_of("z.zip")
    assert "0.mp4 was left out, since the marking takes at most" in notes["bo"]
    assert "left out" not in notes["ann"]


def test_a_zip_that_unpacks_to_too_much_is_not_called_the_students_mistake(monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 10_000)
    bomb = zipped({"a.py": plays(1) + " " * 10**6})
    Path("z.zip").write_bytes(zipped({"ann.zip": bomb, "bo.py": plays(2)}))
    assert slots_played("z.zip")["bo"] == 2
    assert "need not be a mistake of yours" in notes_of("z.zip")["ann"]


def test_a_damaged_member_of_the_download_is_one_row():
    with zipfile.ZipFile("z.zip", "w") as archive:
        archive.writestr("ann.py", plays(1))
        archive.writestr("bo.py", plays(2))
    Path("z.zip").write_bytes(Path("z.zip").read_bytes().replace(b"return 1", b"return 3"))
    found = slots_played("z.zip")
    assert found["bo"] == 2
    assert "ann.py could not be read, and may be damaged" in found["ann"]


@posix_only
def test_links_and_special_files_stop_nothing_and_are_reported():
    for name in ("ann", "bo", "cy"):
        Path("class", name).mkdir(parents=True)
    Path("class/ann/a.py").symlink_to("nowhere.py")
    Path("class/bo/a.py").write_text(plays(2))
    Path("class/bo/round").symlink_to("..")
    os.mkfifo("class/cy/a.py")
    found = slots_played("class")
    assert found["bo"] == 2
    assert "a.py could not be read" in found["ann"]
    skipped = ("bo/round", "a link to a folder"), ("cy/a.py", "a special file")
    assert read_hand_ins("class").skipped == skipped


def test_a_last_attempt_without_a_strategy_is_reported():
    attempt = "War_al_attempt_2026-01-0{}-10-11-12_{}".format
    Path("z.zip").write_bytes(zipped({attempt(1, "a.py"): plays(2), attempt(2, "essay.pdf"): ""}))
    assert slots_played("z.zip") == {"al": 2}
    assert "the last attempt has no strategy, so a.py is from an earlier" in notes_of("z.zip")["al"]


FROM_TABLE = "SLOT = int(open('table.json').read())\n" + plays("SLOT")
OTHER_FUNCTION = "def best(view):\n    return 0\n"
# One student's files, what they play or a part of their error, and a part of their remarks.
MESSES = {
    "numbered parts": ({"part-1.py": plays(3), "part-2.py": OTHER_FUNCTION}, 3, "part-2.py"),
    "two files of one name": ({"a.py": plays(0), "a-1.py": plays(3)}, "not clear which file", ""),
    "a damaged notebook": (
        {"final.ipynb": notebook(plays(3))[:-30], "starter.py": plays(0)},
        0,
        "final.ipynb has no code that can be read",
    ),
    "the same code with other data": (
        {
            "work.zip": zipped(
                {"final/a.py": FROM_TABLE, "final/table.json": "3"}
                | {"old/a.py": FROM_TABLE, "old/table.json": "0"}
            )
        },
        "not clear which file",
        "",
    ),
    "a strategy that the marking skips": (
        {"a.py": f"{OTHER_FUNCTION}if __name__ == '__main__':\n    def strategy(view): return 3"},
        "defines no 'strategy'",
        "",
    ),
    "a helper beside a strategy with a typo": (
        {"a.ipynb": notebook(OTHER_FUNCTION, "def strategy(view)\n    return 3")},
        "cell 2 raised SyntaxError",
        "",
    ),
    "a cell that IPython cannot read": ({"a.ipynb": notebook(plays(3), "x = %'''a")}, 3, ""),
    "a notebook and the file that it wrote": (
        {"a.ipynb": notebook(f"%%writefile b.py\n{plays(3)}"), "b.py": plays(3)},
        3,
        "neither scored nor imported: a.ipynb",
    ),
    "a notebook that writes its strategy": (
        {"a.ipynb": notebook(f"%%writefile b.py\n{plays(3)}"), "c.py": OTHER_FUNCTION},
        3,
        "neither scored nor imported: c.py",
    ),
    "a notebook that runs another": (
        {
            "a.ipynb": notebook("%run kit.ipynb", plays("three()")),
            "kit.ipynb": notebook("def three():\n    return 3"),
        },
        3,
        "",
    ),
    "a notebook that runs another, and so has two functions": (
        {
            "a.ipynb": notebook("%run kit.ipynb", "def mine(view):\n    return three()"),
            "kit.ipynb": notebook("def three():\n    return 3"),
        },
        "a.ipynb: it defines no 'strategy'",
        "",
    ),
    "a package": (
        {"a.zip": zipped({"src/a.py": "from src.b import N\n" + plays("N"), "src/b.py": "N = 3"})},
        3,
        "",
    ),
    "cards in UTF-8": ({"a.py": plays('len("🂡🂢🂣🂤🂥🂦🂧🂨🂩🂪🂫🂭🂮") - 10')}, 3, ""),
    "umlauts in UTF-8": ({"a.py": plays('ord("ÄÖÜ"[0]) - 193')}, 3, ""),
}


@pytest.mark.parametrize(("files", "expected", "remark"), MESSES.values(), ids=MESSES)
def test_the_meant_file_is_scored_or_the_row_says_why_not(files, expected, remark):
    sent = {f"ann_101_{9000 + n}_{name}": files[name] for n, name in enumerate(files)}
    Path("z.zip").write_bytes(zipped(sent | {"bo_102_8000_a.py": plays(2)}))
    played = slots_played("z.zip")
    assert played["bo"] == 2
    assert played["ann"] == expected if isinstance(expected, int) else expected in played["ann"]
    remarks = " ".join(read_hand_ins("z.zip").hand_ins[0].remarks)
    assert remark in remarks
    assert bool(remarks) == bool(remark)


@pytest.mark.parametrize(
    ("code", "second", "outcome"),
    [
        ("from b import N", "N = 2", "it is not clear which b.py is the latest: 1-2 - Ann - 5 okt"),
        ("from b import N", "N = 1", 1),
        ("N = 3", "N = 2", 3),
    ],
    ids=["two helpers", "one helper twice", "an unused file"],
)
def test_of_files_that_came_in_no_known_order_none_is_taken_for_the_latest(code, second, outcome):
    sent = [("5", "a.py"), ("5", "b.py"), ("6", "b.py")]
    names = [f"1-2 - Ann - {day} okt. 2025 1159 - {name}" for day, name in sent]
    contents = [f"{code}\n{plays('N')}", "N = 1", second]
    Path("z.zip").write_bytes(zipped(dict(zip(names, contents, strict=True))))
    found = slots_played("z.zip")["Ann"]
    assert found == outcome if isinstance(outcome, int) else outcome in found


@pytest.mark.parametrize(
    ("line", "error"), [("breakpoint()", "bdb.BdbQuit"), ("exit()", "SystemExit")]
)
def test_a_cell_that_waits_for_a_debugger_or_exits_is_reported(line, error):
    Path("z.zip").write_bytes(zipped({"ann.ipynb": notebook(plays(0), f"{line}\n{plays(3)}")}))
    assert f"cell 2 raised {error}" in notes_of("z.zip")["ann"]


def test_a_stray_file_with_a_long_name_or_of_great_size_troubles_nobody_else():
    counts = "import os\n" + plays("len(os.listdir())")
    strays = {"戦" * 86 + ".pdf": "x", "zed.mp4": bytes(6_000_000), "small.dat": "x"}
    Path("z.zip").write_bytes(zipped({"ann.py": counts} | strays))
    assert slots_played("z.zip")["ann"] == 2  # Her own file, and small.dat.
