"""The replay and the report, in a real browser."""

import json

import pytest

from browser import chromium


@pytest.fixture
def page():
    """A page that may load nothing but local files."""
    with chromium() as new_page:
        yield new_page(offline=True)


def fits(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_replay_steps_through_the_game(war, tmp_path, page):
    name = "<b>&.py"
    (tmp_path / name).write_text("strategy = lambda view: 0")
    (tmp_path / "h.txt").write_text("K 5 2 3 4 A / 3 5 6 7 8 9")
    war("watch", name, "slot0", "--rules", "declare", "--hands", "h.txt", "--save", "game.html")
    page.goto((tmp_path / "game.html").as_uri())

    def shown():
        piles, faces = (page.locator(part).all_inner_texts() for part in (".pile", ".up"))
        return page.inner_text("#headline"), piles, faces, page.locator(".laid").count()

    deal = ("The cards are dealt", ["6", "6"], ["", ""], 0)
    battle = (f"{name} takes 2 cards", ["7", "5"], ["K♠", "3♥"], 0)
    at_war = ("War! 10 cards at stake", ["2", "0"], ["5♠", "5♥"], 8)
    end = (f"{name} wins the game", ["12", "0"], ["A♠", "9♠"], 0)
    for key, wanted in [
        ("ArrowLeft", deal),
        ("ArrowRight", battle),
        ("End", end),
        ("Home", deal),
        ("w", at_war),
    ]:
        page.keyboard.press(key)
        assert shown() == wanted
    page.fill("#slider", "1")
    assert shown() == battle
    page.keyboard.press("ArrowRight")  # With the slider in focus, a key still makes one step.
    assert shown() == at_war
    page.click("#play")
    page.get_by_text("flip 3 of 3").wait_for()
    assert page.locator("#chart path").nth(1).get_attribute("d") == "M0 6L1 5L2 10L3 0"
    assert page.locator("b").count() == 0
    assert fits(page, 360)


def test_the_quick_report_is_whole_and_fits_any_screen(war, tmp_path, page):
    written = json.loads(war("report", "--quick", "--seed", 1, "--out", "site", "--json").stdout)
    assert [path.name for path in (tmp_path / "site").iterdir()] == ["index.html"]
    page.goto((tmp_path / written["file"]).as_uri())
    text = page.inner_text("main")
    assert text.count("no edge beyond ±0.5 points") >= 10
    for part in (
        "0 of 29,956",
        "63.8551%",
        "war report --out DIR --seed 1 --quick",
        written["version"],
    ):
        assert part in text
    assert (
        page.evaluate("[...document.images].filter(image => image.naturalWidth > 500).length") == 9
    )
    assert fits(page, 360)
    assert fits(page, 1400)
