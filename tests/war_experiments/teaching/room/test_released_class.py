"""The room's routes answer as they did in the release, and its class's file opens whole."""

import csv
import shutil

import pytest

import released_room
from browser import Room
from helpers import DATA, RELEASES, stored_json

pytestmark = [pytest.mark.extras, pytest.mark.parametrize("release", RELEASES[1:])]


def test_every_released_route_answers_with_its_released_keys(release, tmp_path):
    then = stored_json(release, "routes")
    with Room(tmp_path) as room:
        assert set(then.pop("opened")) <= set(room.opened)
        now = released_room.take_a_class(room)
    for route, answer in then.items():
        assert now[route]["status"] == answer["status"] == 200, route
        assert set(answer["keys"]) <= set(now[route]["keys"]), route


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
    assert then.items() <= now.items()
