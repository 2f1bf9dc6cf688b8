"""Which providers could serve each part of a query."""
