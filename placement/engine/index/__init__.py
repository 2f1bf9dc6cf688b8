"""Every provider in memory, as columns."""
