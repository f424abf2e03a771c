"""A student who taps every button twice loses nothing, and no button changes under the finger."""

import time

import pytest

from people import Student

pytestmark = pytest.mark.extras

# The name of the control at a point, without what a card's name says of the card.
UNDER = """([x, y]) => {
  const control = document.elementFromPoint(x, y)?.closest("button, input, summary");
  return control && (control.ariaLabel ?? control.textContent).replace(/^(Card \\d).*/, "$1");
}"""
BUTTONS = """() => [...document.querySelectorAll("button:not(.slot, .links *)")]
  .filter(button => button.getClientRects().length)
  .map(button => button.ariaLabel ?? button.textContent)"""
SCENE = "() => [document.querySelector('h1').textContent, chapters.open]"


class DoubleTapper(Student):
    def __init__(self, tab):
        self.offered, self.tapped = set(), set()
        super().__init__(tab, look=lambda tab, name: self.offered.update(tab.js(BUTTONS)))
        self._browser = tab.page.context.new_cdp_session(tab.page)

    def touch(self, name, centre):
        """The taps are stamped 300 ms apart, however busy the machine is."""
        scene, control, began = self.tab.js(SCENE), self.tab.js(UNDER, centre), time.time()
        for delay in (0, 0.3):
            time.sleep(max(began + delay - time.time(), 0))
            for kind in ("mousePressed", "mouseReleased"):
                event = {"type": kind, "x": centre[0], "y": centre[1], "timestamp": began + delay}
                self._browser.send(
                    "Input.dispatchMouseEvent", event | {"button": "left", "clickCount": 1}
                )
        self._wait(lambda: not self.tab.page.locator("[aria-busy]").count(), "a run's end")
        if self.tab.js(SCENE) == scene:
            assert self.tab.js(UNDER, centre) in (control, None), name
        self.tapped.add(name)


def test_every_button_is_tapped_twice_and_nothing_is_lost(student):
    student.tab.resize(320, 568)
    student = DoubleTapper(student.tab)
    student.take_the_lesson()
    finished, results = student.state(), student.results()
    assert (len(results["hundreds"]), results["million"]["latest"]["games"]) == (2, 1_000_000)
    assert (results["prediction"], finished["marks"]["wars"]) == (62, 8)
    assert (len(finished["attempts"]), len(finished["sandbox"]["runs"])) == (1, 3)

    downloads = []
    student.tab.page.on("download", lambda download: downloads.append(download))
    student.press("Save my system as Python")
    student.press("Chapters")
    student.next("Start again?", "Start again")
    student.look("start-again")
    student.next("What you found", "Keep my work")
    student.next("Is it mixed?", "Back")  # Back takes every tap, since it can lose nothing.
    student.jump("Add a habit?")
    student.press("Another example")
    student.jump("Build a real winner")
    student.press("Tie of 2 or 3: card 2…")
    student.press("Back to my best")
    student.jump("What you found")
    assert (student.state(), len(downloads)) == (finished, 1)

    student.jump("Play a game")
    student.press("Play again")
    student.pick(5, "play")
    if not student.can_use("Play again"):
        student.press("Skip to the end")
    assert student.state()["play"]["picks"]

    behind = {"games": 10, "won": 3, "score": 0.3, "trail": [0.3], "thrownOut": 0}
    begun = {"milestones": [], "latest": results["million"]["milestones"][0], "stopped": False}
    unfinished = {key: results | {"boast": behind, "million": begun} for key in finished["results"]}
    student.resume(finished | {"screen": "million", "results": unfinished})
    student.press("Stop here")
    student.sees("of 100 games")
    student.jump("Quit while you're ahead")
    student.press("Throw these out")
    assert student.results()["boast"]["thrownOut"] == 1
    student.resume(finished | {"screen": "life", "life": None})
    student.press("A clue helps")
    assert student.state()["life"] == {"position": 0, "guesses": {"lottery": "unmixed"}}
    student.press("Chapters")
    student.next("Start again?", "Start again")
    student.next("Can you beat Slick?", "Erase it")
    assert student.offered <= student.tapped
