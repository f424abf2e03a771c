"""The room that a class joins: its server, its file, its scorer and the projector's page."""
