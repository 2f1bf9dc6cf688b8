"""What needs both memory and the database."""
