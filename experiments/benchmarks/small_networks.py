"""The network of `small_learners`, with one hidden layer."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
_HIDDEN = 48


class Network:
    """ReLU units, trained by Adam."""

    def __init__(self, inputs: int, outputs: int, rate: float, rng: np.random.Generator) -> None:
        self.rate, self.updates = rate, 0
        self.weights = [
            rng.normal(0, 1 / np.sqrt(min(inputs, 4)), (inputs, _HIDDEN)),
            rng.normal(0, 0.3, _HIDDEN),
            rng.normal(0, 0.01, (_HIDDEN, outputs)),
            np.zeros(outputs),
        ]
        self.means = [np.zeros_like(weights) for weights in self.weights]
        self.squares = [np.zeros_like(weights) for weights in self.weights]
        self.known: dict[bytes, Array] = {}

    def __call__(self, features: Array) -> Any:
        return self.hidden(features) @ self.weights[2] + self.weights[3]

    def of_one(self, features: Array) -> Array:
        """A decoy has few states, so remembering each answer saves most of a training's time."""
        key = features.tobytes()
        if key not in self.known:
            self.known[key] = self(features)
        return self.known[key]

    def hidden(self, features: Array) -> Any:
        return np.maximum(features @ self.weights[0] + self.weights[1], 0)

    def ascend(self, features: Array, slopes: Array) -> None:
        """One step that moves each row's outputs along its `slopes`."""
        hidden = self.hidden(features)
        back = slopes @ self.weights[2].T * (hidden > 0)
        gradients = features.T @ back, back.sum(0), hidden.T @ slopes, slopes.sum(0)
        self.updates += 1
        rate = self.rate * np.sqrt(1 - 0.99**self.updates) / (1 - 0.9**self.updates)
        for index, gradient in enumerate(gradients):
            self.means[index] += 0.1 * (gradient - self.means[index])
            self.squares[index] += 0.01 * (gradient**2 - self.squares[index])
            self.weights[index] += rate * self.means[index] / (np.sqrt(self.squares[index]) + 1e-8)
        self.known.clear()
