"""What other libraries assume about an environment."""

import copy
import pickle
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

from helpers import Recorder, same
from war_env import BatchEnv, Rules, war_v0

ID = "war_env/War-v0"
MAKERS = {
    "parallel": war_v0.parallel_env,
    "aec": war_v0.raw_env,
    "gymnasium": lambda **keywords: gymnasium.make(ID, **keywords).unwrapped,
    "vector": lambda **keywords: gymnasium.make_vec(ID, 3, **keywords),
    "batch": lambda **keywords: BatchEnv(3, **keywords),
}


def by_pickle(env):
    return pickle.loads(pickle.dumps(env))


def step(env):
    env.step(0 if hasattr(env, "last") else dict.fromkeys(env.agents, 0))


def next_deals(env, **keywords):
    env.reset(**keywords)
    first = env.state().tobytes()
    env.reset()
    return first, env.state().tobytes()


@pytest.mark.parametrize("make", [war_v0.parallel_env, war_v0.env])
class TestClones:
    def test_an_env_pickled_before_stepping_draws_a_new_seed_at_reset(self, make):
        env = make()
        env.reset(seed=0)
        assert len({next_deals(by_pickle(env)) for _ in range(8)}) == 8
        assert next_deals(by_pickle(env), seed=0) == next_deals(env, seed=0)
        step(env)
        env.reset(seed=0)
        assert len({next_deals(by_pickle(env)) for _ in range(8)}) == 8

    def test_every_other_copy_keeps_the_same_deals(self, make):
        env = make()
        env.reset(seed=0)
        deep, stepped_after = copy.deepcopy(env), by_pickle(env)
        step(stepped_after)
        step(env)
        copies = (deep, stepped_after, by_pickle(env), env)
        assert len(set(map(next_deals, copies))) == 1


@pytest.mark.parametrize("name", ["parallel", "aec", "gymnasium", "vector"])
def test_an_assigned_generator_decides_the_next_deals(name):
    def deal(first_seed, generator_seed):
        env = MAKERS[name](render_mode="ansi", observation_level="peek")
        if first_seed:
            env.reset(seed=first_seed)
        env.np_random = np.random.default_rng(generator_seed)
        return repr((env.reset(), env.render()))

    assert deal(1, 7) == deal(2, 7) == deal(None, 7) != deal(1, 8)


def test_a_seed_repeats_a_pettingzoo_envs_generator():
    env, drawn = war_v0.parallel_env(), []
    for seed in (1, 1, 2):
        env.reset(seed)
        drawn.append(env.np_random.random())
    assert drawn[0] == drawn[1] != drawn[2]


@pytest.mark.parametrize("name", MAKERS)
def test_an_assigned_setting_takes_effect_or_raises(name):
    env = MAKERS[name]()
    env.reset(seed=1)
    with pytest.raises(AttributeError, match="rules"):
        env.rules = Rules(war_cards=8)
    with pytest.raises(AttributeError, match="peek_rate cannot change"):
        env.peek_rate = 0
    assert (env.peek_rate, env.war_flip) == (1, "mixed")
    env.render_mode = "ansi"
    assert "player_1" in str(env.render())


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("opponent", [None, Recorder("memory", "flip")])
def test_max_episode_steps_truncates_as_in_gymnasiums_own_loop(mode, opponent):
    keywords = {"max_episode_steps": 3, "ranks": 5, "opponent": opponent}
    native = gymnasium.make_vec(ID, 4, autoreset_mode=mode, **keywords)
    looped = gymnasium.make_vec(ID, 4, "sync", {"autoreset_mode": mode}, **keywords)
    assert same(native.reset(seed=1)[0], looped.reset(seed=1)[0])
    endings = np.zeros(2)
    for actions in np.random.default_rng(1).integers(4, size=(60, 4)):
        ours, theirs = native.step(actions)[:4], looped.step(actions)[:4]
        assert same(ours, theirs)
        endings += ours[2].sum(), ours[3].sum()
        if mode == AutoresetMode.DISABLED and (over := ours[2] | ours[3]).any():
            assert same(*(env.reset(options={"reset_mask": over})[0] for env in (native, looped)))
    assert endings.min() > 10


def test_call_and_get_attr_answer_as_in_gymnasiums_own_loop():
    native, looped = (
        gymnasium.make_vec(ID, 3, mode, render_mode="ansi", ranks=3) for mode in (None, "sync")
    )
    for env in (native, looped):
        env.reset(seed=1)
        assert env.call("set_opponent", None) == (None,) * 3
        with pytest.raises(AttributeError):
            env.get_attr("nothing")
    for name in ("rules", "observation_space", "action_space", "observation_names", "render"):
        assert native.get_attr(name) == looped.get_attr(name)
    assert same(native.call("action_masks"), looped.call("action_masks"))


@pytest.mark.parametrize("name", MAKERS)
def test_a_second_thread_gets_an_error_and_changes_no_game(name):
    """The first thread is held in its call by an action that is slow to read."""
    inside, go_on = threading.Event(), threading.Event()
    shape = {"vector": (3,), "batch": (3, 2)}.get(name, ())

    class Slow:
        def __index__(self):
            inside.set()
            go_on.wait()
            return 1

        def __array__(self, *_, **__):
            return np.full(shape, self.__index__())

    def play(env, action):
        env.step(dict.fromkeys(env.agents, action) if name == "parallel" else action)

    env, twin = (MAKERS[name](render_mode="ansi") for _ in range(2))
    for either in (env, twin):
        either.reset(seed=1)
    first = threading.Thread(target=play, args=(env, Slow()))
    first.start()
    try:
        inside.wait()
        for call in (env.reset, lambda: play(env, np.zeros(shape, int))):
            with pytest.raises(RuntimeError, match="give each thread its own env"):
                call()
    finally:
        go_on.set()
        first.join()
    play(twin, Slow())
    assert env.render() == twin.render()
