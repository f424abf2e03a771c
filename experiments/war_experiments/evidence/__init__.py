"""Evidence that the choice gives no edge: the bound, baselines, solver, studies and report."""
