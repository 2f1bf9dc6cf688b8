"""Records, and the rules that every layer shares."""
