import json
import math
import shutil
import signal
import subprocess
import time
import tracemalloc

import numpy as np
import pytest

from helpers import DATA, REFERENCE, WAR, Recorder
from war_agents import PolicyAgent
from war_env import AgentError, Rules
from war_experiments import duel
from war_experiments.stats.totals import summarize


@pytest.mark.parametrize("known", REFERENCE["scores_against_random"], ids=str)
def test_reference_scores_are_reproduced(known):
    games, score = 400_000, known["score"]
    result = duel(
        known["agent"], "random", Rules.preset(known["preset"], **known["rules"]), games, 1
    )
    assert abs(result.score - score) < 4 * math.sqrt(
        score * (1 - score) * (1 / games + 1 / known["games"])
    )


@pytest.mark.parametrize("until_decided", [False, True])
def test_workers_do_not_change_the_figures(until_decided):
    one, three = (
        duel("lucky", games=140_000, seed=1, workers=n, margin=0.01, until_decided=until_decided)
        for n in (1, 3)
    )
    assert one == three
    assert one.verdict == "no_edge"
    assert (one.games < 140_000) == until_decided


@pytest.mark.parametrize("players", [2, 3, 5])
def test_each_deal_is_played_from_every_seat(players):
    """Without chance after the deal, each seat's win or draw comes to the agent exactly once."""
    rules = Rules.preset("declare", players=players, pickup="winner_first", short_war="draw")
    result = duel("slot0", "slot1", rules, games=1001, seed=1)
    assert result.score == 1 / players
    assert result.games == players * math.ceil(1001 / players)
    assert result.low < result.score < result.high


def test_chance_after_the_deal_differs_between_seats():
    assert len({duel("slot0", "slot0", games=200, seed=seed).score for seed in range(5)}) > 2


def test_step_units_and_levels_can_meet_and_change_no_game():
    def score(mine, theirs):
        return duel(Recorder(*mine), Recorder(*theirs), "ordered", 300, 1, workers=1).score

    plain = ("table", "war")
    sides = [(plain, plain), (("memory", "flip"), ("peek", "war")), (plain, ("table", "flip"))]
    assert len({score(*pair) for pair in sides}) == 1


@pytest.mark.parametrize("step_unit", ["war", "flip"])
def test_an_agent_is_told_of_each_games_first_step(step_unit):
    agent = Recorder("memory", step_unit)
    duel(agent, games=3000, seed=1, workers=1, rules=Rules(ranks=3))
    assert sum(first.sum() for *_, first in agent.calls) == 3000
    assert all(len(set(ids.tolist())) == len(ids) == len(seen) for seen, ids, _ in agent.calls)
    assert not any(
        np.shares_memory(a[0], b[0]) for a, b in zip(agent.calls, agent.calls[1:], strict=False)
    )


def test_the_dial_plants_edges_of_growing_size():
    none, some, more = (
        duel("peek", games=100_000, seed=1, margin=0.01, peek_rate=r) for r in (0, 0.02, 0.1)
    )
    assert none.verdict == "no_edge"
    assert 0.51 < some.low < some.high < more.low < 0.65


def test_a_short_duel_is_undecided_and_the_games_it_asks_for_settle_it():
    short = duel("slot0", games=100, seed=1)
    assert short.verdict == "undecided"
    assert f"about {short.games_to_settle:,} games would settle it" in str(short)
    settled = duel("slot0", games=short.games_to_settle, seed=2)
    assert "no edge beyond ±0.5 points" in str(settled)


def test_a_large_edge_is_decided_at_the_first_look():
    result = duel("peek", seed=1, until_decided=True)
    assert (result.verdict, result.games) == ("better", 128)


def test_many_unfinished_games_are_counted_and_warned_of():
    with pytest.warns(UserWarning, match="100.0% of the games were unfinished.*hide an edge"):
        result = duel("peek", rules=Rules(max_battles=1), games=100, seed=1)
    assert (result.unfinished, result.score) == (100, 0.5)


def test_an_agents_error_comes_through_the_threads():
    with pytest.raises(AgentError, match="ZeroDivisionError"):
        duel("random", lambda view: 1 // 0, workers=2)


@pytest.mark.parametrize(
    "keywords",
    [
        {"games": 0},
        {"games": 1e6},
        {"margin": 0},
        {"margin": 0.5},
        {"workers": 0},
        {"peek_rate": 2},
    ],
)
def test_bad_arguments_are_refused_by_name(keywords):
    with pytest.raises((TypeError, ValueError), match=f"{next(iter(keywords))} must be"):
        duel("random", **keywords)


@pytest.mark.parametrize(
    "run",
    [
        lambda games: duel("slot0", rules=Rules(ranks=2), games=games, workers=1),
        lambda games: summarize(Rules(ranks=2), games, 1, workers=1),
    ],
)
def test_memory_does_not_grow_with_the_games(run):
    def peak(games):
        tracemalloc.start()
        run(games)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    run(10)
    # The lesser of two runs leaves out what the interpreter allocates once, such as a grown table.
    assert min(peak(2_000_000), peak(2_000_000)) - peak(200_000) < 200_000


class TestCheckpoint:
    @pytest.mark.parametrize("until_decided", [False, True])
    @pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
    def test_a_killed_run_resumes_to_the_same_figures(self, war, tmp_path, how, until_decided):
        # This agent plays as slot0, but stalls in its third chunk for as long as `stall` exists.
        (tmp_path / "agent.py").write_text(
            "import os, time, numpy as np\n"
            "class strategy:\n"
            "    observation_level, step_unit, starts = 'table', 'war', 0\n"
            "    def start(self, rules, num_games, rng):\n"
            "        self.starts += 1\n"
            "        while self.starts > 2 and os.path.exists('stall'):\n"
            "            open('stalled', 'w').close(); time.sleep(0.05)\n"
            "        return lambda seen, ids, first: np.zeros(len(ids), int)\n"
        )
        (tmp_path / "stall").touch()
        command = ["duel", "agent.py", "--games", "300000", "--checkpoint", "run.json", "--json"]
        command += ["--until-decided"] * until_decided
        with subprocess.Popen(
            [*WAR, *command, "--workers", "1", "--seed", "8"], cwd=tmp_path
        ) as run:
            while not (tmp_path / "stalled").exists():
                assert run.poll() is None
                time.sleep(0.05)
            run.send_signal(how)
        saved = json.loads((tmp_path / "run.json").read_text())
        (tmp_path / "stall").unlink()
        whole = duel("slot0", games=300_000, seed=8, until_decided=until_decided)
        assert 0 < 2 * np.sum(saved["duels"]["0-1"]["counts"]) < whole.games
        resumed = json.loads(war(*command).stdout)
        assert {key: resumed[key] for key in ("seed", *whole.figures())} == {
            "seed": 8,
            **whole.figures(),
        }

    def test_finished_deals_are_not_played_again(self, tmp_path):
        agent = Recorder()
        first = duel(agent, games=100, checkpoint=tmp_path / "run.json")
        agent.calls.clear()
        assert duel(agent, games=100, checkpoint=tmp_path / "run.json") == first
        assert not agent.calls

    def test_a_checkpoint_of_format_1_opens_whole(self, tmp_path):
        saved = shutil.copy(DATA / "format-1/checkpoint-finished.json", tmp_path)
        result = duel("counter", "random", "ordered", 1000, checkpoint=saved)
        assert (result.seed, result.games, result.score) == (1, 1000, 0.963)

    @pytest.mark.parametrize(
        ("change", "message"),
        [
            ({"seed": 2}, "with seed=1, and this run has seed=2"),
            ({"rules": "ordered"}, "with war_flip=mixed, and this run has war_flip=in_order"),
            ({"b": "slot1"}, "with agents=random, and this run has agents=slot1"),
            ({"games": 20}, "with games=10, and this run has games=20"),
            ({"peek_rate": 0.5}, "with peek_rate=1.0"),
        ],
    )
    def test_other_settings_are_refused_by_name(self, tmp_path, change, message):
        settings = {"games": 10, "seed": 1, "checkpoint": tmp_path / "run.json"}
        duel("slot0", **settings)
        before = settings["checkpoint"].read_bytes()
        with pytest.raises(ValueError, match=message):
            duel("slot0", **settings | change)
        assert settings["checkpoint"].read_bytes() == before

    def test_an_edited_agent_is_refused(self, tmp_path):
        agent, settings = tmp_path / "a.py", {"games": 10, "checkpoint": tmp_path / "run.json"}
        agent.write_text("strategy = lambda view: 0")
        duel(agent, **settings)
        agent.write_text("strategy = lambda view: 1")
        with pytest.raises(ValueError, match=r"is from a run with agents=.*a\.py"):
            duel(agent, **settings)

    def test_an_agent_with_other_parameters_is_refused(self, tmp_path):
        def closure(slot):
            return lambda view: slot

        def policy(slot):
            weights = np.array([slot])
            return PolicyAgent(lambda seen: weights.repeat(len(seen)))

        for make in (closure, policy):
            settings = {"games": 10, "checkpoint": tmp_path / make.__name__}
            assert duel(make(2), **settings) == duel(make(2), **settings)
            with pytest.raises(ValueError, match="is from a run with agents="):
                duel(make(3), **settings)

    @pytest.mark.parametrize("content", ["my notes", "[1]", '{"format": 1}', '{"format": 2}'])
    def test_a_file_that_is_no_checkpoint_is_left_alone(self, tmp_path, content):
        (path := tmp_path / "notes.txt").write_text(content)
        with pytest.raises(ValueError, match=r"notes\.txt"):
            duel("slot0", games=10, checkpoint=path)
        assert path.read_text() == content
