import csv
import json

import pytest

from war_env import Rules, simulate
from war_experiments import study_calibration, study_edges, study_luck, study_lucky_seed


def test_the_map_shows_honest_edges_only_where_the_cards_lie_in_order():
    study = study_edges(Rules(max_battles=1000), games=1000, seed=1)
    rows = study.data["scores"]
    edges = {
        (r["war_flip"], r["pickup"], r["agent"])
        for r in rows
        if r["verdict"] in ("better", "worse")
    }
    assert len(rows) == 3 * 6 * 10
    assert {flip for flip, _, agent in edges if agent != "peek"} == {"in_order"}
    assert {flip for flip, _, agent in edges if agent == "peek"} == {"mixed", "in_order"}
    assert {("in_order", "shuffled", "counter"), ("in_order", "winner_first", "slot2")} < edges
    assert "unfinished" in study.findings[-1]


@pytest.mark.slow
def test_calibration_finds_honest_intervals_and_a_textbook_one_that_fails():
    data = study_calibration(duels=500, seed=1).data
    coverage = {(row["agent"], row["run"], row["games"]): row for row in data["coverage"]}
    assert len(coverage) == 12
    at_the_margin = coverage["margin", "sequential", 1000]
    assert 0.09 < at_the_margin["margin"] < 0.11
    assert at_the_margin["called_no_edge"] <= 0.025
    assert min(row["covered"] for row in coverage.values()) >= 0.94
    assert coverage["peek", "fixed", 20]["normal_covered"] < 0.3
    assert coverage["equal", "sequential", 1000]["normal_covered"] < 0.9
    found = {(row["peek_rate"], row["games"]): row["found"] for row in data["power"]}
    assert found[0, 100] < 0.025
    assert found[0.1, 100] < 0.5 < 0.9 < found[0.1, 1000]


@pytest.mark.slow
def test_the_lucky_policy_falls_back_to_fair():
    *trials, fresh = study_lucky_seed(seed=1).data["scores"]
    best = max(trials, key=lambda row: row["score"])
    assert (len(trials), best["games"], best["policy"]) == (20, 200, fresh["policy"])
    assert best["score"] > 0.52
    assert fresh["verdict"] == "no_edge"
    with pytest.raises(ValueError, match="needs worthless policies"):
        study_lucky_seed("ordered")


def test_luck_ties_each_hand_to_its_own_game():
    data = study_luck(games=40_000, seed=1).data
    shares = [row["share"] for row in data["aces"]]
    assert shares == sorted(shares)
    assert shares[0] < 0.3 < 0.7 < shares[4]
    assert sum(
        row["total_rank"] * row["games"] for row in data["total-rank"]
    ) / 40_000 == pytest.approx(208, abs=0.3)
    assert (
        sum(row["battles"] * row["games"] for row in data["lengths"])
        == simulate(games=40_000, seed=1).battles.sum()
    )
    assert {row["pickup"] for row in data["endless"] if row["share"] > 0.1} == {"seat_order"}


def test_the_command_writes_a_plot_and_its_data(war, tmp_path):
    printed = json.loads(
        war("study", "luck", "--games", 50, "--players", 3, "--out", "a/b", "--json").stdout
    )
    assert len(printed["files"]) == 8
    assert sorted(path.name for path in (tmp_path / "a/b").iterdir())[:2] == [
        "luck-aces.csv",
        "luck-aces.png",
    ]
    rows = list(csv.DictReader((tmp_path / "a/b/luck-aces.csv").read_text().splitlines()))
    assert sum(int(row["games"]) for row in rows) == 50
    assert rows[0]["format"] == "1"
