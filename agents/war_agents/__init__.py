"""Agents for war-env: the baselines, users' own code, and trained models."""

import sys

import lazy_loader

from war_env.support.moved import Moved

# `__init__.pyi` lists the public names.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Module names that pickles from earlier releases refer to.
_MOVED = {
    "war_agents.models": "war_agents.sb3.models",
    "war_agents.preprocessing": "war_agents.sb3.preprocessing",
}
sys.meta_path.append(Moved(_MOVED))
