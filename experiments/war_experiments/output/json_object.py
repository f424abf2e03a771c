"""What `--json` prints."""

import dataclasses
import json
from typing import Any

from war_env import Rules, __version__
from war_experiments.output import FORMAT


def json_text(rules: Rules, seed: int | None, **content: Any) -> str:
    """One JSON object, starting with the keys that all commands share."""
    header = {"format": FORMAT, "version": __version__, "rules": rules, "seed": seed}
    return json.dumps(header | content, default=dataclasses.asdict, indent=2, allow_nan=False)
