"""The standard API: a module per resource, each with its `routes` and schemas."""
