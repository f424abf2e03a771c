"""Exact best and worst scores on small two-player decks."""
