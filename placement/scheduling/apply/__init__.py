"""Making providers match a declaration: `wishes`, then `plan` with `moves`, run by `applying`."""
