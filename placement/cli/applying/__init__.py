"""The parts of `placement apply`: getting a file, reading it, and showing what it changes."""
