import dataclasses
import json
import signal
import subprocess
import time

import pytest

from helpers import WAR, posix_only, run_python
from war_agents import honest_baselines
from war_env import Rules, __version__, simulate

QUICK = ("--margin", 0.03, "--seed", 1)


def printed_json(done, rules=None):
    content = json.loads(done.stdout)
    assert (content["format"], content["version"]) == (1, __version__)
    assert content["rules"] == dataclasses.asdict(rules or Rules())
    assert "seed" in content
    return content


def prose(done):
    return " ".join(done.stdout.split())


@pytest.mark.slow
def test_the_main_job_finds_no_edge_and_sees_both_controls(war):
    found = printed_json(war("no-edge", "--seed", 1, "--json"))
    assert [(row["agent"], row["verdict"]) for row in found["rows"]] == [
        (name, "no_edge") for name in honest_baselines()
    ]
    assert all(0.495 <= row["low"] < row["score"] < row["high"] <= 0.505 for row in found["rows"])
    assert [
        (r["agent"], Rules(**r["rules"]), r["games"], r["verdict"]) for r in found["controls"]
    ] == [
        ("peek", Rules(), 10_000, "better"),
        ("counter", Rules.preset("ordered"), 10_000, "better"),
    ]
    assert (found["proof"]["games"], found["proof"]["holds"]) == (29_956, True)
    assert found["conclusion"][0].startswith("No strategy can gain or lose more than 0.01 points")


@pytest.mark.slow
def test_the_table_fits_80_columns_and_says_what_why_and_when(war):
    done = war("no-edge", *QUICK)
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert done.stdout.count("no edge beyond ±3 points\n") == 9
    assert "cards are mixed before the choice" in prose(done)
    assert "a card counter scores 96%" in prose(done)
    assert "\x1b" not in done.stdout + done.stderr


def test_under_ordered_it_says_that_there_are_edges(war):
    text = prose(war("no-edge", "--rules", "ordered", *QUICK))
    assert "There are edges under these rules: counter scores 96" in text
    assert "puts no useful bound" in text


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["--rules declare", "--rules pagat", "--war-cards 1"])
def test_where_nobody_chooses_it_says_so_and_peeks_under_choose(war, flags):
    found = json.loads(war("no-edge", *flags.split(), *QUICK, "--json").stdout)
    assert "Nobody chooses" in " ".join(found["conclusion"])
    assert (Rules(**found["controls"][0]["rules"]), found["controls"][0]["verdict"]) == (
        Rules(),
        "better",
    )


@pytest.mark.slow
def test_a_short_run_is_never_called_no_edge(war):
    text = prose(war("no-edge", "--games", 200, "--seed", 1, PYTHONIOENCODING="ascii"))
    assert "too short to rule out" in text
    assert "no edge beyond" not in text
    assert "+/-0.5 points" in text


def test_json_stays_clean_when_an_agent_prints(war, tmp_path):
    (tmp_path / "a.py").write_text(
        "import os\nprint('hi')\ndef strategy(view):\n    os.write(1, b'x')\n    return 0"
    )
    result = printed_json(
        war("duel", "a.py", "random", "--games", 9, "--players", 3, "--json"), Rules(players=3)
    )
    assert result.keys() >= {"score", "low", "high", "games", "unfinished", "verdict"}


def test_simulate_adds_up_the_librarys_games(war):
    rules = Rules.preset("declare", players=3, short_war="draw", max_battles=100)
    flags = "--rules declare --players 3 --short-war draw --max-battles 100 --games 20000"
    summary, games = (
        printed_json(war("simulate", *flags.split(), "--seed", 4, "--json"), rules),
        simulate(rules, 20_000, 4),
    )
    assert summary["wins"] == [(games.winner == seat).sum() for seat in range(3)]
    assert (summary["battles_mean"], summary["wars_mean"]) == (
        games.battles.mean(),
        games.wars.mean(),
    )
    assert summary["unfinished"] == games.unfinished.sum()
    assert summary["draws"] == 20_000 - sum(summary["wins"]) - summary["unfinished"] > 0


def test_hands_set_the_players_and_are_shown_as_read(war, tmp_path):
    (tmp_path / "h.csv").write_bytes("Joker;ten\nK;2\n3;3".encode("utf-16"))
    text = prose(war("simulate", "--hands", "h.csv", "--games", 10))
    assert "player_0: Joker 10 player_1: K 2 player_2: 3 3 player_0 wins 10 100.00%" in text
    error = war("simulate", "--hands", "h.csv", "--players", 2, status=2).stderr
    assert error == "war: error: h.csv, line 3: there are 3 hands, but --players is 2\n"


def test_solve_prints_its_keys(war):
    done = war(
        "solve", "--rules", "ordered", "--ranks", 3, "--suits", 2, "--war-cards", 2, "--json"
    )
    solution = printed_json(done, Rules.preset("ordered", ranks=3, suits=2, war_cards=2))
    assert (solution["best"], solution["worst"]) == pytest.approx((0.6, 0.4))
    assert solution["states"] > 90


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-edge --rules orderd", "choose, declare, ordered, pagat"),
        ("no-edge --players 9", "from 2 to 8"),
        ("no-edge --games many", "Invalid value for '--games'"),
        ("duel slot0 --war-flip inorder", "mixed, in_order, last"),
        ("duel conter random", "did you mean 'counter'"),
        ("duel slot0 --seed -1", "seed must be"),
        ("duel slot0 --margin nan", "margin must be"),
        ("duel slot0 --checkpoint .", "it is a folder"),
        ("duel", "Missing argument"),
        ("simulate --gaems 3", "--games"),
        ("simulate --games 0", "games must be"),
        ("simulate --hands absent.txt", "absent.txt: No such file"),
        ("tournament random slot0 --max-observation all", "table, memory, peek"),
        ("tournament random slot0 --timeout 0", "timeout must be"),
        ("solve", "limit"),
        ("study lucks", "edges, calibration, lucky-seed, luck"),
        ("watch --save game.mp4", ".gif or .html"),
        ("play --humans 3 --players 2", "3 humans for 2 players"),
        ("train --observation-level all", "table, memory, peek"),
        ("dual", "duel"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(war, command, cause):
    done = war(*command.split(), status=2)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1
    assert cause in done.stderr


def test_help_loads_nothing_slow():
    code = "import sys, war_experiments.cli; print(*sys.modules)"
    assert not set(run_python("-c", code).split()) & {"numba", "scipy", "matplotlib", "torch"}


@pytest.mark.parametrize(
    "command",
    [
        "duel started.py --games 10000000000",
        "duel started.py --pickup seat_order --max-battles 10000000 --workers 1",
        "duel started.py:stuck --workers 2",
        "tournament started.py:stuck random",
    ],
)
@posix_only
def test_ctrl_c_stops_a_run_that_would_not_end(tmp_path, command):
    (tmp_path / "started.py").write_text(
        "import functools\n"
        "@functools.cache\n"
        f"def mark(): open({str(tmp_path / 'started')!r}, 'w').close()\n"
        "def strategy(view): return mark() or 0\n"
        "def stuck(view):\n"
        "    while True: mark()\n"
    )
    with subprocess.Popen(
        [*WAR, *command.split()], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as run:
        while not (tmp_path / "started").exists():
            assert run.poll() is None
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        try:
            assert run.communicate(timeout=60)[1].endswith("war: stopped\n")
        finally:
            run.kill()
    assert run.returncode == 130
