"""Questions about time: what is free over a period, and who is next."""
