"""The students' page as a saved file: the whole lesson in each browser, and what it shows."""

import itertools
import re
import shlex

import pytest

from looks import accessibility_faults, layout_faults, smallest_text
from people import Student
from tabs import browser_tabs

pytestmark = pytest.mark.extras

GIVEAWAYS = ("luck", "edge", "illusion", "chance", "no system", "cannot")
# A small phone, a phone on its side, a phone at 200% zoom, and a laptop at 200% zoom.
SCREENS = ((320, 568), (844, 340), (195, 330), (683, 325))


@pytest.fixture
def lesson(war, tmp_path):
    war("class", "--save", "war.html")
    assert (tmp_path / "war.html").stat().st_size < 300_000
    return (tmp_path / "war.html").as_uri()


def assert_true_figures(student):
    """Each bound is five standard errors or more away."""
    state, results = student.state(), student.results()
    million = results["million"]["latest"]
    assert abs(million["score"] - 0.5) < 0.0025
    assert 0.003 < million["high"] - million["low"] < 0.006
    for claim in (state["champion"], results["boast"]):
        assert abs(claim["fresh"]["score"] - 0.5) < 0.012
    real, decks = state["marks"]["real"], state["marks"]["results"]
    assert decks[1 - real]["score"] < 0.56 < 0.97 < decks[real]["score"]
    assert 0.72 < state["attempts"][0]["fresh"]["score"] < 0.76


def test_every_screen_is_legible_and_accessible_on_any_phone(lesson):
    schemes = itertools.cycle(("light", "dark"))

    def look(tab, name):
        for size in reversed(SCREENS):
            tab.resize(*size)
            assert not layout_faults(tab), (name, size)
        assert smallest_text(tab, "body *") >= 11, name
        tab.page.emulate_media(color_scheme=next(schemes))
        assert not accessibility_faults(tab), name

    with browser_tabs("chromium") as new_tab:
        tab = new_tab(*SCREENS[0], has_touch=True, offline=True)
        tab.goto(lesson)
        Student(tab, look=look).take_the_lesson()


@pytest.mark.parametrize("browser", ["firefox", "webkit"])
def test_a_student_takes_the_lesson_on_a_small_phone_in_other_browsers(lesson, browser):
    def look(tab, name):
        assert tab.js("() => innerWidth") == 320
        assert not layout_faults(tab), name

    with browser_tabs(browser) as new_tab:
        (tab := new_tab(*SCREENS[0])).goto(lesson)
        (student := Student(tab, look=look)).take_the_lesson()
        assert_true_figures(student)
        tab.back()
        student.sees("Your table", "h1")


@pytest.mark.sample
def test_by_keyboard_alone_a_student_meets_each_idea_before_its_name(lesson, war, tmp_path):
    read = {}
    with browser_tabs("chromium") as new_tab:
        (tab := new_tab(1366, 700, offline=True)).goto(lesson)
        student = Student(tab, True, lambda tab, name: read.update({name: student.text().lower()}))
        student.take_the_lesson()
        assert_true_figures(student)
        with tab.page.expect_download() as saving:
            student.press("Save my system as Python")
        saving.value.save_as(file := tmp_path / saving.value.suggested_filename)
        assert student.text("pre").strip() == file.read_text().strip()

    def first_seen(word):
        return next(name for name, text in read.items() if word in text)

    before_the_tests = list(read)[: list(read).index("hundred-2")]
    assert not [word for word in GIVEAWAYS for name in before_the_tests if word in read[name]]
    named = {word: first_seen(word) for word in ("interval", "edge", "green", "illusion")}
    assert list(named.values()) == ["hundred-2", "million", "million", "feeling"]
    assert "mixed" in read["play-war"]
    assert re.search(r"you predicted\s+62%", read["feeling"])

    # The file's first line is the command that gives the score on the page.
    assert file.name == "my_unmixed_system.py"
    command = shlex.split(file.read_text().splitlines()[0].partition("war ")[2])
    assert re.search(r"\b7[345]\.\d+%", war(*command, "--games", 20_000, "--seed", 1).stdout)


def test_with_motion_the_proofs_orders_grow_one_by_one_and_slide_into_their_piles(lesson):
    count_each_frame = """() => {
      window.counts = new Set();
      new MutationObserver(() => counts.add(document.querySelectorAll(".order").length))
        .observe(stage, { childList: true, subtree: true });
    }"""
    # Each order's cards, and its column on the screen once every slide has ended.
    orders = """async () => {
      await Promise.all(document.getAnimations().map(slide => slide.finished.catch(() => {})));
      const board = document.querySelector(".board").getBoundingClientRect();
      return [...document.querySelectorAll(".order")].map(order => [
        [...order.querySelectorAll("b")].map(rank => rank.textContent).join(""),
        Math.round(4 * (order.getBoundingClientRect().left - board.left) / board.width)]);
    }"""
    with browser_tabs("chromium") as new_tab:
        tab = new_tab(360, 640, has_touch=True, offline=True, reduced_motion="no-preference")
        tab.goto(lesson)
        (student := Student(tab)).resume({"format": 3, "screen": "mix"})
        assert tab.js(orders) == [["AJ72", 0]]
        tab.js(count_each_frame)
        while not student.can_use("Keep mixing"):
            student.press("Mix")
        student.press("Keep mixing")
        student.sees("All 24 orders")
        assert tab.js("() => [...counts].filter(count => count > 1)") == list(range(2, 25))
        student.next("Is any place better?")
        for place in range(4):
            student.press(f"Card {place + 1}")
            student.press("Sort by that card")
            piles = dict(tab.js(orders))
            assert piles.keys() == set(map("".join, itertools.permutations("AJ72")))
            assert all("AJ72"[column] == order[place] for order, column in piles.items())


def test_a_wars_cards_are_seen_to_mix_but_no_button_moves(lesson):
    # Where the cards are, in slots from the left, at each tenth of their animation.
    paths = """() => [...document.querySelectorAll(".you .slot .card")].map(card => {
      card.style.animation = "none";
      card.getBoundingClientRect();
      card.style.animation = "";
      const [animation] = card.getAnimations(), slots = [...card.closest(".laid").children];
      const middle = element => (box => box.left + box.width / 2)(element.getBoundingClientRect());
      return [...Array(11).keys()].map(tenth => {
        if (animation) animation.currentTime = animation.effect.getTiming().duration * tenth / 10;
        const step = middle(slots[1]) - middle(slots[0]);
        return Math.round((middle(card) - middle(slots[0])) / step);
      });
    })"""
    game = {"seed": 1, "picks": [], "slots": [0] * 4, "wars": 0, "won": 0}
    with browser_tabs("chromium") as new_tab:
        tab = new_tab(360, 640, has_touch=True, offline=True, reduced_motion="no-preference")
        tab.goto(lesson)
        (student := Student(tab)).resume({"format": 2, "screen": "play", "play": game})
        button = tab.page.get_by_role("button", name="Card 3")
        place = button.bounding_box()
        assert min(place["width"], place["height"]) >= 44
        student.sees("War! Your cards are mixed")
        moving = tab.js(paths)
        assert [path[-1] for path in moving] == [0, 1, 2, 3]
        assert all(len(set(path)) > 2 for path in moving)
        assert button.bounding_box() == place
        tab.page.emulate_media(reduced_motion="reduce")
        assert tab.js(paths) == [[slot] * 11 for slot in range(4)]
        assert tab.js("() => document.getAnimations().length") == 0


def test_a_preview_that_blocks_scripts_says_what_to_do(lesson, tmp_path):
    page_text = (tmp_path / "war.html").read_text("utf-8")
    policy = """<head><meta http-equiv="Content-Security-Policy" content="script-src 'none'">"""
    (tmp_path / "policy.html").write_text(page_text.replace("<head>", policy), "utf-8")
    frames = '<iframe sandbox src="war.html"></iframe><iframe src="policy.html"></iframe>'
    (tmp_path / "site.html").write_text(frames)
    with browser_tabs("chromium") as new_tab:
        (tab := new_tab(800, 600)).goto((tmp_path / "site.html").as_uri())
        texts = [frame.inner_text("body") for frame in tab.page.frames[1:]]
    assert ["Download the file, and open it" in text for text in texts] == [True, True]


def test_the_page_waits_for_the_browser_before_it_asks_for_its_storage(lesson):
    """The race behind `waitForTheBrowser` is too rare to wait for, so this checks the order."""
    with browser_tabs("chromium") as new_tab:
        tab = new_tab(360, 640)
        tab.page.add_init_script("""
            window.asked = [];
            const storage = Object.getOwnPropertyDescriptor(window, "localStorage");
            Object.defineProperty(window, "localStorage", {
              get() { asked.push("storage"); return storage.get.call(window); },
            });
            Object.defineProperty(document, "cookie", {
              get() { asked.push("cookie"); throw Error("refused"); },
            });""")
        tab.goto(lesson)
        (student := Student(tab)).next("Play a game", "Play")
        assert tab.js("() => asked.slice(0, 2)") == ["cookie", "storage"]
        tab.reload()
        student.sees("Play a game", "h1")


def test_without_storage_or_workers_the_page_works_and_says_that_it_cannot_save(lesson):
    with browser_tabs("chromium") as new_tab:
        tab = new_tab(360, 640)
        tab.page.add_init_script(
            "delete window.Worker; history.pushState = () => { throw Error(); }; "
            "Object.defineProperty(window, 'localStorage', {get() { throw Error(); }})"
        )
        tab.goto(lesson)
        (student := Student(tab)).sees("cannot save your work here")
        student.next("Play a game", "Play")
        student.next("Can you beat Slick?", "Back")
        job = {"player": {"realMark": True}, "games": 10_000}
        run = "job => modules['teaching/lesson/runner.js'].run(job, new AbortController().signal)"
        assert tab.js(run, job)["games"] == 10_000
