"""The in-memory index and everything worked out from it. No I/O."""
