"""Importing the libraries that only an extra installs."""

import importlib
from typing import Any


class MissingExtraError(ImportError):
    """A library is not installed. The message gives the command that installs it."""


def require(module: str, extra: str) -> Any:
    """Import a module, or say which extra has it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'{error.name} is not installed; in the war-env folder, run: pip install ".[{extra}]"'
        ) from None
