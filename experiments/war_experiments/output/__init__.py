"""Results as JSON, CSV, plots and pages."""

# The format number that all of these carry.
FORMAT = 1
