"""Carrying out long runs: their chunks, workers, checkpoints and agents' processes."""
