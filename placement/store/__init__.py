"""The database: tables, transactions, the journal, and a module per kind of thing."""
