"""SB3's observation wrappers, reimplemented for games that step in any order."""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Normalise:
    """`VecNormalize`, with its statistics frozen. `mean` and `scale` have a number per entry."""

    mean: list[float]
    scale: list[float]
    clip: float


@dataclass(frozen=True)
class Stack:
    """`VecFrameStack`: a game's latest observations, oldest first, with zeros before its start."""

    frames: int


Stage: TypeAlias = Normalise | Stack


def frames_of(stages: tuple[Stage, ...]) -> int:
    """How many observations these stages join into one."""
    return math.prod(stage.frames for stage in stages if isinstance(stage, Stack))


class Preprocessor:
    """Applies the stages to observations, [k, size], and keeps each game's stacked frames."""

    def __init__(self, stages: tuple[Stage, ...], size: int, num_games: int) -> None:
        self._stages = stages
        self._stacks = {
            index: np.zeros((num_games, size * frames_of(stages[: index + 1])), np.float32)
            for index, stage in enumerate(stages)
            if isinstance(stage, Stack)
        }

    def __call__(
        self, obs: NDArray[np.float32], game_ids: NDArray[np.int64], first: NDArray[np.bool_]
    ) -> NDArray[np.float32]:
        for index, stage in enumerate(self._stages):
            if isinstance(stage, Normalise):
                scaled = (obs - np.array(stage.mean)) / np.array(stage.scale)
                obs = scaled.clip(-stage.clip, stage.clip).astype(np.float32)
            else:
                stack = self._stacks[index]
                stack[game_ids[first]] = 0
                obs = stack[game_ids] = np.hstack([stack[game_ids, obs.shape[1] :], obs])
        return obs
