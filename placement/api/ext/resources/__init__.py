"""What the cloud has: reading it, declaring it, and what its scheduler knows of it."""
