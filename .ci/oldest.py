"""Print the dependencies, and those of the named extras, each pinned to its lower bound."""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = [line for name in sys.argv[1:] for line in project["optional-dependencies"][name]]
for requirement in project["dependencies"] + extras:
    if bound := re.match(r"(.+?)>=([\d.]+)", requirement):
        print(f"{bound[1]}=={bound[2]}")
