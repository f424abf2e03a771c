"""The replay, in Chromium, Firefox and WebKit."""

import re

import pytest

from helpers import wait_until
from people import Person
from tabs import BROWSERS, browser_tabs

pytestmark = pytest.mark.extras

SCREENS = [(360, 640), (568, 320), (844, 340), (1024, 768), (1920, 1080)]
# All that is too small to read, or lies outside the screen, its seat or its own box.
FAULTS = """() => {
  const box = part => part.getBoundingClientRect();
  const textBox = part => {
    const range = document.createRange();
    range.selectNodeContents(part);
    return range.getBoundingClientRect();
  };
  const within = (inner, outer) => inner.left >= outer.left - 1 && inner.right <= outer.right + 1
    && inner.top >= outer.top - 1 && inner.bottom <= outer.bottom + 1;
  const screen = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  return [...document.querySelectorAll("h1, p, .name, .card, button")].flatMap(part => {
    if (!part.getClientRects().length) return [];
    const seat = part.closest(".seat"), text = part.textContent;
    const faults = {
      small: text && parseFloat(getComputedStyle(part).fontSize) < 12,
      "off the screen": !within(box(part), screen) || (text && !within(textBox(part), screen)),
      "out of its seat": seat && !within(box(part), box(seat)),
      cut: part.scrollWidth > part.clientWidth + 1,
      "off its card": text && part.matches(".card") && !within(textBox(part), box(part)),
      hidden: box(part).width < 4,
    };
    return Object.keys(faults).filter(name => faults[name]).map(name => `${name}: ${text}`);
  });
}"""
# Everybody ties, and then one player with a long name, or seven, cannot go to war.
NAMES = ["Ann Lee", "Mohammed Wondwos", "Wolfgang Mommsen", "Maximiliana Fitz", *"EFGH"]
ONE_IS_SHORT = ["9 10 3 4 5 6", "2 10", *["3 4 5"] * 6]
SEVEN_ARE_SHORT = ["9 10 3 4 5 6", *["3 10"] * 7]


@pytest.fixture(scope="module", params=BROWSERS)
def tab(request):
    with browser_tabs(request.param) as new_tab:
        yield new_tab(*SCREENS[0], offline=True)


@pytest.fixture
def replay(war, tmp_path, tab):
    def opened(flags, hands=None):
        if hands:
            (tmp_path / "h.txt").write_text(hands)
        war("watch", *flags.split(), *["--hands", "h.txt"] * bool(hands), "--save", "game.html")
        tab.resize(*SCREENS[0])
        tab.goto((tmp_path / "game.html").as_uri())
        return Person(tab)

    return opened


def texts(tab, selector):
    return tab.js("all => [...document.querySelectorAll(all)].map(one => one.innerText)", selector)


def every_step(tab, script):
    """What a function of JavaScript gives at each step."""
    return tab.js(
        f"""() => {{
          const slider = document.getElementById("slider");
          return Array.from({{ length: Number(slider.max) + 1 }}, (_, flip) => {{
            slider.value = flip;
            slider.dispatchEvent(new Event("input"));
            return ({script})();
          }});
        }}"""
    )


def test_the_flipped_card_is_turned_over_in_its_slot(replay, tab, tmp_path):
    (tmp_path / (name := "<b>&.py")).write_text("strategy = lambda view: 2")
    viewer = replay(f"{name} slot0 --rules ordered", "K 5 2 3 A 4 / 3 5 6 7 8 9")

    def shown():
        return viewer.text("#headline"), *(texts(tab, part) for part in (".pile", ".up", ".laid"))

    deal = ("The cards are dealt", ["6", "6"], ["", ""], [])
    battle = (f"{name} takes 2 cards", ["7", "5"], ["K♠", "3♥"], [])
    at_war = ("War! 10 cards at stake", ["2", "0"], ["5♠", "5♥"], [""] * 8)
    flipped = ["", "", "A♠", "", "6♠", "", "", ""]
    end = (f"{name} wins the game", ["12", "out"], ["5♠", "5♥"], flipped)
    for key, wanted in [
        ("ArrowLeft", deal),
        ("ArrowRight", battle),
        ("End", end),
        ("q", at_war),
        ("Home", deal),
        ("w", at_war),
    ]:
        tab.press(key)
        assert shown() == wanted
    viewer.press("Back")
    tab.js("() => document.getElementById('slider').focus()")
    tab.press("ArrowRight")  # With the slider in focus, a key still makes one step.
    assert shown() == at_war
    first_pile = "() => document.querySelectorAll('#chart path')[1].getAttribute('d')"
    assert tab.js(first_pile) == "M0 6L1 5L2 10L3 0"
    assert not texts(tab, "b")


def test_beyond_the_first_and_the_last_war_there_is_none_to_go_to(replay, tab):
    viewer = replay("slot2 slot0 --rules ordered", "K 5 2 3 A 4 / 3 5 6 7 8 9")
    viewer.press("Next war")
    for key, button in (("w", "Next war"), ("q", "Previous war")):
        tab.press(key)
        assert viewer.text("#headline") == "War! 10 cards at stake"
        assert not viewer.can_use(button)


def test_space_always_plays_and_pauses_and_stepping_pauses(replay, tab):
    viewer = replay("--seed 1")

    def flip():
        return int(re.search(r"flip (\d+)", viewer.text("#position"))[1])

    viewer.press("Next war")
    at_war = flip()
    for label in ("Pause", "Play", "Pause"):
        tab.press("Space")  # The focus is on "Next war".
        assert viewer.text("#play") == label
    wait_until(lambda: flip() >= at_war + 2)
    viewer.press("Back")
    assert viewer.text("#play") == "Play"


def test_with_eight_players_the_cards_add_up(replay, tab):
    replay("--players 8 --jokers 2 --ranks 5 --seed 1")
    steps = every_step(
        tab, "() => [...document.querySelectorAll('#count, .pile')].map(part => part.textContent)"
    )
    for count, *piles in steps:
        held, staked, aside, deck = map(int, re.findall(r"\d+", count))
        in_piles = sum(int(pile) for pile in piles if pile != "out")
        assert (in_piles, aside, held + staked + aside, deck) == (held, 6, 22, 22)
    assert (steps[0].count("out"), steps[-1].count("out")) == (0, 7)


@pytest.mark.parametrize(
    ("flags", "hands", "seen"),
    [
        ("--players 8 --jokers 2 --ranks 5", None, "Joker"),
        ("--players 8 --war-cards 8 --suits 8 --jokers 4 --max-battles 20", None, "War!"),
        ("--players 5 --max-battles 20", None, "War!"),
        ("--war-cards 8 --jokers 2 --max-battles 20", None, "War!"),
        ("--players 8 --suits 8 --short-war lose", ONE_IS_SHORT, "but Mohammed Wondwos had"),
        ("--players 8 --suits 8 --short-war lose", SEVEN_ARE_SHORT, "but 7 players had"),
    ],
)
def test_every_step_is_legible_on_one_screen_and_no_button_moves(replay, tab, flags, hands, seen):
    lines = (f"{name}: {hand}" for name, hand in zip(NAMES, hands or (), strict=bool(hands)))
    replay(f"{flags} --seed 2", "\n".join(lines))
    button = "() => JSON.stringify(document.getElementById('forward').getBoundingClientRect())"
    for screen in SCREENS:
        tab.resize(*screen)
        wait_until(lambda screen=screen: tab.js("() => [innerWidth, innerHeight]") == [*screen])
        faults, places = zip(*every_step(tab, f"() => [({FAULTS})(), ({button})()]"), strict=True)
        assert not set().union(*faults), screen
        assert len(set(places)) == 1, screen
    assert seen in " ".join(every_step(tab, "() => document.body.innerText"))


@pytest.mark.parametrize(
    ("flags", "hands", "ending", "lit"),
    [
        ("", "Ann: 9 5 / Bo: 2 5", "Ann wins the game", 1),
        ("--short-war draw", "9 5 / 2 5", "The game is drawn", 0),
        ("--pickup seat_order", "A 2 / 2 A", "The game repeats every 2 battles, for ever", 1),
        ("--max-battles 2", "9 5 3 / 2 6 4", "The game is unfinished", 1),
    ],
)
def test_the_ending_is_in_the_last_headline_and_not_before(replay, tab, flags, hands, ending, lit):
    viewer = replay(flags, hands)
    *before, _ = every_step(tab, "() => document.body.innerText")
    assert not re.search("wins|drawn|repeats|unfinished", " ".join(before))
    assert (viewer.text("#headline"), len(texts(tab, ".lit"))) == (ending, lit)
    assert ("too few cards for a war" in viewer.text("#note")) == (" 2 5" in hands)
