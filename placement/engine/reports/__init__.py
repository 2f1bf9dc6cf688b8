"""Sums, lists and checks over the whole cloud."""
