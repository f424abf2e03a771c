"""Asking a torch module for slots. torch is never imported here: whoever has a module has torch."""

import sys
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.failures import AgentError, error_from
from war_env.observations import OBSERVATION_LEVELS, observation_names
from war_env.rules import Rules

# Duels run on threads, and a torch module's mode is shared.
_ONE_MODULE_AT_A_TIME = threading.RLock()
_HOW_TO_WRAP = "wrap it as war_agents.PolicyAgent(function from observations to slots, level)"


def is_torch_module(player: object) -> bool:
    return "torch" in sys.modules and isinstance(player, sys.modules["torch"].nn.Module)


def module_slots(module: Any, observations: NDArray[np.float32], rules: Rules | None) -> Any:
    """The slots that a torch module returns in its `eval` mode, or those of its highest logits."""
    torch = sys.modules["torch"]
    weights = (part for part in module.parameters() if part.is_floating_point())
    like_its_weights = torch.tensor(observations).to(next(weights, torch.zeros(0)))
    with _ONE_MODULE_AT_A_TIME, torch.no_grad():
        modes = [(part, part.training) for part in module.modules()]
        try:
            output = module.eval()(like_its_weights)
        except Exception as error:
            remedy = _wrong_size(module, observations.shape[1], rules or Rules()) or _HOW_TO_WRAP
            raise AgentError(f"{error_from(error)}; {remedy}") from error
        finally:
            for part, mode in modes:
                part.training = mode
    if isinstance(output, torch.Tensor):
        if output.ndim == 1:
            return output.cpu().numpy()
        if output.ndim == 2 and output.shape[1] > 1 and not output.isnan().any():
            return output.argmax(1).cpu().numpy()
    raise AgentError(f"its output is neither [k] slots nor [k, slots] logits; {_HOW_TO_WRAP}")


def _wrong_size(module: Any, given: int, rules: Rules) -> str | None:
    """What to do if the module's first layer takes the observations of another level."""
    sizes = (layer.in_features for layer in module.modules() if hasattr(layer, "in_features"))
    inputs = next(sizes, given)
    levels = [name for name in OBSERVATION_LEVELS if len(observation_names(rules, name)) == inputs]
    if inputs == given or not levels:
        return None
    return (
        f"it was given {given} inputs, and its {inputs} inputs mean that it observes "
        f'{" or ".join(levels)}; say so, as in module.observation_level = "{levels[-1]}"'
    )
