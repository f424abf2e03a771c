"""The leaderboard on a projector and on a phone, in a real browser."""

import itertools
import random

import pytest

from browser import chromium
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
# For each name: whether it lies inside its row and left of its bar.
MEASURE = """[...document.querySelectorAll("li")].map(row => {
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


@pytest.mark.parametrize("size", [3, 10, 30, 300])
def test_whole_names_fill_whole_screens_and_nobody_is_named_for_failing(tmp_path, size):
    names, played = class_of(size)
    (file := tmp_path / "leaderboard.html").write_text(leaderboard_page(played), "utf-8")
    assert "ailed" not in file.read_text("utf-8")
    with chromium() as new_page:
        page = new_page(offline=True)
        page.goto(file.as_uri())
        assert "2 more have no score yet" in page.inner_text("footer")
        for width, height in ((1920, 1080), (1280, 720), (1024, 768), (360, 640)):
            page.set_viewport_size({"width": width, "height": height})
            page.evaluate("new Promise(drawn => requestAnimationFrame(drawn))")
            assert page.evaluate(MEASURE) == [[name, True] for name in names]
            root = "document.documentElement"
            assert page.evaluate(f"{root}.scrollWidth") <= width
            if width > height:
                assert page.evaluate(f"{root}.scrollHeight") == height * -(-size // 30)
