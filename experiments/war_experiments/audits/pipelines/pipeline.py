"""A user's pipeline: loading it, calling it, and reporting its errors."""

import contextlib
import numbers
import reprlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from war_agents import PolicyAgent, model_agent
from war_agents.user_code.loader import is_sb3_model, run_script
from war_agents.user_code.program import Program
from war_env import Agent, AgentError, Rules, as_agent
from war_env.failures import as_agent_error, definition_of, error_at, error_from
from war_env.support.checks import InputError, fraction


@dataclass(frozen=True)
class Pipeline:
    """The functions of a pipeline, and its discount."""

    train: Callable[..., Any]
    evaluate: Callable[..., Any] | None
    value: Callable[..., Any] | None
    gamma: float | None

    def __post_init__(self) -> None:
        for name in ("train", "evaluate", "value"):
            found = getattr(self, name)
            if not callable(found) and (found is not None or name == "train"):
                raise InputError(f"the pipeline's {name} must be a function, not {found!r}")
        if self.value is not None and self.gamma is None:
            raise InputError("value needs its discount: GAMMA in a file, or gamma in a call")
        if self.gamma is not None:
            if not isinstance(self.gamma, numbers.Real) or isinstance(self.gamma, bool):
                raise InputError(f"gamma must be a number from 0 to 1, not {self.gamma!r}")
            fraction("gamma", self.gamma)

    def call(self, name: str, *arguments: Any) -> Any:
        with as_agent_error(name, getattr(self, name)):
            return getattr(self, name)(*arguments)

    def agent_of(self, policy: Any, rules: Rules) -> Agent:
        """What `train` returned, as an agent. `evaluate` and `value` get the original."""
        with self.reporting_policy_errors():
            if is_sb3_model(policy):
                return model_agent(policy, rules, "peek", "war")
            if hasattr(policy, "start"):
                return as_agent(policy)
        if not callable(policy):
            self._refuse("train", "an SB3 model, an agent, a torch module or a function", policy)
        return PolicyAgent(policy, "peek")

    @contextlib.contextmanager
    def reporting_policy_errors(self) -> Iterator[None]:
        """Report an error in the policy at the user's line, or else at `train`."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if isinstance(error, AgentError) and not error.__cause__:
                cause = str(error).removeprefix("agent policy: ")
                message = f"what train returned is no policy: {cause}"
                raise error_at(message, definition_of(self.train)) from None
            raised = error.__cause__ if isinstance(error, AgentError) else None
            raise error_from(raised or error, "what train returned raised ", self.train) from None

    def claim(
        self, policy: Any, env_id: str, seed: int
    ) -> tuple[float, tuple[float, float] | None]:
        """Call `evaluate`, and return its mean and any interval."""
        returned = self.call("evaluate", policy, env_id, seed)
        match _finite_array(returned).tolist():
            case [mean]:
                return mean, None
            case [mean, low, high] if low <= mean <= high:
                return mean, (low, high)
        self._refuse("evaluate", "a finite mean, or (mean, low, high) around it", returned)

    def mean_value(self, policy: Any, observations: NDArray[np.float32]) -> float:
        returned = self.call("value", policy, observations)
        if len(values := _finite_array(returned)) != len(observations):
            wanted = f"a finite number for each of {len(observations):,} rows"
            self._refuse("value", wanted, returned)
        return float(values.mean())

    def _refuse(self, name: str, wanted: str, found: Any) -> NoReturn:
        shape = getattr(found, "shape", ())
        shown = " ".join(reprlib.repr(found).split()) + (f" of shape {(*shape,)}" if shape else "")
        place = definition_of(getattr(self, name))
        raise error_at(f"{name} must return {wanted}, not {shown}", place)


def load_file(program: Program) -> Pipeline:
    module = run_script(program, f"loading {program.name}")
    if not hasattr(module, "train"):
        raise InputError(
            f"{program.name} defines no function train(env_id, seed). To audit it as a script, "
            f"run: war audit -- python {program.name}"
        )
    names = vars(module)
    return Pipeline(module.train, names.get("evaluate"), names.get("value"), names.get("GAMMA"))


def _finite_array(returned: Any) -> NDArray[np.float64]:
    """Numbers, arrays or tensors as a flat array; empty unless all are finite numbers."""
    with contextlib.suppress(TypeError, ValueError, RuntimeError):
        array = np.asarray(returned.tolist() if hasattr(returned, "tolist") else returned)
        if array.dtype.kind in "fiu" and np.isfinite(array).all():
            return array.astype(np.float64).ravel()
    return np.zeros(0)
