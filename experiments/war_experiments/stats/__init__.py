"""From counts of games to intervals and verdicts. Nothing here plays or prints."""
