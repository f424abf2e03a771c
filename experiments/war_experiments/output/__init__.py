"""Output that all features share: JSON, CSV, tables, plots, pages and progress."""

# The format version that output files and JSON objects carry.
FORMAT = 1
