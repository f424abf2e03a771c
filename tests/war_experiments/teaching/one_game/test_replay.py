"""The replay, in a real browser."""

import re

import pytest

from browser import PHONE, PROJECTOR, chromium

pytestmark = pytest.mark.extras


@pytest.fixture
def replay(war, tmp_path):
    with chromium() as new_page:

        def opened(flags, hands=None, device=PHONE):
            if hands:
                (tmp_path / "h.txt").write_text(hands)
            war("watch", *flags.split(), *["--hands", "h.txt"] * bool(hands), "--save", "game.html")
            page = new_page(**device, offline=True, reduced_motion="reduce")
            page.goto((tmp_path / "game.html").as_uri())
            return page

        yield opened


def every_step(page, script):
    """What a function of JavaScript gives at each step."""
    return page.evaluate(
        f"""() => Array.from({{ length: Number(slider.max) + 1 }}, (_, flip) => {{
          slider.value = flip;
          slider.dispatchEvent(new Event("input"));
          return ({script})();
        }})"""
    )


def test_the_flipped_card_is_turned_over_in_its_slot(replay, tmp_path):
    (tmp_path / (name := "<b>&.py")).write_text("strategy = lambda view: 2")
    page = replay(f"{name} slot0 --rules ordered", "K 5 2 3 A 4 / 3 5 6 7 8 9")

    def shown():
        cards = (page.locator(part).all_inner_texts() for part in (".pile", ".up", ".laid"))
        return page.inner_text("#headline"), *cards

    deal = ("The cards are dealt", ["6", "6"], ["", ""], [])
    battle = (f"{name} takes 2 cards", ["7", "5"], ["K♠", "3♥"], [])
    at_war = ("War! 10 cards at stake", ["2", "0"], ["5♠", "5♥"], [""] * 8)
    end = (f"{name} wins the game", ["12", "0"], ["5♠", "5♥"], ["", "", "A♠", "", "6♠", "", "", ""])
    for key, wanted in [
        ("ArrowLeft", deal),
        ("ArrowRight", battle),
        ("End", end),
        ("q", at_war),
        ("Home", deal),
        ("w", at_war),
    ]:
        page.keyboard.press(key)
        assert shown() == wanted
    page.fill("#slider", "1")
    page.keyboard.press("ArrowRight")  # With the slider in focus, a key still makes one step.
    assert shown() == at_war
    assert page.locator("#chart path").nth(1).get_attribute("d") == "M0 6L1 5L2 10L3 0"
    assert page.locator("b").count() == 0


def test_beyond_the_first_and_the_last_war_there_is_none_to_go_to(replay):
    page = replay("slot2 slot0 --rules ordered", "K 5 2 3 A 4 / 3 5 6 7 8 9")
    page.click("#war")
    for key, button in (("w", "#war"), ("q", "#last-war")):
        page.keyboard.press(key)
        assert page.inner_text("#headline") == "War! 10 cards at stake"
        assert page.is_disabled(button)


def test_space_always_plays_and_pauses_and_stepping_pauses(replay):
    page = replay("--seed 1", device=PROJECTOR)
    page.click("#war")
    at_war = int(page.input_value("#slider"))
    for label in ("Pause", "Play", "Pause"):
        page.keyboard.press("Space")  # The focus is on "Next war".
        assert page.inner_text("#play") == label
    page.get_by_text(f"flip {at_war + 2} of").wait_for()
    page.click("#back")
    assert page.inner_text("#play") == "Play"


@pytest.mark.parametrize("device", [PHONE, PROJECTOR], ids=["phone", "projector"])
def test_with_eight_players_the_cards_add_up_on_one_screen_and_no_button_moves(replay, device):
    page = replay("--players 8 --jokers 2 --ranks 5 --seed 1", device=device)
    steps = every_step(
        page,
        """() => ({
          count: document.getElementById("count").textContent,
          piles: [...document.querySelectorAll(".pile")].map(pile => Number(pile.textContent)),
          out: document.querySelectorAll(".out:not([hidden])").length,
          button: JSON.stringify(document.getElementById("forward").getBoundingClientRect()),
          fits: [...document.querySelectorAll("h1, #count, .card, button")].every(part => {
            const box = part.getBoundingClientRect();
            return box.left >= 0 && box.right <= innerWidth && box.bottom <= innerHeight
              && box.width > 20 && part.scrollWidth <= part.clientWidth + 1
              && part.scrollHeight <= part.clientHeight + 1;
          }),
          smallest: Math.min(...[...document.querySelectorAll("h1, p, bdi, .card, button")]
            .map(part => parseFloat(getComputedStyle(part).fontSize))),
        })""",
    )
    for step in steps:
        held, staked, aside, deck = map(int, re.findall(r"\d+", step["count"]))
        assert (sum(step["piles"]), aside, held + staked + aside, deck) == (held, 6, 22, 22)
    assert all(step["fits"] for step in steps)
    assert min(step["smallest"] for step in steps) >= 12
    assert len({step["button"] for step in steps}) == 1
    assert (steps[0]["out"], steps[-1]["out"]) == (0, 7)


@pytest.mark.parametrize(
    ("flags", "hands", "ending", "lit"),
    [
        ("", "Ann: 9 5 / Bo: 2 5", "Ann wins the game", 1),
        ("--short-war draw", "9 5 / 2 5", "The game is drawn", 0),
        ("--pickup seat_order", "A 2 / 2 A", "The game repeats every 2 battles, for ever", 1),
        ("--max-battles 2", "9 5 3 / 2 6 4", "The game is unfinished", 1),
    ],
)
def test_the_ending_is_in_the_last_headline_and_not_before(replay, flags, hands, ending, lit):
    page = replay(flags, hands)
    *before, _ = every_step(page, "() => document.body.innerText")
    assert not re.search("wins|drawn|repeats|unfinished", " ".join(before))
    assert (page.inner_text("#headline"), page.locator(".lit").count()) == (ending, lit)
    assert ("too few cards for a war" in page.inner_text("#note")) == (" 2 5" in hands)
