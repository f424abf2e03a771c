"""A room on loopback: with real browsers, and with requests that no page would make."""

import csv
import io
import socket
import sqlite3
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from browser import PHONE, PROJECTOR, Room, Student, chromium
from helpers import DATA, wait_until
from war_experiments.classroom.scoring import class_rows
from war_experiments.classroom.server import own_addresses
from war_experiments.classroom.store import Store

SYSTEM = {"byRank": [0, 2, 3, 3], "afterWin": "rank", "afterLoss": "rank"}


@pytest.fixture
def room(tmp_path):
    with Room(tmp_path) as own:
        yield own


def call(room, who, method, path, content=None):
    """`who` is the teacher's secret, or a student's name, from which a token is made."""
    token = who if who == room.secret else f"{who:_<32}"
    headers = {"Authorization": f"Bearer {token}"}
    return CLIENT.request(method, f"{room.address}/api/{path}", headers=headers, json=content)


CLIENT = httpx.Client(trust_env=False, timeout=60, headers={"Connection": "close"})


def join(room, who, nickname=None):
    return call(room, who, "POST", "join", {"code": room.code, "nickname": nickname or who})


def answer(room, who, name, value, version=1):
    return call(room, who, "PUT", f"answers/{name}", {"value": value, "version": version})


def students(room):
    return {
        own["nickname"]: own for own in call(room, room.secret, "GET", "class").json()["students"]
    }


def test_a_teacher_takes_a_class_through_the_lesson_with_a_restart_in_the_middle(room, tmp_path):
    with chromium() as new_page:
        teacher = new_page(**PROJECTOR)
        teacher.goto(room.opened["teacher"])

        def show(button, *texts):
            if button:
                teacher.get_by_role("button", name=button).click()
            for text in texts:
                expect(teacher.locator("body")).to_contain_text(text)
            assert room.secret not in teacher.url + teacher.content()

        def arrive(nickname):
            student = Student(new_page(**PHONE, reduced_motion="reduce"))
            student.join(f"{room.address}/#{room.code}", nickname)
            student.sees("half a deck")
            return student

        ann, bo, rude = map(arrive, ("Ann", "=1+<b>Bo</b>", "Rude"))
        show(None, room.code, "3 students", "=1+<b>Bo</b>")
        expect(ann.page.locator("#status")).to_have_text("Wait for your teacher")
        expect(ann.page.locator("#next")).to_be_disabled()
        teacher.on("dialog", lambda dialog: dialog.accept())
        show("3 students")
        show("Remove Rude", "2 students")
        show("Close")
        rude.sees("Join your class")

        show("Open chapter 1")
        ann.play()
        bo.play()
        picks = sum(sum(one.state()["play"]["slots"]) for one in (ann, bo))
        show(None, f"{picks} picks by 2 players")
        show("Open chapter 2", "Control felt")
        ann.build()
        show(None, "1 system so far, predicted to win 62%")
        expect(bo.page.locator("#next")).to_be_enabled()

        room.kill()
        bo.build((2, 2, 2, 2))
        expect(bo.page.locator("#status")).to_contain_text("No connection")
        room.start()
        bo.page.reload()
        show(None, "2 systems so far", "Control felt")
        assert sum(sum(own["answers"]["game"]["slots"]) for own in students(room).values()) == picks

        late = arrive("Late")
        late.play()
        late.build()
        show("Show the podium", "3 systems played 100 games", "=1+<b>Bo</b>")
        show("Play again", "100 more", "★ Ann")
        show("Open chapter 3", "Test it on your phone")
        show("Show the class", "after 400,000 games or more. 3 of 3 fit")
        ann.test()
        show("Open chapter 4", "400,000 games")
        ann.make_noise()
        show("Open chapter 5")
        ann.find_the_mark()
        show("Open chapter 6")
        ann.see_why()
        show("Open chapter 7")
        ann.unmix()
        show(None, "4,000 games each", "Ann")
        assert teacher.locator("#view b, #roll b").count() == 0

        show("3 students")
        with teacher.expect_download() as saving:
            show("Download as CSV")
        rows = list(csv.DictReader(io.StringIO(saving.value.path().read_text("utf-8-sig"))))
    assert [row["nickname"] for row in rows] == ["Ann", "'=1+<b>Bo</b>", "Late"]
    assert rows[1]["system"] == "cards 2 2 2 2 / after a win: stay / after a loss: switch"
    assert (rows[0]["control"], rows[0]["prediction"], rows[0]["format"]) == ("4", "62", "1")
    assert float(rows[0]["ordered_low"]) > 0.7
    assert rows[0]["long_score"] != rows[2]["long_score"]  # One system, but luck of their own.


def test_a_student_is_neither_the_teacher_nor_another_student(room):
    join(room, "ann")
    join(room, "bo")
    for method, path, content in (
        ("GET", "class", None),
        ("GET", "class.csv", None),
        ("PUT", "step", {"step": 10}),
        ("DELETE", "students/2", None),
    ):
        assert call(room, "ann", method, path, content).status_code == 403
    for path in ("/", "/teacher"):
        page = CLIENT.get(room.address + path).text
        assert room.secret not in page
        assert room.code not in page
    assert answer(room, "ann", "system", SYSTEM).json() == {"error": "Chapter 2 is not open yet."}
    call(room, room.secret, "PUT", "step", {"step": 2})
    assert answer(room, "stranger", "control", 1).status_code == 401
    assert "has that nickname" in join(room, "stranger", " ANN ").json()["error"]
    assert (
        call(room, "stranger", "POST", "join", {"code": "AEIOU", "nickname": "x"}).status_code
        == 403
    )
    answer(room, "ann", "control", 5)
    assert [own["answers"] for own in students(room).values()] == [{"control": 5}, {}]


def test_nothing_counts_twice_and_a_changed_system_is_scored_anew(room):
    call(room, room.secret, "PUT", "step", {"step": 10})
    assert join(room, "ann").json() == join(room, "ann").json() == {"nickname": "ann", "chapter": 7}
    for version, felt in ((2, 3), (2, 3), (1, 1)):  # Sent again, and overtaken.
        assert answer(room, "ann", "control", felt, version).status_code == 200
    assert [own["answers"] for own in students(room).values()] == [{"control": 3}]

    def score_of(system, version):
        answer(room, "ann", "ordered", system, version)
        wait_until(lambda: "ordered" in students(room)["ann"]["scores"])
        return students(room)["ann"]["scores"]["ordered"]["score"]

    assert score_of(SYSTEM, 1) > 0.7 > 0.45 > score_of(SYSTEM | {"byRank": [2] * 4}, 2)
    call(room, room.secret, "PUT", "step", {"step": 0})
    assert call(room, "ann", "GET", "me").json()["chapter"] == 7


def test_the_podium_stays_as_it_was_shown(room):
    call(room, room.secret, "PUT", "step", {"step": 2})
    join(room, "ann")
    answer(room, "ann", "system", SYSTEM)
    wait_until(lambda: "second" in students(room)["ann"]["scores"])
    shown = students(room)["ann"]["scores"]["first"]
    call(room, room.secret, "PUT", "step", {"step": 3})
    join(room, "late")
    for who in ("ann", "late"):
        answer(room, who, "system", SYSTEM | {"afterWin": "stay"}, 2)
    call(room, room.secret, "PUT", "step", {"step": 5})
    wait_until(lambda: "long" in students(room)["late"]["scores"])
    assert students(room)["ann"]["scores"]["first"] == shown
    assert students(room)["ann"]["answers"]["entry"] == SYSTEM
    assert "first" not in students(room)["late"]["scores"]


def test_an_old_tab_neither_undoes_work_nor_brings_it_to_another_class(room, tmp_path):
    call(room, room.secret, "PUT", "step", {"step": 2})
    with chromium() as new_page:
        ann = Student(new_page(**PHONE, reduced_motion="reduce"))
        ann.join(f"{room.address}/#{room.code}", "Ann")
        ann.sees("half a deck")
        again = Student(ann.page.context.new_page())
        again.page.goto(room.address)
        again.play()
        played = again.state()["play"]
        again.page.close()
        for _ in range(2):  # The old tab has then polled, and tried to save.
            ann.page.wait_for_event("response")
        assert ann.state()["play"] == played
        ann.page.locator("h1").click()
        expect(ann.page.locator("#place")).to_contain_text("Chapter")

        room.kill()
        for file in tmp_path.glob("class.sqlite*"):
            file.unlink()
        with ann.page.expect_event("load", timeout=120_000):
            room.start()
        ann.sees("Join your class")
        expect(ann.page.locator("#progress")).to_have_css("width", "0px")


def test_bad_requests_and_limits_get_a_clear_refusal(room):
    call(room, room.secret, "PUT", "step", {"step": 10})
    join(room, "ann")
    for name, value, cause in (
        ("system", "def strategy(view): ...", "must be an object with just byRank"),
        ("system", SYSTEM | {"byRank": [0, 1, 2, 4]}, "from 0 to 3, not 4"),
        ("system", SYSTEM | {"afterWin": ["stay"]}, "must be one of rank, stay, switch"),
        ("control", True, "control must be a whole number"),
        ("game", {"slots": [1, 0, 0, 0], "wars": 1, "won": 2}, "won must be"),
        ("score", 1, "The answers are"),
        ("mark", "x" * 3000, "at most 2,000 bytes"),
    ):
        assert cause in answer(room, "ann", name, value).json()["error"]
    assert students(room)["ann"]["answers"] == {}
    for nickname in ("x" * 21, " ", "\u202eevil", "a\x1b[2J", "\u200d", 7):
        assert "1 to 20 letters" in join(room, "bo", nickname).json()["error"]
    assert join(room, "bo", "李雷 👩\u200d🔬").json()["nickname"] == "李雷 👩\u200d🔬"

    refused = next(
        r for _ in range(5000) if (r := call(room, "ann", "GET", "me")).status_code != 200
    )
    assert refused.json() == {"error": "Too many requests. Wait a moment."}
    assert all(join(room, f"s{number}").status_code == 200 for number in range(398))
    assert "This class is full" in join(room, "one more").json()["error"]


def test_a_file_or_port_that_cannot_be_used_gets_one_line(room, war, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    sqlite3.connect(tmp_path / "other.db").executescript(
        "CREATE TABLE theirs (x)"
    ).connection.close()
    Store(tmp_path / "later.sqlite", 1).close()
    sqlite3.connect(tmp_path / "later.sqlite").executescript(
        "PRAGMA user_version = 2"
    ).connection.close()
    other = (tmp_path / "other.db").read_bytes()
    for flags, cause in (
        (f"--port {room.port} --file new.sqlite", "Address already in use"),
        ("--port 0", "another `war class` is using it"),
        ("--port 0 --file notes.txt", "it is no class"),
        ("--port 0 --file other.db", "war-env did not write it"),
        ("--port 0 --file later.sqlite", "has format 2, and this war-env reads up to 1"),
        ("--host my-laptop", "--host must be"),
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
        (DATA / "format-1" / "class.sqlite").read_bytes()
    )
    (row,) = class_rows(store := Store(copy, 2))
    store.close()
    assert (store.room["seed"], store.room["chapter"]) == ("1", 7)
    assert (row["nickname"], row["control"], row["ordered_score"]) == ("Ann", 4, 0.74)


def test_the_address_for_phones_is_that_of_a_real_network():
    listed = {
        "lo": "127.0.0.1",
        "docker0": "172.17.0.1",
        "wlan0": "192.168.1.5",
        "eth0": "169.254.3.3",
        "eth1": "10.0.0.2",
    }
    interfaces = {
        name: [SimpleNamespace(family=socket.AF_INET, address=own)] for name, own in listed.items()
    }
    assert own_addresses(interfaces, listed.keys() - {"eth1"}) == ["192.168.1.5", "172.17.0.1"]
