"""A user's pipeline: loading it, calling it, and saying where it went wrong."""

import contextlib
import inspect
import numbers
import reprlib
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from war_agents import PolicyAgent, model_agent
from war_agents.imports import is_users
from war_env import Agent, AgentError, Rules, as_agent
from war_env._support.checks import InputError, fraction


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
        with blaming(name, getattr(self, name)):
            return getattr(self, name)(*arguments)

    def agent_of(self, policy: Any, rules: Rules) -> Agent:
        """What `train` returned, as an agent. The pipeline's own calls get it unchanged."""
        with blaming("what train returned", self.train):
            if hasattr(policy, "policy") and hasattr(policy, "get_parameters"):
                return model_agent(policy, rules, "peek", "war")
            if hasattr(policy, "start"):
                return as_agent(policy)
        if not callable(policy):
            self._refuse("train", "an SB3 model, an agent, a torch module or a function", policy)
        return PolicyAgent(policy, "peek")

    def claim(self, policy: Any, env_id: str, seed: int) -> list[float]:
        """What `evaluate` says: [mean] or [mean, low, high]."""
        said = self.call("evaluate", policy, env_id, seed)
        claim: list[float] = _finite(said).tolist()
        if len(claim) != 1 and not (len(claim) == 3 and claim[1] <= claim[0] <= claim[2]):
            self._refuse("evaluate", "a finite mean, or (mean, low, high) around it", said)
        return claim

    def mean_value(self, policy: Any, observations: NDArray[np.float32]) -> float:
        said = self.call("value", policy, observations)
        if len(values := _finite(said)) != len(observations):
            self._refuse("value", f"a finite number for each of {len(observations):,} rows", said)
        return float(values.mean())

    def _refuse(self, name: str, wanted: str, found: Any) -> NoReturn:
        shape = getattr(found, "shape", ())
        shown = " ".join(reprlib.repr(found).split()) + (f" of shape {(*shape,)}" if shape else "")
        raise AgentError(f"{name} must return {wanted}, not {shown}{_place(getattr(self, name))}")


def load_file(path: str) -> Pipeline:
    """Run a file as `multiprocessing` runs a script, so that its own processes can do the same."""
    module = types.ModuleType("__mp_main__")
    module.__file__, sys.argv[:] = path, [path]
    sys.modules["__main__"] = sys.modules["__mp_main__"] = module
    sys.path.insert(0, str(Path(path).parent))
    with blaming(f"loading {Path(path).name}"):
        exec(compile(Path(path).read_bytes(), path, "exec"), vars(module))
    if not hasattr(module, "train"):
        raise InputError(f"{Path(path).name} defines no function train(env_id, seed)")
    return Pipeline(module.train, *map(vars(module).get, ("evaluate", "value", "GAMMA")))


@contextlib.contextmanager
def blaming(what: str, function: Any = None) -> Iterator[None]:
    """Turn any error into one line, with the user's own line and not one inside a library."""
    try:
        yield
    except (Exception, SystemExit) as caught:
        error = caught.__cause__ if isinstance(caught, AgentError) and caught.__cause__ else caught
        frames = traceback.extract_tb(error.__traceback__)
        places = [(own.filename, own.lineno) for own in frames if _is_own(own.filename)]
        text = traceback.format_exception_only(error)[0].strip().partition("\n")[0]
        if isinstance(error, SyntaxError):
            text = f"SyntaxError: {error}"
        if isinstance(error, AgentError):
            text = f"is no policy: {str(error).removeprefix('agent policy: ')}"
        else:
            text = f"raised {text}"
        place = _at(*places[-1]) if places else _place(function)
        raise AgentError(f"{what} {text}{place}") from None


def _is_own(file: str) -> bool:
    return is_users(file) and not file.startswith("<frozen")


def _place(function: Any) -> str:
    """Where a function is defined."""
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return _at(code.co_filename, code.co_firstlineno) if code else ""


def _at(file: str, line: int | None) -> str:
    return f" ({Path(file).name}, line {line})"


def _finite(said: Any) -> NDArray[np.float64]:
    """Numbers, arrays or tensors as a flat array; an empty one if they are anything else."""
    with contextlib.suppress(TypeError, ValueError, RuntimeError):
        array = np.asarray(said.tolist() if hasattr(said, "tolist") else said)
        if array.dtype.kind in "fiu" and np.isfinite(array).all():
            return array.astype(np.float64).ravel()
    return np.zeros(0)
