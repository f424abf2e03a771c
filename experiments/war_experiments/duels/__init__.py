"""What every duel needs: its plan, its chunks of deals, its agents' lineup, and its threads."""
