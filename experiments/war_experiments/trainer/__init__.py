"""The machinery of `train`: the learner, and its learning curves."""
