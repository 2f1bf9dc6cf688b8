"""Writes api-ref/ from the routes and from a running service: `python -m tools.api_ref`."""
