"""The students' page as a file, in a real browser, and its engine beside the real one."""

import json
import math
import random

import numpy as np
import pytest
from scipy.stats import chisquare

from browser import PHONE, PROJECTOR, Student, chromium
from helpers import REFERENCE
from war_env import Rules, simulate
from war_env.game import SingleGame
from war_experiments import duel
from war_experiments.classroom.systems import System
from war_experiments.output.pages import inline_script
from war_experiments.stats.intervals import fixed_interval, sequential_interval
from war_experiments.stats.tally import Tally
from war_experiments.stats.verdicts import verdict_of

GIVEAWAYS = ("luck", "no edge", "mixed", "illusion", "chance", "no system", "cannot")
SYSTEMS = [
    {"byRank": [0, 2, 3, 3], "afterWin": "rank", "afterLoss": "rank"},
    {"byRank": [3, 1, 0, 2], "afterWin": "stay", "afterLoss": "switch"},
    {"byRank": [1, 2, 3, 0], "afterWin": "switch", "afterLoss": "stay"},
]


@pytest.fixture
def new_page():
    with chromium() as opener:
        yield opener


@pytest.fixture
def lesson(war, tmp_path):
    war("class", "--save", "war.html")
    assert (tmp_path / "war.html").stat().st_size < 300_000
    return (tmp_path / "war.html").as_uri()


@pytest.mark.parametrize("by_keyboard", [False, True], ids=["touch", "keyboard"])
def test_a_student_takes_the_lesson_from_start_to_end(new_page, lesson, tmp_path, by_keyboard):
    page, read = (
        new_page(**PROJECTOR if by_keyboard else PHONE, offline=True, reduced_motion="reduce"),
        [],
    )
    page.goto(lesson)
    student = Student(page, by_keyboard, lambda page, name: read.append(page.inner_text("body")))
    student.play()
    student.build()
    assert not [word for word in GIVEAWAYS if word in " ".join([page.title(), *read]).lower()]
    student.test()
    page.reload()
    student.sees("of 1,000,000 games")
    student.make_noise()
    student.find_the_mark()
    student.see_why()
    student.unmix()
    student.next("What you found")

    state = student.state()
    assert abs(state["million"]["score"] - 0.5) < 0.0025  # Five standard errors, as all these.
    assert 0.003 < state["million"]["high"] - state["million"]["low"] < 0.006
    assert all(abs(state[claim]["fresh"]["score"] - 0.5) < 0.012 for claim in ("champion", "brag"))
    real, results = state["marks"]["real"], state["marks"]["results"]
    assert results[1 - real]["score"] < 0.56 < 0.97 < results[real]["score"]
    with page.expect_download() as saving:
        student.press("Save as Python")
    saving.value.save_as(file := tmp_path / "my_system.py")
    assert abs(duel(file, "random", "ordered", 20_000, 1).score - state["winner"]["score"]) < 0.04
    student.press("Start again")
    assert student.state() == {"format": 1, "screen": 0}


def test_plain_battles_run_by_and_a_reload_keeps_the_game(new_page, lesson):
    page = new_page(**PHONE, offline=True)
    page.goto(lesson)
    state = {"seed": 1, "picks": [], "slots": [0] * 4, "wars": 0, "won": 0}
    saved = json.dumps({"format": 1, "screen": 1, "play": state})
    page.evaluate("saved => localStorage.setItem('war-lesson-', saved)", saved)
    page.reload()
    (card := page.get_by_role("button", name="Card 3")).wait_for()
    place = card.bounding_box()
    assert min(place["width"], place["height"]) >= 44
    page.get_by_text("Battles…").wait_for()
    page.get_by_text("War! Pick one").wait_for()
    assert card.bounding_box() == place
    card.tap()
    assert "face" in card.get_attribute("class")
    page.get_by_text("War! Pick one").wait_for()
    table = page.inner_text(".card-table")
    page.reload()
    page.get_by_text("War! Pick one").wait_for()
    assert page.inner_text(".card-table") == table


def test_the_page_works_without_storage_or_workers(new_page, lesson):
    page = new_page(**PHONE, reduced_motion="reduce")
    page.add_init_script(
        "delete window.Worker; "
        "Object.defineProperty(window, 'localStorage', {get() { throw Error(); }})"
    )
    page.goto(lesson)
    Student(page).next("Play a game")
    job = f"{{ player: {json.dumps(SYSTEMS[0])}, games: 1000 }}"
    found = page.evaluate(f"modules['lesson/runner.js'].run({job}, new AbortController().signal)")
    assert found["games"] == 1000


@pytest.fixture
def js(new_page):
    """Call a function of JavaScript, with all that the worker's modules export as globals."""
    page = new_page(offline=True)
    page.add_script_tag(
        content=inline_script("lesson/experiments.js")
        + "Object.assign(window, ...Object.values(modules));"
    )
    return page.evaluate


def test_under_ordered_the_games_are_the_real_engines_card_for_card(js):
    rng, games, endings = random.Random(1), [], set()
    for _ in range(300):
        top = rng.choice([2, 3, 5, 14])
        hands = [
            [rng.randint(2, top) for _ in range(rng.choice([1, 2, 6, 11, 26]))] for _ in range(2)
        ]
        real, slots, steps = SingleGame("ordered", [None, None], hands=hands), [], []
        while real.look().result == "playing" and len(slots) < 150:
            slots.append([rng.randrange(4), rng.randrange(4)])
            real.flip(dict(enumerate(slots[-1])))
            game = real.look()
            laid = [[card.rank for card in seat.laid] for seat in game.seats]
            winner = -1 if game.winner is None else game.winner
            steps.append(
                [game.piles, laid, game.battles, game.wars, game.result != "playing", winner]
            )
        games.append(([hands, slots], steps))
        endings.add(game.result)
    played = js(
        """games => games.map(([hands, slots]) => {
          const cards = hands.map(hand => hand.map((rank, place) => 4 * rank + place % 4));
          const [game, quick] = [0, 1].map(() => new Game("ordered", null).deal(cards));
          const ranks = (length, card) => Array.from({ length }, (_, at) => rankOf(card(at)));
          const shown = own => [
            own.seats.map(seat => ranks(seat.held, place => seat.ring[(seat.top + place) & 255])),
            own.seats.map(seat => ranks(seat.laidCount, place => seat.laid[place])),
            own.battles, own.wars, own.over, own.winner];
          return slots.map(pair => {
            if (game.atWar) quick.flip(...pair);
            game.flip(...pair);
            if (!game.atWar && !game.over) return shown(game);
            quick.skipToWar();
            return JSON.stringify(shown(quick)) === JSON.stringify(shown(game)) && shown(game);
          });
        })""",
        [given for given, _ in games],
    )
    assert played == [steps for _, steps in games]
    assert endings == {"win", "draw", "playing"}


def test_under_choose_the_means_are_the_real_engines_and_the_shuffles_uniform(js):
    found = js(
        """() => {
          const game = new Game("choose", new Chance(1));
          const found = { battles: 0, wars: 0, deal: {}, mix: {}, pot: {} };
          const count = (kind, key) => { found[kind][key] = (found[kind][key] ?? 0) + 1; };
          for (let played = 0; played < 200000; played++) {
            const hands = shuffledHands(game.chance);
            count("deal", [...hands[0], ...hands[1]].indexOf(8 + played % 52) + " " + played % 52);
            playOut(game.deal(hands), 0, plainSystem());
            found.battles += game.battles;
            found.wars += game.wars;
            game.deal([[36, 8, 12, 16, 20], [37, 56]]).flip();
            count("mix", game.seats[0].laid.join());
            game.deal([[36, 8], [37, 56]]).flip();
            game.flip(0, 0);
            count("pot", game.seats[1].ring.slice(2, 6).join());
          }
          return found;
        }"""
    )
    real = simulate(Rules(), 1_000_000, seed=1)
    for name, own in (("battles", real.battles), ("wars", real.wars)):
        assert abs(found[name] / 200_000 - own.mean()) < 4 * own.std() * math.sqrt(6e-6)
    for kind, outcomes in (("deal", 52 * 52), ("mix", 24), ("pot", 24)):
        assert len(found[kind]) == outcomes
        assert chisquare(list(found[kind].values())).pvalue > 1e-4


def test_following_a_real_mark_scores_as_peek_does(js):
    known = next(
        row
        for row in REFERENCE["scores_against_random"]
        if (row["agent"], row["preset"]) == ("peek", "choose")
    )
    job = {"rules": "choose", "player": {"realMark": True}, "games": 100_000, "seed": 1}
    assert js("job => [...EXPERIMENTS.duel(job)].pop().score", job) == pytest.approx(
        known["score"], abs=0.0015
    )


@pytest.mark.parametrize(
    ("score", "deals"), [(0.5, 5), (0.5, 50), (0.99, 1000), (1, 3), (0.5, 400_000)]
)
def test_the_intervals_are_those_of_war_duel(js, score, deals):
    points = np.random.default_rng(1).binomial(4, score, deals).astype(np.uint8)
    found = js(
        """points => {
          const tally = new Tally();
          for (const own of points) tally.add(Number(own));
          const both = [fixedInterval(tally), sequentialInterval(tally)];
          return both.map(own => [own.low, own.high, verdictOf(own)]);
        }""",
        "".join(map(str, points)),
    )
    tally = Tally.of(2, range(deals), points, 0)
    for own, real in zip(
        found, (fixed_interval(tally), sequential_interval(tally, margin=0.005)), strict=True
    ):
        assert own == pytest.approx([*real, verdict_of(*real, 0.5, 0.005)], abs=1e-9)


@pytest.mark.parametrize("system", SYSTEMS, ids=str)
def test_a_system_plays_alike_on_the_page_on_the_server_and_as_a_file(js, tmp_path, system):
    (file := tmp_path / "my_system.py").write_text(js("system => asPython(system)", system))
    as_file, served = (
        duel(own, "random", "ordered", 4000, 1) for own in (file, System.read(system))
    )
    assert as_file.score == served.score
    job = {"rules": "ordered", "player": system, "games": 200_000, "seed": 1}
    on_page = js("job => [...EXPERIMENTS.duel(job)].pop().score", job)
    assert on_page == pytest.approx(
        duel(System.read(system), "random", "ordered", 200_000, 1).score, abs=0.006
    )
