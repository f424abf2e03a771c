"""One seed gives one result, for code that draws or keeps notes, with any number of workers."""

import random
from pathlib import Path

import numpy as np
import pytest

from download import notebook, plays
from helpers import posix_only, stop_after
from war_agents import make_agent
from war_experiments import duel, tournament

pytestmark = pytest.mark.usefixtures("in_an_empty_folder", "small_chunks")
SETTINGS = {"rules": "ordered", "games": 640, "seed": 1}

# What it does as it loads, and the slot that it then plays.
PROGRAMS = {
    "random in play": ("", "random.randrange(4)"),
    "numpy in play": ("", "np.random.randint(4)"),
    "at load": (
        "T = [random.randrange(4) + np.random.randint(4) for _ in range(15)]",
        "T[RANK] % 4",
    ),
    "its own generator": ("rng = np.random.default_rng()", "rng.integers(4)"),
    "a seeded one": ("rng = random.Random(42)", "rng.randrange(4)"),
    "a new one each time": ("", "random.Random().randrange(4)"),
    "seeded by the system": ("random.seed()\nT = random.choices(range(4), k=15)", "T[RANK]"),
    "a counter": ("import itertools\nturns = itertools.count()", "next(turns) % 4"),
    "a generator function": ("turns = (n % 4 for n in range(10**9))", "next(turns)"),
    "a cache": (
        "import functools\n@functools.cache\ndef pick(rank): return random.randrange(4)",
        "pick(RANK)",
    ),
    "notes in a helper": ("import notes", "notes.SEEN.append(0) or len(notes.SEEN) % 4"),
    "a set of strings": ("T = list(set('0123')) * 4", "int(T[RANK])"),
}


def program(name):
    Path("notes.py").write_text("SEEN = []")
    start, slot = PROGRAMS[name]
    return f"import random\nimport numpy as np\n{start}\n", plays(
        slot.replace("RANK", "view.tied_rank")
    )


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_file_gets_one_score_with_any_workers_after_a_resume_and_in_a_duel(name):
    Path("a.py").write_text("".join(program(name)))
    (row,) = tournament(["a.py"], "random", **SETTINGS, workers=1).rows()
    with pytest.raises(KeyboardInterrupt):
        tournament(["a.py"], "random", **SETTINGS, checkpoint="c", progress=stop_after(0.3))
    assert tournament(["a.py"], "random", **SETTINGS, checkpoint="c", workers=2).rows() == [row]
    assert duel("a.py", **SETTINGS | {"seed": row["duel_seed"]}).score == row["score"]


@pytest.mark.parametrize("name", ["its own generator", "at load"])
def test_a_notebook_gets_the_score_of_the_same_file(name):
    Path("a.py").write_text("".join(program(name)))
    Path("a.ipynb").write_text(notebook(*program(name)))
    assert duel("a.ipynb", **SETTINGS).score == duel("a.py", **SETTINGS).score


@pytest.mark.parametrize("name", ["a set of strings", "its own generator"])
def test_two_commands_give_one_score(war, name):
    Path("a.py").write_text("".join(program(name)))
    command = "duel", "a.py", "--rules", "ordered", "--games", 2000, "--seed", 1, "--json"
    assert war(*command).stdout == war(*command).stdout


def test_other_seeds_and_other_seats_draw_other_numbers():
    Path("a.py").write_text("import random\nopen(f'{random.random()}.drawn', 'w')\n" + plays(0))
    for seed in (1, 2, 1):
        duel("a.py", "a.py", games=2, seed=seed)
    assert len(list(Path().glob("*.drawn"))) == 4


def test_each_chunk_draws_other_numbers():
    Path("a.py").write_text(
        "import os, random, numpy as np\nclass strategy:\n"
        "    observation_level, step_unit = 'table', 'war'\n"
        "    def start(self, rules, num_games, rng):\n"
        "        if num_games == 128: os.makedirs(f'{random.random()}.drawn', exist_ok=True)\n"
        "        return lambda seen, ids, first: np.zeros(len(ids), int)"
    )
    duel("a.py", **SETTINGS)
    assert len(list(Path().glob("*.drawn"))) == 5


@pytest.mark.parametrize(
    ("name", "loads"), [("random in play", 1), ("at load", 1), ("a counter", 5)]
)
def test_a_program_is_loaded_again_only_if_playing_has_changed_it(name, loads):
    start, strategy = program(name)
    Path("a.py").write_text(f"{start}open('loads', 'a').write('.')\n{strategy}")
    duel("a.py", **SETTINGS)
    assert len(Path("loads").read_text()) == loads


@pytest.mark.parametrize(
    ("start", "in_play"),
    [
        ("log = open('log', 'w')", "log.write('.')"),
        ("open('log', 'w')", "open('log', 'a').write('.')"),
        ("import atexit\natexit.register(lambda: open('log', 'w').write('.' * len(wars)))", "1"),
    ],
)
def test_a_duel_leaves_a_programs_own_records_whole(start, in_play):
    wars = []
    duel(lambda view: wars.append(view) or 0, **SETTINGS)
    Path("a.py").write_text(f"wars = []\n{start}\n" + plays(f"wars.append(0) or {in_play} - 1"))
    duel("a.py", **SETTINGS)
    assert len(Path("log").read_text()) == len(wars)


def test_a_program_may_seed_numbas_generator():
    seeds = "import numba, random\nnumba.njit(lambda: random.seed(1))()\n"
    Path("a.py").write_text(seeds + plays(0))
    assert duel("a.py", **SETTINGS).score == duel("slot0", **SETTINGS).score


def test_notes_in_a_hand_ins_folder_do_not_outlast_a_chunk():
    Path("class").mkdir()
    Path("class/a.py").write_text(plays("open('n', 'a').write('.') * len(open('n').read()) % 3"))
    one, two = (tournament(["class"], "random", **SETTINGS, workers=n) for n in (1, 2))
    assert one == two


@posix_only
def test_the_workers_that_a_program_forks_do_not_all_draw_alike():
    Path("a.py").write_text(
        "import os, numpy as np\nfor _ in range(2):\n    if os.fork() == 0:\n"
        "        open(f'{np.random.default_rng().random()}.drawn', 'w'); os._exit(0)\n"
        "    os.wait()\n" + plays(0)
    )
    duel("a.py", games=2, seed=1)
    assert len(list(Path().glob("*.drawn"))) == 2


def test_make_agent_and_watch_take_a_seed(war):
    Path("a.py").write_text("".join(program("at load")))
    scores = [duel(make_agent("a.py", seed=seed), **SETTINGS).score for seed in (1, 1, 2)]
    assert scores[0] == scores[1] != scores[2]
    Path("a.py").write_text("".join(program("random in play")))
    command = "watch", "a.py", "--seed", 1, "--json"
    assert war(*command).stdout == war(*command).stdout


def draws(view):
    return (random.randrange(4) + np.random.randint(4)) % 4  # noqa: NPY002


@pytest.mark.parametrize("more", [{}, {"until_decided": True, "margin": 0.2}, {"checkpoint": "c"}])
def test_a_callers_function_gets_one_score_and_their_generators_are_not_disturbed(more):
    def next_draws():
        return random.gauss(), np.random.normal()  # noqa: NPY002

    scores, drawn = set(), set()
    for workers in (1, 3, None):
        random.seed(5)
        np.random.seed(5)  # noqa: NPY002
        next_draws()  # Each generator now holds a second normal number.
        if workers:
            scores.add(duel(draws, **SETTINGS, **more, workers=workers).score)
        drawn.add(next_draws())
    assert (len(scores), len(drawn)) == (1, 1)
