"""Every `rules` argument also takes a preset's name, or a `Rules` that went through JSON."""

import inspect

import gymnasium
import pytest
from gymnasium.envs.registration import EnvSpec

import documented
from helpers import same
from war_agents import honest_baselines
from war_env import Rules, View, observation_names

PAGAT = Rules.preset("pagat")


def test_a_presets_name_gives_what_its_rules_give():
    observation, _ = gymnasium.make("war_env/War-v0", rules=PAGAT).reset(seed=1)
    assert observation_names("pagat", "peek") == observation_names(PAGAT, "peek")
    assert View.decode(observation, "pagat") == View.decode(observation, PAGAT)
    assert honest_baselines("pagat") == honest_baselines(PAGAT) != honest_baselines()


def test_every_public_function_that_takes_rules_takes_their_name():
    functions = filter(inspect.isfunction, documented.public_names().values())
    kinds = {f.__name__: inspect.signature(f).parameters.get("rules") for f in functions}
    assert [name for name, kind in kinds.items() if kind and "str" not in str(kind)] == []


@pytest.mark.parametrize("more", [{}, {"ranks": 5}])
def test_an_env_is_made_again_from_its_specs_json(more):
    env = gymnasium.make("war_env/War-v0", rules=Rules(players=3), **more)
    again = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    assert again.unwrapped.rules == Rules(players=3, **more)
    assert same(again.reset(seed=1), env.reset(seed=1))


def test_a_misspelt_field_is_named():
    with pytest.raises(TypeError, match=r"'player' \(did you mean 'players'"):
        gymnasium.make("war_env/War-v0", rules={"player": 3})
