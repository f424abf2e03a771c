"""Each platform's download, with good and bad hand-ins mixed, goes through one command."""

import csv

import pytest

from download import notebook, plays, slot_of, zipped

USES_HELPER = "from helper import SLOT\n" + plays("SLOT")
READS_TABLE = "import json\n" + plays("json.load(open('table-1.json'))")
CUT_SHORT = zipped({"a.py": plays(1)})[:-30]


def receipt(heading, name, username):
    return f"{heading}: {name} ({username})\r\nAssignment: War\r\n"


GRADESCOPE_NAMES = """\
submission_111:
  :submitters:
  - :name: Ann Lee
    :sid: '007'
    :email: ann@example.org
  :created_at: 2026-01-02 10:11:12.000000000 Z
  :history:
  - :submitters:
    - :name: Ann Lee
submission_112:
  :submitters:
  - :name: Zoë Müller
    :sid: 8
  - :name: Bo Diaz
    :sid: 9
submission_113:
  :submitters:
  - :name: Cy Okafor
    :sid:
    :email: cy@example.org
submission_114:
  :submitters:
  - :name: Dee Shah
    :sid: 10
"""

# The files; what the command says first; and each row's id, with its slot or a part of its error.
DOWNLOADS = {
    "moodle": (
        {
            "Ann Lee_11_assignsubmission_file/a.py": USES_HELPER,
            "Ann Lee_11_assignsubmission_file/helper.py": "SLOT = 3",
            "Ann Lee_11_assignsubmission_onlinetext/onlinetext.html": "<p>Here it is",
            "Ann Lee_12_assignsubmission_file/work.zip": CUT_SHORT,
            "Red Team_4_assignsubmission_file_n.ipynb": notebook(plays(2)),
            "Default group_assignsubmission_file/a.py": plays("1 / 0"),
        },
        "Moodle: 4 students, 1 with nothing to score.",
        {
            "Ann Lee 11": ("11", 3),
            "Ann Lee 12": ("12", "work.zip could not be read, and may be damaged or cut short"),
            "Red Team": ("4", 2),
            "Default group": ("", "ZeroDivisionError"),
        },
    ),
    "moodle, blind": (
        {
            "Participant_4711_assignsubmission_file/a.py": plays(1),
            "Participant_98_assignsubmission_file/a.py": "def strategy(view)",
        },
        "Moodle: 2 students.",
        {"Participant 4711": ("4711", 1), "Participant 98": ("98", "SyntaxError")},
    ),
    "canvas": (
        {
            "bokim_102_9003_strategy-1.py": USES_HELPER,
            "bokim_102_9004_helper-1.py": "SLOT = 3",
            "leeann_LATE_103_9005_a.py": READS_TABLE,
            "leeann_LATE_103_9006_table-1.json": "2",
            "shahdee_104_8001_a.py": plays(0),
            "shahdee_104_9007_a-1.py": plays(1),
            "okaforcy_105_text.html": "<p>def strategy",
            "roylena_106_9008_2026_final.py": plays(2),
        },
        "Canvas: 5 students, 2 with nothing to score.",
        {
            "bokim": ("102", 3),
            "leeann": ("103", 2),
            "shahdee": ("104", "not clear which file holds the strategy: a-1.py, a.py"),
            "okaforcy": ("105", "there is no .py"),
            "roylena": ("106", 2),
        },
    ),
    "canvas, anonymous": (
        {
            "anon_qR7xZ_501_a.py": plays(1),
            "LATE_anon_12345_502_a.py": USES_HELPER,
            "LATE_anon_12345_503_helper.py": "SLOT = 2",
            "anon_Zz9Zz_504_a.py": plays(4),
        },
        "Canvas: 3 students.",
        {
            "anon_qR7xZ": ("qR7xZ", 1),
            "anon_12345": ("12345", 2),
            "anon_Zz9Zz": ("Zz9Zz", "must be a slot"),
        },
    ),
    "canvas, groups": (
        {
            "team_red_201_601_a.py": plays(1),
            "team_blue_LATE_202_602_a.py": plays(2),
            "team_1_203_603_a.py": USES_HELPER,
            "team_1_203_604_helper.py": "SLOT = 3",
            "team_2_204_link.html": "",
        },
        "Canvas: 4 students, 1 with nothing to score.",
        {
            "team_red": ("201", 1),
            "team_blue": ("202", 2),
            "team_1": ("203", 3),
            "team_2": ("204", "there is no .py"),
        },
    ),
    "blackboard": (
        {
            "War_1_a_lee_poging_2026-01-02-10-11-12.txt": receipt("Naam", "Ann Lee", "a_lee"),
            "War_1_a_lee_poging_2026-01-02-10-11-12_old.py": plays(0),
            "War_1_a_lee_poging_2026-01-02-10-11-12_helper.py": "SLOT = 3",
            "War_1_a_lee_poging_2026-01-03-09-00-00.txt": receipt("Naam", "Ann Lee", "a_lee"),
            "War_1_a_lee_poging_2026-01-03-09-00-00_new.py": USES_HELPER,
            "War_1_bdiaz_poging_2026-01-02-10-11-12_my_attempt_2_final.py": plays(2),
            "War_1_cokafor_poging_2026-01-02-10-11-12.txt": receipt("Naam", "Cy Okafor", "cokafor"),
            "War_1_dshah_poging_2026-01-02-10-11-12_a.py": plays(1),
            "War_1_dshah_poging_2026-01-04-10-11-12_a.py": plays("None"),
        },
        "Blackboard: 4 students, 2 with several attempts, 1 with nothing to score.",
        {
            "Ann Lee": ("a_lee", 3),
            "bdiaz": ("bdiaz", 2),
            "Cy Okafor": ("cokafor", "there is no .py"),
            "dshah": ("dshah", "not None"),
        },
    ),
    "brightspace": (
        {
            "12345-67890 - Ann Lee - Sep 5, 2025 1159 PM - strategy.py": USES_HELPER,
            "12345-67890 - Ann Lee - Sep 5, 2025 1159 PM - helper.py": "SLOT = 3",
            "12346-67890 - Bo Diaz - Oct 1, 2025 105 PM - a - final.py": plays(2),
            "12346-67890 - Bo Diaz - Oct 1, 2025 1030 AM - a.py": plays(0),
            "12346-67890 - Bo Diaz - Sep 30, 2025 900 PM - a.py": plays(1),
            "12347-67890 - Cy Okafor-Roy - 5 September 2025 2359/a.py": plays(1),
            "12348-67890 - Dee Shah - 5 août 2025 1000 - a.py": plays(1),
            "12348-67890 - Dee Shah - 6 août 2025 1000 - a.py": plays(2),
            "index.html": "<table>",
        },
        "Brightspace: 4 students, 1 with several attempts, 1 with nothing to score. "
        "Skipped: index.html.",
        {
            "Ann Lee": ("12345", 3),
            "Bo Diaz": ("12346", 2),
            "Cy Okafor-Roy": ("12347", 1),
            "Dee Shah": ("12348", "not clear which file"),
        },
    ),
    "gradescope": (
        {
            "assignment_1_export/submission_metadata.yml": GRADESCOPE_NAMES,
            "assignment_1_export/submission_111/a.py": plays(3),
            "assignment_1_export/submission_112/src/a.py": plays(2),
            "assignment_1_export/submission_113/a.py": "import absent\n" + plays(1),
            "assignment_1_export/submission_115/a.py": plays(1),
        },
        "Gradescope: 5 students, 1 with nothing to score. "
        "Skipped: assignment_1_export/submission_metadata.yml.",
        {
            "Ann Lee": ("007", 3),
            "Zoë Müller & Bo Diaz": ("8 & 9", 2),
            "Cy Okafor": ("cy@example.org", "No module named 'absent'"),
            "Dee Shah": ("10", "there is no .py"),
            "submission_115": ("115", 1),
        },
    ),
    "repositories": (
        {
            "war/war-ann/src/a.py": "import json\n" + plays("json.load(open('../data/t.json'))"),
            "war/war-ann/data/t.json": "3",
            "war/war-ann/.git/HEAD": "ref",
            "war/war-bo/README.md": "Not begun",
        },
        "Plain files and folders: 2 students, 1 with nothing to score. "
        "Skipped: .git (hidden, or made by a tool).",
        {"war-ann": ("", 3), "war-bo": ("", "only README.md")},
    ),
}


@pytest.mark.parametrize("platform", DOWNLOADS)
def test_a_platforms_download_gives_each_student_their_row_and_note(war, tmp_path, platform):
    files, reading, expected = DOWNLOADS[platform]
    (tmp_path / "class.zip").write_bytes(zipped(files))
    flags = "--against random --rules ordered --games 2000 --seed 1 --out out"
    done = war("tournament", "class.zip", *flags.split())
    assert f"war: {reading}\n" in done.stderr
    assert " ".join(done.stdout.split()).startswith(reading)

    rows = csv.DictReader((tmp_path / "out/tournament.csv").read_text("utf-8-sig").splitlines())
    notes = [" ".join(file.read_text("utf-8").split()) for file in tmp_path.glob("out/notes/*")]
    found = {row["name"]: row for row in rows}
    assert (found.keys(), len(notes)) == (expected.keys(), len(expected))
    for name, (student_id, outcome) in expected.items():
        row = found[name]
        assert row["student_id"] == student_id
        if isinstance(outcome, str):
            assert outcome in row["error"], name
        else:
            assert slot_of(row["score"], row["duel_seed"], 2000) == outcome, name
        heading = f"For {name} (id {student_id}), on" if student_id else f"For {name}, on"
        assert sum(note.startswith(heading) for note in notes) == 1
