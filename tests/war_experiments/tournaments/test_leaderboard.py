"""The leaderboard on a projector and on a phone, in Chromium, Firefox and WebKit."""

import dataclasses
import itertools
import random

import pytest

from helpers import wait_until
from looks import smallest_text
from people import Person
from tabs import BROWSERS, browser_tabs
from war_env import Rules
from war_experiments.tournaments.leaderboard import leaderboard_page
from war_experiments.tournaments.results import Standing, Tournament

pytestmark = pytest.mark.extras

NAMES = (
    "Ann Lee",
    "Mohammed Wondwossen",
    "WOLFGANG MOMMSEN-WAMMW",
    "Maximiliana Fitzgerald-Wolfeschlegel the Second",
    "Zoë Müller & Bo Diaz & Cy Okafor & Dee Shah & Eli Cohen & Fay Wong & Gus Berg & Hana Sato",
    "war-assignment-2026-the-repository-of-somebody",
    "<b>Zed & Co",
)
PROJECTORS = [(1920, 1080), (1280, 720), (1024, 768)]
PHONES = [(360, 640), (568, 320), (844, 340)]
# For each name: whether it lies inside its row and left of its bar.
MEASURE = """() => [...document.querySelectorAll("li")].map(row => {
  const [outer, name] = [row, row.querySelector("bdi")].map(part => part.getBoundingClientRect());
  const footer = row.closest("section").querySelector("footer").getBoundingClientRect();
  const fits = name.top >= outer.top - 1 && name.bottom <= outer.bottom + 1
    && name.right <= row.children[2].getBoundingClientRect().left && outer.bottom <= footer.top;
  return [row.querySelector("bdi").innerText, fits];
})"""


def class_of(size):
    """It has two more who failed, and its last student peeks."""
    rng = random.Random(1)
    scores = sorted((rng.uniform(0.4, 0.75) for _ in range(size - 1)), reverse=True)
    names = [f"{name} {n}" for n, name in zip(range(size), itertools.cycle(NAMES))]
    standings = [
        Standing(name, "table", rank, score, score - 0.01, score + 0.01, name=name)
        for rank, (name, score) in enumerate(zip(names, scores, strict=False), 1)
    ]
    standings.append(Standing(names[-1], "peek", size, 0.98, 0.97, 0.99, name=names[-1]))
    standings += [Standing(name, None, error="no", name=name) for name in ("Failed", "Also failed")]
    rules = Rules.preset("ordered")
    return names, Tournament(rules, 1, 0.005, "random", (), tuple(standings), by_name=True)


@pytest.fixture(scope="module", params=BROWSERS)
def tab(request):
    with browser_tabs(request.param) as new_tab:
        yield new_tab(*PROJECTORS[0], offline=True)


@pytest.fixture
def show(tab, tmp_path):
    def opened(played):
        (file := tmp_path / "leaderboard.html").write_text(leaderboard_page(played), "utf-8")
        tab.goto(file.as_uri())
        return Person(tab)

    return opened


def resize(tab, width, height):
    """Returns once the page has been told of its new size."""
    tab.resize(width, height)
    wait_until(lambda: tab.js("() => [innerWidth, innerHeight]") == [width, height])
    tab.js("() => { window.drawn = false; requestAnimationFrame(() => (window.drawn = true)); }")
    wait_until(lambda: tab.js("() => window.drawn"))


@pytest.mark.parametrize("size", [3, 10, 30, 300])
def test_whole_names_fill_whole_screens_and_nobody_is_named_for_failing(show, tab, size):
    names, played = class_of(size)
    assert "ailed" not in leaderboard_page(played)
    assert "2 more have no score yet" in show(played).text("footer")
    root = "() => document.documentElement"
    for width, height in PROJECTORS + PHONES:
        resize(tab, width, height)
        assert tab.js(MEASURE) == [[name, True] for name in names]
        assert tab.js(f"{root}.scrollWidth") <= width
        if (width, height) in PROJECTORS:
            assert tab.js(f"{root}.scrollHeight") == height * -(-size // 30)
        else:
            assert smallest_text(tab, "body *") >= 12


@pytest.mark.parametrize(
    ("figures", "wanted"),
    [
        ({"rank": 1, "score": 0.5, "low": 0.497, "high": 0.503}, "Nobody beat luck."),
        ({"error": "no"}, "Nobody has a score yet."),
    ],
)
def test_the_first_screen_says_what_was_found(show, tab, figures, wanted):
    standings = tuple(Standing(f"agent {number}", "table", **figures) for number in range(27))
    played = dataclasses.replace(class_of(3)[1], rules=Rules(), standings=standings, by_name=False)
    assert show(played).text(".finding").startswith(wanted)
    for width, height in PROJECTORS + PHONES:
        resize(tab, width, height)
        box = tab.js("() => document.querySelector('.finding').getBoundingClientRect().toJSON()")
        assert 0 < box["top"] < box["bottom"] < height / 2
