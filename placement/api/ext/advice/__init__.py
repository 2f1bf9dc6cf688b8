"""Whether a request fits, how many times, and why not."""
