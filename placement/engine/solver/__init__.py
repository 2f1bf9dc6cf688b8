"""Putting items into bins: what is left of a search once a tree is reduced to numbers."""
