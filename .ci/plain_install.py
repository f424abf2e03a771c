"""Check that this Python has no extra's libraries, and that every env runs without them."""

import importlib.util

import gymnasium
import numpy as np

from war_env import BatchEnv, war_v0

for name in ("IPython", "yaml", "starlette", "torch", "distributed"):
    assert importlib.util.find_spec(name) is None, f"a plain install brought {name}"

(aec := war_v0.env()).reset(seed=1)
aec.step(0)
(parallel := war_v0.parallel_env()).reset(seed=1)
parallel.step(dict.fromkeys(parallel.agents, 0))
(single := gymnasium.make("war_env/War-v0")).reset(seed=1)
single.step(0)
(vector := gymnasium.make_vec("war_env/War-v0", 2)).reset(seed=1)
vector.step(np.zeros(2, np.int64))
(batch := BatchEnv(2)).reset(seed=1)
batch.step(np.zeros((2, 2), np.int64))
print("Every env runs with no extra.")
