"""One game at a time, for people: watching it, saving it, and playing it."""
