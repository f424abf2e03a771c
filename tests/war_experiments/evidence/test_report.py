"""The report, in a real browser."""

import json
import re

import pytest

from browser import chromium
from documented import json_keys
from helpers import RELEASES, stored_json

pytestmark = pytest.mark.extras

# The text of every block that begins on the first screen. The answer must also end there.
FIRST_SCREEN = """() => [...document.querySelector("main").children]
  .filter(block => {
    const box = block.getBoundingClientRect();
    return (block.matches(".answer") ? box.bottom : box.top) <= innerHeight;
  })
  .map(block => block.innerText).join(" ").replaceAll(/\\s+/g, " ")"""


@pytest.fixture
def page():
    """A page that may load nothing but local files."""
    with chromium() as new_page:
        yield new_page(offline=True)


def fits(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_quick_report_is_whole_and_fits_any_screen(war, tmp_path, page):
    written = json.loads(war("report", "--quick", "--seed", 1, "--out", "site", "--json").stdout)
    assert set(stored_json(RELEASES[-1], "documented")["json"]["report"]) <= json_keys(written)
    assert [path.name for path in (tmp_path / "site").iterdir()] == ["index.html"]
    page.goto((tmp_path / written["file"]).as_uri())
    text = page.inner_text("main")
    for width, height in ((360, 640), (568, 320), (1366, 768)):
        page.set_viewport_size({"width": width, "height": height})
        first_screen = page.evaluate(FIRST_SCREEN)
        assert re.match(r"Does the choice in War matter\? No\. .* mixed first, so", first_screen)
        assert "whatever the player remembers." in first_screen
        assert not re.search(r"rules are|pickup|confidence|%|\d[.,]\d", first_screen)
    assert not re.findall(r"\b(?:ranges?|polic(?:y|ies)|agents?|contests?|trials?)\b", text)
    ordered, shuffled = re.search(r"counter scores (\d+)% with .* and (\d+)% with", text).groups()
    assert int(ordered) > int(shuffled) + 10
    assert text.count("no edge beyond ±0.5 points") >= 10
    for part in (
        "No strategy can gain or lose more than 0.01",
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
    # At this scale a plot's smallest text, of 9 points at 120 dots an inch, is 10 pixels high.
    assert page.evaluate("[...document.images].every(one => one.width > one.naturalWidth * 2 / 3)")
    assert fits(page, 1400)
