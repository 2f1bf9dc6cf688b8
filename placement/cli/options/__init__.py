"""Options that several commands share, and reading their values."""
