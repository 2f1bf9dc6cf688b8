"""How many more of a request fit."""
