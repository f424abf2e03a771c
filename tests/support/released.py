"""What users may have stored with a release. `python released.py FOLDER` stores this checkout's.

Store with the oldest dependencies, since their pickles open in all later ones. Run it once more
where Stable-Baselines3 is installed, for `WarVecEnv` and models. A file that exists is never
written again. `released_runs.py` and `released_room.py` store the rest.
"""

import contextlib
import dataclasses
import hashlib
import importlib.util
import json
import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import gymnasium
import numpy as np

import war_experiments
from documented import PIPELINE_FILE
from war_agents import PolicyAgent, make_agent
from war_env import BatchEnv, HandsError, Rules, View, play_game, simulate, war_v0

AGENT_FILE = "def strategy(view):\n    return view.tied_rank % 4\n"


def by_rank(view):
    return view.tied_rank % 4


def next_slot(view):
    return 0 if view.last_slot is None else (view.last_slot + 1) % 4


def first_slot(observations):
    return np.zeros(len(observations), int)


# Each is the function that runs, its arguments, and the progress at which it is stopped.
_ORDERED = {"rules": "ordered", "games": 100_000, "workers": 1}
RUNS = {
    "baseline": ("duel", {"a": "lucky", **_ORDERED}, 0.1),
    "file": ("duel", {"a": "mine.py", **_ORDERED}, 0.1),
    "function": ("duel", {"a": by_rank, **_ORDERED}, 0.1),
    "sequential": ("duel", {"a": "cycle", "margin": 0.02, "until_decided": True}, 0.002),
    "tournament": ("tournament", {"agents": ["slot2", "slot3", "cycle"], **_ORDERED}, 0.4),
}


def figures(done):
    rows = done.rows() if hasattr(done, "rows") else [done.figures()]
    return [[row[key] for key in ("score", "low", "high", "games", "verdict")] for row in rows]


def _gym(opponent):
    return gymnasium.make("war_env/War-v0", opponent=opponent, players=3).unwrapped


ENVS = {
    "parallel": lambda: war_v0.parallel_env(players=3, observation_level="memory", max_cycles=25),
    "aec": lambda: war_v0.env("ordered", players=3, war_players="all", reward_type="cards"),
    "raw": lambda: war_v0.raw_env(pickup="reshuffle", step_unit="flip"),
    "gymnasium": lambda: _gym(make_agent("random")),
    "function-opponent": lambda: _gym(by_rank),
    "policy-opponent": lambda: _gym(PolicyAgent(first_slot, step_unit="flip")),
    "gymnasium-vector": lambda: gymnasium.make_vec(
        "war_env/War-v0", 3, opponent=make_agent("lucky")
    ),
    "batch": lambda: BatchEnv(3, observation_level="peek", peek_rate=0.5),
}


def play_on(env, steps):
    """A digest of all that an env of any kind hands out in its next steps, over several games."""
    seen = []
    for slot in (np.arange(steps) % 3 + 1).tolist():
        if hasattr(env, "last"):
            seen.append(env.last() if env.agents else (env.reset(), env.last())[1])
            env.step(None if seen[-1][2] or seen[-1][3] else slot)
        elif hasattr(env, "agents"):
            seen.append(env.step(dict.fromkeys(env.agents, slot)) if env.agents else env.reset())
        elif isinstance(env, BatchEnv):
            seen.append(env.step(np.full((env.num_games, env.rules.players), slot)))
        elif hasattr(env, "num_envs"):
            seen.append(env.step(np.full(env.num_envs, slot)))
            for info in seen[-1][3] if len(seen[-1]) == 4 else ():
                if "terminal_observation" in info:  # In self-play, format 1 gave the next game's.
                    del info["action_mask"], info["in_war"]
        else:
            seen.append(env.step(slot))
            if seen[-1][2]:
                seen.append(env.reset())
    text = json.dumps(seen, default=lambda array: array.tolist(), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def contents(value):
    """A result as JSON data, field by field."""
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name != "plots"]
        return {name: contents(getattr(value, name)) for name in names}
    if isinstance(value, list | tuple | np.ndarray):
        return [contents(item) for item in value]
    if isinstance(value, Exception | Path):
        return str(value).replace("\\", "/")
    return value.item() if isinstance(value, np.generic) else value


def _results():
    from war_experiments.training.train import TrainedModel

    duels = [war_experiments.duel("slot0", games=100, seed=seed) for seed in (1, 2)]
    model = TrainedModel(1, "model.zip", ((0, duels[0]),), duels[1])
    observation = _gym(None).reset(seed=1)[0]
    return {
        "Rules": Rules.preset("pagat"),
        "View": View.decode(observation, Rules(players=3)),
        "HandsError": HandsError(2, "a cause"),
        "GameResult": play_game(seed=1),
        "Simulation": simulate(games=5, seed=1),
        "DuelResult": duels[0],
        "AcrossSeeds": war_experiments.across_seeds(duels),
        "NoEdge": war_experiments.no_edge(seed=1, margin=0.05),
        "Proof": war_experiments.prove(seed=1, margin=0.4),
        "Solution": war_experiments.solve(Rules(ranks=2, suits=2)),
        "Study": dataclasses.replace(war_experiments.study_luck(games=20, seed=1), plots={}),
        "Tournament": war_experiments.tournament(["slot0", "slot7", "cycle"], games=10, seed=1),
        "Audit": war_experiments.audit("pipeline.py", seed=1, sensitivity=True),
        "Training": war_experiments.Training((model,), duels[1], ("model.png", "model.csv")),
    }


def _nested_results():
    """Results that hold further classes of ours: a plot, and a download with its hand-ins.

    A figure opens only under the Matplotlib that pickled it, so the plot's class stands in for it.
    """
    study = war_experiments.study_luck(games=20, seed=1)
    name, plot = next(iter(study.plots.items()))
    Path("class").mkdir()
    for student, slot in (("ann", 0), ("bo", 9)):
        Path(f"class/{student}.py").write_text(f"def strategy(view):\n    return {slot}\n")
    return {
        "Study": dataclasses.replace(study, plots={name: type(plot)}),
        "Tournament": war_experiments.tournament(["class"], "random", games=10, seed=1),
    }


def stopped_runs(runs, keep):
    """Give `keep` each run's half-finished checkpoint, and yield the figures of the whole run."""
    for name, (function, arguments, stop_at) in runs.items():

        def stop(share, stop_at=stop_at):
            if share > stop_at:
                raise KeyboardInterrupt

        run = getattr(war_experiments, function)
        with contextlib.suppress(KeyboardInterrupt):
            run(**arguments, seed=1, checkpoint=name, progress=stop)
        keep(f"checkpoint-{name}.json", Path(name).read_bytes())
        yield name, figures(run(**arguments, seed=1))


def _model_opponents(file):
    """An env in mid-game against a saved model, the model's agent, and what the env shows next."""
    agent = make_agent(shutil.copy(file, "model.zip"))
    env = gymnasium.make_vec("war_env/War-v0", 4, rules="ordered", opponent=agent)
    env.reset(seed=1)
    play_on(env, 4)
    twin = pickle.loads(pickle.dumps(env))
    seen = [twin.step(np.zeros(4, int))[0].tolist() for _ in range(20)]
    return pickle.dumps(([env], agent, [seen]))


def _store(folder):
    def keep(name, content):
        if not isinstance(content, bytes):
            lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
            content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
        with contextlib.suppress(FileExistsError), (folder / name).open("xb") as file:
            file.write(content)

    def keep_env(name, env):
        play_on(env, 4)  # An AEC env is then in the middle of a turn.
        keep(
            f"env-{name}.pickle", pickle.dumps((env, play_on(pickle.loads(pickle.dumps(env)), 99)))
        )

    if importlib.util.find_spec("stable_baselines3"):
        from war_env.sb3 import WarVecEnv

        for name, env in {"sb3": WarVecEnv(3), "sb3-self": WarVecEnv(4, self_play=True)}.items():
            env.seed(1)
            env.reset()
            keep_env(name, env)
        keep("model-opponents.pickle", _model_opponents(folder / "model.zip"))
        return
    Path("pipeline.py").write_text(PIPELINE_FILE)
    for name, make in ENVS.items():
        (env := make()).reset(seed=1)
        keep_env(name, env)
    (env := gymnasium.make_vec("war_env/War-v0", 12, opponent=next_slot)).reset(seed=1)
    keep_env("last-slots", env)
    results = _results()
    keep("results.pickle", pickle.dumps(results))
    keep("results.json", {name: contents(result) for name, result in results.items()})
    Path("mine.py").write_text(AGENT_FILE)
    keep("resumed.json", dict(stopped_runs(RUNS, keep)))
    keep("nested-results.pickle", pickle.dumps(_nested_results()))
    keep("file-agent.pickle", pickle.dumps(make_agent("mine.py")))


if __name__ == "__main__":
    import released  # By this name, which pickles of its agents then hold.

    target = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as empty, contextlib.chdir(empty):
        released._store(target)
