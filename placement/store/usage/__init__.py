"""Who holds what, and why: consumers, their allocations and their rules."""
