"""Torch modules as policies. torch comes from `sys.modules`: the caller has already imported it."""

import contextlib
import sys
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from war_env.failures import AgentError, error_from
from war_env.observations import OBSERVATION_LEVELS, ObservationLevel, observation_names
from war_env.rules import Rules

# Duels run on threads, which share a module's train/eval mode.
_MODULE_LOCK = threading.RLock()
_HOW_TO_WRAP = "wrap it as war_agents.PolicyAgent(function from observations to slots, level)"
_TEST_ROWS = 128


def is_torch_module(player: object) -> bool:
    return "torch" in sys.modules and isinstance(player, sys.modules["torch"].nn.Module)


def unwrap_exported(player: Any) -> Any:
    """The module inside a `torch.export` program. Anything else is returned unchanged."""
    export = sys.modules.get("torch.export")
    return player.module() if export and isinstance(player, export.ExportedProgram) else player


def module_slots(module: Any, observations: NDArray[np.float32], rules: Rules | None) -> Any:
    """Run a module in `eval` mode. Return its slots, or the argmax of its logits."""
    output = _output(module, observations, rules)
    return (output if output.ndim == 1 else output.argmax(1)).numpy()


def check_games_are_independent(module: Any, rules: Rules, level: ObservationLevel) -> None:
    """Refuse a module whose output for one row of a batch depends on the other rows."""
    torch, half = sys.modules["torch"], _TEST_ROWS // 2
    shape = _TEST_ROWS, len(observation_names(rules, level))
    batch = np.random.default_rng(0).random(shape, np.float32)
    other_batch = batch.copy()
    other_batch[1::2] = batch[1]

    def shared_rows(observations: NDArray[np.float32]) -> Any:
        with torch.random.fork_rng(devices=[]):  # Each call makes the same random draws.
            return _output(module, observations, rules)[::2].double().nan_to_num(0, 0, 0)

    try:
        first, other, first_again, other_again = map(shared_rows, [batch, other_batch] * 2)
    except AgentError:  # These inputs are synthetic; real ones will give the right error.
        return
    if not (first.equal(first_again) and other.equal(other_again)):
        return  # The module has another source of randomness, so the test cannot tell.
    # Rounding, as in a quantised network, may change a little with the batch.
    if first.ndim == 1:
        is_dependent = (first != other).sum() > half / 16
    else:
        is_dependent = (first - other).abs().mean() > first.std(1).mean() / 10 + 1e-6
    if is_dependent:
        raise AgentError(
            "its answer for one game depends on the other games in its batch. It is given "
            "[games, size] observations, so a softmax over the slots needs dim=-1, not dim=0"
        )


def _output(module: Any, observations: NDArray[np.float32], rules: Rules | None) -> Any:
    """A tensor on the CPU: [k] slots, or [k, slots] logits."""
    torch = sys.modules["torch"]
    weights = (part for part in module.parameters() if part.is_floating_point())
    inputs = torch.tensor(observations).to(next(weights, torch.zeros(0)))
    with _MODULE_LOCK, torch.no_grad(), _in_eval_mode(module):
        try:
            output = _forward(module, inputs)
        except Exception as error:
            remedy = (
                _wrong_size_hint(module, observations.shape[1], rules or Rules()) or _HOW_TO_WRAP
            )
            raise AgentError(f"{error_from(error)}; {remedy}") from error
    if isinstance(output, torch.Tensor):
        are_logits = output.ndim == 2 and output.shape[1] > 1 and not output.isnan().any()
        if output.ndim == 1 or are_logits:
            return output.cpu()
    raise AgentError(f"its output is neither [k] slots nor [k, slots] logits; {_HOW_TO_WRAP}")


@contextlib.contextmanager
def _in_eval_mode(module: Any) -> Iterator[None]:
    """A frozen module has no modes, and an exported module keeps the mode of its export."""
    in_training = [part for part in module.modules() if getattr(part, "training", False)]
    try:
        if in_training:
            with contextlib.suppress(NotImplementedError):
                module.eval()
        yield
    finally:
        for part in in_training:
            part.training = True


def _forward(module: Any, observations: Any) -> Any:
    """Call the module. `torch.export` fixes the batch size by default, so pad and split to fit."""
    torch, rows = sys.modules["torch"], None
    if isinstance(module, torch.fx.GraphModule):
        argument = next(node for node in module.graph.nodes if node.op == "placeholder")
        rows = argument.meta["val"].shape[0] if "val" in argument.meta else None
    if not isinstance(rows, int):
        return module(observations)
    count = len(observations)
    padded = torch.cat([observations, observations[:1].expand(-count % rows, -1)])
    return torch.cat([module(part) for part in padded.split(rows)])[:count]


def _wrong_size_hint(module: Any, given: int, rules: Rules) -> str | None:
    """Advice for a module whose first layer fits another observation level; otherwise None."""
    sizes = (layer.in_features for layer in module.modules() if hasattr(layer, "in_features"))
    inputs = next(sizes, given)
    levels = [name for name in OBSERVATION_LEVELS if len(observation_names(rules, name)) == inputs]
    if inputs == given or not levels:
        return None
    return (
        f"it was given {given} inputs, and its {inputs} inputs mean that it observes "
        f'{" or ".join(levels)}; say so, as in module.observation_level = "{levels[-1]}"'
    )
