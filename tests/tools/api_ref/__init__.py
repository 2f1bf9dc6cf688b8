"""Writes api-ref/ from the routes and a running service: `python -m tests.tools.api_ref`."""
