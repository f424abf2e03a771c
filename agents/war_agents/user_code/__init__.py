"""The one way to run users' code: whole, alone in a process, and in its own folder.

- `program` says what is to run, and `loader` runs it; `notebook_shell` runs a notebook's cells.
- `child` is a process to run it in. `serving` is that process's loop, and `fork_server` or
  `process_group` starts it.
- `process_agent` makes such a process look like any other agent; `hosting` is its other end.
- `fingerprint` tells whether an agent has changed, with `digests` and `imports`.

`war_env.failures` turns what the code raises into a message. This is no sandbox: it guards against
accidents, and the code runs with the user's rights.
"""
