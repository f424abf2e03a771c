"""The card game War as a reinforcement-learning environment. Importing it registers the ids."""

import sys

import gymnasium
import lazy_loader
import pettingzoo

from war_env.support.moved import Moved

# `__init__.pyi` lists the public names. Some need Numba, which is slow to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Pickles from earlier releases refer to this module by its old name.
sys.meta_path.append(Moved({"war_env.parsing.cards": "war_env.hands.cards"}))

gymnasium.register(
    "war_env/War-v0",
    entry_point="war_env.gym_env:WarEnv",
    vector_entry_point="war_env.vector_env:WarVectorEnv",
)
if hasattr(pettingzoo, "register"):  # From PettingZoo 1.27 on.
    pettingzoo.register("parallel", "war_env/war-v0", entry_point="war_env.war_v0:parallel_env")
    pettingzoo.register("aec", "war_env/war-v0", entry_point="war_env.war_v0:env")
