"""From a name to an agent: a baseline, a user's file or module, or a saved model."""

import contextlib
import importlib.util
import os
import sys
import warnings
from pathlib import Path

from war_agents.baselines import BASELINES
from war_agents.user_code.hosting import NamedAgent
from war_agents.user_code.loader import agent_in, agent_of
from war_agents.user_code.process_agent import ProcessAgent
from war_agents.user_code.program import Program, kind_of_file, program_of
from war_agents.user_code.source import CODE_SUFFIXES, is_code
from war_env import Agent, AgentError, Strategy
from war_env.failures import with_agent_name
from war_env.settings import Settings
from war_env.support.checks import InputError, suggestion
from war_env.support.extras import require_installed
from war_env.support.seeds import as_seed

_FILE_SUFFIXES = (*CODE_SUFFIXES, ".zip")


def make_agent(
    name: str | os.PathLike[str] | Agent | Strategy, *, seed: int | None = None
) -> Agent:
    """The agent that a name stands for. A file, module or model runs as code, in its own process.

    Args:
        name: A baseline's name, such as `random`; `file.py` or a notebook, for its `strategy` or
            its only function; `file.py:name` or `module:name`; or a saved model, with or without
            its `.zip`. An agent, a function of a `View`, or a module that your program has
            already imported runs in your own process.
        seed: Seeds `random`, `numpy.random` and torch in the agent's process.

    Raises:
        ValueError: Nothing has this name, or it cannot be loaded.
    """
    agent = find_agent(name)
    if not isinstance(agent, ProcessAgent):
        return agent
    if seed is not None and agent is not name:
        agent = ProcessAgent(agent.program, seed=as_seed(seed))
    program = agent.program
    if program.kind == "module" and program.place in sys.modules:
        try:
            return NamedAgent(program, agent_in(sys.modules[program.place], program))
        except AgentError as error:
            raise with_agent_name(program.name, error) from error.__cause__
    for sentence in agent.load().cells.passed_over:
        warnings.warn(f"{program.name} plays although {sentence}", stacklevel=1)
    return agent


def find_agent(name: str | os.PathLike[str] | Agent | Strategy) -> Agent:
    """Like `make_agent`, but none of the user's code runs until the agent is used."""
    if isinstance(name, ProcessAgent):
        return name
    if not isinstance(name, str | os.PathLike):
        return agent_of(name)
    name = os.fspath(name)
    return BASELINES[name] if name in BASELINES else process_agent_for(find_program(name))


def process_agent_for(program: Program) -> ProcessAgent:
    """The agent, not yet loaded. A missing extra is reported now, before any user's code runs."""
    if program.kind == "notebook":
        require_installed("IPython", "classroom")
    if importlib.util.find_spec("stable_baselines3") is None and _needs_sb3(program):
        require_installed("stable_baselines3", "train")
    return ProcessAgent(program)


def _needs_sb3(program: Program) -> bool:
    if program.kind != "model":
        return program.folder is not None and program.imports("stable_baselines3")
    from war_agents.sb3.model_file import read_model

    try:
        read_model(program.content)
    except ValueError:  # No extra would help, and loading the file reports why.
        return False
    return True


def find_program(name: str) -> Program:
    """The program that a name stands for. Its file is read but not run."""
    place, attribute = name, "strategy"
    if ":" in name and not name.lower().endswith(_FILE_SUFFIXES):
        place, attribute = name.rsplit(":", 1)
    try:
        if not is_code(name):
            from war_agents.sb3.model_file import find_model, model_bytes

            if model := find_model(name):
                return Program.of_file(name, Path(model), model_bytes(Path(model)), "strategy")
        if place.lower().endswith(_FILE_SUFFIXES):
            return Program.of_file(name, Path(place), Path(place).read_bytes(), attribute)
    except OSError as error:
        raise AgentError(f"agent {name}: cannot read {place}: {error.strerror}") from None
    if place != name and all(part.isidentifier() for part in place.split(".")):
        return Program.of_module(name, place, attribute)
    if os.path.isfile(name):
        raise InputError(
            f"{name} is neither code nor a Stable-Baselines3 model. To play what it holds, write a "
            ".py file that loads it and defines `strategy`, and name that file"
        )
    listed = [known for known in BASELINES if not known.startswith("slot") or known < "slot4"]
    raise InputError(
        f"no agent is named {name!r}{suggestion(name, BASELINES)}; the agents are "
        f"{', '.join(listed)}, or your own as file.py, file.py:name, module:name or model.zip"
    )


def trained_on(agent: object) -> Settings | None:
    """A model's rules, observation level, step unit and peek rate, if known. No code runs."""
    program = program_of(agent)
    if program and program.kind == "model":
        from war_agents.sb3.model_file import read_model

        with contextlib.suppress(TypeError, ValueError):  # Loading the model reports the error.
            return read_model(program.content)[0].settings
    settings = getattr(agent, "trained_on", None)
    return settings if isinstance(settings, Settings) else None


def trained_peek_rate(settings: Settings | None) -> float | None:
    """The `peek_rate` of a model's training; None if the model does not peek."""
    return settings.peek_rate if settings and settings.observation_level == "peek" else None


def _unpickle(name: str, place: str, attribute: str, content: bytes | None, digest: str) -> Agent:
    """Rebuild a user's agent from a pickle of release 0.2.0 or earlier."""
    kind = "module" if content is None else kind_of_file(content, place)
    return ProcessAgent(Program(kind, name, place, content or b"", digest, attribute))
