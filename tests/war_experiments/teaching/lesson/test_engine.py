"""The engine of the students' page, run in a browser and compared with the real engine."""

import math
import random

import numpy as np
import pytest
from scipy.stats import chisquare

from browser import chromium
from helpers import REFERENCE
from war_env import Rules, simulate
from war_env.game import SingleGame
from war_experiments import duel
from war_experiments.output.pages import inline_script
from war_experiments.stats.intervals import fixed_interval, sequential_interval
from war_experiments.stats.tally import Tally
from war_experiments.stats.verdicts import verdict_of
from war_experiments.teaching.room.systems import System

pytestmark = pytest.mark.extras

SYSTEMS = [
    {"byRank": [0, 2, 3, 3], "afterWin": "rank", "afterLoss": "rank"},
    {"byRank": [3, 1, 0, 2], "afterWin": "stay", "afterLoss": "switch"},
    {"byRank": [1, 2, 3, 0], "afterWin": "switch", "afterLoss": "stay"},
]


@pytest.fixture
def js():
    """Call a function of JavaScript, with all that the engine's modules export as globals."""
    with chromium() as new_page:
        page = new_page(offline=True)
        for module in ("experiments", "python_file"):
            script = inline_script(f"teaching/lesson/{module}.js")
            page.add_script_tag(
                content=f"{{ {script} Object.assign(window, ...Object.values(modules)); }}"
            )
        yield page.evaluate


def test_under_ordered_the_games_are_the_real_engines_card_for_card(js):
    rng, games, endings = random.Random(1), [], set()
    for _ in range(300):
        top = rng.choice([2, 3, 5, 14])
        hands = [
            [rng.randint(2, top) for _ in range(rng.choice([1, 2, 6, 11, 26]))] for _ in range(2)
        ]
        real, slots, steps = SingleGame("ordered", [None, None], hands=hands), [], []
        while real.snapshot().result == "playing" and len(slots) < 150:
            slots.append([rng.randrange(4), rng.randrange(4)])
            real.flip(dict(enumerate(slots[-1])))
            game = real.snapshot()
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
          const shown = played => [
            played.seats.map(seat => ranks(seat.held, at => seat.ring[(seat.top + at) & 255])),
            played.seats.map(seat => ranks(seat.laidCount, place => seat.laid[place])),
            played.battles, played.wars, played.over, played.winner];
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
            playOut(game.deal(hands), 0, randomSystem(game.chance));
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
    for name, counts in (("battles", real.battles), ("wars", real.wars)):
        assert abs(found[name] / 200_000 - counts.mean()) < 4 * counts.std() * math.sqrt(6e-6)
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
          for (const deal of points) tally.add(Number(deal));
          const both = [fixedInterval(tally), sequentialInterval(tally)];
          return both.map(interval => [interval.low, interval.high, verdictOf(interval)]);
        }""",
        "".join(map(str, points)),
    )
    tally = Tally.of(2, range(deals), points, 0)
    for on_page, real in zip(
        found, (fixed_interval(tally), sequential_interval(tally, margin=0.005)), strict=True
    ):
        assert on_page == pytest.approx([*real, verdict_of(*real, 0.5, 0.005)], abs=1e-9)


@pytest.mark.parametrize("system", SYSTEMS, ids=str)
def test_a_system_plays_alike_on_the_page_on_the_server_and_as_a_file(js, tmp_path, system):
    (file := tmp_path / "my_system.py").write_text(js("system => asPython(system).code", system))
    as_file, served = (
        duel(agent, "random", "ordered", 4000, 1) for agent in (file, System.read(system))
    )
    assert as_file.score == served.score
    job = {"rules": "ordered", "player": system, "games": 200_000, "seed": 1}
    on_page = js("job => [...EXPERIMENTS.duel(job)].pop().score", job)
    assert on_page == pytest.approx(
        duel(System.read(system), "random", "ordered", 200_000, 1).score, abs=0.006
    )


def test_a_resumed_duel_counts_every_game_once(js):
    job = {"rules": "ordered", "player": SYSTEMS[0], "milestones": [100, 1000, 10_000], "seed": 1}
    looks = js("job => [...EXPERIMENTS.watchedDuel(job)]", job)
    assert set(job["milestones"]) <= {look["games"] for look in looks}
    left_at = looks[len(looks) // 2]
    job |= {"counts": left_at["counts"], "seed": 2}
    first, *_, last = js("job => [...EXPERIMENTS.watchedDuel(job)]", job)
    assert left_at["games"] < first["games"] < last["games"] == 2 * sum(last["counts"]) == 10_000
    assert all(np.array(first["counts"]) >= left_at["counts"])
    tally = Tally.of(2, range(5000), np.repeat(np.arange(5, dtype=np.uint8), last["counts"]), 0)
    assert [last["low"], last["high"]] == pytest.approx(sequential_interval(tally, margin=0.005))
