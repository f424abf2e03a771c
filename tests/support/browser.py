"""A real browser, a real room on loopback, and a student who takes the lesson."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess

from playwright.sync_api import expect, sync_playwright

from helpers import WAR

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
PROJECTOR = {"viewport": {"width": 1920, "height": 1080}}
# The pages draw their seeds from here. With this, each device of a test draws the same every time.
SEEDED = """crypto.getRandomValues = array => array.map(() => {
  window.name = Number(window.name) + 1;
  return Math.imul(Number(window.name) + 7919 * DEVICE, 2654435761) >>> 7;
});"""
expect.set_options(timeout=120_000)  # Only there to end a test that has failed.


@contextlib.contextmanager
def chromium():
    """Gives a function that opens a page on a device of its own. No page may raise an error."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "these tests need Chromium on PATH, or its path in CHROMIUM"
    quiet = ("background-networking", "component-update", "sync", "quic", "gpu")
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    faults, devices = [], itertools.count(1)
    with sync_playwright() as playwright:
        flags = [*(f"--disable-{name}" for name in quiet), only_loopback]
        browser = playwright.chromium.launch(executable_path=path, args=flags)

        def new_page(**device):
            page = browser.new_context(**device).new_page()
            page.add_init_script(SEEDED.replace("DEVICE", str(next(devices))))
            page.set_default_timeout(120_000)
            page.on("pageerror", faults.append)
            if device.get("offline"):
                page.on("requestfailed", faults.append)
            return page

        yield new_page
        browser.close()
    assert not faults


class Room:
    """`war class`, as a teacher starts it."""

    def __init__(self, folder):
        self.folder, self.port, self.process = folder, 0, None

    def start(self):
        command = [*WAR, "class", "--port", str(self.port), "--seed", "1", "--json"]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        lines = iter(self.process.stdout.readline, "}\n")
        self.opened = json.loads("".join(itertools.takewhile(bool, lines)) + "}")
        self.address, self.code = self.opened["students"], self.opened["code"]
        assert self.address.startswith("http://127.0.0.1:")
        self.port, self.secret = (
            int(self.address.split(":")[2]),
            self.opened["teacher"].split("#")[1],
        )

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


class Student:
    """A method for each chapter. `look` is called at each state of each screen."""

    def __init__(self, page, by_keyboard=False, look=lambda page, name: None):
        self.page, self.by_keyboard, self._look = page, by_keyboard, look

    def look(self, name):
        width = self.page.viewport_size["width"]
        assert self.page.evaluate("document.querySelector('main').scrollWidth") <= width
        self._look(self.page, name)

    def state(self):
        return json.loads(self.page.evaluate("localStorage.getItem(localStorage.key(0))"))

    def press(self, name):
        button = self.page.get_by_role("button", name=name, exact=True)
        expect(button).to_be_enabled()
        if self.by_keyboard:
            button.focus()
            self.page.keyboard.press("Enter")
        else:
            button.tap()

    def next(self, title):
        self.press("Next")
        expect(self.page.locator("h1")).to_have_text(title)

    def sees(self, text):
        expect(self.page.locator("#screen")).to_contain_text(text)

    def join(self, link, nickname):
        self.page.goto(link)
        self.page.get_by_label("A nickname").fill(nickname)
        self.look("join")
        self.press("Join")

    def pick(self, wars, looks=None):
        """Take the marked card, or else the first, in so many wars or until the game ends."""
        for war in range(wars):
            cards = self.page.locator("button.card[aria-disabled=false]")
            cards.first.or_(self.page.get_by_role("button", name="Play again")).wait_for()
            if not cards.count():
                return
            if looks and not war:
                self.look(f"{looks}-war")
            slot = next((n for n, text in enumerate(cards.all_inner_texts()) if "★" in text), 0)
            self.page.keyboard.press(str(slot + 1)) if self.by_keyboard else cards.nth(slot).tap()
            if looks and not war:
                self.look(f"{looks}-flipped")
            # A test need not watch the flipped cards: a reload carries on from the next war.
            self.page.reload()

    def play(self):
        self.look("rules")
        self.next("Play a game")
        self.pick(12, "play")
        skip = self.page.get_by_role("button", name="Skip to the end")
        if skip.count():
            self.press("Skip to the end")
        self.sees("Play again")
        self.look("play-over")

    def build(self, cards=(1, 3, 3, 3), after_win="stay", after_loss="switch"):
        self.next("How did that feel?")
        self.page.get_by_label("A lot").check()
        self.look("control")
        self.next("Build your system")
        self.set_menus(cards, after_win, after_loss)
        self.look("build")
        self.next("Make a prediction")
        self.page.get_by_role("slider").fill("62")
        self.look("predict")

    def set_menus(self, cards, after_win, after_loss):
        choices = [*(str(card - 1) for card in cards), after_win, after_loss]
        for menu, choice in zip(self.page.locator("select").all(), choices, strict=True):
            menu.select_option(choice)

    def test(self):
        self.next("Put it to the test")
        self.press("Play 100 games")
        self.press("Test it again")
        self.sees("Test 2")
        self.look("hundred")
        self.next("A million games")
        self.press("Play a million games")
        self.sees("True score: between")
        self.look("million-running")
        self.sees("of 1,000,000 games")
        self.look("million")

    def make_noise(self):
        self.next("Find a champion")
        self.press("Try 20 systems")
        self.sees("The best of 20 systems won")
        self.look("champion")
        self.press("Test it on fresh games")
        self.sees("On fresh games")
        self.look("champion-fresh")
        self.next("Quit while you're ahead")
        while (brag := self.state()["brag"])["score"] <= 0.5:
            if brag["games"] >= 30:
                self.press("Throw these out")
            self.press("Play 10 games")
            self.sees(f"in {brag['games'] % 30 + 10} games")
        self.look("ahead")
        self.press("Stop now")
        self.press("Test it on fresh games")
        self.sees("p-hacking")
        self.look("boast")

    def find_the_mark(self):
        self.next("Marked cards")
        self.pick(12, "marks")
        self.sees("Which deck had the real mark?")
        self.look("guess")
        self.press("Deck A")
        self.next("Can our test tell?")
        self.press("Test both decks")
        self.sees("positive control")
        self.look("control-test")

    def see_why(self):
        self.next("Why no system can work")
        self.press("Card 1")
        self.press("Card 3")
        self.sees("Card 3 is the ace 6 times, the jack 6 times, the seven 6 times, the two 6")
        self.look("why")

    def unmix(self, cards=(1, 3, 4, 4)):
        self.next("Unmix the cards")
        self.press("Watch 10,000 games")
        self.sees("How often each card won")
        self.look("unmix")
        self.next("Build a real winner")
        self.set_menus(cards, "rank", "rank")
        self.press("Play 4,000 games")
        self.sees("of 4,000 games")
        self.look("winner")
