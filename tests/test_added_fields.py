"""What a release stored still opens after a later one adds a rule, or a field to the record."""

import os
import shutil
from pathlib import Path

import pytest

import war_env
from helpers import DATA, run_python

ADDITIONS = {
    "rules.py": ("    max_battles: int = 10_000\n", "    new_rule: int = 7\n"),
    # In the middle, so that the fields after it move.
    "engine/record.py": ('        ("wars", np.int32),\n', '        ("new_field", np.int64),\n'),
}
OPENS_THE_STORED_FILES = """
import json, pathlib, pickle, sys
import released, war_experiments
from war_env import Rules
from war_env.engine.record import GAME

assert Rules().new_rule == 7 and "new_field" in GAME.names
stored = pathlib.Path(sys.argv[1])
assert pickle.loads((stored / "results.pickle").read_bytes())["Rules"] == Rules.preset("pagat")
env, played = pickle.loads((stored / "env-parallel.pickle").read_bytes())
assert released.play_on(env, 99) == played
done = war_experiments.duel("counter", "random", "ordered", 1000, checkpoint=sys.argv[2])
print(done.seed, done.score)
"""


@pytest.mark.slow
def test_released_pickles_and_checkpoints_open_after_fields_are_added(tmp_path):
    later = tmp_path / "war_env"
    shutil.copytree(Path(war_env.__file__).parent, later, ignore=shutil.ignore_patterns("*.nb?"))
    for file, (line, added) in ADDITIONS.items():
        source = (later / file).read_text("utf-8")
        assert source.count(line) == 1
        (later / file).write_text(source.replace(line, line + added), "utf-8")
    checkpoint = shutil.copy(DATA / "release-0.1.0/checkpoint-finished.json", tmp_path)
    path = [tmp_path, DATA.parent / "support", os.environ.get("PYTHONPATH", "")]
    arguments = "-P", "-c", OPENS_THE_STORED_FILES, DATA / "release-0.2.0", checkpoint
    printed = run_python(*arguments, PYTHONPATH=os.pathsep.join(map(str, path)))
    assert printed == "1 0.963\n"
