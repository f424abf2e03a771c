"""Who is a student, and which of their files is scored."""

import json
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from download import notebook, plays, slots_played, zipped
from war_experiments import read_hand_ins, tournament
from war_experiments.tournaments.hand_ins.platforms import LAYOUTS

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def download(files):
    Path("class.zip").write_bytes(zipped(files))
    return "class.zip"


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            ["leeann_12_345_a.py", "leeann_12_346_helper.py", "diazbo_LATE_13_347_a-1.py"],
            ["diazbo", "leeann"],
        ),
        (
            ["Ann_1_assignsubmission_file_a.py", "Ann_2_assignsubmission_file_/a.py"],
            ["Ann 1", "Ann 2"],
        ),
        (
            ["War_ann_attempt_2026-01-02-10-11-12_a.py", "War_ann_attempt_2026-01-02-10-11-12.txt"],
            ["ann"],
        ),
        (["all/war-ann/src/a.py", "all/war-bo/a.py", "all/README.md"], ["war-ann", "war-bo"]),
        (["ann.py", "bo.py.txt", "helper.py", "grades.csv", "Thumbs.db"], ["ann", "bo"]),
        (["ann_2026_10_05.py", "bo_2026_10_05.py"], ["ann_2026_10_05", "bo_2026_10_05"]),
        ([f"Lab_1_{user}_attempt_2026-01-02_a.py" for user in (2011, 2022)], ["2011", "2022"]),
        ([f"HW_{user}_lee_attempt_2026-01-02_a.py" for user in "aj"], ["a_lee", "j_lee"]),
        (["p1/al_1_5_a.py", "p1/bo_2_6_a.py", "p2/cy_3_7_a.py"], ["al", "bo", "cy"]),
        (["all/ann.py", "all/bo.py", "README.pdf"], ["ann", "bo"]),
        ([f"hw_1_2026_{name}.py" for name in "abc"], [f"hw_1_2026_{name}" for name in "abc"]),
        (["my_attempt_2_final.py", "bo.py"], ["bo", "my_attempt_2_final"]),
        (["ann/a.py", "ann/run_1_2_log.txt", "bo/a.py"], ["ann", "bo"]),
        (["ann/submission_1/a.py", "bo/a.py", "cy/a.py"], ["ann", "bo", "cy"]),
        (["al.py", "bo.py", "cy_1_2_final.py"], ["al", "bo", "cy_1_2_final"]),
        (["all/al_1_5_a.py", "all/bo_2_6_a.py", "all/late.py"], ["al", "bo", "late"]),
        (["al.py", "al.pdf", "bo.py", "out/tournament.csv", "out/leaderboard.html"], ["al", "bo"]),
        (["ann.py", "bo.py", "helper/__init__.py"], ["ann", "bo"]),
    ],
)
@pytest.mark.parametrize("as_zip", [False, True])
def test_each_layout_gives_each_student_once(files, names, as_zip):
    uses_helper = any("helper" in name for name in files)
    content = {
        name: "SLOT = 2"
        if "helper" in name
        else "from helper import SLOT\n" * (uses_helper and "ann" in name) + plays(2)
        for name in files
    }
    path = download(content)
    if not as_zip:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path := "class")
    assert [hand_in.name for hand_in in read_hand_ins(path).hand_ins] == names
    assert slots_played(path) == dict.fromkeys(names, 2)


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["al_1_5_a.py", "bo_2_6_a.py"], {"al": "1", "bo": "2"}),
        (["hw_1_2026_al.py", "hw_1_2026_bo.py"], {"hw_1_2026_al": None, "hw_1_2026_bo": None}),
    ],
)
def test_files_that_are_given_one_by_one_are_named_by_one_layout_too(files, names):
    for file in files:
        Path(file).write_text(plays(1))
    standings = tournament(files, "random", games=2).standings
    assert {standing.name: standing.student_id for standing in standings} == names


def test_a_document_beside_the_classs_folder_could_be_somebodys_work():
    found = read_hand_ins(download({"all/ann.py": plays(1), "all/bo.py": plays(1), "cy.pdf": ""}))
    assert [(hand_in.name, hand_in.problem) for hand_in in found.hand_ins] == [
        ("ann", None),
        ("bo", None),
        ("cy", "there is no .py or .ipynb file, only cy.pdf"),
    ]


def test_a_zip_may_store_its_folders_as_empty_files():
    files = {"ann": "", "ann/a.py": plays(1), "bo": "notes", "bo/a.py": plays(2)}
    assert sorted(slots_played(download(files))) == ["ann", "bo", "bo (file)"]


def test_no_file_hides_another_and_an_empty_folder_gets_a_row():
    files = {"al_1_5_a.py": plays(1), "al_1_6_a.py": plays(2), "bo/.gitignore": "", "cy/": ""}
    causes = {"al": "not clear which file", "bo": "there is no .py", "cy": "there is no .py"}
    found = slots_played(download(files | {"di_2_7_a.py": plays(3)}))
    assert found.pop("di") == 3
    assert found.keys() == causes.keys()
    assert all(cause in found[name] for name, cause in causes.items())


def test_loose_files_find_the_data_that_lies_beside_them():
    reads = "import json\n" + plays("json.load(open('table.json'))")
    path = download({"ann.py": reads, "bo.py": plays(1), "table.json": "3"})
    assert slots_played(path) == {"ann": 3, "bo": 1}
    assert "Skipped: table.json." in read_hand_ins(path).summary()


@pytest.mark.parametrize(
    ("files", "readings"),
    [
        (["hw_1_1_ann.py", "hw_1_2_bo.py"], {"canvas": 1, "plain": 2}),
        (["hw_1_20231001_a.py", "hw_1_20231002_a.py"], {"canvas": 1, "plain": 2}),
        (["Al_1_assignsubmission_file/a.py", "submission_2/a.py"], {"moodle": 2, "gradescope": 2}),
    ],
)
def test_two_likely_layouts_are_both_named_and_a_layout_settles_it(files, readings):
    path = download({name: plays(slot) for slot, name in enumerate(files)})
    with pytest.raises(ValueError, match=r"read as {} .* or as {} .*--layout".format(*readings)):
        read_hand_ins(path)
    for layout, students in readings.items():
        assert len(read_hand_ins(path, layout).hand_ins) == students


EXPORT = "# In[1]:\nget_ipython().system('pip install numpy')\n'''Text'''\n"
NOTEBOOK = notebook("!pip install numpy", plays(2))
KIT = "def two():\n    return 2"


@pytest.mark.parametrize(
    ("files", "outcome"),
    [
        ({"work.ipynb": NOTEBOOK, "work.py": EXPORT + plays(2)}, 2),
        ({"work.ipynb": NOTEBOOK, "work.py": "!pip install numpy\n" + plays(2)}, 2),
        ({"work.ipynb": NOTEBOOK, "work.py": EXPORT + plays(3)}, "not clear which file"),
        ({"renamed.py": NOTEBOOK}, 2),
        ({"work.ipynb.txt": NOTEBOOK}, 2),
        ({"outer.zip": zipped({"inner.zip": zipped({"a.py": plays(2)})})}, 2),
        ({"a.py": plays(2), "all.zip": zipped({"a.py": plays(2)})}, 2),
        ({"a.py": "import kit\ndef mine(view):\n    return kit.two()", "kit.py": KIT}, 2),
        (
            {f"v{n}/a.py": "from kit import N\n" + plays("N") for n in (1, 2)}
            | {f"v{n}/kit.py": f"N = {n}" for n in (1, 2)},
            "not clear which file",
        ),
    ],
)
def test_a_students_strategy_is_found_or_they_are_told_why_not(files, outcome):
    files = {f"ann/{name}": content for name, content in files.items()} | {"bo/a.py": plays(1)}
    found = slots_played(download(files))["ann"]
    assert found == outcome if isinstance(outcome, int) else outcome in found


def test_the_dry_run_lists_every_student_and_runs_no_code(war, tmp_path):
    litters = f"open({str(tmp_path / 'ran')!r}, 'w')\n" + plays(1)
    download({"al_1_5_a-1.py": litters, "al_1_6_kit.py": "", "bo_2_7_b.pdf": "", "grades.csv": ""})
    assert war("tournament", "class.zip", "--dry-run").stdout.split("\n\n") == [
        "Canvas: 2 students, 1 with nothing to score. Skipped: grades.csv.",
        "al, id 1\n  scored   al_1_5_a-1.py\n  also     al_1_6_kit.py\n"
        "  note     neither scored nor imported: kit.py",
        "bo, id 2\n  no score: there is no .py or .ipynb file, only b.pdf\n  also     bo_2_7_b.pdf",
        "Skipped\n  grades.csv: a table or a page beside the students' work\n",
    ]
    as_plain = war("tournament", "class.zip", "--dry-run", "--layout", "plain", "--json").stdout
    assert len(json.loads(as_plain)["downloads"][0]["hand_ins"]) == 3
    assert not (tmp_path / "ran").exists()
    refused = war("tournament", "class.zip", "--layout", "x", status=2)
    assert "layout must be one of" in refused.stderr


FOLDERS = st.sampled_from(
    [
        *("ann", "bo", "all", "helper", ".git", "venv", "..", ".", "submission_1", "submission_2"),
        *("Al_1_assignsubmission_file", "1-9 - Al - Sep 5, 2025 1159 PM"),
    ]
)
FILES = st.sampled_from(
    [
        *("a.py", "ann.py", "ann.pdf", "helper.py", "n.ipynb", "x.zip", "policy.pth", ".DS_Store"),
        *("README.md", "table.json", "tournament.csv", "leaderboard.html"),
        *("al_1_5_a.py", "al_1_6_a-1.py", "al_1_7_t-2.json", "bo_LATE_2_8_a.py", "anon_q7_9_a.py"),
        *("W_al_attempt_2026-01-02-10-11-12_a.py", "W_al_attempt_2026-01-03-10-11-12.txt"),
        *("Bo_2_assignsubmission_file_a.py", "1-9 - Al - Sep 6, 2025 101 AM - a.py"),
        "submission_metadata.yml",
    ]
)
PATHS = st.builds(
    lambda folders, file: "/".join([*folders, file]), st.lists(FOLDERS, max_size=3), FILES
)
CONTENTS = st.sampled_from([plays(1), "import helper\nopen('table.json')", "", "\0\1"])


@settings(
    max_examples=300,
    deadline=None,
    database=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    files=st.dictionaries(PATHS, CONTENTS),
    layout=st.sampled_from([None, *LAYOUTS]),
)
def test_every_file_is_one_students_or_is_reported_as_skipped(tmp_path_factory, files, layout):
    (path := tmp_path_factory.getbasetemp() / "any.zip").write_bytes(zipped(files | {"zoe.py": ""}))
    try:
        found = read_hand_ins(path, layout)
    except ValueError as refusal:
        if layout is None and "choose one with --layout" in str(refusal):
            return
        raise
    in_rows = [file for hand_in in found.hand_ins for file in hand_in.files]
    sent = ["/".join(part for part in name.split("/") if part.strip(".")) for name in files]
    for name in sent:
        skipped = any(f"{name}/".startswith(f"{path}/") for path, _ in found.skipped)
        assert (in_rows.count(name), skipped) in ((sent.count(name), False), (0, True)), name
