import csv
import json
from pathlib import Path

import pytest

from war_env import AgentError, Rules
from war_env.support.machine import worker_count
from war_experiments import duel, tournament
from war_experiments.output.csv_file import write_csv

CLASS = {
    "ann": "def strategy(view):\n    print('thinking')\n    return 3",
    "bo": "def strategy(view):\n    return 3",
    "cy": "def strategy(view):\n    return 2",
    "cheat": "def strategy(view):\n    return 0\nstrategy.observation_level = 'peek'",
    "raises": "def strategy(view):\n    return view.nothing",
    "nonsense": "def strategy(view):\n    return 'left'",
    "exits": "import os\ndef strategy(view):\n    os._exit(7)",
    "asks": "def strategy(view):\n    return int(input())",
    "typo": "def strategy(view) return 1",
}


def write_class(folder, *names):
    for name in names or CLASS:
        (folder / f"{name}.py").write_text(CLASS[name])
    return [f"{name}.py" for name in names or CLASS]


@pytest.mark.slow
def test_a_class_is_ranked_and_each_failure_gets_its_own_row(war, tmp_path):
    flags = "--against random --rules ordered --games 4000 --seed 1 --max-observation table"
    done = war("tournament", *write_class(tmp_path), *flags.split(), "--json", "--out", "out")
    rows = {row["agent"].removesuffix(".py"): row for row in json.loads(done.stdout)["rows"]}
    assert {name: row["rank"] for name, row in rows.items() if row["rank"]} == {
        "ann": 1,
        "bo": 1,
        "cy": 3,
    }
    assert list(rows)[2] == "cy"
    assert (
        rows["ann"]["score"]
        == duel("slot3", "random", "ordered", 4000, rows["ann"]["duel_seed"]).score
    )
    assert (rows["ann"]["observation_level"], rows["cheat"]["observation_level"]) == (
        "table",
        "peek",
    )
    for name, cause in {
        "cheat": "barred: it observes peek",
        "raises": "AttributeError",
        "nonsense": "not 'left'",
        "exits": "exited with status 7",
        "asks": "EOFError",
        "typo": "SyntaxError",
    }.items():
        assert (rows[name]["verdict"], rows[name]["score"]) == ("error", None)
        assert cause in rows[name]["error"]
    saved = list(csv.DictReader((tmp_path / "out/tournament.csv").read_text().splitlines()))
    assert [(row["agent"], row["format"]) for row in saved] == [
        (f"{name}.py", "1") for name in rows
    ]
    assert (tmp_path / "out/tournament.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("code", "limit", "cause"),
    [
        ("def strategy(view):\n    while True: pass", "timeout", "gave no answer within 0.5 s"),
        ("import time\ntime.sleep(600)", "timeout", "gave no answer within 0.5 s"),
        (
            "import time\nstrategy = lambda view: time.sleep(0.01) or 0",
            "time_limit",
            "did not finish its duel within 0.5 s",
        ),
    ],
)
def test_an_agent_that_takes_too_long_gets_its_own_row(tmp_path, code, limit, cause):
    """The others are baselines, which no limit applies to, so a slow machine changes nothing."""
    (slow := tmp_path / "slow.py").write_text(code)
    played = tournament(["slot0", slow, "slot1"], games=20, **{limit: 0.5})
    assert [standing.error for standing in played.standings] == [
        None,
        None,
        f"agent {slow} {cause}",
    ]


def test_a_round_robin_blames_the_right_side_and_goes_on(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    played = tournament(
        ["slot2", *write_class(tmp_path, "exits"), "counter", lambda view: 3],
        rules="ordered",
        games=4000,
        seed=1,
    )
    assert [(one.agent, one.rank) for one in played.standings] == [
        ("counter", 1),
        ("<lambda>", 2),
        ("slot2", 3),
        ("exits.py", None),
    ]
    assert len(played.pairings) == 6
    assert all(
        ("exits.py" in (one.agent, one.opponent)) == (one.result is None) for one in played.pairings
    )
    table = played.table()
    assert table["counter", "slot2"][0] + table["slot2", "counter"][0] == 1


def test_intervals_widen_to_hold_together():
    row = (
        tournament(["slot0", "slot1", "slot2", "slot0"], "random", games=2000, seed=1)
        .pairings[0]
        .result
    )
    alone = duel(row.agent, games=2000, seed=row.seed)
    assert row.score == alone.score
    assert 1.1 < (row.high - row.low) / (alone.high - alone.low) < 1.3


def test_with_more_players_each_side_takes_a_turn_alone():
    played = tournament(
        {"a": "peek", "b": "random"}, rules=Rules(players=3), seed=1, until_decided=True
    )
    assert [(row["agent"], row["verdict"]) for row in played.rows()] == [
        ("a", "better"),
        ("b", "worse"),
    ]


@pytest.mark.slow
def test_a_tournament_resumes_and_workers_do_not_matter(tmp_path):
    settings = {"agents": ["cycle", "lucky", "random"], "games": 70_000, "seed": 1}

    def stop(share):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tournament(**settings, workers=2, checkpoint=tmp_path / "run.json", progress=stop)
    assert list(json.loads((tmp_path / "run.json").read_text())["duels"]) == ["0-1", "0-2"]
    assert tournament(**settings, checkpoint=tmp_path / "run.json") == tournament(
        **settings, workers=1
    )


def test_without_a_working_opponent_or_a_second_agent_there_is_no_tournament():
    with pytest.raises(AgentError, match="ZeroDivisionError"):
        tournament(["random"], against=lambda view: 1 // 0, games=10)
    with pytest.raises(ValueError, match="needs two agents"):
        tournament(["random"])


def test_a_name_stays_plain_text(war, tmp_path):
    name = "=[red]$\\bad$ :smile: \x1b[2J<b>.py"
    (tmp_path / name).write_text(CLASS["bo"])
    done = war("tournament", name, "random", "--games", 10, "--out", ".", FORCE_COLOR="1")
    assert "=[red]$\\bad$ :smile: \\x1b[2J<b>.py v random" in done.stdout
    assert "\x1b[2J" not in done.stdout + done.stderr
    assert (tmp_path / "tournament.csv").read_text().splitlines()[1].startswith("'=[red]")


def test_no_cell_of_a_csv_can_begin_a_formula_and_numbers_stay_numbers(tmp_path):
    names = ["=1+1", "+1", "-1", "@x", " =1", "\t=1", "a;=1", "Zoë"]
    write_csv(path := Path(tmp_path, "t.csv"), [{"agent": name, "edge": -1.5} for name in names])
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))[1:]
    assert [row[0] for row in rows] == [
        "'=1+1",
        "'+1",
        "'-1",
        "'@x",
        "' =1",
        "\\t=1",
        "a;'=1",
        "Zoë",
    ]
    assert rows[0][1:] == ["-1.5", "1"]


def test_one_agents_accident_does_not_reach_the_next(tmp_path):
    (tmp_path / "a.py").write_text("import random\nrandom.seed = 42\nstrategy = lambda view: 0")
    (tmp_path / "b.py").write_text("import random\nrandom.seed(1)\nstrategy = lambda view: 0")
    played = tournament([tmp_path / "a.py", tmp_path / "b.py"], "random", games=10, workers=1)
    assert [standing.error for standing in played.standings] == [None, None]


@pytest.mark.skipif(worker_count(None) < 2, reason="needs two cores")
def test_duels_of_one_chunk_are_played_side_by_side(tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / f"{name}.py").write_text(
            "import os, time\ndef strategy(view):\n"
            f"    os.makedirs({str(tmp_path / name)!r}, exist_ok=True)\n"
            f"    while not os.path.exists({str(tmp_path / other)!r}): time.sleep(0.01)\n"
            "    return 0\n"
        )
    files = [tmp_path / "a.py", tmp_path / "b.py"]
    rows = tournament(files, "random", games=10, workers=2, in_place=True).rows()
    assert [row["error"] for row in rows] == [None, None]


def test_a_failure_skips_the_same_duels_with_any_workers():
    def seldom_fails(view):
        return 4 * (view.cards == 37 and view.tied_rank == 5)

    agents = ["slot0", seldom_fails, "slot1", "slot2", "cycle"]
    one, two = (tournament(agents, rules="ordered", games=20, seed=1, workers=n) for n in (1, 2))
    assert one == two
    failed = [pairing.error is not None for pairing in one.pairings]
    assert 0 < sum(failed) <= 4
