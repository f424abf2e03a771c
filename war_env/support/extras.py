"""Importing the libraries that only an extra installs."""

import importlib.util
from typing import Any


class MissingExtraError(ImportError):
    """A library is not installed. The message gives the command that installs it."""


def require(module: str, extra: str) -> Any:
    """Import a module, or say which extra has it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise _missing(str(error.name), extra) from None


def require_installed(package: str, extra: str) -> None:
    """Like `require`, for a package that is slow to import, or that only a child process needs."""
    if importlib.util.find_spec(package) is None:
        raise _missing(package, extra)


def _missing(module: str, extra: str) -> MissingExtraError:
    package = module.partition(".")[0]
    return MissingExtraError(
        f'{package} is not installed; in the war-env folder, run: pip install ".[{extra}]"'
    )
