"""Studies: each answers one question, with its data, its plots and a few sentences."""
