"""What only long runs need: checkpoints, and a Dask cluster."""
