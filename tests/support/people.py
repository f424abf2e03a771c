"""A student who takes the lesson, and a teacher, in any browser's tab."""

import json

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


class Person:
    """Uses controls by their names. A name that ends in … stands for any that begins so."""

    def __init__(self, tab, by_keyboard=False, look=lambda tab, name: None):
        self.tab, self.by_keyboard, self._look = tab, by_keyboard, look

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
        if centre := self.tab.js(_CENTRE, name):
            self.tab.tap(*centre)
        return centre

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
        self.pick(8, "play")
        if not self.state()["play"]["finished"]:
            self.press("Skip to the end")
        self.sees("Play again")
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

    def predict(self):
        self.press("Wins in 100 games")
        for _ in range(12):
            self.tab.press("ArrowRight")
        self.look("predict")

    def test(self, to_the_million=True):
        self.next("Put it to the test", "I predict…")
        self.look("hundred-0")
        self.press("Play 100 games")
        self.sees("Test 1")
        self.look("hundred-1")
        self.press("Test it again")
        self.sees("Test 2")
        self.look("hundred-2")
        self.next("A million games")
        self.look("million-0")
        self.press("Play a million games")
        if not to_the_million:
            self.sees("Close up: ")
            self.tab.js("() => document.querySelector('.stop')?.click()")  # It may have ended.
        self.sees("of 1,000,000 games" if to_the_million else "The band is our margin")
        self.look("million")

    def make_noise(self):
        self.next("Find a champion")
        self.look("champion-0")
        self.press("Try 20 systems")
        self.sees("The best of the 20 won")
        self.look("champion")
        self.press("Test it on new games")
        self.sees("On new games it won")
        self.look("champion-fresh")
        self.next("Quit while you're ahead")
        while (boast := self.results()["boast"])["score"] < 0.55:
            if boast["games"] == 20:
                self.press("Throw these out")
            self.press("Play 10 games")
            self.sees(f"of {boast['games'] % 20 + 10} games")
        self.look("ahead")
        self.press("Stop now!")
        self.press("Test it on new games")
        self.sees("p-hacking")
        self.look("boast")

    def find_the_mark(self):
        self.next("Marked cards")
        self.pick(12, "marks")
        self.press("★Deck A…")
        self.look("guess")
        self.next("Can our test tell?")
        self.look("marks-test-0")
        self.press("Test both decks")
        self.sees("positive control")
        self.look("marks-test")

    def see_why(self):
        self.next("Watch the mix")
        self.press("Mix")
        self.press("Mix 1,000 times")
        self.sees("mixed 1,001 times")
        self.look("mix")
        self.next("Is any card better?")
        self.press("Card 1")
        self.press("Card 3")
        self.sees("Card 3 is the ace in 6 of the 24")
        self.look("why")
        self.next("Remember this?")
        self.sees("“A lot”")
        self.look("feeling")

    def unmix(self, cards=(1, 3, 4, 4)):
        self.next("Unmix the cards")
        for battle in range(3):
            if battle == 2:
                self.look("unmix-battle")
            self.press("Take both cards")
        self.press("Play on")
        self.sees("Now the tie is a clue")
        self.look("unmix-war")
        self.next("Build a real winner")
        self.plan(cards)
        self.look("winner-0")
        self.press("Play 4,000 games")
        self.sees("of 4,000 games")
        self.look("winner")

    def finish(self):
        self.next("Is it real this time?")
        self.look("victory-0")
        self.press("Test it on new games")
        self.sees("You found a real edge")
        self.look("victory")
        self.next("What you found")
        self.look("ending")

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
