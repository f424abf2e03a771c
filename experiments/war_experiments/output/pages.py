"""Self-contained HTML pages, from templates and scripts. All values are escaped.

Templates and scripts are named by their paths in this package, such as `output/web/head.html`.
"""

import posixpath
import re
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from war_env import __version__
from war_experiments.output import FORMAT

# The only forms of import and export that the scripts use.
_IMPORT = re.compile(r'^import (\{[\w,\s]+\}) from "(.+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|function|async function) (\w+))", re.MULTILINE)


def fill_page(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("war_experiments", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    shared = {"version": __version__, "format": FORMAT, "script": inline_script}
    return environment.get_template(template).render(**shared, **values)


def inline_script(entry: str) -> Markup:
    """A JavaScript module and all that it imports, each in a scope of its own, as one script.

    A page that is opened as a file cannot load modules, and neither can its worker.
    """
    scopes: dict[str, str] = {}

    def add(name: str) -> str:
        def imported(found: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[2]))
            return f"const {found[1]} = {add(other)};"

        if name not in scopes:
            source = (resources.files("war_experiments") / name).read_text("utf-8")
            body = _EXPORT.sub("", _IMPORT.sub(imported, source))
            exports = ", ".join(_EXPORT.findall(source))
            scopes[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'
        return f'modules["{name}"]'

    add(entry)
    return Markup('"use strict";\nconst modules = {};\n' + "".join(scopes.values()))
