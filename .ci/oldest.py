"""Print the dependencies that `make test` needs, each pinned to its declared lower bound."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["classroom"]:
    print(requirement.replace(">=", "=="))
