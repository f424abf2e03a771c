"""The room for a class with phones: its server, its store, and the scoring of its systems."""
