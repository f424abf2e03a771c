"""A class in a room on loopback, with real browsers for the teacher and the students."""

import resource
import signal

import psutil
import pytest

from browser import Room
from helpers import stored_json, wait_until
from looks import accessibility_faults
from people import Person, Student
from tabs import BROWSERS, browser_tabs

pytestmark = pytest.mark.extras

PLACES = stored_json("release-0.2.0", "lesson-places")["places"]
SYSTEM = {"byRank": [0, 2, 3, 3], "afterWin": "rank", "afterLoss": "rank"}
AT_THE_PLAN = {"format": 2, "screen": "build", "control": 4, "play": PLACES["end"]["play"]}


@pytest.fixture
def room(tmp_path):
    with Room(tmp_path) as opened:
        yield opened


@pytest.fixture
def new_tab():
    with browser_tabs("chromium") as opener:
        yield opener


def teach(room, new_tab):
    (tab := new_tab(1280, 720)).goto(room.opened["teacher"])
    (teacher := Person(tab)).sees(room.code)
    return teacher


def arrive(room, new_tab, nickname):
    student = Student(new_tab(360, 640))
    student.join(f"{room.address}/#{room.code}", nickname)
    student.sees("half a deck")
    return student


def choose_system(student, cards):
    student.plan(cards)
    student.next("Add a habit?")
    student.next("Make a prediction", "Use this system")


@pytest.mark.parametrize(
    "browser",
    [pytest.param(name, marks=[pytest.mark.sample] * (name == "chromium")) for name in BROWSERS],
)
def test_a_teacher_takes_a_class_through_the_lesson_with_a_restart_in_the_middle(room, browser):
    with browser_tabs(browser) as new_tab:
        teacher = teach(room, new_tab)

        def show(button, *texts):
            if button:
                teacher.press(button)
            for text in texts:
                teacher.sees(text)
            page = teacher.tab.js("() => location.href + document.documentElement.outerHTML")
            assert room.secret not in page
            assert "Bo" not in teacher.tab.js(
                "() => [...document.querySelectorAll('b')].map(b => b.textContent)"
            )

        ann = arrive(room, new_tab, "Ann")
        room.join("bo", "=1+<b>Bo</b>")
        show(None, "2 students", "=1+<b>Bo</b>")
        ann.sees("Wait for your teacher")
        assert not ann.can_use("Play")

        show("Open chapter 1")
        ann.play()
        show(None, f"{sum(ann.state()['play']['slots'])} pick", "by 1 player")
        show("Open chapter 2", "Control felt")
        room.answer("bo", "system", SYSTEM)
        wait_until(lambda: ann.can_use("Next"))
        room.kill()
        ann.build()
        ann.predict()
        ann.sees("No connection")
        ann.sees("have not reached the class yet")
        teacher.sees("The server does not answer")
        room.start()
        show(None, "2 of 2 have a system", "1 predicted, on average 62")
        ann.sees("Your prediction of 62 counts")

        show("Show the podium", "2 systems played 100 games", "=1+<b>Bo</b>")
        show("Play again", "100 more", "★ Ann")
        show("Open chapter 3", "Test it on your phone")
        ann.test(to_the_million=False)
        show("Show the class", "after 400,000 games or more. Inside the green band: 2 of 2")
        show("Open chapter 4", "400,000 games")
        ann.make_noise()
        show("Open chapter 5")
        ann.find_the_mark()
        show("Open chapter 6")
        ann.see_why()
        show("Open chapter 7")
        ann.unmix()
        show(None, "4,000 games each", "Ann")
        show("Open chapter 8", "Which choices in your own life are mixed?")
        ann.finish()
    hers, his = room.rows()
    assert (hers["nickname"], his["nickname"]) == ("Ann", "'=1+<b>Bo</b>")
    assert hers["system"] == (
        "cards 1 3 3 3 / after a win: the same card / after a loss: the next card"
    )
    assert (hers["control"], hers["prediction"], hers["format"]) == ("4", "62", "2")
    assert float(hers["ordered_low"]) > 0.7


def test_an_offline_student_is_scored_only_with_the_system_they_chose(room, new_tab):
    room.go_to("control")
    teacher, ann = teach(room, new_tab), arrive(room, new_tab, "Ann")
    room.join("bo")
    room.answer("bo", "system", SYSTEM)
    with ann.tab.page.expect_response("**/api/place?*"):
        ann.resume(AT_THE_PLAN)
    ann.tab.page.context.set_offline(True)
    choose_system(ann, (4, 4, 3, 2))
    teacher.press("Show the podium")
    teacher.sees("1 system played")
    assert room.rows()[0]["system"] == ""

    ann.tab.page.context.set_offline(False)
    teacher.press("Play again")
    teacher.sees("Not shown: 1 late system")
    ann.sees("This system missed the podium")
    teacher.press("Add 1 late system")
    teacher.sees("★ Ann")
    wait_until(lambda: "missed the podium" not in ann.text())
    teacher.press("2 students")
    with teacher.tab.page.expect_download() as saving:
        teacher.press("Download as CSV")
    assert saving.value.suggested_filename == f"class-{room.code}.csv"
    assert "cards 4 4 3 2 / after a win: my plan" in saving.value.path().read_text()
    assert room.rows()[0]["first_games"] == "100"


def test_the_phone_and_the_projector_agree_on_which_system_and_prediction_count(room, new_tab):
    room.go_to("control")
    teacher, ann = teach(room, new_tab), arrive(room, new_tab, "Ann")
    ann.resume(AT_THE_PLAN)

    def use(cards, prediction=None):
        if ann.text("h1") != "Make a plan":
            ann.jump("Make a plan")
        choose_system(ann, cards)
        if prediction:
            ann.slide_to(prediction)
            ann.press("Lock it in")

    def both_say(cards, prediction):
        ann.sees(f"Your prediction of {prediction} counts", "#standing")
        assert "".join(ann.text("#standing .cards").split()) == cards.replace(" ", "")
        teacher.press("1 student")
        teacher.sees(f"Cards {cards}. Predicts {prediction}.")
        teacher.press("Close")
        assert room.rows()[0]["prediction"] == str(prediction)

    use((4, 4, 3, 2), 70)
    both_say("4 4 3 2", 70)
    use((1, 4, 3, 2), 30)
    both_say("1 4 3 2", 30)
    use((4, 4, 3, 2))
    both_say("4 4 3 2", 70)
    teacher.press("Show the podium")
    teacher.sees("1 system played")
    use((2, 2, 2, 2), 45)
    ann.sees("Your new one plays only on this device")
    teacher.sees("1 system changed after the podium. The old one counts.")
    both_say("4 4 3 2", 70)


def test_a_prediction_after_the_podium_does_not_count_and_the_phone_says_so(room, new_tab):
    room.go_to("control")
    (ann := arrive(room, new_tab, "Ann")).resume(AT_THE_PLAN)
    choose_system(ann, (4, 4, 3, 2))
    ann.sees("The class has no prediction for it")
    room.go_to("podium")
    ann.press("Lock it in")
    ann.sees("Your prediction came after the podium, so it does not count")
    assert room.rows()[0]["prediction"] == ""
    room.go_to("control")  # The podium came too early, so it is taken back.
    ann.sees("Your prediction of 50 counts")


def test_a_phone_that_stops_asking_cannot_take_the_students_place(room, new_tab):
    room.join("ann", "Ann")
    (other := Student(new_tab(360, 640))).join(f"{room.address}/#{room.code}", "Ann")
    other.press("Yes, let me back in")
    other.sees("Ask your teacher")
    other.press("Use another nickname")
    wait_until(lambda: not room.teach("GET", "class").json()["returning"])
    room.teach("PUT", "students/1")  # The teacher's list was open, and still showed the request.
    other.write("A nickname", "Zed")
    other.press("Join")
    other.sees("half a deck")
    assert list(room.students()) == ["Ann", "Zed"]
    assert room.call("ann", "GET", "me").status_code == 200


def test_news_moves_no_button_in_the_teachers_list(room, new_tab):
    room.go_to("control")
    for name in ("Ann", "Bo"):
        room.join(name)
    (teacher := teach(room, new_tab)).press("2 students")
    (remove := teacher.tab.page.get_by_label("Remove Bo")).focus()
    place = remove.bounding_box()
    room.call("new", "POST", "return", {"code": room.code, "nickname": "Ann"})
    room.join("Cy")
    room.answer("Ann", "system", SYSTEM)
    teacher.sees("Cards 1 3 4 4")
    assert remove.bounding_box() == place
    assert teacher.tab.js("() => document.activeElement.ariaLabel") == "Remove Bo"


def test_the_list_shows_a_removal_even_if_a_poll_begins_before_the_reply(room, new_tab):
    room.join("Ann")
    (teacher := teach(room, new_tab)).press("1 student")
    page, held = teacher.tab.page, []
    page.route("**/api/class", lambda route: held.append(route))

    def wait_for_requests(count):  # Playwright calls the route only while we use the page.
        wait_until(lambda: teacher.text() and len(held) >= count)

    wait_for_requests(1)  # A poll.
    teacher.press("Remove Ann")
    wait_for_requests(2)  # The removal's own request.
    held[0].continue_()
    wait_for_requests(3)  # The next poll.
    held[1].continue_()
    teacher.sees("Removed students")


def test_a_second_classs_link_in_the_projectors_tab_shows_that_class_only(room, new_tab, tmp_path):
    room.join("yara", "Yara")
    (teacher := teach(room, new_tab)).sees("Yara")
    first_code, first_qr = room.code, teacher.tab.page.get_attribute("#invitation img", "src")
    room.kill()
    for file in tmp_path.glob("class.sqlite*"):
        file.unlink()
    room.start()
    room.join("bob", "Bob")
    teacher.tab.goto(room.opened["teacher"])
    teacher.tab.page.get_by_text("Bob").first.wait_for()
    page = teacher.tab.page.content()
    assert not [old for old in ("Yara", first_code, first_qr) if old in page]


@pytest.mark.parametrize(
    ("place", "system"),
    [
        ("offline, nothing chosen", ""),
        (
            "offline, system chosen",
            "cards 4 4 3 2 / after a win: my plan / after a loss: the same card",
        ),
    ],
)
def test_a_released_phone_sends_what_its_student_chose_and_no_more(room, new_tab, place, system):
    room.go_to("control")
    room.join(PLACES[place]["room"]["token"], "Ann")
    (ann := Student(new_tab(360, 640))).tab.goto(room.address)
    with ann.tab.page.expect_response("**/api/place?*"):  # The place goes after all the answers.
        ann.resume(PLACES[place])
    ann.sees("Make a plan")
    assert (room.rows()[0]["control"], room.rows()[0]["system"]) == ("4", system)


def test_a_teacher_undoes_a_mistaken_click(room, new_tab):
    teacher, ann = teach(room, new_tab), arrive(room, new_tab, "Ann")
    # The second click comes after the server's reply, but before any time has passed on the page.
    teacher.tab.page.clock.install(time=0)
    teacher.tab.page.clock.pause_at(10_000)
    teacher.press("Open chapter 1")
    teacher.sees("Open chapter 2")
    teacher.tab.page.click("#next", force=True)
    teacher.tab.page.clock.resume()
    wait_until(lambda: ann.can_use("Play"))
    teacher.press("Back")
    teacher.press("Close chapter 1")
    ann.sees("Wait for your teacher")

    teacher.press("1 student")
    teacher.press("Remove Ann")
    ann.sees("Join with another nickname, or ask to be let back in")
    ann.press("Join")
    ann.sees("Your teacher removed that nickname")
    assert not accessibility_faults(ann.tab)
    teacher.press("Removed students")
    assert not accessibility_faults(teacher.tab)
    teacher.press("Let in Ann")
    ann.sees("half a deck")


def test_at_a_new_address_a_student_gets_their_place_back(room, new_tab):
    room.go_to("control")
    teacher, ann = teach(room, new_tab), arrive(room, new_tab, "Ann")
    ann.resume(AT_THE_PLAN)
    choose_system(ann, (4, 4, 3, 2))
    token = ann.state()["room"]["token"]
    wait_until(lambda: "system" in (room.call(token, "GET", "place").json()["place"] or {}))

    teacher.press("Address")
    teacher.write("Another address", "laptop.local")
    teacher.press("Show")
    teacher.sees(f"laptop.local:{room.port}", "header")
    assert not accessibility_faults(teacher.tab)
    teacher.press("Close")

    # A browser keeps its storage by address, so at a new address it has none.
    again = Student(new_tab(360, 640))
    again.join(f"{room.address}/#{room.code}", "ann")
    again.press("Yes, let me back in")
    again.sees("Ask your teacher")
    teacher.press("1 asking to come back")
    teacher.press("Refuse Ann")
    again.sees("You were not let back in")
    teacher.press("Close")
    again.press("Join")
    again.press("Yes, let me back in")
    teacher.press("1 asking to come back")
    teacher.press("Let in Ann")
    ann.sees("Your nickname has moved to another device")
    again.sees("Make a prediction")
    assert again.state()["system"] == ann.state()["system"]
    again.next("Add a habit?", "Back")
    again.press("After I win a war, I play the same card")
    again.press("Use this system")
    wait_until(lambda: "after a win: the same card" in room.rows()[0]["system"])
    assert len(room.rows()) == 1


def test_a_shared_device_starts_again_as_another_student(room, new_tab):
    room.go_to("control")
    student = arrive(room, new_tab, "Ann")
    student.resume(AT_THE_PLAN)
    choose_system(student, (4, 4, 3, 2))
    wait_until(lambda: room.rows()[0]["system"])
    student.press("Chapters")
    student.press("Start again")
    student.press("Erase it")
    student.write("A nickname", "Bo")
    student.press("Join")
    student.sees("half a deck")
    assert [(row["nickname"], bool(row["system"])) for row in room.rows()] == [
        ("Ann", True),
        ("Bo", False),
    ]


def test_a_full_disk_and_a_hung_server_are_reported_and_lose_nothing(room, new_tab):
    room.go_to("control")
    teacher, ann = teach(room, new_tab), arrive(room, new_tab, "Ann")
    ann.resume(AT_THE_PLAN)
    room.join("bo")
    room.answer("bo", "system", SYSTEM)
    wait_until(lambda: room.rows()[1]["second_score"])

    server = psutil.Process(room.process.pid)
    usual = server.rlimit(resource.RLIMIT_FSIZE)
    server.rlimit(resource.RLIMIT_FSIZE, (0, usual[1]))  # No write to a file succeeds.
    choose_system(ann, (4, 4, 3, 2))
    ann.sees("cannot save just now")
    room.go_to("closing")  # The scorer now has work that it cannot store.
    teacher.sees("The class cannot be saved")
    ann.press("Lock it in")
    ann.next("Put it to the test")  # Her phone still hears that chapter 3 is open.
    server.rlimit(resource.RLIMIT_FSIZE, usual)
    wait_until(lambda: all(row["long_score"] for row in room.rows()))
    wait_until(lambda: not teacher.text("#status") and room.rows()[0]["prediction"] == "50")

    server.send_signal(signal.SIGSTOP)
    teacher.sees("The server does not answer. Close its terminal")
    room.kill()
    room.start()
    wait_until(lambda: not teacher.text("#status"))
    assert room.teach("GET", "class").json()["chapter"] == 3


def test_an_old_tab_neither_undoes_work_nor_brings_it_to_another_class(room, new_tab, tmp_path):
    room.go_to("control")
    ann = arrive(room, new_tab, "Ann")
    newer = Student(type(ann.tab)(ann.tab.page.context.new_page()))
    newer.tab.goto(room.address)
    newer.next("Play a game", "Play")
    game = newer.state()["play"]
    newer.tab.page.close()
    ann.tab.page.evaluate("dispatchEvent(new Event('online'))")  # The old tab would poll and save.
    assert ann.state()["play"] == game
    ann.tab.page.locator("h1").click()
    ann.tab.page.get_by_role("heading", name="Play a game").wait_for()

    room.kill()
    for file in tmp_path.glob("class.sqlite*"):
        file.unlink()
    with ann.tab.page.expect_event("load"):
        room.start()
    code = ann.tab.page.get_by_label("The code on the screen")
    assert code.input_value() == ""
    ann.sees("A new class has begun at this address")
    assert not ann.can_use("Chapters")
    with ann.tab.page.expect_event("load"):  # Scanning the new code changes only the link's end.
        ann.tab.goto(f"{room.address}/#{room.code}")
    assert code.input_value() == room.code
