"""Small helpers that all three packages share. None of them knows the game."""
