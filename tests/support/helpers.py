"""What many tests share."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from war_env import Rules
from war_env.rules import CHOICES

ROOT = Path(__file__).parents[2]
DATA, DOCS = ROOT / "tests" / "data", ROOT / "docs"
REFERENCE = json.loads((DATA / "reference.json").read_text())
# The folders of what 6a01b3e, 1e9825a and 8dbc7fe stored.
RELEASES = ("release-0.1.0", "release-0.2.0", "release-0.3.0")
WAR = [sys.executable, "-m", "war_experiments"]


def _can_make_links():
    """Windows allows that only in its developer mode."""
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(OSError):
        (link := Path(folder, "link")).symlink_to(ROOT, target_is_directory=True)
        return link.is_symlink()
    return False


CAN_MAKE_LINKS = _can_make_links()
needs_links = pytest.mark.skipif(not CAN_MAKE_LINKS, reason="needs symbolic links")
HAS_NUMPY_2 = not np.__version__.startswith("1.")
needs_numpy_2 = pytest.mark.skipif(not HAS_NUMPY_2, reason="the file was saved under NumPy 2")
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX's signals, shell or files")


def stored_json(release, name):
    return json.loads((DATA / release / f"{name}.json").read_text())


def random_rules(rng, **fixed):
    """Any rules. Small decks, with their ties and short piles, come up most."""
    while True:
        fields = {name: rng.choice(values) for name, values in CHOICES.items()}
        fields |= {
            "players": rng.choice([2, 2, 2, 3, 3, 4, 5, 8]),
            "ranks": rng.choice([2, 3, 4, 6, 13, 16, 32, 52]),
            "suits": rng.randint(1, 8),
            "jokers": rng.choice([0, 0, 1, 2, 4]),
            "war_cards": rng.choice([1, 2, 3, 4, 4, 4, 4, 5, 6, 7, 8]),  # Four has a fast path.
            "max_battles": rng.choice([1, 7, 64, 65, 300, 300]),
        }
        fields |= fixed
        if fields["players"] <= fields["ranks"] * fields["suits"] + fields["jokers"] <= 128:
            return Rules(**fields)


def random_hands(rng, players, top_rank):
    """Uneven hands of up to 128 cards, or None for a deal."""
    if rng.random() < 0.4:
        return None
    total = rng.choice([players, players + 3, 20, 52, 128])
    cuts = [0, *sorted(rng.sample(range(1, total), players - 1)), total]
    ranks = rng.sample(range(1, top_rank + 1), min(top_rank, rng.choice([1, 2, 3, 10, 63])))
    return [rng.choices(ranks, k=cuts[seat + 1] - cuts[seat]) for seat in range(players)]


def same(left, right):
    """Whether two nests of dicts, tuples and arrays are equal throughout."""
    if isinstance(left, dict):
        return left.keys() == right.keys() and all(same(left[key], right[key]) for key in left)
    if isinstance(left, list | tuple):
        return len(left) == len(right) and all(map(same, left, right))
    return bool(np.array_equal(left, right))


def named(env, observation):
    return dict(zip(env.unwrapped.observation_names, observation.tolist(), strict=True))


def run_python(*arguments, **environment):
    """Run Python in a new process, and return what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wait_until(condition, seconds=120):
    """The limit is only there to end a test that has failed."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    """On Linux. A process that has ended, but that nobody has waited for, is not running."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def run_examples(page, folder):
    """Run a page's Python examples in order, in that folder, and return their number."""
    examples = re.findall("^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)
    (script := folder / "examples.py").write_text("\n".join(examples), "utf-8")
    subprocess.run([sys.executable, script], cwd=folder, check=True)
    return len(examples)


class Recorder:
    """An agent that keeps every call, and picks its slot from the observation alone."""

    def __init__(self, observation_level="table", step_unit="war"):
        self.observation_level, self.step_unit = observation_level, step_unit
        self.calls = []

    def start(self, rules, num_games, rng):
        def act(observations, game_ids, first):
            self.calls.append((observations, game_ids, first))
            return slot_from(observations, rules)

        return act


def slot_from(observations, rules):
    """A choice that depends on one's share of the cards, at any level."""
    return np.rint(observations[..., 0] * rules.cards_dealt).astype(int) % rules.war_cards


def stop_after(share):
    """A `progress` that presses Ctrl-C once so much of the work is done."""

    def progress(done):
        if done >= share:
            raise KeyboardInterrupt

    return progress
