import copy
import itertools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from helpers import Recorder, run_python, same, slot_from
from war_agents import make_agent
from war_env import AgentError, BatchEnv, war_v0

ID = "war_env/War-v0"
# A small deck has draws, short wars and games without a war; the limit makes unfinished games.
SMALL = {"ranks": 4, "suits": 2, "war_cards": 2, "max_battles": 12, "reward_type": "cards"}
UNITS = ("war", "flip")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"players": 4, "step_unit": "flip"},
        {"observation_level": "memory", "opponent": make_agent("random")},
    ],
)
def test_gymnasiums_own_check_passes_without_warnings(keywords):
    check_env(gymnasium.make(ID, **keywords).unwrapped)


def test_the_id_works_without_an_import():
    code = "import gymnasium; print(gymnasium.make('war_env:war_env/War-v0').action_space)"
    assert run_python("-c", code) == "Discrete(4)\n"


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize(("learner_unit", "opponent_unit"), list(itertools.product(UNITS, UNITS)))
def test_the_single_env_plays_the_pettingzoo_game_and_so_does_its_opponent(
    learner_unit, opponent_unit, players
):
    keywords = {**SMALL, "players": players, "rules": "ordered"}
    opponent = Recorder("memory", opponent_unit)
    single = gymnasium.make(ID, opponent=opponent, step_unit=learner_unit, **keywords)
    mine = war_v0.parallel_env(step_unit=learner_unit, **keywords)
    theirs = war_v0.parallel_env(step_unit=opponent_unit, observation_level="memory", **keywords)
    seats, warless = set(), 0
    for game in range(60):
        seed = 7 if game == 0 else None
        opponent.calls.clear()
        observation, info = single.reset(seed=seed)
        name = f"player_{info['seat']}"
        seats.add(name)
        seen, infos = mine.reset(seed)
        assert same((observation, info), (seen[name], infos[name]))
        while mine.agents:
            actions = {agent: slot_from(row, mine.rules) for agent, row in seen.items()}
            seen, *rest = mine.step(actions)
            observation, reward, *others = single.step(actions[name])
            assert same((observation, *others), (seen[name], *(part[name] for part in rest[1:])))
            assert reward == pytest.approx(rest[0][name])

        seen, wanted = theirs.reset(seed)[0], []
        while theirs.agents:
            wanted.append(seen[f"player_{(info['seat'] + 1) % players}"])
            seen, *_, infos = theirs.step(
                {a: slot_from(row, mine.rules) for a, row in seen.items()}
            )
        if infos[name]["wars"] == 0:
            warless += 1
            continue
        calls = opponent.calls[:: players - 1]
        assert same([call[0][0] for call in calls], wanted)
        assert [call[2][0] for call in calls] == [True] + [False] * (len(wanted) - 1)
    assert len(seats) == players
    assert 0 < warless < 60


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("opponent", [None, Recorder("peek"), Recorder("memory", "flip")])
def test_the_vector_env_plays_the_games_of_single_envs(opponent, mode):
    keywords = {**SMALL, "players": 3, "opponent": opponent}
    native = gymnasium.make_vec(ID, 6, autoreset_mode=mode, **keywords)
    looped = gymnasium.make_vec(ID, 6, "sync", {"autoreset_mode": mode}, **keywords)
    assert type(native).__name__ == "WarVectorEnv"
    assert native.autoreset_mode == native.metadata["autoreset_mode"] == mode

    def valid(info):
        """Gymnasium leaves zeros where a key is not valid."""
        keys = [key for key in info if not key.startswith("_")]
        return {
            k: valid(info[k]) if k == "final_info" else list(info[k][info[f"_{k}"]]) for k in keys
        }

    def assert_same(ours, theirs):
        assert same((*ours[:-1], valid(ours[-1])), (*theirs[:-1], valid(theirs[-1])))

    assert_same(native.reset(seed=3), looped.reset(seed=3))
    endings = np.zeros(2)
    for actions in np.random.default_rng(1).integers(2, size=(120, 6)):
        step = native.step(actions)
        assert_same(step, looped.step(actions))
        endings += step[2].sum(), step[3].sum()
        if mode == AutoresetMode.DISABLED and (over := step[2] | step[3]).any():
            assert_same(*(env.reset(options={"reset_mask": over}) for env in (native, looped)))
    assert endings.min() > 10


def test_the_batch_plays_the_pettingzoo_games_final_observations_included():
    keywords = {**SMALL, "players": 3, "observation_level": "memory"}
    batch, env = BatchEnv(5, **keywords), war_v0.parallel_env(**keywords)
    observations, info = batch.reset(seed=2)
    seen, infos = env.reset(seed=2)
    games = 0
    for actions in np.random.default_rng(1).integers(2, size=(100, 5, 3)):
        assert same(list(observations[0]), list(seen.values()))
        for key in ("action_mask", "in_war", "seat"):
            assert same(list(info[key][0]), [of_seat[key] for of_seat in infos.values()])
        observations, rewards, terminated, truncated, info = batch.step(actions)
        seen, paid, *ends, infos = env.step(dict(zip(env.agents, actions[0], strict=True)))
        assert same(list(info["final_obs"][0]), list(seen.values()))
        assert rewards[0].tolist() == list(paid.values())
        assert [terminated[0], truncated[0]] == [end["player_0"] for end in ends]
        assert all(info[key][0] == infos["player_0"][key] for key in ("battles", "wars", "winner"))
        if not env.agents:
            (seen, infos), games = env.reset(), games + 1
    assert games > 20


def test_batches_with_neighbouring_seeds_share_no_deals():
    deals = set()
    for seed in (1, 2):
        batch = BatchEnv(50, step_unit="flip")
        batch.reset(seed)
        deals |= {str(batch._episodes.snapshot(row).piles) for row in range(50)}
    assert len(deals) == 100


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_new_opponent_takes_over_at_each_games_next_deal(mode):
    old, new = Recorder(), Recorder("memory", "flip")
    env = gymnasium.make_vec(ID, 8, opponent=old, autoreset_mode=mode)
    env.reset(seed=1)
    env.set_opponent(new)
    ended = np.zeros(8, bool)
    while not ended.all():
        old.calls.clear()
        playing = np.flatnonzero(~ended)
        _, _, terminated, truncated, _ = env.step(np.zeros(8, int))
        ended |= terminated | truncated
        assert old.calls[0][1].tolist() == playing.tolist()
        assert all(ended[ids].all() for _, ids, _ in new.calls)
    old.calls.clear()
    env.step(np.zeros(8, int))
    assert not old.calls
    assert {game for _, ids, first in new.calls for game in ids[first]} == set(range(8))


def test_the_single_env_keeps_its_opponent_to_the_end_of_the_game():
    env = gymnasium.make(ID, seat=1).unwrapped
    env.reset(seed=1)
    env.set_opponent(opponent := Recorder())
    while not env.step(0)[2]:
        assert env.action_masks().any()
    assert not opponent.calls
    assert env.reset()[1]["seat"] == 1
    env.step(0)
    assert len(opponent.calls) == 1


@pytest.mark.parametrize("step_unit", UNITS)
def test_an_opponent_that_fails_changes_no_game(step_unit):
    class Flaky(Recorder):
        calls_left = None

        def start(self, rules, num_games, rng):
            def act(observations, game_ids, first):
                if self.calls_left is not None and (left := self.calls_left.pop()) is None:
                    raise OSError(left)
                return slot_from(observations, rules)

            return act

    flaky = Flaky(step_unit=step_unit)
    env, twin = (
        gymnasium.make_vec(ID, 4, opponent=agent) for agent in (flaky, Flaky(step_unit=step_unit))
    )
    env.reset(seed=1)
    twin.reset(seed=1)
    flaky.calls_left = [None, 1, 1] if step_unit == "flip" else [None]
    with pytest.raises(AgentError, match="Flaky raised OSError"):
        env.step([0] * 4)
    flaky.calls_left = None
    assert same(env.step([1] * 4), twin.step([1] * 4))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_on_identically_with_its_opponent(clone):
    for name in ("random", "lucky"):
        env = gymnasium.make_vec(ID, 4, opponent=make_agent(name))
        env.reset()
        env.step([0] * 4)
        twin = clone(env)
        assert all(same(env.step([1] * 4), twin.step([1] * 4)) for _ in range(60))


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0, 4], r"actions\[1\] must be a slot.* not 4"),
        (np.array([2**63, 0], np.uint64), r"actions\[0\] .* not 9223372036854775808"),
        ([0, -1], r"actions\[1\] .* not -1"),
        ([0.0, 1.0], "whole numbers, not float64"),
        ([0], r"shape \(2,\), not shape \(1,\)"),
        ([0, [1]], r"an array of shape \(2,\)"),
    ],
)
def test_bad_actions_are_refused_and_change_nothing(actions, message):
    env, twin = (gymnasium.make_vec(ID, 2) for _ in range(2))
    env.reset(seed=1)
    twin.reset(seed=1)
    with pytest.raises((TypeError, ValueError), match=message):
        env.step(actions)
    assert same(env.step([1, 1]), twin.step([1, 1]))


def test_misuse_raises_a_clear_error():
    with pytest.raises(TypeError, match=r"not a name: use war_agents.make_agent\('peek'\)"):
        gymnasium.make(ID, opponent="peek")
    with pytest.raises(ValueError, match="seat must be a whole number from 0 to 1"):
        gymnasium.make(ID, seat=2)
    for env in (BatchEnv(1), gymnasium.make_vec(ID, 1), gymnasium.make(ID).unwrapped):
        with pytest.raises(RuntimeError, match=r"call reset\(\) before step"):
            env.step([0])
    env = gymnasium.make_vec(ID, 1, autoreset_mode="Disabled")
    env.reset(options={"hands": [[3], [2]]})
    env.step([0])
    with pytest.raises(RuntimeError, match="reset_mask"):
        env.step([0])
