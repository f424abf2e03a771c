"""A student is scored on their own last files, and no Python file is passed over in silence."""

from pathlib import Path

import pytest

from download import plays, slots_played, write_files, zipped
from war_experiments import read_hand_ins

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

USES_HELPER = "from helper import SLOT\n" + plays("SLOT")
ATTEMPT = "War_al_attempt_2026-01-0{}-10-11-12{}".format


def download(files):
    Path("z.zip").write_bytes(zipped(files))
    return "z.zip"


def remarks(path="z.zip"):
    return {hand_in.name: "; ".join(hand_in.remarks) for hand_in in read_hand_ins(path).hand_ins}


@pytest.mark.parametrize("number", ["(1)", " (2)"])
def test_a_later_attempts_numbered_files_replace_the_earlier_ones(number):
    first = {"_strategy.py": USES_HELPER, "_helper.py": "SLOT = 0"}
    second = {f"_strategy{number}.py": USES_HELPER + "# new", f"_helper{number}.py": "SLOT = 3"}
    files = {ATTEMPT(n, name): sent[name] for n, sent in ((1, first), (2, second)) for name in sent}
    assert slots_played(download(files)) == {"al": 3}
    assert remarks() == {
        "al": "neither scored nor imported: an earlier helper.py, an earlier strategy.py"
    }


def test_blackboards_receipt_gives_a_file_its_original_name():
    stored = ATTEMPT(2, "_helper_v2.py")
    receipt = (
        "Name: Al Lee (al)\r\n\r\nFiles:\r\n"
        f"\tOriginal filename: helper.py\r\n\tFilename: {stored}\r\n"
    )
    files = {ATTEMPT(1, "_helper.py"): "SLOT = 0", ATTEMPT(2, "_a.py"): USES_HELPER}
    files |= {stored: "SLOT = 3", ATTEMPT(2, ".txt"): receipt}
    assert slots_played(download(files)) == {"Al Lee": 3}


def test_the_row_says_what_is_used_from_an_earlier_attempt():
    helper = "SLOT = int(open('slot.txt').read())"
    files = {ATTEMPT(1, "_helper.py"): helper, ATTEMPT(1, "_slot.txt"): "2"}
    assert slots_played(download(files | {ATTEMPT(2, "_a.py"): USES_HELPER})) == {"al": 2}
    assert remarks() == {"al": "a.py uses helper.py, slot.txt from an earlier attempt"}


def in_a_zip(files):
    return {"hw.zip": zipped({f"hw/{name}": content for name, content in files.items()})}


@pytest.mark.parametrize("second_as", [dict, in_a_zip])
@pytest.mark.parametrize("first_as", [dict, lambda files: {"v1.zip": zipped(files)}])
@pytest.mark.parametrize(
    ("second", "slot"),
    [({"helper.py": "SLOT = 3"}, 3), ({"a.py": USES_HELPER.replace("return", "return 1 +")}, 2)],
)
def test_attempts_combine_whether_or_not_they_came_in_zips(first_as, second_as, second, slot):
    attempts = first_as({"a.py": USES_HELPER, "helper.py": "SLOT = 1"}), second_as(second)
    files = {
        ATTEMPT(n, f"_{name}"): sent[name] for n, sent in enumerate(attempts, 1) for name in sent
    }
    assert slots_played(download(files)) == {"al": slot}
    assert f"neither scored nor imported: an earlier {next(iter(second))}" in remarks()["al"]


def test_an_old_helper_is_not_used_if_a_newer_one_lies_elsewhere():
    first = zipped({"src/a.py": USES_HELPER, "src/helper.py": "SLOT = 1", "notes.txt": ""})
    files = {ATTEMPT(1, "_hw.zip"): first, ATTEMPT(2, "_helper.py"): "SLOT = 3"}
    error = slots_played(download(files))["al"]
    assert error.endswith("not clear which helper.py is the latest: helper.py, src/helper.py")


def test_a_students_folder_of_modules_comes_before_the_teachers_module(monkeypatch):
    write_files("teacher", {"utils.py": ""})
    monkeypatch.syspath_prepend(Path("teacher").absolute())
    files = {"al/a.py": "from utils.t import N\n" + plays("N"), "al/utils/t.py": "N = 3"}
    files |= {"bo/a.py": "import json\n" + plays("json.loads('2')"), "bo/json/x.py": ""}
    assert slots_played(download(files)) == {"al": 3, "bo": 2}


@pytest.mark.parametrize("number", ["7", "0b9d3c1e-5f7a-4c2b-9e8d-123456789abc"])
def test_canvas_numbers_are_taken_off_and_are_no_attempts(number):
    files = {f"al_1_5_a-{number}.py": USES_HELPER, f"al_1_6_helper-{number}.py": "SLOT = 3"}
    assert slots_played(download(files)) == {"al": 3}
    assert read_hand_ins("z.zip").summary() == "Canvas: 1 student."


@pytest.mark.parametrize(
    "name",
    [
        "{0}.py",
        "{0}/a.py",
        "{0}_{1}_90{1}_a.py",
        "{0}_{1}_assignsubmission_file/a.py",
        "War_{0}_attempt_2026-01-02-10-11-12_a.py",
        "{1}-9 - {0} - Sep 5, 2025 1159 PM - a.py",
    ],
)
def test_the_teachers_files_beside_the_students_serve_in_every_layout(name):
    helper = "SLOT = int(open('slot.txt').read())"
    files = {name.format("al", 1): USES_HELPER, name.format("bo", 2): USES_HELPER}
    assert slots_played(download(files | {"helper.py": helper, "slot.txt": "3"})) == {
        "al": 3,
        "bo": 3,
    }
    assert read_hand_ins("z.zip").summary().endswith("Skipped: helper.py, slot.txt.")


def test_a_students_own_helper_is_neither_replaced_by_the_teachers_nor_lent_to_a_classmate():
    files = {"al_1_5_a.py": USES_HELPER, "al_1_6_helper.py": "SLOT = 1", "bo_2_7_a.py": USES_HELPER}
    assert slots_played(download(files | {"helper.py": "SLOT = 3"})) == {"al": 1, "bo": 3}
    assert "No module named 'helper'" in slots_played(download(files))["bo"]


def test_a_student_whose_name_is_a_classmates_own_module_keeps_their_row():
    files = {"al/a.py": "from kit import N\n" + plays("N"), "al/kit.py": "N = 1"}
    assert slots_played(download(files | {"kit/a.py": "def go(v): return 2"})) == {
        "al": 1,
        "kit": 2,
    }


@pytest.mark.parametrize(
    "name",
    [
        "123456-67890 - N0123456 - Ann Lee- {} September, 2025 1159 PM - a.py",
        "123456-67890 - Ann Lee - Sep {}, 2025 11:59 PM - a.py",
        "123456-67890 - Ann Lee - {} September 2025 23_59/a.py",
    ],
)
def test_brightspaces_last_attempt_is_found_in_its_other_spellings(name):
    files = {name.format(day): plays(slot) for day, slot in ((5, 0), (12, 3), (9, 1))}
    assert slots_played(download(files)) == {"Ann Lee": 3}


def test_files_that_cannot_be_put_in_order_are_named_by_paths_that_differ():
    names = [f"1-2 - Ann - {day} août 2025 1000 - a.py" for day in (5, 6)]
    found = slots_played(download({name: plays(slot) for slot, name in enumerate(names)}))
    assert found["Ann"].endswith(f"not clear which file holds the strategy: {', '.join(names)}")


@pytest.mark.parametrize("folder", [". Bo_4711_assignsubmission_file", ". Bo"])
def test_a_student_with_a_dot_for_a_first_name_is_not_hidden(folder):
    files = {f"{folder}/a.py": plays(2), f"{folder.replace('. Bo', 'Al')}/a.py": plays(1)}
    files = {name.replace("Al_4711", "Al_1"): code for name, code in files.items()}
    assert slots_played(download(files)) == {". Bo": 2, "Al": 1}


def test_every_python_file_is_scored_or_used_or_named_in_the_output(war):
    others = [f"ann/old/try{number}.py" for number in range(6)]
    files = dict.fromkeys([*others, "ann/.secret.py", "late/di.py"], "def choose(view): return 1")
    files |= {"ann/a.py": USES_HELPER, "ann/helper.py": "SLOT = 1", "late/cy.py": plays(2)}
    files |= {f"bo/v{number}.py": plays(number) for number in range(6)}
    files |= {"bo/extra.py": "", "eve/w.zip": zipped({"a.py": plays(1), ".inner.py": ""})}
    printed = war("tournament", download(files), "--against", "random", "--games", 2).stdout
    names = {Path(name).name for name in files} - {"a.py", "helper.py", "cy.py", "w.zip"}
    assert [name for name in (*names, ".inner.py") if name not in "".join(printed.split())] == []
    assert "helper.py" not in printed
    assert remarks()["late"] == "neither scored nor imported: di.py"
