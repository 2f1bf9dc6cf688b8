"""Reaching a goal through Nova: `--nova` on a plan, and `placement roll`."""
