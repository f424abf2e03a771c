"""A model's training setup: the parts of its training env that affect how it plays."""

import dataclasses
import warnings
from dataclasses import dataclass
from typing import Any

from war_agents.sb3.preprocessing import Normalise, Stack, Stage, frames_of
from war_env import ObservationLevel, Rules, __version__, observation_names
from war_env.settings import Settings
from war_env.support.files import check_format

MODEL_FORMAT = 2
_STAGES = {"normalise": Normalise, "stack": Stack}


@dataclass(frozen=True)
class TrainingSetup:
    """What is known of the env that a model was trained in."""

    settings: Settings | None = None
    """The rules, observation level, step unit and peek rate; None if unknown."""
    stages: tuple[Stage, ...] = ()
    """The preprocessing of observations, innermost wrapper first."""
    doubts: tuple[str, ...] = ()
    """Warnings: reasons why the model may play differently than in training."""

    def with_warning(self, doubt: str) -> "TrainingSetup":
        if doubt in self.doubts:
            return self
        return dataclasses.replace(self, doubts=(*self.doubts, doubt))

    def without(self, doubt: str, **changes: Any) -> "TrainingSetup":
        left = tuple(other for other in self.doubts if other != doubt)
        return dataclasses.replace(self, doubts=left, **changes)

    @property
    def has_statistics(self) -> bool:
        """Whether it normalises, by a `VecNormalize` that has seen observations."""
        return any(isinstance(stage, Normalise) and any(stage.mean) for stage in self.stages)

    def to_json(self) -> dict[str, Any]:
        assert self.settings is not None
        return {
            "format": MODEL_FORMAT,
            "version": __version__,
            "rules": dataclasses.asdict(self.settings.rules),
            "observation_level": self.settings.observation_level,
            "step_unit": self.settings.step_unit,
            "peek_rate": float(self.settings.peek_rate),
            "stages": [{"kind": type(s).__name__.lower(), **vars(s)} for s in self.stages],
            "doubts": list(self.doubts),
        }

    @classmethod
    def from_json(cls, stored: Any) -> "TrainingSetup":
        saved = check_format(stored, MODEL_FORMAT, "the model")
        if saved["format"] == 1:
            saved = {"peek_rate": 1.0, "stages": [], "doubts": [], **saved}
        keywords = {name: saved[name] for name in ("observation_level", "step_unit", "peek_rate")}
        stages = tuple(_STAGES[stage.pop("kind")](**stage) for stage in map(dict, saved["stages"]))
        return cls(Settings(Rules(**saved["rules"]), **keywords), stages, tuple(saved["doubts"]))


def mismatch(
    policy: Any, rules: Rules, level: ObservationLevel, stages: tuple[Stage, ...]
) -> str | None:
    """Why a network cannot play under these settings; None if it can."""
    size, slots = len(observation_names(rules, level)), getattr(policy.action_space, "n", None)
    if slots != rules.war_cards:
        return f"it chooses among {slots} slots, but the rules have war_cards={rules.war_cards}"
    frames = frames_of(stages)
    if policy.observation_space.shape != (size * frames,):
        return (
            f"it takes observations of shape {policy.observation_space.shape}, but a {level} "
            f"observation with players={rules.players} has {size} entries"
            + (f" in each of {frames} frames" if frames > 1 else "")
        )
    return None


def warn_about(name: str, doubts: tuple[str, ...]) -> None:
    # Warn from one line, so that Python shows each text only once.
    for doubt in doubts:
        warnings.warn(f"{name} may not score as it did in training: {doubt}", stacklevel=1)
