"""A description of the code to run: a user's script, notebook, module, model or object."""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Literal, TypeAlias

import cloudpickle

from war_agents.user_code.imports import helpers_of, module_file
from war_agents.user_code.source import is_code, is_notebook, python_sources
from war_env.failures import is_user_file

Kind: TypeAlias = Literal["script", "notebook", "model", "module", "object"]


@dataclass(frozen=True)
class Program:
    """Holds the file's bytes, so the same version runs everywhere, even without the file."""

    kind: Kind
    name: str
    """Its name in messages."""
    place: str
    """A file's absolute path, or a module's name; empty for an object."""
    content: bytes = field(repr=False)
    """A file's bytes, or an object's pickle; empty for a module."""
    digest: str
    """A digest of its file."""
    attribute: str = "strategy"
    """The variable that holds the agent."""
    folder: str | None = None
    """A hand-in's folder, which holds `place`. Each of its processes works in a copy."""
    fault: str = ""
    """Why the program cannot run; empty if it can."""

    @classmethod
    def of_file(cls, name: str, path: Path, content: bytes, attribute: str) -> "Program":
        place = str(path.absolute())
        return cls(
            kind_of_file(content, place), name, place, content, digest_of(content), attribute
        )

    @classmethod
    def of_module(cls, name: str, module: str, attribute: str) -> "Program":
        file = module_file(module)
        digest = digest_of(file.read_bytes()) if file else ""
        return cls("module", name, module, b"", digest, attribute)

    def imports(self, package: str) -> bool:
        """Whether the file's text has an import of this package."""
        return re.search(rf"(import|from) {package}\b".encode(), self.content) is not None

    def helpers(self) -> dict[str, Path]:
        """The files of the user modules that the program imports, by module name."""
        if self.kind in ("script", "notebook"):
            script = Path(self.place)
            return helpers_of(python_sources(self.content, self.place), script, script.parent)
        if self.kind == "module" and (file := module_file(self.place)):
            module_path = file.parent if file.stem == "__init__" else file
            root = module_path.parents[self.place.count(".")]
            return helpers_of([file.read_bytes()], file, root) | {self.place: file}
        return {}

    def helpers_digest(self) -> str:
        """A digest of the user modules that the program imports."""
        digests = [(name, digest_of(file.read_bytes())) for name, file in self.helpers().items()]
        return digest_of(repr(sorted(digests)).encode())


def kind_of_file(content: bytes, path: str) -> Kind:
    if not is_code(path):
        return "model"
    return "notebook" if is_notebook(content, path) else "script"


def program_of(agent: object) -> Program | None:
    """The program of an agent that was loaded by name; None for any other agent."""
    program = getattr(agent, "program", None)
    return program if isinstance(program, Program) else None


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def pickled(value: object, modules: Iterable[ModuleType]) -> bytes:
    """A pickle that another process can load without importing `modules`."""
    with by_value(modules):
        return bytes(cloudpickle.dumps(value))


@contextlib.contextmanager
def by_value(modules: Iterable[ModuleType]) -> Iterator[None]:
    """Make cloudpickle store these modules' functions and classes by value, not by name."""
    registered = cloudpickle.list_registry_pickle_by_value()
    with contextlib.ExitStack() as stack:
        for module in {module for module in modules if module.__name__ not in registered}:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        yield


def user_modules() -> list[ModuleType]:
    """The imported modules that come from the user's files."""
    modules = [module for module in list(sys.modules.values()) if type(module) is ModuleType]
    files = ((module, vars(module).get("__file__")) for module in modules)
    return [module for module, file in files if file and os.path.isabs(file) and is_user_file(file)]


def single_file_user_modules() -> list[ModuleType]:
    """The user's imported modules that are single files outside any package."""
    return [module for module in user_modules() if module.__package__ == ""]
