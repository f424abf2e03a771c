"""A broken engine cannot earn the bound.

One copy of the engine holds all the faults, each switched on by a value of `max_battles`, so that
it is compiled only once.
"""

import itertools
import json
import shutil
import subprocess
from pathlib import Path

import pytest

import war_env
from helpers import WAR

# For each part of the work, its file and the line that a fault goes before.
PLAIN = {
    "mix": ("engine/battle.py", "    if game.war_flip == Flip.MIXED:\n"),
    "laid": ("engine/battle.py", "    refill_coins(game)"),
    "flip": ("engine/battle.py", "    turn_up(game, seat, laid[unsigned(chosen)])\n"),
    "see": ("kernels/seeing.py", "    if level == Level.TABLE:\n"),
}
FAST = PLAIN | {
    "mix": ("engine/fast_wars.py", "    if game.war_flip == Flip.MIXED:\n"),
    "laid": ("engine/fast_wars.py", "    refill_coins(game)"),
    "flip": ("engine/fast_wars.py", "    for place in range(size, size + 4):\n"),
}
# With three war cards, no war takes the fast path.
PATHS = {"--war-cards 3": PLAIN, "--war-cards 4": FAST}
# Each is a part, the code that goes into it, and the cause that is shown.
FAULTS = {
    "no shuffle": ("mix", "if {on}: return", "slots lead to different"),
    "a rarely skipped shuffle": (
        "mix",
        "if {on} and game.battles == 900: return",
        "slots lead to different",
    ),
    "a biased shuffle": (
        "mix",
        """if {on}:
        bits = next_bits(game)
        for place in range(count):
            other, bits = below(bits, count)
            laid[place], laid[other] = laid[other], laid[place]
        return""",
        "slots lead to different",
    ),
    "a leak into table": (
        "see",
        "if {on} and level == 0 and laid: out[0] += rank_of(game.laid[seat, 0]) / 4096",
        "sees at table gives them away",
    ),
    "an order changed after the laying": (
        "laid",
        """if {on} and game.laid_count[0] > 1 and game.laid[0, 0] < game.laid[0, 1]:
        game.laid[0, 0], game.laid[0, 1] = game.laid[0, 1], game.laid[0, 0]""",
        "does not give that order",
    ),
    "a trace of the slot": (
        "flip",
        "if {on} and action == 2: game.coins = ~game.coins",
        "changes more than the table",
    ),
}
SWITCHES = {case: 9001 + place for place, case in enumerate(itertools.product(PATHS, FAULTS))}


def insert(file, line, code):
    text = file.read_text()
    assert text.count(line) == 1
    text = text.replace("import refill_coins,", "import below, next_bits, refill_coins,")
    file.write_text(text.replace(line, f"    {code}\n{line}"))


def run(folder, command, max_battles):
    words = [*command.split(), "--seed", "1", "--max-battles", str(max_battles)]
    return subprocess.run([*WAR, *words], cwd=folder, capture_output=True, text=True)


@pytest.mark.slow
def test_the_bound_exposes_each_fault_and_the_main_job_claims_nothing(tmp_path):
    copy = tmp_path / "war_env"
    shutil.copytree(
        Path(war_env.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    file, line = FAST["mix"]
    insert(copy / file, line, "laid, count = game.laid[seat], 4; store_lanes(laid, 0, cards)")
    for (path, name), switch in SWITCHES.items():
        part, code, _ = FAULTS[name]
        file, line = PATHS[path][part]
        insert(copy / file, line, code.format(on=f"game.max_battles == {switch}"))

    sound = run(tmp_path, "no-edge --margin 0.05", 10_000)
    assert (sound.returncode, sound.stdout.count("no edge beyond")) == (0, 10), sound.stderr
    for (path, name), switch in SWITCHES.items():
        done = run(tmp_path, f"no-edge --margin 0.05 {path}", switch)
        assert done.returncode == 1, (path, name)
        assert done.stdout.startswith("Something is broken"), (path, name)
        assert FAULTS[name][2] in done.stdout, (path, name)
        assert "no edge" not in done.stdout.lower()

    def answer(command, *fault):
        return json.loads(run(tmp_path, f"{command} --json", SWITCHES[fault]).stdout)

    rows = answer("no-edge --games 2", "--war-cards 4", "no shuffle")["rows"]
    assert {row["verdict"] for row in rows} == {"withheld"}
    rare = answer("prove", "--war-cards 4", "a rarely skipped shuffle")
    assert 0 < rare["failed_games"] < 100  # 1 game in 50 is that long; 1 battle in 17 is a war.
    assert rare["bound"] > 0.0001
    # Under the default rules, the plain code plays double wars and short ones, in most games.
    both = answer("prove", "--war-cards 3", "no shuffle")
    assert 0.5 < both["failed_games"] / both["games"] < 0.9
