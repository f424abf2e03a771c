"""Play games that others have published, from the file given, and compare the results."""

import json
import sys
from pathlib import Path

from war_env import Rules, play_game

cases, failed = json.loads(Path(sys.argv[1]).read_text())["cases"], 0
for case in cases:
    game = play_game(Rules(**case["rules"]), hands=case["hands"])
    found = vars(game) | {"winning_pile": None if game.winner is None else game.piles[game.winner]}
    if wrong := {key: found[key] for key, value in case["expected"].items() if found[key] != value}:
        print(f"{case['name']}: expected {case['expected']}, but got {wrong}")
        failed += 1
print(f"published: {len(cases) - failed} passed, {failed} failed")
sys.exit(bool(failed or not cases))
