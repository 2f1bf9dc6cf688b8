"""Records, errors and the rules that every layer shares. Standard library only."""
