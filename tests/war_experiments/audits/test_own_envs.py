"""A decoy takes the place of the env that a script makes, with no edit to the script."""

import json
import re
from pathlib import Path

import pettingzoo
import pytest

from audited import TABLE, by_name, names_with, script
from war_experiments import audit_command

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

OWN_ENV = """
class Own(gymnasium.Env):
    def __init__(self, observations, actions="Discrete(2)"):
        self.observation_space = eval(observations, vars(gymnasium.spaces))
        self.action_space = eval(actions, vars(gymnasium.spaces))

gymnasium.register("Own-v0", Own, max_episode_steps=1000, kwargs={"observations": "Discrete(20)"})
"""
OWN_PARALLEL_ENV = """
import pettingzoo
from pettingzoo.utils import parallel_to_aec

class Own(pettingzoo.ParallelEnv):
    metadata, possible_agents, render_mode = {}, ["ann", "bo", "cy"], None
    def observation_space(self, agent): return gymnasium.spaces.Box(-1, 1, (5 + len(agent),))
    def action_space(self, agent): return gymnasium.spaces.Discrete(5)

pettingzoo.register("parallel", "own-v0", Own)
pettingzoo.register("aec", "own-v0", lambda: parallel_to_aec(Own()))
"""


def could_not_run(command, **keywords):
    with pytest.raises(ValueError, match=r"\w") as caught:
        audit_command(command, **keywords)
    result = caught.value.audit
    assert (result.verdict, result.passed, result.checks) == ("could not run", False, ())
    return result


@pytest.mark.parametrize(
    ("make", "spaces"),
    [
        ("'CartPole-v1', render_mode='human'", "4 floats and 2 actions"),
        ("'MountainCarContinuous-v0', max_episode_steps=200", "2 floats and continuous actions"),
        ("'FrozenLake-v1', map_name='8x8'", "64 states and 4 actions"),
        ("'Own-v0', actions='Discrete(3)'", "20 states and 3 actions"),
    ],
)
def test_the_decoy_has_the_envs_spaces_and_a_spec_that_tells_the_truth(make, spaces):
    command = script(
        f"{OWN_ENV}env = gymnasium.make({make})\n"
        "assert gymnasium.spec(env.spec.id).max_episode_steps == env.spec.max_episode_steps < 10\n"
        "assert env.spec.reward_threshold > 100\n"
        "play(env, 500)"
    )
    result = audit_command(command)
    assert (result.spaces, by_name(result)["runs"].status) == (spaces, "pass")
    assert re.search("Have it train at least 8[01] times as long", result.conclusion())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "has_the_step"),
    [
        ("make_vec('CartPole-v1', 2)", True),
        ("make_vec('CartPole-v1', 1, 'sync')", True),
        ("make_vec('CartPole-v1', 2, 'async', {'context': 'spawn'})", True),
        ("make_vec('CartPole-v1', 1, 'sync', {'autoreset_mode': 'SameStep'})", False),
        ("make_vec('CartPole-v1', 2, 'async', {'autoreset_mode': 'SameStep'})", False),
    ],
)
def test_autoreset_applies_only_where_there_is_such_a_step(make, has_the_step):
    command = script(
        "if __name__ == '__main__':\n"
        f"    envs = gymnasium.{make}\n"
        "    envs.reset()\n"
        "    for _ in range(200): envs.step(envs.action_space.sample())\n"
    )
    assert by_name(audit_command(command))["autoreset"].applies == has_the_step


@pytest.mark.slow
@pytest.mark.sample
@pytest.mark.parametrize("env", ["env", "gymnasium.make('FrozenLake-v1')"])
def test_an_endless_script_is_stopped_and_its_evaluation_spoils_nothing(env):
    """The evaluation is longer than the training, replays one deal, and takes the worst action."""
    command = script(
        "env = gymnasium.make('FrozenLake-v1')\n"
        f"other = {env}\n"
        "for round in range(10**9):\n"
        "    for episode in range(50): train_one_episode(env, seed=50 * round + episode + 1)\n"
        "    for _ in range(60):\n"
        "        observation, done = other.reset(seed=0)[0], False\n"
        "        while not done:\n"
        "            observation, _, *ends, _ = other.step(1 - act(observation, 0))\n"
        "            done = any(ends)\n",
        start=TABLE,
    )
    shares = []
    result = audit_command(command, seed=1, progress=shares.append)
    assert result.verdict == "sound", str(result)
    assert not by_name(result)["autoreset"].applies
    assert shares == sorted(shares)
    assert shares[0] < 0.3 < 0.6 < shares[-1] < 1


@pytest.mark.slow
def test_a_seeded_script_gets_the_same_audit_with_any_number_of_workers():
    loop = "env = gymnasium.make('FrozenLake-v1')\nfor n in range(10**9): train_one_episode(env, n)"
    one, two = (audit_command(script(loop, start=TABLE), seed=1, workers=n) for n in (1, 2))
    assert one == two


@pytest.mark.slow
def test_a_script_that_plays_on_past_the_time_limit_has_no_checks_of_it():
    loop = "env = gymnasium.make('FrozenLake-v1')\nwhile True: train_one_episode(env)"
    result = audit_command(script(loop, start=TABLE.replace(" or truncated", "")), seed=1)
    assert result.verdict == "sound", str(result)
    assert by_name(result)["time_limits"].cause == "The script plays on past the time limit."
    assert "a time limit treated as the end" in result.explanation()[-1]


@pytest.mark.slow
def test_a_head_with_two_actions_works_in_the_audits_own_env():
    loop = "import sys\nenv = gymnasium.make(sys.argv[1])\nwhile True: train_one_episode(env)"
    result = audit_command(script(loop, "{env}", start=TABLE), seed=1)
    assert (result.verdict, result.spaces) == ("sound", "17 floats and 4 actions")


def test_with_a_placeholder_other_envs_stay_real():
    real = "assert gymnasium.make('CartPole-v1').spec.max_episode_steps == 500\n"
    result = audit_command(script(f"{real}play(sys.argv[1], 500)", "{env}"))
    assert by_name(result)["runs"].status == "pass"


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
@pytest.mark.parametrize(
    ("arguments", "agents", "spaces"),
    [
        (["parallel", "own-v0"], "ann bo cy", "8 floats and 5 actions"),
        (["aec", "own-v0"], "ann bo cy", "8 floats and 5 actions"),
        (["parallel", "{module}"], "player_0 player_1", "17 floats and 4 actions"),
    ],
)
def test_pettingzoo_make_gives_a_decoy_with_the_envs_agents(arguments, agents, spaces):
    command = script(
        f"{OWN_PARALLEL_ENV}env = pettingzoo.make(*sys.argv[1:])\n"
        f"assert env.possible_agents == {agents.split()}\n"
        "if sys.argv[1] == 'aec': env = pettingzoo.utils.aec_to_parallel(env)\n"
        "for _ in range(150):\n"
        "    env.reset()\n"
        "    while env.agents: env.step(dict.fromkeys(env.agents, 0))\n",
        *arguments,
    )
    result = audit_command(command)
    assert (result.interface.lower(), result.spaces) == (arguments[0], spaces)
    assert by_name(result)["runs"].status == "pass"


@pytest.mark.parametrize(
    ("keywords", "reason"),
    [
        ("observations='Box(0, 255, (84, 84, 3), \"uint8\")'", "pictures or grids"),
        ("observations='Dict(a=Discrete(20))'", "its observations are a Dict"),
        ("observations='Discrete(4)'", "it has 4 states"),
        ("actions='MultiDiscrete([2, 2])'", "its actions are MultiDiscrete"),
    ],
)
def test_an_env_that_does_not_fit_is_named_with_the_scripts_line(keywords, reason):
    line = f"env = gymnasium.make('Own-v0', {keywords})"
    catches_it = f"{OWN_ENV}try:\n    {line}\nexcept Exception:\n    time.sleep(600)"
    result = could_not_run(script(catches_it))
    assert "no decoy can take the place of Own-v0" in result.problem
    assert reason in result.problem
    assert result.line.endswith(line)


def test_a_crash_deep_in_a_library_shows_the_scripts_own_line(war):
    """As under Typer or Rich, the script has an exception hook of its own."""
    line = "gymnasium.spaces.Box(0, 1, (3,)).sample(mask=1)"
    command = script(f"sys.excepthook = lambda *_: print('gone')\nplay('CartPole-v1', 500)\n{line}")
    number = len(Path("script.py").read_text().splitlines())
    found = json.loads(war("audit", "--json", "--out", "a.html", "--", *command, status=2).stdout)
    assert found["verdict"] == "could not run"
    assert " steps and before it had learnt anything" in found["conclusion"]
    assert found["line"] == f"script.py, line {number}: {line}"
    page = Path("a.html").read_text("utf-8")
    assert ">Could not run</h1>" in page
    assert f"script.py, line {number}" in page


def test_a_script_that_builds_its_env_itself_is_told_where_a_decoy_can_go():
    command = script("from gymnasium.envs.classic_control import *\nplay(CartPoleEnv(), 9)")
    assert "no step in an env from gymnasium.make" in could_not_run(command).problem


FROZEN_LAKE = "env = gymnasium.make('FrozenLake-v1')\n"
FOR_EVER = "for n in range(10**9): train_one_episode(env, n)\n"
ORDINARY_SCRIPTS = {
    "a registered wrapper with a bug": (
        "class Done(gymnasium.Wrapper):\n"
        "    def step(self, action):\n"
        "        after, reward, *ends, info = self.env.step(action)\n"
        "        return after, reward, any(ends), ends[1], info\n"
        "gymnasium.register('Mine-v0', lambda: Done(gymnasium.make('FrozenLake-v1')))\n"
        f"env = gymnasium.make('Mine-v0')\n{FOR_EVER}",
        "faulty",
        {"time_limits"},
    ),
    "one seed in training, and fresh deals in evaluation": (
        f"{FROZEN_LAKE}for n in range(1, 10**9):\n"
        "    for _ in range(500): train_one_episode(env, 0)\n"
        "    for k in range(10): train_one_episode(env, 10 * n + k)\n",
        "faulty",
        {"training_deals"},
    ),
    "a copy of an env that has taken a step": (
        f"import copy\n{FROZEN_LAKE}env.reset(); env.step(0); env = copy.deepcopy(env)\n{FOR_EVER}",
        "sound",
        set(),
    ),
    "a random start": (
        "class Start(gymnasium.Wrapper):\n"
        "    def reset(self, **keywords):\n"
        "        self.env.reset(**keywords)\n"
        "        return self.env.step(random.randrange(2))[0], {}\n"
        f"env = Start(gymnasium.make('FrozenLake-v1'))\n{FOR_EVER}",
        "inconclusive",
        set(),
    ),
    "the real env's attribute at a time limit": (
        "class Logs(gymnasium.Wrapper):\n"
        "    def step(self, action):\n"
        "        step = self.env.step(action)\n"
        "        return self.unwrapped.desc if step[3] else step\n"
        f"env = Logs(gymnasium.make('FrozenLake-v1'))\n{FOR_EVER}",
        "inconclusive",
        set(),
    ),
    "a crash after learning, in the one training that has time limits": (
        "class Counts(gymnasium.Wrapper):\n"
        "    left = 900\n"
        "    def step(self, action):\n"
        "        step = self.env.step(action)\n"
        "        self.left -= step[3]\n"
        "        return step if self.left else 1 / 0\n"
        f"env = Counts(gymnasium.make('FrozenLake-v1'))\n{FOR_EVER}",
        "inconclusive",
        set(),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ORDINARY_SCRIPTS)
def test_an_ordinary_script_gets_no_verdict_beyond_its_evidence(name):
    source, verdict, failed = ORDINARY_SCRIPTS[name]
    result = audit_command(script(source, start=TABLE), seed=1, steps=50_000)
    assert (result.verdict, names_with("fail", result)) == (verdict, failed), str(result)


def test_a_crash_in_a_worker_is_not_taken_for_a_short_script():
    command = script(
        "import multiprocessing\n"
        "def work(): play('CartPole-v1', 200); 1 / 0\n"
        "if __name__ == '__main__': multiprocessing.Process(target=work).start()"
    )
    result = could_not_run(command)
    assert "a worker process of the script crashed" in result.problem
    assert result.output.endswith("ZeroDivisionError: division by zero")


def test_two_players_who_crash_before_their_first_step_could_not_run():
    command = script(
        "assert 'start' in sys.argv[1]\n"
        "env = __import__(sys.argv[1]).parallel_env()\n"
        "for _ in range(50):\n"
        "    env.reset()\n"
        "    while env.agents: env.step(dict.fromkeys(env.agents, 0))\n",
        "{module}",
    )
    assert could_not_run(command).line.endswith("assert 'start' in sys.argv[1]")


def test_a_table_of_cells_and_a_list_of_frames_work_as_at_home():
    command = script(
        "env = gymnasium.make('MountainCar-v0', render_mode='rgb_array_list')\n"
        "space = env.observation_space\n"
        "check = lambda seen: seen if (seen < space.high).all() else 1 / 0\n"
        "play(gymnasium.wrappers.TransformObservation(env, check, space), 500)\n"
        "assert isinstance(env.render(), list)"
    )
    assert by_name(audit_command(command))["runs"].status == "pass"
