"""A student's work is never lost or invented. Most tests start from a release's saved state."""

import re

import pytest

from helpers import stored_json

pytestmark = pytest.mark.extras

RELEASED = stored_json("release-0.2.0", "lesson-places")
PLACES = RELEASED["places"]
RELEASED_SCREENS = (
    *("Can you beat Slick?", "Play a game", "How did that feel?", "Make a plan"),
    *("Make a prediction", "Put it to the test", "A million games", "The champion"),
    *("Read all about it", "Marked cards", "Can our test tell?", "Is any place better?"),
    *("Unmix the cards", "Build a real winner", "What you found"),
)
CHECKED = "() => [...document.querySelectorAll(':checked')].map(radio => radio.ariaLabel)"


def resume_at(student, title, without=(), **changes):
    """As the student who finished the release's lesson, on one of its screens."""
    place = {name: value for name, value in PLACES["end"].items() if name not in without}
    student.resume(place | changes | {"screen": RELEASED_SCREENS.index(title)})
    student.sees(title, "h1")


def test_a_released_place_opens_whole_on_each_of_its_screens(student):
    shown = {
        "Play a game": "6 won, 6 lost",
        "Make a prediction": "62 wins",
        "Put it to the test": "First 44, then 44",
        "A million games": "You won 50.0% of 1,000,000 games",
        "The champion": "From 59% to",
        "Read all about it": "wins 70% of games",
        "Marked cards": "You took the ★ in 6 wars, and won 5",
        "Can our test tell?": "You guessed right!",
        "Is any place better?": "6 aces",
        "Build a real winner": "You won 74.2% of 4,000 games",
        "What you found": "74.2%",
    }
    for title in RELEASED_SCREENS:
        resume_at(student, title)
        student.sees(shown.get(title, ""))
    then, now, results = PLACES["end"], student.state(), student.results()
    for name in ("play", "control", "system", "champion", "survey"):
        assert now[name] == then[name]
    assert now["marks"] == then["marks"] | {"warsEach": 6}
    assert (results["prediction"], now["piles"]["tried"]) == (then["prediction"], then["tried"])
    assert (now["unmixedDraft"], now["attempts"]) == (then["draft"], [then["winner"]])
    assert (results["hundreds"], results["million"]["latest"]) == (
        then["hundreds"],
        then["million"],
    )
    assert then["brag"].items() <= results["boast"].items()


def test_each_place_of_format_2_opens_on_its_screen_and_loses_nothing(student):
    renamed = {"Is any card better?": "Is any place better?"}
    for stored in stored_json("release-0.3.0", "lesson-places").values():
        student.resume(then := stored["place"])
        student.sees(renamed.get(stored["title"], stored["title"]), "h1")
        now = student.state() | {"format": 2}
        if "prediction" in then:
            assert student.results()["prediction"] == then["prediction"]
            (results,) = now["results"].values()
            now["prediction"] = results.pop("prediction")
            del results["slider"]
        if "marks" in now:
            assert now["marks"].pop("warsEach") == 6
        if "piles" in now:
            now["tried"] = now["piles"]["tried"]
        assert then.items() <= now.items()


def test_a_released_student_who_had_gone_back_can_jump_to_all_that_they_had_reached(student):
    places = stored_json("release-0.3.0", "lesson-places")
    student.resume(places["marks-war"]["place"] | {"screen": "play"})
    student.press("Chapters")
    assert student.can_use("Marked cards")
    assert not student.can_use("Can our test tell?")


def test_a_released_student_whose_results_were_erased_is_not_led_past_them(student):
    """Release 0.2.0 erased a system's results when the system changed, and kept later work."""
    resume_at(student, "Make a plan", without=["hundreds", "million", "brag"])
    student.press("Chapters")
    titles = student.tab.page.locator(".links button").all_inner_texts()
    assert titles[-1] == "Put it to the test"


def test_a_released_prediction_stays_with_the_system_that_was_tested(student):
    place = stored_json("release-0.3.0", "lesson-places")["hundred-1"]["place"]
    changed = place["system"] | {"afterWin": "rank"}
    student.resume(place | {"screen": "predict", "system": changed, "draft": changed})
    assert student.can_use("Lock it in")
    tested = student.state()["results"][next(iter(place["results"]))]
    assert tested["prediction"] == place["prediction"]


def test_a_released_game_goes_on_with_the_same_cards(student):
    student.resume(PLACES["in a game"])
    student.sees("Pick one")
    places = (".you .pile .card", ".you .up", ".opponent .pile .card", ".opponent .up")
    assert ["".join(student.text(place).split()) for place in places] == RELEASED["table in a game"]


def test_a_later_pages_place_is_left_as_it_is(student):
    student.resume(later := {"format": 4, "screen": "new"})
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
    assert "prediction" not in student.results()
    student.press("Lock it in")  # The slider was never touched.
    chosen = {"byRank": [3, 3, 2, 1], "afterWin": "switch", "afterLoss": "rank"}
    assert (student.state()["system"], student.results()["prediction"]) == (chosen, 50)


def change_the_system(student, card):
    student.jump("Make a plan")
    student.press(f"Tie of 2 or 3: card {card}")
    student.next("Add a habit?")
    student.next("Make a prediction", "Use this system")


def test_a_prediction_and_its_results_leave_with_their_system_and_come_back_with_it(student):
    resume_at(student, "What you found")
    change_the_system(student, 2)
    student.slide_to(30)
    student.press("Lock it in")
    student.next("Put it to the test")
    assert "Test 1" not in student.text()
    student.press("Play 100 games")
    student.sees("You said\n30")
    change_the_system(student, 1)
    assert not student.can_use("Lock it in")
    student.next("Put it to the test")
    student.sees("First 44, then 44")
    student.sees("You said\n62")


def test_the_list_of_chapters_opens_every_reached_screen_even_with_an_untested_system(student):
    resume_at(student, "What you found")
    change_the_system(student, 2)
    student.press("Chapters")
    titles = student.tab.page.locator(".links button").all_inner_texts()
    student.press("Close")
    assert len(titles) == 24
    for title in reversed(titles):
        student.jump(title)
    student.jump("Remember this?")
    assert re.search(r"You predicted\s+62%\s+In 1,000,000 games", student.text())


def test_a_change_that_was_not_confirmed_is_pointed_out(student):
    resume_at(student, "Put it to the test")
    assert "The old one plays" not in student.text()
    student.jump("Make a plan")
    student.press("Tie of 2 or 3: card 2")
    student.jump("Put it to the test")
    student.sees("The old one plays")


def test_at_any_size_sorting_leaves_the_tops_of_the_piles_in_view(student):
    is_in_view = """() => {
      const box = document.querySelector(".pile-labels span").getBoundingClientRect();
      return document.elementFromPoint(box.left + 9, box.top + 9).closest(".pile-labels") !== null;
    }"""
    for size in ((195, 330), (320, 480), (320, 568), (844, 340)):
        student.tab.resize(*size)
        piles = {"tried": [0], "place": 2, "isSorted": False}
        student.resume({"format": 3, "screen": "why", "piles": piles})
        student.press("Sort by that card")
        assert student.tab.js(is_in_view), size


def test_the_list_of_chapters_names_no_screen_that_has_not_been_reached(student):
    student.next("Play a game", "Play")
    student.next("Can you beat Slick?", "Back")
    student.press("Chapters")
    titles = student.tab.page.locator(".links button").all_inner_texts()
    assert titles == ["Can you beat Slick?", "Play a game"]
    student.sees("7 more chapters to come")


def test_the_best_unmixed_system_is_kept_and_each_result_stays_with_its_own(student):
    resume_at(student, "Build a real winner")
    student.plan((4, 2, 1, 3))
    student.tab.reload()
    assert "Tie of 2 or 3: card 4" in student.tab.js(CHECKED)[0]
    assert "You won" not in student.text()
    student.press("Play 4,000 games")
    student.sees("Worse than guessing")
    student.sees("Your best won 74.2%")
    assert "".join(student.text(".badge .cards").split()) == "1344"
    student.next("Is it real this time?")
    student.sees("74.2%")
    student.next("Build a real winner", "Back")
    student.press("Back to my best")
    student.sees("You won 74.2%")


def test_each_gesture_turns_one_screen_and_every_tap_on_back_counts(student):
    resume_at(student, "Make a prediction")
    for title in ("Put it to the test", "A million games", "The champion"):
        student.next(title)
    for title in ("A million games", "Put it to the test"):
        student.tab.back()
        student.sees(title, "h1")
        student.tab.reload()
    student.tab.page.go_forward()
    student.sees("A million games", "h1")
    for _ in range(5):
        student.tab.page.tap("#back")
    assert student.text("h1") == "How did that feel?"


def test_starting_again_asks_first(student):
    resume_at(student, "Marked cards")
    before = student.state()
    student.press("Chapters")
    student.next("Start again?", "Start again")
    student.next("Marked cards", "Keep my work")
    assert student.state() == before
    student.press("Chapters")
    student.next("Start again?", "Start again")
    student.next("Can you beat Slick?", "Erase it")
    assert student.state() == {"format": 3, "screen": "rules"}


def test_the_million_outlasts_a_reload_and_can_be_stopped_with_an_honest_verdict(student):
    # With motion, the run pauses after each early look, and here the page's clock stands still.
    student.tab.page.emulate_media(reduced_motion="no-preference")
    student.tab.page.add_init_script("window.setTimeout = () => 0")
    resume_at(student, "A million games", without=["million"])
    student.press("Play a million")
    student.tab.page.wait_for_selector(".funnel .range")
    student.tab.reload()
    first = student.results()["million"]["latest"]
    student.press("Play a million")
    student.sees("200", ".funnel")
    assert not student.tab.page.locator(".band, .close-up").count()
    student.press("Stop here")
    student.sees("of 200 games")
    student.sees("Your bar still sticks out, so we cannot tell yet")
    assert "no better than guessing" not in student.text()
    assert student.results()["million"]["milestones"] == [first]
    student.next("The champion")


def test_playing_again_starts_a_new_tally_and_the_focus_stays_on_its_button(student):
    resume_at(student, "Play a game")
    student.by_keyboard = True
    student.press("Play again")
    assert student.tab.js("() => document.activeElement.textContent") == "Play again"
    assert "6 won" not in student.text()
    student.pick(1, "play")
    student.sees("1 pick: ")
    assert sum(student.state()["play"]["slots"]) == 1
