"""Stable-Baselines3 models as agents: their file, their wrappers and their preprocessing."""
