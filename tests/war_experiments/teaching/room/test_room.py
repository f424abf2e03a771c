"""A room on loopback, by its routes: what it refuses, and what it recovers from."""

import contextlib
import http.client
import json
import signal
import socket
import sqlite3
import subprocess
import sys
from types import SimpleNamespace

import pytest

from browser import CLIENT, Room
from helpers import DATA, WAR, posix_only, wait_until
from war_env.support.checks import InputError
from war_experiments.teaching.room.addresses import Addresses, machine_addresses
from war_experiments.teaching.room.class_file import CLASS_FORMAT
from war_experiments.teaching.room.export import class_rows
from war_experiments.teaching.room.store import Store

pytestmark = pytest.mark.extras

SYSTEM = {"byRank": [0, 2, 3, 3], "afterWin": "rank", "afterLoss": "rank"}


@pytest.fixture
def room(tmp_path):
    with Room(tmp_path) as opened:
        yield opened


def test_a_student_is_neither_the_teacher_nor_another_student(room):
    room.join("ann")
    room.join("bo")
    for method, path, content in (
        ("GET", "class", None),
        ("GET", "class.csv", None),
        ("PUT", "step", {"step": 10}),
        ("DELETE", "students/2", None),
        ("PUT", "students/2", None),
        ("DELETE", "return/2", None),
        ("DELETE", "later-chapters", None),
        ("POST", "late-systems", None),
        ("PUT", "address", {"address": "laptop.local"}),
    ):
        assert room.call("ann", method, path, content).status_code == 403
    for path in ("/", "/teacher"):
        page = CLIENT.get(room.address + path).text
        assert room.secret not in page
        assert room.code not in page
    assert room.answer("ann", "system", SYSTEM).json() == {"error": "Chapter 2 is not open yet."}
    room.teach("PUT", "step", {"step": 2})
    assert room.answer("stranger", "control", 1).status_code == 401
    assert "has that nickname" in room.join("stranger", " ANN ").json()["error"]
    assert (
        room.call("stranger", "POST", "join", {"code": "AEIOU", "nickname": "x"}).status_code == 403
    )
    room.answer("ann", "control", 5)
    assert [student["answers"] for student in room.students().values()] == [{"control": 5}, {}]


def test_nothing_counts_twice_and_a_changed_system_is_scored_anew(room):
    room.teach("PUT", "step", {"step": 10})
    counts = {"system": None, "prediction": None, "isLate": False}
    joined = {"nickname": "ann", "chapter": 7, "counts": counts}
    assert room.join("ann").json() == room.join("ann").json() == joined
    for version, felt in ((2, 3), (2, 3), (1, 1)):  # Sent again, and overtaken.
        assert room.answer("ann", "control", felt, version).status_code == 200
    assert [student["answers"] for student in room.students().values()] == [{"control": 3}]

    def score_of(system, version):
        room.answer("ann", "ordered", system, version)
        wait_until(lambda: "ordered" in room.students()["ann"]["scores"])
        return room.students()["ann"]["scores"]["ordered"]["score"]

    assert score_of(SYSTEM, 1) > 0.7 > 0.45 > score_of(SYSTEM | {"byRank": [2] * 4}, 2)
    room.teach("PUT", "step", {"step": 0})
    assert room.call("ann", "GET", "me").json()["chapter"] == 7


def test_the_podium_stays_as_it_was_shown(room):
    room.teach("PUT", "step", {"step": 2})
    room.join("ann")
    room.answer("ann", "system", SYSTEM)
    wait_until(lambda: "second" in room.students()["ann"]["scores"])
    shown = room.students()["ann"]["scores"]["first"]
    room.teach("PUT", "step", {"step": 3})
    room.join("late")
    for who in ("ann", "late"):
        room.answer(who, "system", SYSTEM | {"afterWin": "stay"}, 2)
    room.teach("PUT", "step", {"step": 5})
    wait_until(lambda: "long" in room.students()["late"]["scores"])
    assert room.students()["ann"]["scores"]["first"] == shown
    assert room.students()["ann"]["answers"]["entry"] == SYSTEM
    assert "first" not in room.students()["late"]["scores"]


def test_a_prediction_is_for_the_system_sent_before_it_and_follows_that_system(room):
    def prediction():
        return room.students()["ann"]["answers"].get("prediction")

    changed = SYSTEM | {"afterWin": "stay"}
    room.go_to("control")
    room.join("ann")
    room.answer("ann", "system", SYSTEM, 3)
    room.answer("ann", "prediction", 10, 2)  # It was for a system that has been overtaken.
    assert prediction() is None
    for wins, version in ((70, 4), (50, 5)):
        room.answer("ann", "prediction", wins, version)
    room.go_to("podium")
    room.answer("ann", "system", changed, 6)
    room.answer("ann", "prediction", 30, 7)
    assert prediction() == 70
    room.go_to("control")  # The podium came too early, so it is taken back.
    assert prediction() == 30


def test_bad_requests_and_limits_get_a_clear_refusal(room):
    room.teach("PUT", "step", {"step": 10})
    room.join("ann")
    for name, value, cause in (
        ("system", "def strategy(view): ...", "must be an object with just byRank"),
        ("system", SYSTEM | {"byRank": [0, 1, 2, 4]}, "from 0 to 3, not 4"),
        ("system", SYSTEM | {"afterWin": ["stay"]}, "must be one of rank, stay, switch"),
        ("control", True, "control must be a whole number"),
        ("game", {"slots": [1, 0, 0, 0], "wars": 1, "won": 2}, "won must be"),
        ("score", 1, "The answers are"),
        ("mark", "x" * 3000, "at most 2,000 bytes"),
    ):
        assert cause in room.answer("ann", name, value).json()["error"]
    assert room.students()["ann"]["answers"] == {}
    for nickname in ("x" * 21, " ", "\u202eevil", "a\x1b[2J", "\u200d", 7):
        assert "1 to 20 letters" in room.join("bo", nickname).json()["error"]
    assert room.join("bo", "李雷 👩\u200d🔬").json()["nickname"] == "李雷 👩\u200d🔬"

    refused = next(
        r for _ in range(5000) if (r := room.call("ann", "GET", "me")).status_code != 200
    )
    assert refused.json() == {"error": "Too many requests. Wait a moment."}
    assert all(room.join(f"s{number}").status_code == 200 for number in range(398))
    assert "This class is full" in room.join("one more").json()["error"]


def test_a_file_or_port_that_cannot_be_used_gets_one_line(room, war, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    sqlite3.connect(tmp_path / "other.db").executescript(
        "CREATE TABLE theirs (x)"
    ).connection.close()
    Store(tmp_path / "later.sqlite", 1).close()
    sqlite3.connect(tmp_path / "later.sqlite").executescript(
        f"PRAGMA user_version = {CLASS_FORMAT + 1}"
    ).connection.close()
    other = (tmp_path / "other.db").read_bytes()
    for flags, cause in (
        (
            f"--port {room.port} --file new.sqlite",
            "Address already in use; if an earlier `war class`",
        ),
        ("--port 0", "another `war class` is using it"),
        ("--port 0 --file notes.txt", "it is no class"),
        ("--port 0 --file other.db", "war-env did not write it"),
        ("--port 0 --file later.sqlite", f"this war-env reads up to {CLASS_FORMAT}"),
        ("--host my-laptop", "--host must be"),
        ("--port 0 --file new.sqlite --address a/b", "an address looks like"),
    ):
        error = war("class", *flags.split(), status=2).stderr
        assert cause in error
        assert error.count("\n") == 1
    assert ((tmp_path / "notes.txt").read_text(), (tmp_path / "other.db").read_bytes()) == (
        "my notes",
        other,
    )


def test_a_class_of_format_1_opens_whole(tmp_path):
    (copy := tmp_path / "class.sqlite").write_bytes(
        (DATA / "release-0.1.0" / "class.sqlite").read_bytes()
    )
    (row,) = class_rows(store := Store(copy, 2))
    store.close()
    assert (store.room["seed"], store.room["chapter"]) == ("1", 7)
    assert (row["nickname"], row["control"], row["ordered_score"]) == ("Ann", 4, 0.74)


def test_the_address_for_phones_is_that_of_a_real_network():
    virtual = ("docker0", "wg0", "lxdbr0", "bridge100", "tailscale0", "vEthernet (WSL)")
    listed = {name: f"10.0.0.{number}" for number, name in enumerate(virtual, 1)}
    listed |= {"lo": "127.0.0.1", "wlan0": "192.168.1.5", "eth0": "169.254.3.3", "eth1": "10.1.0.2"}
    interfaces = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address)]
        for name, address in listed.items()
    }
    found = machine_addresses(interfaces, listed.keys() - {"eth1"})
    assert list(found.values()) == ["wlan0", *virtual]


def test_the_shown_address_follows_the_laptop_unless_the_teacher_typed_it(tmp_path):
    with contextlib.closing(Store(tmp_path / "class.sqlite", 1)) as store:
        before, after = (Addresses(store, host, 8000) for host in ("127.0.0.2", "127.0.0.3"))
        before.choose("127.0.0.2")
        assert (before.shown(), after.shown()) == ("http://127.0.0.2:8000", "http://127.0.0.3:8000")
        for typed, shown in (
            (" Laptop.local ", "http://laptop.local:8000"),
            ("192.168.1.5:80", "http://192.168.1.5:80"),
            ("https://class.example/", "https://class.example"),
        ):
            before.choose(typed)
            assert after.shown() == shown


def test_the_teacher_gives_an_address_which_outlasts_a_restart(tmp_path):
    with Room(tmp_path, "--address", "laptop.local") as room:
        assert room.opened["students"] == f"http://laptop.local:{room.port}"
        first_qr = room.teach("GET", "class").json()["qr"]
        for wrong in ("", "0.0.0.0", "my laptop", "a:99999", 7):
            assert "an address looks like" in room.teach("PUT", "address", {"address": wrong}).text
        room.teach("PUT", "address", {"address": "other.local:80"})
    with Room(tmp_path) as room:
        shown = room.teach("GET", "class").json()
    assert shown["address"] == "other.local:80"
    assert shown["qr"] != first_qr


def test_the_hint_for_phones_keeps_the_teachers_flags(tmp_path):
    command = [*WAR, "class", "--port", "0", "--file", "second class.sqlite"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        hint = next((line for line in server.stdout if "--host" in line), "")
        server.kill()
    assert hint.strip() == "war class --host 0.0.0.0 --port 0 --file 'second class.sqlite'"


def test_late_systems_join_the_podium_only_when_the_teacher_adds_them(room):
    def entries():
        return {name: found["answers"].get("entry") for name, found in room.students().items()}

    changed = SYSTEM | {"afterWin": "stay"}
    room.go_to("podium")
    room.join("ann")
    room.answer("ann", "system", SYSTEM)
    room.go_to("again")
    assert entries() == {"ann": None}
    room.teach("POST", "late-systems")
    room.answer("ann", "system", changed, 2)
    assert entries() == {"ann": SYSTEM}
    room.go_to("control")  # The podium came too early, so it is taken back.
    assert entries() == {"ann": changed}

    room.go_to("testing")
    room.join("bo")
    for who in ("ann", "bo"):
        room.answer(who, "system", SYSTEM, 3)
    for step in ("control", "podium"):
        room.go_to(step)
    assert entries() == {"ann": changed, "bo": None}
    room.teach("POST", "late-systems")
    assert entries() == {"ann": changed, "bo": SYSTEM}
    wait_until(lambda: all(row["first_score"] and row["second_score"] for row in room.rows()))


def test_a_removal_holds_until_the_teacher_undoes_it(room):
    room.go_to("control")
    room.join("ann", "Ann")
    room.answer("ann", "control", 4)
    room.teach("DELETE", "students/1")
    assert room.call("ann", "GET", "me").status_code == 401
    assert room.rows() == []
    for who, route in (("ann", "join"), ("other", "join"), ("other", "return")):
        refusal = room.call(who, "POST", route, {"code": room.code, "nickname": "ANN"})
        assert "removed that nickname" in refusal.json()["error"]
    room.teach("PUT", "students/1")
    assert room.call("ann", "GET", "me").json()["nickname"] == "Ann"
    assert room.students()["Ann"]["answers"] == {"control": 4}
    room.teach("DELETE", "students/1")
    assert room.join("ann", "Anna").json()["nickname"] == "Anna"
    assert room.teach("GET", "class").json()["removed"] == []


def test_only_the_teacher_hands_a_students_place_to_another_phone(room):
    def ask():
        room.call("new", "POST", "return", {"code": room.code, "nickname": "ann"})

    room.join("ann")
    room.call("ann", "PUT", "place", {"place": {"screen": "play"}})
    ask()
    assert room.call("new", "GET", "place").status_code == 401
    room.teach("DELETE", "return/1")
    room.teach("PUT", "students/1")
    assert room.call("new", "GET", "place").status_code == 401
    ask()
    room.teach("PUT", "students/1")
    assert room.call("new", "GET", "place").json() == {"place": {"screen": "play"}}
    assert room.call("ann", "GET", "place").status_code == 401


def test_nicknames_that_look_alike_or_blank_are_refused_and_an_emoji_stays_whole(room):
    header = room.teach("GET", "class.csv").text
    room.join("ann", "Ann")
    for twin in ("Ann\u200d", "A\u200cnn", "Ann\ufe0f", "\uff21nn"):
        assert "has that nickname" in room.join("bo", twin).json()["error"]
    for blank in ("\u3164", "\u2800", "\ufe0f", "\u0301", "Ann\u3164"):
        assert "1 to 20 letters" in room.join("bo", blank).json()["error"]
    room.join("bo", "👩\u200d🔬")
    assert [row["nickname"] for row in room.rows()] == ["Ann", "👩\u200d🔬"]
    assert header.strip().split(",") == list(room.rows()[0])


def join_on_a_connection_that_is_kept(room, number):
    """As a browser does. The answer is not awaited."""
    connection = http.client.HTTPConnection("127.0.0.1", room.port, timeout=60)
    body = json.dumps({"code": room.code, "nickname": f"student {number}"})
    connection.request("POST", "/api/join", body, {"Authorization": f"Bearer {number:032}"})
    return connection


@posix_only
@pytest.mark.sample
@pytest.mark.parametrize("gone", [0, 200])
def test_300_join_where_a_program_may_open_256_files(tmp_path, gone):
    """`gone` phones have connected first, and have left the network without a word."""
    limited = ["sh", "-c", 'ulimit -n 256; exec "$@"', "-", *WAR]
    with Room(tmp_path, war=limited) as room, contextlib.ExitStack() as stack:
        for _ in range(gone):
            stack.enter_context(socket.create_connection(("127.0.0.1", room.port)))
        phones = [join_on_a_connection_that_is_kept(room, number) for number in range(300)]
        for phone in phones:
            stack.callback(phone.close)
        assert [phone.getresponse().status for phone in phones] == [200] * 300
        assert len(room.students()) == 300


def test_the_room_takes_the_selector_loop_whatever_the_systems_default(tmp_path):
    code = (
        "import asyncio, uvicorn; from war_experiments import cli\n"
        "asyncio.new_event_loop = asyncio.events.new_event_loop = None\n"
        "uvicorn.Config.get_loop_factory = None\n"
        "cli.main()"
    )
    with Room(tmp_path, war=[sys.executable, "-c", code]) as room:
        assert room.join("ann").status_code == 200


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_stopped_room_leaves_the_whole_class_in_its_one_file(tmp_path, stop):
    ignored = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
    with Room(tmp_path) as room:
        signal.signal(signal.SIGHUP, ignored)
        room.join("ann")
        room.process.send_signal(getattr(signal, stop))
        assert room.process.wait() == 130
    assert [path.name for path in tmp_path.iterdir()] == ["class.sqlite"]
    with contextlib.closing(Store(tmp_path / "class.sqlite", 1)) as store:
        assert [student["nickname"] for student in store.students()] == ["ann"]


def test_a_file_with_any_one_page_zeroed_is_refused_at_the_start(tmp_path):
    with contextlib.closing(Store(file := tmp_path / "class.sqlite", 1)) as store:
        store.join("a" * 32, "Ann")
        store.answer(1, "system", 1, SYSTEM)
        store.keep_place(1, {"longer than a page": "x" * 10_000})
    whole = file.read_bytes()
    for start in range(0, len(whole), 4096):
        file.write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        with pytest.raises(InputError, match="is damaged"):
            Store(file, 1)
