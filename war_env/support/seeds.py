"""From a user's seed to the 64-bit random states of games and agents."""

import hashlib
import secrets
from typing import Any

import numpy as np

from war_env.support.checks import whole_number


def as_seed(seed: Any) -> int:
    """Check a seed, or draw a new one from the system for `None`."""
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, 0)


def derive(seed: int, *purpose: str | int) -> int:
    """A 64-bit seed, independent for each combination of `seed` and `purpose`."""
    digest = hashlib.blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def deal_stream(seed: int, index: int = 0) -> np.uint64:
    """The random state that deals the games of one env, or of one row of a batch."""
    return np.uint64(derive(seed, "deals", index))
