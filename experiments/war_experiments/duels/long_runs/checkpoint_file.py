"""Reading a checkpoint's JSON, in any format, and refusing a damaged file."""

import dataclasses
import itertools
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from war_agents.user_code.usage import Usage
from war_env import Rules
from war_env.rules import LIMITS
from war_env.support.checks import InputError, whole_number
from war_env.support.files import check_format
from war_experiments.duels.long_runs.agent_changes import StoredAgent
from war_experiments.stats.tally import Tally

CHECKPOINT_FORMAT = 3


@dataclass
class Saved:
    """The contents of a checkpoint. The defaults stand for a file that does not exist yet."""

    settings: dict[str, Any] = field(default_factory=dict)
    begun_in: int = CHECKPOINT_FORMAT
    """The format in which the run began."""
    agents: list[StoredAgent] = field(default_factory=list)
    names: list[str] | None = None
    """None before format 3."""
    duels: dict[str, tuple[Tally, list[Usage]]] = field(default_factory=dict)


def read_checkpoint(file: Path, shown_as: object) -> Saved:
    if not file.exists() or not (content := file.read_bytes()):
        return Saved()
    damaged = InputError(f"{shown_as} is damaged, or is not a checkpoint; it was left as it is")
    try:
        stored = json.loads(content)
    except (RecursionError, ValueError):
        raise damaged from None
    check_format(stored, CHECKPOINT_FORMAT, f"checkpoint {shown_as}")
    try:
        return _parse(stored)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise damaged from None


def _parse(stored: dict[str, Any]) -> Saved:
    settings = dict(stored["settings"])
    whole_number("seed", settings["seed"], 0)
    begun_in = 1 if stored["format"] == 1 else stored["begun_in"]
    saved = Saved(
        dataclasses.asdict(Rules()) | settings,  # A rule that was added later had its default.
        whole_number("begun_in", begun_in, 1, CHECKPOINT_FORMAT),
        _agents_in(stored),
    )
    if stored["format"] > 2:
        saved.names = [str(name) for name, _ in zip(stored["names"], saved.agents, strict=True)]
    for key, duel in stored["duels"].items():
        for place in key.split("-")[:2]:
            whole_number("a place", int(place), 0, len(saved.agents) - 1)
        first, second = map(float, duel.get("seconds", (0, 0)))
        saved.duels[key] = _tally(duel, settings, stored["format"]), [Usage(first), Usage(second)]
    return saved


def _agents_in(stored: dict[str, Any]) -> list[StoredAgent]:
    identities = list(map(str, stored["settings"]["agents"]))
    marks = stored["marks"] if stored["format"] > 1 else ()
    agents = list(
        itertools.starmap(
            StoredAgent.from_json, zip(identities, marks or [None] * len(identities), strict=True)
        )
    )
    if stored["version"] == "0.2.0":  # It ran only some of a notebook's cells for the probes.
        return [
            dataclasses.replace(agent, actions=None) if ".ipynb" in agent.identity else agent
            for agent in agents
        ]
    return agents


def _tally(saved: dict[str, Any], settings: dict[str, Any], format_number: int) -> Tally:
    """Raise unless the run could have counted this."""
    players = whole_number("players", settings["players"], *LIMITS["players"])
    counts = Tally.empty(players).counts
    rows = [[whole_number("a count", count, 0, 2**48) for count in row] for row in saved["counts"]]
    counts[: len(rows)] = np.reshape(rows, (len(rows), counts.shape[1]))
    deals = whole_number("deals", int(counts.sum()), 1, settings["games"] // players)
    tally = Tally(counts, whole_number("unfinished", saved["unfinished"], 0, deals * players))
    # The deals are the first ones, so they fill the blocks in turn.
    ends = np.minimum(2 ** np.arange(len(counts), dtype=np.int64), deals)
    possible = np.array_equal(np.cumsum(counts.sum(axis=1)), ends)
    if format_number == 1:
        tally = tally.as_one_match()
    else:
        tally = dataclasses.replace(
            tally,
            matches=whole_number("matches", saved["matches"], 1, deals),
            size_squares=whole_number("size_squares", saved["size_squares"], deals, deals**2),
            score_squares=float(saved["score_squares"]),
        )
    if not (possible and math.isfinite(tally.score_squares) and tally.score_squares >= 0):
        raise ValueError
    return tally
