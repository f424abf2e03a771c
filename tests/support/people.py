"""A student who takes the lesson, and a teacher, in any browser's tab."""

import json
import math
import time

from helpers import wait_until

# The control with this name, if it is shown and can be used.
_CONTROL = """name => [...document.querySelectorAll("button, input, summary")].find(control => {
  const text = control.getAttribute("aria-label")
    ?? (control.closest("label") ?? control).textContent;
  const dialog = document.querySelector("dialog[open]");
  return (text === name || (name.endsWith("…") && text.startsWith(name.slice(0, -1))))
    && control.getClientRects().length > 0 && (!dialog || dialog.contains(control))
    && !control.disabled && control.getAttribute("aria-disabled") !== "true";
})"""
_CENTRE = f"""name => {{
  const control = ({_CONTROL})(name);
  control?.scrollIntoView({{ block: "center" }});
  const box = control?.getBoundingClientRect();
  const centre = box && [box.left + box.width / 2, box.top + box.height / 2];
  return box && control.contains(document.elementFromPoint(...centre)) ? centre : null;
}}"""
# The key that brings the focus nearer to the control, or None once it is there.
_NEXT_KEY = f"""name => {{
  const control = ({_CONTROL})(name), focused = document.activeElement;
  if (control === focused) return null;
  return control.type === "radio" && focused.name === control.name ? "ArrowRight" : "Tab";
}}"""
TIES = ("2 or 3", "4 to 7", "8 to 10", "J to A")
_DOUBLE_TAP_SECONDS, _SAME_SPOT = 0.55, 25


class Person:
    """Uses controls by their names. A name that ends in … stands for any that begins so."""

    def __init__(self, tab, by_keyboard=False, look=lambda tab, name: None):
        self.tab, self.by_keyboard, self._look = tab, by_keyboard, look
        self._last_tap = (math.inf, math.inf), 0

    def look(self, name):
        self._look(self.tab, name)

    def text(self, selector="body"):
        return self.tab.js(
            "selector => document.querySelector(selector)?.innerText ?? ''", selector
        )

    def sees(self, text, selector="body"):
        self._wait(lambda: text in self.text(selector), text)

    def can_use(self, name):
        return self.tab.js(f"name => Boolean(({_CONTROL})(name))", name)

    def press(self, name):
        if not self.by_keyboard:
            self._wait(lambda: self._tap(name), name)
            return
        self._wait(lambda: self.can_use(name), name)
        for _ in range(50):
            if (key := self.tab.js(_NEXT_KEY, name)) is None:
                self.tab.press("Space")
                return
            self.tab.press(key)
        raise AssertionError(f"the keyboard cannot reach {name}")

    def write(self, field, text):
        self.press(field)
        self.tab.js("() => document.activeElement.select()")
        self.tab.write(text)

    def _tap(self, name):
        centre = self.tab.js(_CENTRE, name)
        spot, when = self._last_tap
        if not centre or (
            math.dist(centre, spot) < _SAME_SPOT and time.monotonic() < when + _DOUBLE_TAP_SECONDS
        ):
            return False  # The lesson would take a tap so soon for the second half of a double tap.
        self.touch(name, centre)
        self._last_tap = centre, time.monotonic()
        return True

    def touch(self, name, centre):
        self.tab.tap(*centre)

    def _wait(self, condition, wanted):
        try:
            wait_until(condition)
        except AssertionError as error:
            raise AssertionError(f"no {wanted!r} in:\n{self.text()}") from error


class Student(Person):
    """A method for each chapter. `look` is called at each state of each screen."""

    def state(self):
        return json.loads(self.tab.js("() => localStorage.getItem(localStorage.key(0))"))

    def results(self):
        state = self.state()
        system = state["system"]
        key = [*system["byRank"], system["afterWin"], system["afterLoss"]]
        return state["results"][" ".join(map(str, key))]

    def resume(self, place):
        """Carry on from a stored place. In a room, the student stays who they are."""
        room = {"room": self.state()["room"]} if "room" in self.state() else {}
        store = "text => localStorage.setItem(localStorage.key(0), text)"
        self.tab.js(store, json.dumps(room | place))
        self.tab.reload()

    def next(self, title, button="Next"):
        self.press(button)
        self.sees(title, "h1")

    def jump(self, title):
        self.press("Chapters")
        self.next(title, title)

    def join(self, link, nickname):
        self.tab.goto(link)
        self.write("A nickname", nickname)
        self.look("join")
        self.press("Join")

    def pick(self, wars, name):
        """Take the marked card, or else the first, in so many wars or until the game ends."""
        for war in range(wars):
            self._wait(lambda: self.can_use("Card 1…") or self.can_use("Play again"), "a war")
            if self.can_use("Play again"):
                return
            if war == 0:
                self.look(f"{name}-war")
            marked = (slot for slot in range(1, 5) if self.can_use(f"Card {slot}, marked"))
            before = self.state()
            if self.by_keyboard:
                self.tab.press(str(next(marked, 1)))
            else:
                self.press(f"Card {next(marked, 1)}…")
            self._wait(lambda before=before: self.state()[name] != before[name], "a flip")
            self.tab.reload()  # A reload carries on from the next war, with no pause.

    def play(self):
        self.look("rules")
        self.next("Play a game", "Play")
        self.pick(5, "play")
        if not self.state()["play"]["finished"]:
            self.press("Skip to the end")
        self._wait(lambda: self.can_use("Play again"), "the game's end")
        self.look("play-over")

    def plan(self, cards):
        for tie, card in zip(TIES, cards, strict=True):
            self.press(f"Tie of {tie}: card {card}…")

    def build(self, cards=(1, 3, 3, 3)):
        self.next("How did that feel?")
        self.press("A lot")
        self.look("control")
        self.next("Make a plan")
        self.look("plan-blank")
        self.plan(cards)
        self.look("plan")
        self.next("Add a habit?")
        self.press("After I win a war, I play the same card")
        self.press("After I lose a war, I play the next card")
        self.look("habit")
        self.next("Make a prediction", "Use this system")

    def slide_to(self, wins):
        self.press("Wins in 100 games")
        self.tab.js("() => document.querySelector('[type=range]').focus()")  # A touch gives none.
        for _ in range(abs(wins - 50)):
            self.tab.press("ArrowRight" if wins > 50 else "ArrowLeft")

    def predict(self):
        self.slide_to(62)
        self.look("predict")
        self.press("Lock it in")
        self.look("predicted")

    def test(self, to_the_million=True):
        self.next("Put it to the test")
        self.look("hundred-0")
        for test in (1, 2):
            self.press("Play 100 games")
            self.sees(f"Test {test}")
            self.look(f"hundred-{test}")
        self.next("A million games")
        self.look("million-0")
        self.press("Play a million")
        if not to_the_million:
            self._wait(lambda: self.results()["million"]["latest"], "a first look")
            self.tab.js("() => dock.lastChild.click()")  # The run may have ended.
        self.sees("of 1,000,000 games" if to_the_million else "Green means")
        self.look("million")

    def make_noise(self):
        self.next("The champion")
        self.look("champion-0")
        self.press("Try 20 systems")
        self.sees("Bow to the champion")
        self.look("champion")
        self.press("Test it on new games")
        self.sees("just the luckiest")
        self.look("champion-fresh")
        self.next("Quit while you're ahead")
        self.look("boast-0")
        while not self.can_use("Stop now!"):
            if self.results()["boast"]["games"] >= 30:
                self.press("Throw these out")
                self.sees("No games yet")
            games = self.results()["boast"]["games"]
            self.press("Play 10 games")
            self._wait(lambda was=games: self.results()["boast"]["games"] > was, "ten games")
        self.look("ahead")
        self.next("Read all about it", "Stop now!")
        self.look("headline-0")
        self.press("Test it on new games")
        self.sees("p-hacking")
        self.look("headline")

    def find_the_mark(self):
        self.next("Slick cheats")
        self.look("marking")
        self.next("Marked cards", "Deal")
        self.pick(8, "marks")
        self.press("Deck A…")
        self.look("guess")
        self.next("Can our test tell?")
        self.look("marks-test-0")
        self.press("Test both decks")
        self.sees("positive control")
        self.look("marks-test")

    def sort_orders(self, name):
        """For two places. Returns the labels of the piles each time."""
        self.look(f"{name}-0")
        piles = []
        for card in (1, 3):
            self.press(f"Card {card}")
            self.look(f"{name}-picked-{card}")
            self.press("Sort by that card")
            self.sees("twos", ".pile-labels")
            self.look(f"{name}-sorted-{card}")
            piles.append(" ".join(self.text(".pile-labels").split()))
        return piles

    def see_why(self):
        self.next("Mix four cards")
        self.look("mix-0")
        while not self.can_use("Keep mixing"):
            self.press("Mix")
        self.look("mix-3")
        self.press("Keep mixing")
        self.sees("All 24 orders")
        self.look("mix")
        self.next("Is any place better?")
        assert self.sort_orders("why") == ["6 aces 6 jacks 6 sevens 6 twos"] * 2
        self.next("Remember this?")
        self.sees("“A lot”")
        self.look("feeling")

    def unmix(self, cards=(1, 3, 4, 4)):
        self.next("Unmix the cards")
        self.look("unmix-0")
        while "Three battles won" not in (before := self.text("#stage")):
            self.press("Take both cards")
            self._wait(lambda before=before: self.text("#stage") != before, "a battle")
        self.look("unmix-battles")
        self.press("Play on")
        self.sees("A low card tied")
        self.look("unmix-war")
        self.next("The proof breaks")
        assert self.sort_orders("unmixed") == [
            "24 aces 0 jacks 0 sevens 0 twos",
            "0 aces 24 jacks 0 sevens 0 twos",
        ]
        self.next("Build a real winner")
        self.plan(cards)
        self.look("winner-0")
        self.press("Play 4,000 games")
        self.sees("of 4,000 games")
        self.look("winner")
        self.next("Is it real this time?")
        self.look("victory-0")
        self.press("Test it on new games")
        self.sees("You found a real edge")
        self.look("victory")

    def finish(self):
        self.next("Is it mixed?")
        self.look("life-0")
        for choice in (1, 2, 3, 4):
            if choice > 1:
                self.press("Another")
            self.sees(f"{choice} of 4")
            self.press("Pure luck")
            self.look(f"life-{choice}")
        self.next("Your table")
        self.look("sandbox-0")
        for switch, run in (
            ("Mixed", "Mixed: 1,000"),
            ("Not mixed", "Not mixed: 1,000"),
            ("Marked", "Not mixed, marked: 1,000"),
        ):
            self.press(switch)
            self.press("Play")
            self.sees(run)
        self.look("sandbox")
        self.next("What you found")
        self.look("ending")
        self.press("Chapters")
        self.look("chapters")
        self.press("Close")

    def take_the_lesson(self):
        self.play()
        self.build()
        self.predict()
        self.test()
        self.make_noise()
        self.find_the_mark()
        self.see_why()
        self.unmix()
        self.finish()
