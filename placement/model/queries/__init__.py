"""The query of `/allocation_candidates`: its record, its grammar, and its text."""
