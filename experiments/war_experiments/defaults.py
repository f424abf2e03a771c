"""Defaults that the library and the command line share."""

DEFAULT_BOUND = 0.0001
DEFAULT_MARGIN = 0.005
DEFAULT_MEMORY = 2.0
DEFAULT_STEPS = 1_000_000
DEFAULT_TIMEOUT = 30.0
