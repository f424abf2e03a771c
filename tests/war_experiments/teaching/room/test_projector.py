"""The projector's page, with classes of any size."""

import contextlib
import random

import pytest

from browser import Room
from looks import accessibility_faults, layout_faults, smallest_text
from people import Person
from tabs import browser_tabs
from war_experiments.teaching.room.course import STEPS
from war_experiments.teaching.room.store import Store

pytestmark = pytest.mark.extras

SYSTEM = {"byRank": [0, 2, 3, 3], "afterWin": "rank", "afterLoss": "rank"}
# Each round's answer, games, mean score, and the half width of its intervals.
ROUNDS = {
    "first": ("entry", 100, 0.5, 0.13),
    "second": ("entry", 100, 0.5, 0.13),
    "long": ("entry", 400_000, 0.5, 0.002),
    "ordered": ("ordered", 4000, 0.7, 0.018),
}


def store_class(folder, size, first_scores=None, short_names=0):
    """A class that has been scored already, with nicknames of the greatest length."""
    rng = random.Random(size)
    names = [f"Wilhelmina Brown {number:03}" for number in range(size)]
    names[:short_names] = [f"Jo {number}" for number in range(short_names)]
    with contextlib.closing(Store(folder / "class.sqlite", 1)) as store:
        for student, name in enumerate(names, 1):
            store.join(name, name)
            game = {"slots": [2, 3, 4, 1], "wars": 9, "won": rng.randrange(10)}
            answers = {"game": game, "control": rng.randint(1, 5), "prediction": 60, "mark": True}
            for answer, value in ({"system": SYSTEM, "ordered": SYSTEM} | answers).items():
                store.answer(student, answer, 1, value)
            for round_name, (answer, games, mean, half) in ROUNDS.items():
                score = round(games * rng.gauss(mean, half / 3)) / games
                if first_scores and round_name == "first":
                    score = first_scores[student - 1]
                figures = {
                    "score": score,
                    "low": score - half,
                    "high": score + half,
                    "games": games,
                }
                store.score(student, round_name, figures | {"answer": answer, "system": SYSTEM})
    return names


@contextlib.contextmanager
def projecting(folder):
    with Room(folder) as room, browser_tabs("chromium") as new_tab:
        (tab := new_tab(1920, 1080)).goto(room.opened["teacher"])

        def show(step):
            room.go_to(step)
            tab.reload()
            tab.page.wait_for_selector(f".step-{step}")

        yield Person(tab), show


@pytest.mark.parametrize("size", [3, 30, 300])
def test_every_view_fits_the_screen_and_reads_from_the_back_of_the_room(tmp_path, size):
    names = store_class(tmp_path, size)
    with projecting(tmp_path) as (teacher, show):
        tab = teacher.tab
        for step in STEPS:
            show(step)
            assert not layout_faults(tab), step
            assert tab.js("() => view.scrollHeight <= view.clientHeight + 1"), step
            assert smallest_text(tab, "main *") >= 1080 / 48, step
            if size == 30:
                assert not accessibility_faults(tab), step
        show("ordered")
        widths = "kind => [...document.querySelectorAll(`.named ${kind}`)].map(x => x.offsetWidth)"
        assert min(tab.js(widths, ".range")) > 3 * max(tab.js(widths, ".dot"))

        show("lobby")
        shown = tab.page.locator(".names bdi").all_inner_texts()
        assert shown == names[::-1][: len(shown)]
        assert len(shown) >= min(size, 20)
        assert teacher.text(".names b") == (f"and {size - len(shown)} more" if size > 3 else "")
        assert tab.js(
            "() => (names => names.scrollHeight <= names.clientHeight + 1)(view.lastChild)"
        )


def test_charts_side_by_side_have_one_scale_whatever_the_names(tmp_path):
    store_class(tmp_path, 30, short_names=15)
    widths = "() => [...document.querySelectorAll('.track')].map(track => track.offsetWidth)"
    with projecting(tmp_path) as (teacher, show):
        for size in ((1920, 1080), (1024, 768)):
            teacher.tab.resize(*size)
            for step in ("again", "closing"):
                show(step)
                assert max(teacher.tab.js(widths)) - min(teacher.tab.js(widths)) <= 1, step
                assert not layout_faults(teacher.tab), step


@pytest.mark.parametrize(
    ("scores", "blocks"),
    [
        ([0.6, 0.6, 0.55, 0.55, 0.5], {1: [0, 1], 3: [2, 3]}),
        ([0.5, 0.6, 0.58, 0.58, 0.58], {1: [1], 2: [2, 3, 4]}),
    ],
)
def test_those_who_tie_share_their_place_on_the_podium(tmp_path, scores, blocks):
    names = store_class(tmp_path, len(scores), scores)
    with projecting(tmp_path) as (teacher, show):
        show("podium")
        for place in (1, 2, 3):
            standing = teacher.tab.page.locator(f".place{place} bdi").all_inner_texts()
            assert standing == [names[student] for student in blocks.get(place, [])]
        for step in ("again", "picked"):
            show(step)
            assert teacher.tab.page.locator("section:first-child .best").count() == 4
