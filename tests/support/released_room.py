"""A short class. `python released_room.py FOLDER` stores its file and its CSV."""

import shutil
import signal
import sys
import tempfile
from pathlib import Path

import httpx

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
    def send(token, method, path, content=None):
        call(room, token, method, path, content).raise_for_status()

    def is_scored():
        scores = call(room, room.secret, "GET", "/api/class").json()["students"][0]["scores"]
        return len(scores) == 4 and scores["long"]["games"] == 400_000

    ann, bo = "a" * 32, "b" * 32
    send(ann, "POST", "/api/join", {"code": room.code, "nickname": "Zoë"})
    send(bo, "POST", "/api/join", {"code": room.code, "nickname": "Bo"})
    for step, names in ((2, list(_ANSWERS)[:4]), (10, list(_ANSWERS)[4:])):
        send(room.secret, "PUT", "/api/step", {"step": step})
        for name in names:
            send(ann, "PUT", f"/api/answers/{name}", {"value": _ANSWERS[name], "version": 1})
    send(room.secret, "DELETE", "/api/students/2")
    wait_until(is_scored)


def _store(folder, scratch):
    with Room(scratch) as room:
        take_a_class(room)
        table = call(room, room.secret, "GET", "/api/class.csv").content
        room.process.send_signal(signal.SIGINT)
        room.process.wait()
    (folder / "class.csv").write_bytes(table)
    shutil.copy(scratch / "class.sqlite", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        _store(Path(sys.argv[1]), Path(empty))
