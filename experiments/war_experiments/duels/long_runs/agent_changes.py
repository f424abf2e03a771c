"""Whether an agent is the one that played a checkpoint's games."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from war_agents.user_code.fingerprint import Fingerprint
from war_agents.user_code.opened_files import MISSING


@dataclass(frozen=True)
class Stored:
    """What a checkpoint knows of an agent. What its format does not record is None."""

    identity: str
    sources: str | None = None
    actions: tuple[str, ...] | None = None
    files: Mapping[str, str] | None = None
    named_files: Mapping[str, str] = field(default_factory=dict)
    passed_over: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, identity: str, mark: Any) -> "Stored":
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
class Present:
    """An agent as it is now."""

    identity: str
    fingerprint: Fingerprint | None
    """None for a baseline, and for an agent that cannot be loaded, and so will not play."""
    files: Mapping[str, str]
    """The digests that the files in `Stored.files` have now."""


def change_in(then: Stored, now: Present) -> str | None:
    """What has changed, by a checkpoint of format 3; None if nothing has."""
    if then.identity != now.identity:
        return "its code or its weights have changed"
    if (fingerprint := now.fingerprint) is None:
        return None
    before = dict.fromkeys(fingerprint.files, MISSING) | dict(then.files or {})
    after = {**fingerprint.files, **now.files}
    if len(fingerprint.actions) > 1:
        before = dict.fromkeys(fingerprint.named_files, MISSING) | dict(then.named_files) | before
        after = dict.fromkeys(then.named_files, MISSING) | dict(fingerprint.named_files) | after
    if changed := [name for name in before if before[name] != after[name]]:
        return f"{changed[0]} has changed"
    if then.sources != fingerprint.sources or not fingerprint.plays_like(then.actions or ()):
        return "something that it uses has changed"
    return None
