"""Choosing places: filter the hosts, score them, and take the best that fits."""
