"""Detecting whether an agent has changed since a checkpoint was written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from war_agents.user_code.fingerprint import Fingerprint
from war_agents.user_code.opened_files import MISSING


@dataclass(frozen=True)
class StoredAgent:
    """A checkpoint's record of an agent. Fields that an older format lacks are None."""

    identity: str
    sources: str | None = None
    actions: tuple[str, ...] | None = None
    files: Mapping[str, str] | None = None
    named_files: Mapping[str, str] = field(default_factory=dict)
    passed_over: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, identity: str, mark: Any) -> "StoredAgent":
        if mark is None:
            return cls(identity)
        return cls(
            identity,
            str(mark["sources"]),
            tuple(map(str, mark["actions"])),
            dict(mark["files"]) if "files" in mark else None,
            dict(mark.get("named_files", {})),
            tuple(map(str, mark.get("passed_over", ()))),
        )


@dataclass(frozen=True)
class CurrentAgent:
    """An agent as this run finds it."""

    identity: str
    fingerprint: Fingerprint | None
    """None for a baseline, and for an agent that cannot be loaded, and so will not play."""
    files: Mapping[str, str]
    """The current digests of the files in `StoredAgent.files`."""


def describe_change(then: StoredAgent, now: CurrentAgent) -> str | None:
    """Describe the change since a checkpoint of format 3, or return None if there is none."""
    if then.identity != now.identity:
        return "its code or its weights have changed"
    if (fingerprint := now.fingerprint) is None:
        return None
    before = dict.fromkeys(fingerprint.files, MISSING) | dict(then.files or {})
    after = {**fingerprint.files, **now.files}
    if len(fingerprint.actions) > 1:  # A stochastic agent's actions cannot reveal a change.
        before = dict.fromkeys(fingerprint.named_files, MISSING) | dict(then.named_files) | before
        after = dict.fromkeys(then.named_files, MISSING) | dict(fingerprint.named_files) | after
    if changed := [name for name in before if before[name] != after[name]]:
        return f"{changed[0]} has changed"
    if then.sources != fingerprint.sources or not fingerprint.matches_actions(then.actions or ()):
        return "something that it uses has changed"
    return None
