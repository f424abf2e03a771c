"""The cache of compiled code, and the fallback for when Numba's internals fail."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import gymnasium
import numba
import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import released
import war_agents
import war_env
import war_experiments
from helpers import ROOT, Recorder, posix_only, run_python
from war_env import BatchEnv, Rules, play_game, simulate, war_v0
from war_env.engine.compiler import cache
from war_env.engine.compiler.building import TESTED_NUMBAS
from war_env.kernels.for_envs import advance, observe_role
from war_env.kernels.for_matches import step_match
from war_env.kernels.for_simulation import play_games
from war_env.kernels.for_symmetry import check_wars
from war_env.match import play_deals

KERNELS = play_games, advance, observe_role, step_match, check_wars
on_a_tested_numba = pytest.mark.skipif(
    numba.__version__ not in TESTED_NUMBAS, reason="this Numba does not take the quick way"
)

PLAY = """
from war_env import play_game
from war_env.engine.compiler.interpreter import stop_interpreting
from war_env.kernels.for_simulation import play_games
stop_interpreting()
print(play_game(hands=[[3], [2]]).battles, sum(play_games.dispatcher.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    source = Path(war_env.__file__).parent
    shutil.copytree(source, tmp_path / "war_env", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return tmp_path / "war_env"


@pytest.mark.slow
def test_processes_share_a_cold_cache_and_a_changed_callee_is_never_stale(package):
    starts = [
        subprocess.Popen([sys.executable, "-c", PLAY], stdout=subprocess.PIPE) for _ in range(3)
    ]
    assert [start.communicate()[0].split()[0] for start in starts] == [b"1"] * 3
    assert run_python("-c", PLAY) == "1 1\n"
    battle = package / "engine" / "battle.py"
    battle.write_text(battle.read_text().replace("game.battles += 1", "game.battles += 7"))
    assert run_python("-c", PLAY) == "7 0\n"


@pytest.mark.slow
def test_an_install_with_nowhere_to_cache_still_works(package):
    # A file in the place of each folder stops root too, which permissions would not.
    blocked = package / "kernels" / "__pycache__"
    blocked.touch()
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), os.fspath(blocked))
    assert run_python("-c", PLAY, **homes) == "1 0\n"
    assert not list(package.parent.rglob("*.nbi"))


NOTICE = (
    "war-env: compiling the code for a test; this takes some seconds, and is normally done once\n"
)
SMALL_KERNEL = """
import sys, numba
{numba}
from war_env.engine.compiler import inlined, kernel

@inlined
def double(number):
    return 2 * number

@kernel("a test")
def small(number):
    return double(number)

{sabotage}
print(small(21), sum(small.dispatcher.stats.cache_hits.values()))
"""


@pytest.fixture
def small_kernel(tmp_path):
    """Run a kernel that compiles quickly. It prints 42, and whether it was cached."""

    def run(sabotage="", numba="", **environment):
        script = tmp_path / "small.py"
        script.write_text(SMALL_KERNEL.format(sabotage=sabotage, numba=numba))
        os.utime(script, (0, 0))  # Numba checks the modification time.
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)} | environment
        done = subprocess.run(
            [sys.executable, script], env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip(), done.stderr

    return run


@pytest.mark.slow
@pytest.mark.parametrize("plain", ["0", "1"])
def test_a_damaged_cache_costs_one_compile(small_kernel, tmp_path, plain):
    def flip_a_bit(content):
        at = content.index(b"\x7fELF" if sys.platform == "linux" else b"small") + 200
        return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]

    assert small_kernel(WAR_PLAIN_NUMBA=plain)[0] == "42 0"
    for suffix, damage in (("nbi", lambda b: b[:20]), ("nbc", lambda b: b""), ("nbc", flip_a_bit)):
        (file,) = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(damage(file.read_bytes()))
        assert small_kernel(WAR_PLAIN_NUMBA=plain)[0] == "42 0"
    assert small_kernel(WAR_PLAIN_NUMBA=plain)[0] == "42 1"


@pytest.mark.slow
def test_a_compile_is_announced_and_a_cache_load_is_silent(small_kernel):
    assert small_kernel() == ("42 0", NOTICE)
    assert small_kernel() == ("42 1", "")
    assert small_kernel(NUMBA_CPU_NAME="generic") == ("42 0", NOTICE)
    assert small_kernel() == ("42 1", "")


@pytest.mark.slow
@posix_only
def test_a_kernel_runs_when_the_cache_cannot_be_written(small_kernel):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    assert [small_kernel(no_room) for _ in range(2)] == [("42 0", NOTICE)] * 2


@pytest.mark.slow
@on_a_tested_numba
@pytest.mark.parametrize(
    "sabotage",
    [
        "from war_env.engine.compiler import linking; linking.compile_extra = None",
        "from war_env.engine.compiler import linking; linking.rtsys = None",
        "sys.modules['war_env.engine.compiler.linking'] = None",
    ],
    ids=["linking fails", "loading fails", "the import fails"],
)
def test_failing_internals_lead_to_plain_numba_and_one_line(small_kernel, sabotage):
    printed, said = small_kernel(sabotage)
    assert printed == "42 0"
    (line,) = said.replace(NOTICE, "").splitlines()
    assert line.startswith("war-env: using plain Numba")


def test_an_untested_numba_takes_the_public_way_where_the_quick_way_would_crash(small_kernel):
    renamed = (
        "from war_env.engine.compiler import linking\n"
        "del linking._KernelLibrary._optimize_final_module"
    )
    assert small_kernel(renamed, numba="numba.__version__ += '.post1'") == ("42 0", NOTICE)


@on_a_tested_numba
def test_every_kernel_takes_the_quick_way_on_a_tested_numba():
    names = [kernel.dispatcher.py_func.__qualname__ for kernel in KERNELS]
    assert all("_quick_" in name for name in names), names


def test_a_numba_that_lacks_what_both_ways_need_is_named():
    code = "import numba.extending; del numba.extending.lower_builtin; from war_env import war_v0"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert f"ImportError: war-env cannot use Numba {numba.__version__}" in done.stderr


@pytest.mark.parametrize(
    ("system", "machine", "newest"),
    [
        ("darwin", "x86_64", "0.62.1"),
        ("darwin", "arm64", TESTED_NUMBAS[-1]),
        ("win32", "AMD64", TESTED_NUMBAS[-1]),
    ],
)
def test_each_machine_gets_the_newest_tested_numba_that_has_a_wheel_for_it(system, machine, newest):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    there, allowed = {"sys_platform": system, "platform_machine": machine}, SpecifierSet()
    for requirement in map(Requirement, project["dependencies"]):
        if requirement.name == "numba" and (
            not requirement.marker or requirement.marker.evaluate(there)
        ):
            allowed &= requirement.specifier
    next_release = f"0.{int(TESTED_NUMBAS[-1].split('.')[1]) + 1}.0"
    assert list(allowed.filter([*TESTED_NUMBAS, next_release]))[-1] == newest


SEEDED_GAMES = """
import random, released
from helpers import Recorder, random_rules
from war_env import BatchEnv, simulate
from war_env.match import play_deals
from war_env.engine.compiler.interpreter import stop_interpreting
from war_experiments import prove

stop_interpreting()
rng = random.Random(1)
for seed in range(60):
    rules = random_rules(rng)
    games = simulate(rules, 300, seed)
    points, _ = play_deals(Recorder("memory"), Recorder("peek"), rules, seed, range(50), 0.5)
    print(games.winner.sum(), games.battles.sum(), games.wars.sum(), points.tolist())
for make in released.ENVS.values():
    (env := make()).reset(seed=1)
    print(released.play_on(env, 200))
print(prove("ordered", seed=1, margin=0.4), prove("choose", seed=1, margin=0.4))
"""


@pytest.mark.slow
def test_plain_numba_plays_the_same_games(monkeypatch):
    monkeypatch.chdir(Path(released.__file__).parent)
    assert run_python("-c", SEEDED_GAMES, WAR_PLAIN_NUMBA="1") == run_python("-c", SEEDED_GAMES)


COMPILE_ALL = """
import gc
from war_env.engine.compiler import Kernel
from war_env.precompile import compile_all
compile_all()
print(*(len(found.dispatcher.signatures) for found in gc.get_objects() if type(found) is Kernel))
"""


def test_the_engine_has_no_kernel_that_is_not_compiled_ahead():
    sources = "".join(path.read_text("utf-8") for path in cache.sources())
    kernels = len(re.findall(r"^@kernel\(", sources, re.M))
    assert run_python("-c", COMPILE_ALL).split() == ["1"] * kernels


def test_the_fingerprint_covers_all_compiled_code_and_what_it_imports():
    roots = (Path(package.__file__).parent for package in (war_env, war_agents, war_experiments))
    texts = {path: path.read_text("utf-8") for root in roots for path in root.rglob("*.py")}
    compiled = [
        path for path in texts if re.search("^@(compiled|inlined|kernel)", texts[path], re.M)
    ]
    assert len(compiled) > 10
    covered, top = set(cache.sources()), Path(war_env.__file__).parent
    for path in compiled:
        assert path in covered
        for name in re.findall(r"^from war_env\.([\w.]+) import", texts[path], re.M):
            module = top.joinpath(*name.split("."))
            assert {module.with_suffix(".py"), module / "__init__.py"} & covered, name


def test_each_kernel_has_one_signature():
    """A second signature would recompile, and Numba's cache can confuse two across processes."""
    play_game(hands=[[2], [3]])
    simulate(games=3)
    war_v0.parallel_env(players=3).reset()
    batch = BatchEnv(2)
    batch.reset()
    batch.step(np.broadcast_to(np.int8(1), (2, 2)))
    batch.step(np.zeros((2, 2), int, order="F"))
    env = gymnasium.make_vec("war_env/War-v0", 3, opponent=Recorder())
    env.reset()
    env.step(np.zeros(6, np.int32)[::2])
    play_deals(Recorder(), Recorder(), Rules(), 1, range(1))
    assert [
        len(k.dispatcher.signatures) for k in (play_games, advance, observe_role, step_match)
    ] == [1] * 4


def test_the_import_loads_no_plotting_terminal_or_learning_library():
    code = "import sys; from war_env import *; print(*sys.modules)"
    loaded = {name.split(".")[0] for name in run_python("-c", code).split()}
    assert "numba" in loaded
    assert not loaded & {
        "matplotlib",
        "PIL",
        "rich",
        "typer",
        "torch",
        "war_agents",
        "war_experiments",
    }
