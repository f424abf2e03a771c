import json

import numpy as np
import pytest
from PIL import Image

from war_env import Rules, parse_hands, play_game
from war_experiments.teaching.one_game.watching import Recording


def test_a_seed_gives_the_librarys_game_and_json_that_reads_back_as_hands(war):
    text = war("watch", "--seed", 3, "--players", 3, "--json").stdout
    watched, game = json.loads(text), play_game(Rules(players=3), 3)
    assert {key: watched[key] for key in vars(game)} == vars(game)
    assert watched["period"] is None
    assert parse_hands(text) == watched["hands"]
    assert list(map(len, watched["hands"])) == [17] * 3


def test_a_game_is_narrated_flip_by_flip(war, tmp_path):
    (tmp_path / "h.txt").write_text("5 2 3 4 A / 5 6 7 8 K")
    lines = war(
        "watch", "slot0", "counter", "--hands", "h.txt", "--rules", "declare"
    ).stdout.splitlines()
    assert [" ".join(line.split()) for line in lines[-8:]] == [
        "slot0: 5 2 3 4 A",
        "counter: 5 6 7 8 K",
        "",
        "1 5♠ 5♥ War! 10 cards at stake 0 0",
        "I de-clare War!",
        "war A♠ K♠ slot0 wins the game 10 0",
        "",
        "slot0 wins the game after 1 battle and 1 war.",
    ]


def test_a_repeat_is_reported_with_its_period_and_the_rules_own_ending(war, tmp_path):
    (tmp_path / "h.txt").write_text("A 2 / 2 A")
    flags = ("watch", "--hands", "h.txt", "--pickup", "seat_order", "--max-battles", 51)
    assert "with a period of 2 battles" in " ".join(war(*flags).stdout.split())
    watched = json.loads(war(*flags, "--json").stdout)
    assert [watched[key] for key in ("period", "result", "battles", "piles")] == [
        2,
        "unfinished",
        51,
        [[2, 14, 2], [14]],
    ]


@pytest.mark.parametrize(
    ("fields", "agents", "wars_may_cycle"),
    [
        ({"war_flip": "last"}, [], True),
        ({"war_flip": "in_order"}, ["slot0", "slot1"], True),
        ({"war_flip": "in_order"}, [], False),
        ({"war_flip": "mixed"}, ["slot0", "slot1"], False),
    ],
)
def test_only_a_game_that_truly_cannot_end_is_said_to_repeat(fields, agents, wars_may_cycle):
    rules, periods = (
        Rules(ranks=4, suits=3, war_cards=2, pickup="seat_order", max_battles=2000, **fields),
        0,
    )
    for seed in range(80):
        game = Recording(rules, agents, seed).play_all()
        if wars_may_cycle:
            assert (game.period is not None) == (game.end.result == "unfinished")
        if game.period:
            periods += 1
            last = game.frames[-1]
            earlier = next(
                f for f in game.frames if f.battles == last.battles - game.period and not f.depth
            )
            assert (earlier.piles, game.end.result) == (last.piles, "unfinished")
    assert periods > 0


def test_a_position_that_comes_again_by_chance_is_no_cycle():
    games = [
        Recording(Rules(ranks=2, suits=3, war_cards=1), [], seed).play_all() for seed in range(100)
    ]
    assert any(len({str(f.piles) for f in game.frames}) < len(game.frames) for game in games)
    assert all(game.period is None for game in games)


def test_the_gif_has_a_frame_for_the_deal_and_each_flip(war, tmp_path):
    watched = json.loads(
        war("watch", "--seed", 1, "--ranks", 5, "--save", "g.gif", "--json").stdout
    )
    with Image.open(tmp_path / "g.gif") as gif:
        assert (gif.size, gif.n_frames) == ((768, 512), 1 + watched["battles"] + watched["wars"])


def test_ranks_that_agents_cannot_tell_apart_are_warned_of():
    with pytest.warns(UserWarning, match="every rank above 14"):
        Recording(Rules(), ["peek"], 1, [[60], [2]])


@pytest.mark.parametrize(
    "text",
    ["Ann: 5 2\nBo: 5", "Ann,Bo\n5,5\n2,", '{"Ann": [5, 2], "Bo": [5]}', "Ann:\n5\n2\nBo:\n5"],
)
def test_a_hands_file_names_the_players_and_a_tie_without_a_war_is_explained(war, tmp_path, text):
    (tmp_path / "h.txt").write_text(text)
    shown = war("watch", "--hands", "h.txt").stdout
    assert "A tie, but Bo had too few cards for a war." in shown
    assert "Ann wins the game" in shown


def test_repeated_agents_keep_their_names():
    assert Recording(Rules(players=3), ["counter"]).names == ["counter", "random 1", "random 2"]


def test_the_gif_turns_the_chosen_card_over_in_its_slot(war, tmp_path):
    (tmp_path / "h.txt").write_text("5 A A A A / 5 2 2 2 2")

    def white_columns(slot):
        war("watch", f"slot{slot}", "slot0", "--hands", "h.txt", "--save", "g.gif")
        with Image.open(tmp_path / "g.gif") as gif:
            gif.seek(2)
            first_seat = np.array(gif.convert("L"))[100:250, 300:]
        return np.flatnonzero((first_seat > 230).mean(axis=0) > 0.5).mean()

    assert white_columns(3) - white_columns(1) > 130  # Two slots, of about 75 pixels each.
