"""What all results share on their way out: JSON, CSV, plots, pages and sentences."""

# The format number that all of these carry.
FORMAT = 1
