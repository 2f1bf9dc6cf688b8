"""The plumbing: connections, transactions, the journal and the schema."""
