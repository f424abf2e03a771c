"""A student's work is never lost or invented. Most tests start from a release's saved state."""

import pytest

from helpers import stored_json
from people import Student
from tabs import browser_tabs
from war_experiments.output.pages import fill_page

pytestmark = pytest.mark.extras

RELEASED = stored_json("release-0.2.0", "lesson-places")
PLACES = RELEASED["places"]
RELEASED_SCREENS = (
    *("War: can you find a system?", "Play a game", "How did that feel?", "Make a plan"),
    *("Make a prediction", "Put it to the test", "A million games", "Find a champion"),
    *("Quit while you're ahead", "Marked cards", "Can our test tell?", "Is any card better?"),
    *("Unmix the cards", "Build a real winner", "What you found"),
)
CHECKED = "() => [...document.querySelectorAll(':checked')].map(radio => radio.ariaLabel)"


@pytest.fixture
def student(tmp_path):
    (file := tmp_path / "war.html").write_text(
        fill_page("teaching/lesson/lesson.html", room=""), "utf-8"
    )
    with browser_tabs("chromium") as new_tab:
        (tab := new_tab(360, 640, has_touch=True, offline=True)).goto(file.as_uri())
        yield Student(tab)


def resume_at(student, title, without=(), **changes):
    """As the student who finished the release's lesson, on one of its screens."""
    place = {name: value for name, value in PLACES["end"].items() if name not in without}
    student.resume(place | changes | {"screen": RELEASED_SCREENS.index(title)})
    student.sees(title, "h1")


def test_a_released_place_opens_whole_on_each_of_its_screens(student):
    shown = {
        "Play a game": "You won 6 of 12 wars",
        "Make a prediction": "62 wins",
        "Put it to the test": "It won 44 each time",
        "A million games": "It won 50.0% of 1,000,000 games",
        "Find a champion": "59%",
        "Quit while you're ahead": "wins 70% of games",
        "Marked cards": "You took the ★ in 6 wars, and won 5",
        "Can our test tell?": "You were right! Deck A",
        "Is any card better?": "Card 3 is the ace",
        "Build a real winner": "This system won 74.2%",
        "What you found": "74.2%",
    }
    for title in RELEASED_SCREENS:
        resume_at(student, title)
        student.sees(shown.get(title, ""))
    then, now, results = PLACES["end"], student.state(), student.results()
    for name in ("play", "control", "system", "prediction", "champion", "marks", "tried", "survey"):
        assert now[name] == then[name]
    assert (now["unmixedDraft"], now["attempts"]) == (then["draft"], [then["winner"]])
    assert (results["hundreds"], results["million"]["latest"]) == (
        then["hundreds"],
        then["million"],
    )
    assert then["brag"].items() <= results["boast"].items()


def test_each_place_of_format_2_opens_on_its_screen_and_loses_nothing(student):
    for stored in stored_json("release-0.3.0", "lesson-places").values():
        student.resume(stored["place"])
        student.sees(stored["title"], "h1")
        assert stored["place"].items() <= student.state().items()


def test_a_released_game_goes_on_with_the_same_cards(student):
    student.resume(PLACES["in a game"])
    student.sees("Pick one")
    places = (".you .pile .card", ".you .up", ".computer .pile .card", ".computer .up")
    assert ["".join(student.text(place).split()) for place in places] == RELEASED["table in a game"]


def test_a_later_pages_place_is_left_as_it_is(student):
    student.resume(later := {"format": 3, "screen": "new"})
    student.sees("cannot save your work here")
    student.next("Play a game", "Play")
    assert student.state() == later


def test_each_choice_survives_a_reload_and_counts_only_once_it_is_confirmed(student):
    student.resume({name: PLACES["end"][name] for name in ("format", "play")} | {"screen": 2})

    def survives():
        chosen = student.tab.js(CHECKED)
        student.tab.reload()
        return student.tab.js(CHECKED) == chosen != []

    student.press("Some")
    assert survives()
    student.next("Make a plan")
    assert student.tab.js(CHECKED) == []
    student.press("Tie of 4 to 7: card 3")
    assert survives()
    student.sees("Tap a card in each row", "#status")
    student.plan((4, 4, 3, 2))
    student.sees("tie, so card 2.")
    student.next("Add a habit?")
    student.press("After I win a war, I play the next card")
    assert survives()
    assert "system" not in student.state()
    student.next("Make a prediction", "Use this system")
    assert "prediction" not in student.state()
    student.next("Put it to the test", "I predict 50")  # The slider was never touched.
    chosen = {"byRank": [3, 3, 2, 1], "afterWin": "switch", "afterLoss": "rank"}
    assert (student.state()["system"], student.state()["prediction"]) == (chosen, 50)


def test_results_leave_with_their_system_and_come_back_with_it(student):
    resume_at(student, "Make a plan")
    student.press("Tie of 2 or 3: card 2")
    student.next("Add a habit?")
    student.next("Make a prediction", "Use this system")
    student.next("Put it to the test", "I predict 62")
    assert "Test 1" not in student.text()
    for title in ("Make a prediction", "Add a habit?", "Make a plan"):
        student.next(title, "Back")
    student.press("Tie of 2 or 3: card 1")
    student.next("Add a habit?")
    student.next("Make a prediction", "Use this system")
    student.next("Put it to the test")
    student.sees("It won 44 each time")


def test_the_best_unmixed_system_is_kept_and_each_result_stays_with_its_own(student):
    resume_at(student, "Build a real winner")
    student.plan((4, 2, 1, 3))
    student.tab.reload()
    assert "Tie of 2 or 3: card 4" in student.tab.js(CHECKED)[0]
    assert "This system won" not in student.text()
    student.press("Play 4,000 games")
    student.sees("worse than guessing")
    student.sees("Your best won 74.2%")
    assert "".join(student.text(".badge .cards").split()) == "1344"
    student.next("Is it real this time?")
    student.sees("74%")
    student.next("Build a real winner", "Back")
    student.press("Go back to my best")
    student.sees("This system won 74.2%")


def test_the_back_gesture_and_a_double_tap_each_move_one_screen(student):
    resume_at(student, "Find a champion")
    for title in ("A million games", "Put it to the test", "Make a prediction"):
        student.tab.back()
        student.sees(title, "h1")
        student.tab.reload()
    student.tab.page.go_forward()  # That would confirm the prediction, so it is undone.
    student.tab.page.wait_for_function("history.state.screen === 5")
    student.sees("Make a prediction", "h1")
    student.tab.js("() => [1, 2].forEach(() => document.getElementById('next').click())")
    assert student.text("h1") == "Put it to the test"
    student.tab.back()
    student.sees("Make a prediction", "h1")


def test_starting_again_asks_first(student):
    resume_at(student, "Marked cards")
    before = student.state()
    student.next("Start again?", "Start again")
    student.next("Marked cards", "Keep my work")
    assert student.state() == before
    student.next("Start again?", "Start again")
    student.next("can you find a system?", "Erase it")
    assert student.state() == {"format": 2, "screen": "rules"}


def test_the_million_outlasts_a_reload_and_can_be_stopped_with_an_honest_verdict(student):
    # With motion, the run pauses after each early look, and here the page's clock stands still.
    student.tab.page.emulate_media(reduced_motion="no-preference")
    student.tab.page.add_init_script("window.setTimeout = () => 0")
    resume_at(student, "A million games", without=["million"])
    student.press("Play a million games")
    student.sees("Close up: ")
    student.tab.reload()
    first = student.results()["million"]["latest"]
    student.press("Keep going")
    student.sees("200", ".funnel")
    student.press("Stop here")
    student.sees("of 200 games, but its bar still sticks out of the green band. We cannot tell yet")
    assert "as good as guessing" not in student.text()
    assert student.results()["million"]["milestones"] == [first]
    student.next("Find a champion")


def test_small_words_are_true(student):
    marks = PLACES["end"]["marks"] | {"starred": [0, 1], "won": [0, 1]}
    resume_at(student, "Marked cards", marks=marks)
    student.sees("You never took the ★.")
    student.sees("You took the ★ in 1 war, and won 1.")

    hundreds = [PLACES["end"]["hundreds"][0] | {"score": wins / 100} for wins in (31, 48, 52, 55)]
    resume_at(student, "Put it to the test", hundreds=hundreds)
    student.sees("won 48 in one test, and 55 in another")

    level = {"games": 200, "won": 101, "score": 0.505, "thrownOut": 0}
    resume_at(student, "Quit while you're ahead", brag=level)
    assert not student.can_use("Stop now!")

    student.tab.page.add_init_script("window.setTimeout = () => 0")  # The flip stays in view.
    student.resume(PLACES["in a game"])
    student.press("Card 1")
    assert student.text(".news") in (
        "You win the war, and take 5 cards!",
        "You lose the war, and 5 of your cards.",
    )
