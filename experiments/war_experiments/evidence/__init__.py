"""The case that the choice has no edge: the bound, baselines, solver, studies and report."""
