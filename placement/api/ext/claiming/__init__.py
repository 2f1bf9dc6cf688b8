"""Claims: their routes, bodies and replies, and the attempts of one that waits."""
