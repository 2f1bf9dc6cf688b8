"""Making providers match a declaration: `resolve`, `changes` and `moves`, run by `applying`."""
