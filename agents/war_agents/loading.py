"""From a name to an agent: a baseline, a user's file or module, or a saved model."""

import contextlib
import os
import re
import threading
import types
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from war_agents.baselines import BASELINES
from war_agents.hand_ins.source import CODE_SUFFIXES, is_code, source_of
from war_agents.imports import drop_stale_bytecode, helpers_of
from war_agents.model_file import find_model, model_bytes, read_model
from war_agents.models import _ModelAgent, load_model
from war_agents.user_code import (
    digest_of,
    import_module,
    module_digest,
    module_file,
    neighbours_of,
    run_file,
)
from war_env import Act, Agent, AgentError, ObservationLevel, Rules, StepUnit, Strategy, as_agent
from war_env._support.checks import InputError, suggestion
from war_env.agent import describe_failure
from war_env.settings import Settings

_LOCK = threading.RLock()
# The digest of each module, and that of its helpers, when this process first imported it.
_IMPORTED: dict[str, str] = {}
_HELPERS: dict[str, str] = {}


def make_agent(name: str | os.PathLike[str] | Agent | Strategy) -> Agent:
    """The agent that a name stands for. Files, modules and models run as code.

    Args:
        name: A baseline's name, such as `random`; `file.py` or a notebook, for its
            `strategy` or its only function; `file.py:name`
            or `module:name`; or a saved model, with or without its `.zip`. An agent, or a
            function of a `View`, is taken as it is.

    Raises:
        ValueError: Nothing has this name, or it cannot be loaded.
    """
    agent = find_agent(name)
    if isinstance(agent, StoredAgent):
        agent.load()
    return agent


def find_agent(name: str | os.PathLike[str] | Agent | Strategy) -> Agent:
    """Like `make_agent`, but none of the user's code runs until the agent is used."""
    if isinstance(name, StoredAgent):
        return name
    if not isinstance(name, str | os.PathLike):
        return as_agent(name)
    name = os.fspath(name)
    if name in BASELINES:
        return BASELINES[name]
    place, attribute = name, "strategy"
    if model := not is_code(name) and find_model(name):
        place = model
    elif ":" in name and not name.lower().endswith((*CODE_SUFFIXES, ".zip")):
        place, attribute = name.rsplit(":", 1)
    if model or place.lower().endswith((*CODE_SUFFIXES, ".zip")):
        try:
            content = model_bytes(Path(place)) if model else Path(place).read_bytes()
        except OSError as error:
            raise AgentError(f"agent {name}: cannot read {place}: {error.strerror}") from None
        return StoredAgent(
            name, str(Path(place).absolute()), attribute, content, digest_of(content)
        )
    if place != name and all(part.isidentifier() for part in place.split(".")):
        return StoredAgent(name, place, attribute, None, module_digest(place))
    listed = [known for known in BASELINES if not known.startswith("slot") or known < "slot4"]
    raise InputError(
        f"no agent is named {name!r}{suggestion(name, BASELINES)}; the agents are "
        f"{', '.join(listed)}, or your own as file.py, file.py:name, module:name or model.zip"
    )


def trained_on(agent: object) -> Settings | None:
    """A model's rules, observation level, step unit and peek rate, if known. No code runs."""
    if isinstance(agent, StoredAgent) and agent.content and agent.is_model:
        with contextlib.suppress(TypeError, ValueError):  # `load` says what is wrong.
            return read_model(agent.content)[0].settings
    return agent.trained_on if isinstance(agent, _ModelAgent) else None


@dataclass(eq=False)
class StoredAgent:
    """A user's agent. It carries its file's bytes, so it works where that file is not."""

    name: str
    place: str
    """A file's path, or a module's name."""
    attribute: str
    content: bytes | None = field(repr=False)
    digest: str
    """Changes whenever the file does."""
    sent: bool = False
    """Whether it came from another process."""
    _agent: Agent | None = field(default=None, repr=False)

    @property
    def observation_level(self) -> ObservationLevel:
        return self.load().observation_level

    @property
    def step_unit(self) -> StepUnit:
        return self.load().step_unit

    @property
    def is_model(self) -> bool:
        return self.content is not None and not is_code(self.place)

    def trained_under(self) -> Rules | None:
        """The rules that a model was trained under, where its file tells them."""
        settings = trained_on(self)
        return settings.rules if settings else None

    def source(self) -> str:
        """The code of its file; empty for a model or a module, or if it cannot be read."""
        with contextlib.suppress(AgentError):
            if self.content and not self.is_model:
                return source_of(self.content, self.place, self.attribute)
        return ""

    def line_of(self, error: str) -> str | None:
        """The line of its file that an error's message points to."""
        found = re.search(rf"\({re.escape(Path(self.place).name)}, line (\d+)\)$", error)
        lines = self.source().split("\n")[int(found[1]) - 1 :] if found else None
        return lines[0].strip() if lines else None

    def helpers_digest(self) -> str:
        """Changes whenever one of the user's modules that it imports does."""
        if self.content is None and self.place in _HELPERS:  # Python runs a module only once.
            return _HELPERS[self.place]
        files = sorted(self._helpers().items())
        return digest_of(
            repr([(name, digest_of(file.read_bytes())) for name, file in files]).encode()
        )

    def _helpers(self) -> dict[str, Path]:
        if self.content is None:
            if (file := module_file(self.place)) is None:
                return {}
            root = file.parents[self.place.count(".") + (file.stem == "__init__")]
            return helpers_of(file.read_bytes(), file, root) | {self.place: file}
        return helpers_of(self.source(), Path(self.place), Path(self.place).parent)

    def start(self, rules: Rules, num_games: int, rng: np.random.Generator) -> Act:
        return self.load().start(rules, num_games, rng)

    def load(self) -> Agent:
        """Run the file, once, and return the agent in it."""
        with _LOCK:
            if self._agent is None:
                try:
                    self._agent = self._build()
                except (TypeError, ValueError) as error:
                    raise AgentError(f"agent {self.name}: {error}") from error.__cause__
            return self._agent

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.name, self.place, self.attribute, self.content, self.digest)

    def _build(self) -> Agent:
        for file in self._helpers().values():
            drop_stale_bytecode(file)
        if self.content is not None and self.is_model:
            with neighbours_of(self.place):
                return load_model(self.content, self.name)
        source = self.content and source_of(self.content, self.place, self.attribute)
        try:
            module = self._import(source or "")
        except (Exception, SystemExit) as error:
            raise AgentError(f"loading it raised {describe_failure(error)}") from error
        functions = {
            own
            for own in vars(module).values()
            if isinstance(own, types.FunctionType) and own.__module__ == module.__name__
        }
        if self.attribute == "strategy" and not hasattr(module, "strategy") and len(functions) == 1:
            return as_agent(functions.pop())
        if not hasattr(module, self.attribute):
            hint = suggestion(self.attribute, [n for n in vars(module) if not n.startswith("_")])
            raise AgentError(f"it defines no {self.attribute!r}{hint}")
        found = getattr(module, self.attribute)
        if isinstance(found, type):
            try:
                found = found()
            except (Exception, SystemExit) as error:
                raise AgentError(f"{self.attribute}() raised {describe_failure(error)}") from error
        try:
            return as_agent(found)
        except (TypeError, ValueError):
            raise
        except (Exception, SystemExit) as error:  # One of its properties, say.
            raise AgentError(f"looking at it raised {describe_failure(error)}") from error

    def _import(self, source: str) -> types.ModuleType:
        if self.content is not None:
            return run_file(source, self.place, {n.partition(".")[0] for n in self._helpers()})
        here = _IMPORTED.setdefault(self.place, module_digest(self.place))
        _HELPERS[self.place] = self.helpers_digest()
        if self.sent and self.digest and here and here != self.digest:
            raise ImportError(
                f"a worker has another version of {self.place}; update and restart it"
            )
        return import_module(self.place)


def _unpickle(*fields: Any) -> StoredAgent:
    agent = StoredAgent(*fields)
    agent.sent = True
    return agent
