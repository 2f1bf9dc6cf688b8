"""Choosing the best hosts for the members of a claim."""
