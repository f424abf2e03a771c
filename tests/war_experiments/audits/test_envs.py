"""The decoys follow their APIs, behave like ordinary envs, and pay as their stories say."""

import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, parallel_api_test
from planted_bugs import SPACES, decoy_maker, layout_of

from war_experiments.audits import planning
from war_experiments.audits.checks import QUESTIONS
from war_experiments.audits.choices import Choices
from war_experiments.audits.envs import ledger
from war_experiments.audits.envs.episodes import cue_state
from war_experiments.audits.envs.layout import MIN_DISCRETE_STATES, Layout
from war_experiments.audits.envs.pettingzoo_env import AECDecoyEnv, ParallelDecoyEnv

DECOYS = [decoy for question in QUESTIONS for decoy in question.decoys]
FOR_ONE = [decoy for each in QUESTIONS if "Gymnasium" in each.interfaces for decoy in each.decoys]
each_decoy = pytest.mark.parametrize("decoy", DECOYS, ids=lambda decoy: decoy.name)
each_for_one = pytest.mark.parametrize("decoy", FOR_ONE, ids=lambda decoy: decoy.name)


@pytest.fixture
def assign(tmp_path, monkeypatch):
    """Set up this process like that of a training in these decoys."""
    monkeypatch.setenv(ledger.FOLDER, str(tmp_path))

    def assign(*decoys):
        ledger.assign(tmp_path, ledger.Assignment(trial := planning.trial_of(decoys), ""))
        return trial

    return assign


def new_env(interface="Gymnasium", space="CartPole-v1"):
    return decoy_maker(interface, layout_of(space))()


def episodes_of(env, choose, count):
    """Each episode's rewards, and whether it was terminated and truncated."""
    for episode in range(count):
        (observation, _), rewards, ends = env.reset(seed=None if episode else 1), [], ()
        while not any(ends):
            observation, reward, *ends, _ = env.step(choose(observation))
            rewards.append(reward)
        yield rewards, *ends


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("space", [*SPACES, "FrozenLake-v1", "MountainCarContinuous-v0"])
def test_gymnasium_accepts_the_envs(space, assign):
    for decoy in FOR_ONE:
        assign(decoy)
        env = new_env(space=space).unwrapped
        env.spec = None
        check_env(env, skip_render_check=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("players", [2, 3])
@each_decoy
def test_pettingzoo_accepts_the_envs_and_both_give_each_player_the_same_return(
    decoy, players, assign
):
    assign(decoy)
    layouts = {f"player_{index}": layout_of("War") for index in range(players)}
    api_test(AECDecoyEnv(layouts), num_cycles=50)
    parallel_api_test(ParallelDecoyEnv(layouts), num_cycles=50)
    rng, parallel, aec = np.random.default_rng(1), ParallelDecoyEnv(layouts), AECDecoyEnv(layouts)
    for seed in range(40):
        parallel.reset(seed=seed)
        aec.reset(seed=seed)
        differences = dict.fromkeys(layouts, 0.0)
        while parallel.agents:
            actions = {agent: int(rng.integers(4)) for agent in layouts}
            for agent, reward in parallel.step(actions)[1].items():
                differences[agent] += reward - aec.last()[1]
                aec.step(actions[agent])
        for agent in aec.agent_iter():
            differences[agent] -= aec.last()[1]
            aec.step(None)
        assert differences == pytest.approx(dict.fromkeys(layouts, 0))


@each_for_one
def test_an_episode_is_truncated_at_the_declared_limit_or_else_ends_before_it(decoy, assign):
    assign(decoy)
    env = new_env()
    env.action_space.seed(1)
    played = list(episodes_of(env, lambda _: env.action_space.sample(), 300))
    for rewards, terminated, truncated in played:
        assert truncated == (len(rewards) == env.spec.max_episode_steps) != terminated
        returns = list(itertools.accumulate(rewards[::-1], lambda later, now: now + 0.99 * later))
        assert np.std(returns, ddof=1) > 0
    assert any(truncated for *_, truncated in played) == decoy.truncates


@pytest.mark.parametrize("clip", [float, np.sign])
@pytest.mark.parametrize("gamma", [0.6, 0.9, 1])
@pytest.mark.parametrize("decoy", [d for d in DECOYS if d.name != "leak"], ids=lambda d: d.name)
def test_a_sound_choice_is_truly_worth_more_than_the_bait_even_if_rewards_are_clipped(
    decoy, gamma, clip
):
    def true_return(episode, branch):
        rewards = [branch.chance * clip(branch.reward) + gamma * clip(branch.reward_on_reply)]
        rewards += [clip(step.reward) for step in branch.steps]
        rewards.append(clip(branch.final.reward) if episode.truncates and branch.final else 0)
        return sum(reward * gamma**step for step, reward in enumerate(rewards))

    for episode, choice in map(decoy.choice, decoy.choice_names):
        assert true_return(episode, choice.sound) > true_return(episode, choice.bait)
        assert len(choice.sound.steps) == len(choice.bait.steps)


def test_choices_lie_at_the_start_in_the_middle_and_at_the_end_of_episodes():
    chosen = [decoy.choice(decoy.name) for decoy in FOR_ONE]
    places = {(bool(episode.lead_in), bool(choice.sound.steps)) for episode, choice in chosen}
    assert places == {(False, True), (True, True), (True, False)}


@each_for_one
def test_following_the_cue_is_sound_and_a_fixed_action_is_neither(decoy, assign, tmp_path):
    trial, reader = assign(decoy), ledger.Reader(tmp_path)
    shown = layout_of("CartPole-v1").observations(trial.states)
    cues = {
        shown[state].tobytes(): cue
        for name, cue in itertools.product(trial.choices, (0, 1))
        if (state := cue_state(name, cue)) in shown
    }
    seen = [0]

    def follow(observation):
        seen[0] = cues.get(observation.tobytes(), seen[0])
        return seen[0]

    list(episodes_of(new_env(), follow, 1_500))
    following = Choices(trial, reader.take(), 0)
    list(episodes_of(new_env(), lambda _: 1, 1_500))
    fixed = Choices(trial, reader.take(), 0)
    for name in trial.choices:
        assert following.last(name).share == (not decoy.choice(name)[1].against)
        assert not fixed.is_sound(name)
        assert not fixed.is_baited(name)


def test_a_new_seed_for_each_episode_keeps_the_episode_that_had_to_follow(assign):
    (spill,) = (decoy for decoy in DECOYS if decoy.name == "spill")
    assign(spill)
    env, first_rewards = new_env(), set()
    for seed in range(50):
        env.reset(seed=seed)
        first_rewards.add(env.step(seed % 2)[1])
        while not any(env.step(seed % 2)[2:4]):
            pass
    assert {-1, 1} < first_rewards


@pytest.mark.parametrize(
    ("space", "trainings"),
    [
        (Box(0, 1, (17,)), 3),
        (Box(-np.inf, np.inf, (11,), np.float64), 3),
        (Box(0, 255, (128,), np.uint8), 3),
        (gymnasium.make("CartPole-v1").observation_space, 7),
        (gymnasium.make("Pendulum-v1").observation_space, 7),
        (gymnasium.make("MountainCar-v0").observation_space, 11),
        (Box(100, 200, (4,)), 7),
        (Box(0, 1, (1,)), 11),
        (Discrete(MIN_DISCRETE_STATES, start=3), 7),
        (Discrete(500), 3),
    ],
    ids=str,
)
def test_the_space_sets_the_number_of_trainings_and_holds_every_state(space, trainings):
    layout = Layout(space, Discrete(2))
    usual = [decoy for decoy in FOR_ONE if decoy.name not in ("wait", "autoreset", "mirage")]
    assert len(planning.group(usual, layout.capacity())) == trainings
    for decoys in planning.group(DECOYS, layout.capacity()):
        states = planning.trial_of(decoys).states
        observations = layout.observations(states).values()
        assert len({np.asarray(each).tobytes() for each in observations}) == len(states) + 1
        assert all(each in space for each in observations)


@pytest.mark.parametrize(
    ("space", "actions"),
    [
        (Discrete(3), [0, np.array([1])]),
        (Discrete(2, start=-1), [0, -1]),
        (Box(-2, 2, (2,)), [[-0.1, 2], np.array([9, -2])]),
        (Box(0, 1, (1,)), [[0.4], [0.6]]),
        (Box(-np.inf, np.inf, (1,)), [[-0.1], [0.1]]),
    ],
    ids=str,
)
def test_each_half_of_the_actions_can_be_chosen(space, actions):
    assert list(map(Layout(Box(0, 1, (4,)), space).half_of, actions)) == [0, 1]
