"""The classroom server: web app, SQLite file, scorer and projector page."""
