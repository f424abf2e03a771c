"""A class's file from a release opens whole."""

import csv
import re
import shutil

import pytest

import released_room
from browser import Room
from helpers import DATA, RELEASES

pytestmark = [pytest.mark.extras, pytest.mark.parametrize("release", RELEASES[1:])]


def test_a_released_class_resumes_with_its_students_and_its_csv(release, tmp_path):
    shutil.copy(DATA / release / "class.sqlite", tmp_path)
    with Room(tmp_path) as room:
        student = released_room.call(room, "a" * 32, "GET", "/api/me").json()
        table = released_room.call(room, room.secret, "GET", "/api/class.csv").content
    assert (room.opened["resumed"], student["nickname"], student["chapter"]) == (True, "Zoë", 7)
    (now,), (then,) = (
        csv.DictReader(content.decode("utf-8-sig").splitlines())
        for content in (table, (DATA / release / "class.csv").read_bytes())
    )
    habits = {"rank": "my plan", "stay": "the same card", "switch": "the next card"}
    for column in ("system", "ordered_system"):
        then[column] = re.sub("|".join(habits), lambda word: habits[word[0]], then[column])
    assert then["prediction"]
    assert (then | {"format": "2"}).items() <= now.items()
