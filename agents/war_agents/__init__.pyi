# The public names. `__init__.py` reads this file, and imports each name at its first use.
from .baselines import honest_baselines
from .loading import make_agent
from .policy import PolicyAgent
from .sb3.models import model_agent, save_model

__all__ = ["PolicyAgent", "honest_baselines", "make_agent", "model_agent", "save_model"]
