"""A batch that is stepped by several threads."""

import io
import itertools
import os
import pickle
import sys
import threading
import time

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from helpers import run_python, same
from war_agents import make_agent
from war_env import BatchEnv, episodes
from war_env.support.machine import worker_count
from war_env.support.threads import share_out

# Two full chunks and a partial chunk, of games so short that many end in each step.
GAMES = 2 * episodes._CHUNK_SIZE + 77
SHORT = {"ranks": 5, "max_battles": 20}


def vector(mode=AutoresetMode.NEXT_STEP, **keywords):
    return gymnasium.make_vec("war_env/War-v0", GAMES, autoreset_mode=mode, **SHORT, **keywords)


MAKERS = {
    "batch": lambda workers: BatchEnv(GAMES, workers=workers, **SHORT),
    "next step": lambda workers: vector(workers=workers),
    "same step": lambda workers: vector(AutoresetMode.SAME_STEP, workers=workers),
    "opponent": lambda workers: vector(opponent=make_agent("counter"), workers=workers),
}


def play(env):
    shape = (GAMES, 2) if isinstance(env, BatchEnv) else (GAMES,)
    played = [env.reset(seed=1)]
    for actions in np.random.default_rng(1).integers(4, size=(6, *shape)):
        *arrays, info = env.step(actions)
        last = [seen for seen in info.pop("final_obs", ()) if seen is not None]
        played.append((*arrays, info, np.array(last)))
    assert sum(step[2].sum() + step[3].sum() for step in played[1:]) > GAMES / 2
    return played


@pytest.mark.parametrize("name", MAKERS)
def test_any_number_of_workers_plays_the_same_games(name):
    alone = play(MAKERS[name](1))
    for workers in (2, 5, None):
        assert same(play(MAKERS[name](workers)), alone)


@pytest.mark.parametrize("name", ["batch", "next step"])
def test_two_workers_step_at_the_same_time_in_a_copy_too(name, monkeypatch):
    env = MAKERS[name](2)
    env.reset(seed=1)
    both, calls = threading.Barrier(2, timeout=60), itertools.count()

    def meet_first(*arguments):
        if next(calls) < 2:
            both.wait()
        return episodes.advance(*arguments)

    monkeypatch.setattr(episodes.advance, "without_waiting", meet_first)
    shape = (GAMES, 2) if name == "batch" else GAMES
    pickle.loads(pickle.dumps(env)).step(np.zeros(shape, int))
    assert next(calls) >= 3


@pytest.mark.parametrize("workers", [0, -1, 1.5, "2"])
@pytest.mark.parametrize("name", ["batch", "next step"])
def test_a_bad_number_of_workers_is_refused_by_name(name, workers):
    with pytest.raises((TypeError, ValueError), match="workers"):
        MAKERS[name](workers)


@pytest.mark.parametrize("fails_here", [True, False])
def test_no_job_outlives_a_failure_or_ctrl_c(fails_here):
    both, running, here = threading.Barrier(2, timeout=60), set(), threading.get_ident()

    def work(job, heartbeat):
        both.wait()
        if (threading.get_ident() == here) == fails_here:
            raise KeyboardInterrupt
        running.add(job)
        try:
            while fails_here:
                time.sleep(0.05)
                heartbeat()
        finally:
            running.remove(job)

    with pytest.raises(KeyboardInterrupt):
        share_out(work, range(2), 2)
    assert not running


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it needs Linux's cores"
)
def test_a_helper_may_use_every_core_but_the_callers():
    both, allowed, cores = threading.Barrier(2, timeout=60), os.sched_getaffinity(0), []

    def work(job, heartbeat):
        both.wait()
        cores.append(os.sched_getaffinity(0))

    share_out(work, range(2), 2)
    helpers, callers = sorted(cores, key=len)
    assert callers == allowed
    assert len(allowed - helpers) == 1


def test_the_default_number_of_workers_keeps_to_a_containers_quota(monkeypatch):
    quota, exists, open_file = "/sys/fs/cgroup/cpu.max", os.path.exists, open

    def open_or_one_core(path, *arguments):
        return io.StringIO("100000 100000") if path == quota else open_file(path, *arguments)

    if worker_count(None) == 1:
        pytest.skip("there is only one core")
    monkeypatch.setattr("os.path.exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr("loky.backend.context.open", open_or_one_core, raising=False)
    assert worker_count(None) == 1


FORK = """
import os, signal, war_env
batch = war_env.BatchEnv(5000, workers=2)
before = batch.reset(seed=1)[0]
if os.fork() == 0:
    signal.alarm(60)
    print((batch.reset(seed=1)[0] == before).all())
else:
    os.wait()
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_forked_process_gets_workers_of_its_own():
    assert run_python("-c", FORK) == "True\n"


AFTER_MAIN = """
import threading, war_env
batch = war_env.BatchEnv(5000, workers=2)
batch.reset()
def train():
    threading.main_thread().join()
    print(len(batch.reset()[0]))
threading.Thread(target=train).start()
"""


def test_workers_go_on_after_the_main_thread_has_ended():
    assert run_python("-c", AFTER_MAIN) == "5000\n"
