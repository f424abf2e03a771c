"""Checkpoints and the Dask cluster. `start` adds either one to a run."""
