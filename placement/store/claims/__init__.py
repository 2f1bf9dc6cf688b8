"""Claims: making them, changing their state, and ending their leases."""
