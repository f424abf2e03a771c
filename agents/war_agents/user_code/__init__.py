"""The one way to run users' code: whole, alone in a process, and in its own folder.

- `program` says what is to run, and `loader` runs it; `notebook_shell` runs a notebook's cells.
- `child` is a process to run it in. `serving` is that process's loop, `fork_server` or
  `process_group` starts it, and `offspring` finds the processes that it starts.
- `folders` makes the copies that it works in, and `copy_on_write` guards what lies around them.
- `process_agent` makes such a process look like any other agent, within its `limits`; `hosting` is
  its other end.
- `entropy` and `state` make one seed give one result; `generators` does so in the caller's process.
- `fingerprint` tells whether an agent has changed, with `digests`, `imports` and `opened_files`.

`war_env.failures` turns what the code raises into a message. This is no sandbox: it guards against
accidents, and the code runs with the user's rights.
"""
