"""Self-contained HTML pages, from the templates in this package. All values are escaped."""

from typing import Any

import jinja2

from war_env import __version__
from war_experiments.output import FORMAT


def fill_page(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("war_experiments", "web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(version=__version__, format=FORMAT, **values)
