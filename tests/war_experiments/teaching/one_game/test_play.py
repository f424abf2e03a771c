"""`war play`, through a real pseudo-terminal."""

import io
import json
import os
import re

import pytest

from helpers import WAR
from war_experiments.teaching.one_game.playing import Participant

pexpect = pytest.importorskip("pexpect")

CHOICE, REMATCH = r"choice\? \(", r"Play a rematch\?"


@pytest.fixture
def play(tmp_path):
    (tmp_path / "h.txt").write_text("9 2 3 4 A / 9 5 5 5 5")
    (tmp_path / "long.txt").write_text("9 2 3 4 A 2 / 9 5 5 5 5 3")
    started = []

    def start(flags, encoding="utf-8", **environment):
        inherited = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "COLUMNS")}
        terminal = pexpect.spawn(
            WAR[0],
            [*WAR[1:], "play", "--delay", "0", *flags.split()],
            cwd=tmp_path,
            env=inherited | {"TERM": "xterm", "PYTHONIOENCODING": encoding} | environment,
            dimensions=(24, 80),
            encoding=encoding,
            timeout=120,
        )
        terminal.logfile_read, terminal.delaybeforesend = io.StringIO(), None
        started.append(terminal)
        return terminal

    yield start
    for terminal in started:
        terminal.close(force=True)


def finish(terminal, status=0):
    """Wait for the end, and return the screen without its colours."""
    terminal.expect(pexpect.EOF)
    assert terminal.getecho()  # The terminal is left as it was found.
    terminal.close()
    screen = re.sub(r"\x1b\[[0-9;]*m", "", terminal.logfile_read.getvalue())
    assert terminal.exitstatus == status, screen
    assert max(map(len, screen.splitlines())) <= 80
    return screen


def play_to_the_end(terminal):
    wars = 0
    while terminal.expect([CHOICE, REMATCH]) == 0:
        terminal.send("1")
        wars += 1
    return wars


@pytest.mark.parametrize(
    "flags", ["", "counter --players 8 --jokers 4 --war-cards 8 --war-players all"]
)
def test_a_whole_game(play, flags):
    terminal = play(f"--seed 5 {flags}")
    choices = play_to_the_end(terminal)
    terminal.send("n")
    screen = finish(terminal)
    assert choices > 0
    assert re.search(r"wins? the game after \d+ battles", screen)
    assert re.search(r"You won \d+ of \d+ wars?\. Chance gives", screen)
    assert "♠" in screen
    assert "\x1b[1;31m" in terminal.logfile_read.getvalue()


def test_the_chosen_card_is_flipped_and_wrong_keys_change_nothing(play):
    terminal = play("--rules ordered --hands h.txt")
    terminal.expect(CHOICE)
    assert "A♠" not in terminal.before
    terminal.send("05xé\x1b[1~\n4n")
    screen = finish(terminal)
    assert screen.count("Press 1 to 4, or q to quit.") == 5
    assert re.search(r"war +A♠ +5. +You win the game", screen)
    assert "You won 1 of 1 war. Chance gives 0.5" in screen


@pytest.mark.parametrize(("preset", "shown"), [("choose", True), ("ordered", False)])
def test_hindsight_comes_only_where_it_cannot_help(play, preset, shown):
    terminal = play(f"--rules {preset} --hands long.txt --max-battles 2 --seed 1")
    terminal.expect(CHOICE)
    terminal.send("2n")
    screen = finish(terminal)
    assert ("In hindsight" in screen) == shown
    assert bool(re.search(r"1: \S+  2:\[\S+\]  3: \S+  4: \S+", screen)) == shown


def test_two_people_share_the_keyboard_and_the_loser_deals(play):
    terminal = play("--humans 2 --rules ordered --hands h.txt")
    terminal.expect("Human 1, your choice")
    terminal.send("1")
    terminal.expect("Human 2, your choice")
    assert not re.search(r"[\n ]1\b(?! to)", terminal.before)
    terminal.send("1")
    terminal.expect(REMATCH)
    terminal.send("yq")
    screen = finish(terminal)
    assert "Human 1 lost, so Human 1 deals the rematch." in screen
    assert "from the left: Human 2, Human 1." in screen


def test_declare_has_its_cry_and_no_choice(play):
    terminal = play("--rules declare --hands h.txt")
    terminal.expect("I de-clare War!")
    terminal.expect("Press any key")
    terminal.send(" n")
    assert "You win the game" in finish(terminal)


@pytest.mark.parametrize(("key", "status"), [("\x03", 130), ("\x04", 0), ("q", 0)])
def test_ctrl_c_and_the_end_of_input_still_give_the_record(play, key, status):
    terminal = play("--hands h.txt")
    terminal.expect(CHOICE)
    terminal.send(key)
    screen = finish(terminal, status)
    assert "You fought no wars." in screen
    assert "Traceback" not in screen


def test_a_plain_terminal_gets_ascii_without_colour(play):
    terminal = play("--hands h.txt", encoding="ascii", NO_COLOR="1")
    terminal.expect(CHOICE)
    terminal.send("1n")
    assert "|9s | |#1#| |#2#| |#3#| |#4#|" in finish(terminal)
    assert not re.search(r"\x1b\[[0-9;]*3[0-9]m", terminal.logfile_read.getvalue())


def test_keys_can_be_piped_and_the_result_is_json(war, tmp_path):
    (tmp_path / "h.txt").write_text("9 2 3 4 A / 9 5 5 5 5")
    result = json.loads(
        war("play", "--rules", "ordered", "--hands", "h.txt", "--json", stdin="4\n").stdout
    )
    assert result["records"] == [{"name": "You", "wars": 1, "won": 1, "chance": 0.5}]


def test_the_record_gives_what_luck_alone_does():
    record = Participant("You", wars_won=13, chances=[0.5] * 20).record()
    assert (
        record
        == "You won 13 of 20 wars. Chance gives 10.0, and anything from 6 to 14 is ordinary luck."
    )


def test_slots_are_shown_as_code_numbers_them_and_luck_can_be_held_back(play):
    terminal = play("--rules ordered --hands h.txt --hide-luck")
    terminal.expect(CHOICE)
    terminal.send("4n")
    lines = finish(terminal).splitlines()
    keys, slots = (
        next(line for line in lines if part in line) for part in ("░1░", "in code, slot")
    )
    assert [keys.index(f"░{key}░") + 1 for key in "1234"] == [slots.index(slot) for slot in "0123"]
    assert "You won 1 of 1 war." in lines
