"""placement.conf: its options, and reading it."""
