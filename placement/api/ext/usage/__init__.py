"""Who holds what: consumers, their rules, and their teams' quotas and tokens."""
