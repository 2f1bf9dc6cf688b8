"""What a cloud has: providers, their inventories, traits and aggregates, and the names of these."""
