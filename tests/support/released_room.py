"""A short class through every route of the room. `python released_room.py FOLDER` stores it."""

import json
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import httpx

import released
from browser import Room
from helpers import wait_until

_SYSTEM = {"byRank": [0, 2, 3, 3], "afterWin": "stay", "afterLoss": "rank"}
_ANSWERS = {
    "game": {"slots": [1, 2, 3, 4], "wars": 9, "won": 5},
    "control": 4,
    "system": _SYSTEM,
    "prediction": 60,
    "mark": True,
    "ordered": _SYSTEM,
}


def call(room, token, method, path, content=None):
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(trust_env=False, timeout=60) as client:
        return client.request(method, room.address + path, headers=headers, json=content)


def take_a_class(room):
    """The status and the JSON keys of each route's answer."""
    routes = {}

    def note(token, method, path, content=None):
        answer = call(room, token, method, path, content)
        is_json = "json" in answer.headers["content-type"]
        keys = sorted(released.json_keys(answer.json())) if is_json else []
        keys = [key for key in keys if room.address not in key]  # Its port differs each time.
        routes[f"{method} {path}"] = {"status": answer.status_code, "keys": keys}

    def is_scored():
        scores = call(room, room.secret, "GET", "/api/class").json()["students"][0]["scores"]
        return len(scores) == 4 and scores["long"]["games"] == 400_000

    ann, bo = "a" * 32, "b" * 32
    note(ann, "GET", "/")
    note(ann, "GET", "/teacher")
    note(ann, "POST", "/api/join", {"code": room.code, "nickname": "Zoë"})
    note(bo, "POST", "/api/join", {"code": room.code, "nickname": "Bo"})
    note(ann, "GET", "/api/me")
    for step, names in ((2, list(_ANSWERS)[:4]), (10, list(_ANSWERS)[4:])):
        note(room.secret, "PUT", "/api/step", {"step": step})
        for name in names:
            note(ann, "PUT", f"/api/answers/{name}", {"value": _ANSWERS[name], "version": 1})
    note(room.secret, "DELETE", "/api/students/2")
    wait_until(is_scored)
    note(room.secret, "GET", "/api/class")
    note(room.secret, "GET", "/api/class.csv")
    return routes


def _store(folder, scratch):
    with Room(scratch) as room:
        routes = take_a_class(room) | {"opened": sorted(room.opened)}
        table = call(room, room.secret, "GET", "/api/class.csv").content
        room.process.send_signal(signal.SIGINT)
        room.process.wait()
    with (folder / "routes.json").open("x") as file:
        json.dump(routes, file, indent=1)
    (folder / "class.csv").write_bytes(table)
    shutil.copy(scratch / "class.sqlite", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        _store(Path(sys.argv[1]), Path(empty))
