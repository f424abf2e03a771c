"""A duel: cut the deals into chunks, play each chunk, add the tallies, and conclude.

Read `duel`, `run`, `chunks` and `plan`, in that order. `long_runs/` has checkpoints and the
cluster, and is imported only when a caller asks for one of them.
"""
