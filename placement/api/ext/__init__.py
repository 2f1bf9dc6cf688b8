"""Our own routes: a module per subject, each with its `routes` and schemas."""
