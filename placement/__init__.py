"""A placement service: what a cloud has, who holds it, and where a request fits."""
