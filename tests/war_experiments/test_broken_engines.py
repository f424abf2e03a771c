"""A broken engine cannot earn the bound.

One copy of the engine holds all the faults, each switched on by a value of `max_battles`, so that
it is compiled only once.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import war_env
from helpers import WAR

MIX = "    if game.war_flip == Flip.MIXED:\n        shuffle(game, laid, 0, laid, 0, count)\n"
COINS = "    refill_coins(game)  # So that"
TURN_UP = "    turn_up(game, seat, game.laid[seat, unsigned(chosen)])\n"
TABLE = "    if level == Level.TABLE:\n"
# Each is a file, a line in it, the code that goes before that line, and the cause that is shown.
FAULTS = {
    "no shuffle": ("engine/battle.py", MIX, "if {on}: return", "slots lead to different"),
    "a rarely skipped shuffle": (
        "engine/battle.py",
        MIX,
        "if {on} and game.battles == 900: return",
        "slots lead to different",
    ),
    "a biased shuffle": (
        "engine/battle.py",
        MIX,
        """if {on}:
        bits = next_bits(game)
        for place in range(count):
            other, bits = below(bits, count)
            laid[place], laid[other] = laid[other], laid[place]
        return""",
        "slots lead to different",
    ),
    "a leak into table": (
        "kernels/seeing.py",
        TABLE,
        "if {on} and level == 0 and laid: out[0] += rank_of(game.laid[seat, 0]) / 4096",
        "sees at table gives them away",
    ),
    "an order changed after the laying": (
        "engine/battle.py",
        COINS,
        """if {on} and game.laid_count[0] > 1 and game.laid[0, 0] < game.laid[0, 1]:
        game.laid[0, 0], game.laid[0, 1] = game.laid[0, 1], game.laid[0, 0]""",
        "does not give that order",
    ),
    "a trace of the slot": (
        "engine/battle.py",
        TURN_UP,
        "if {on} and action == 3: game.coins = ~game.coins",
        "changes more than the table",
    ),
}
SWITCHES = {name: 9001 + place for place, name in enumerate(FAULTS)}


def run(folder, command, max_battles):
    words = [*command.split(), "--seed", "1", "--max-battles", str(max_battles)]
    return subprocess.run([*WAR, *words], cwd=folder, capture_output=True, text=True)


@pytest.mark.slow
def test_the_bound_exposes_each_fault_and_the_main_job_claims_nothing(tmp_path):
    copy = tmp_path / "war_env"
    shutil.copytree(
        Path(war_env.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__")
    )
    for name, (file, line, code, _) in FAULTS.items():
        text, fault = (
            (copy / file).read_text(),
            code.format(on=f"game.max_battles == {SWITCHES[name]}"),
        )
        assert text.count(line) == 1
        text = text.replace("import refill_coins,", "import below, next_bits, refill_coins,")
        (copy / file).write_text(text.replace(line, f"    {fault}\n{line}"))

    sound = run(tmp_path, "no-edge --margin 0.05", 10_000)
    assert (sound.returncode, sound.stdout.count("no edge beyond")) == (0, 10), sound.stderr
    for name, (*_, cause) in FAULTS.items():
        done = run(tmp_path, "no-edge --margin 0.05", SWITCHES[name])
        assert done.returncode == 1, name
        assert done.stdout.startswith("Something is broken"), name
        assert cause in done.stdout, name
        assert "no edge" not in done.stdout.lower()
    printed = run(tmp_path, "no-edge --games 2 --json", SWITCHES["no shuffle"]).stdout
    assert {row["verdict"] for row in json.loads(printed)["rows"]} == {"withheld"}
    rare = json.loads(run(tmp_path, "prove --json", SWITCHES["a rarely skipped shuffle"]).stdout)
    assert 0 < rare["failed_games"] < 100  # One game in 50 is so long, and one battle in 17 a war.
    assert rare["bound"] > 0.0001
